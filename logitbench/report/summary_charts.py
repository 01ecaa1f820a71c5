"""The charts across problems: performance profiles and the heat map."""

from bisect import bisect_left

import numpy as np

from logitbench.report import text
from logitbench.report.chart import Chart, HeatMap, Series, linear_axis, log_axis, spaced_marks
from logitbench.report.contest import Contest
from logitbench.report.problem_charts import timed_label
from logitbench.report.styles import Style

_SHADE_LIMITS = (1.25, 2, 4, 10, 30, 100)
# Blues from dark (fastest) to light, so the order survives in grey; then a failure, then a skip.
_PALETTE = [
    *[(shade, "#ffffff") for shade in ("#08306b", "#08519c", "#2171b5")],
    *[(shade, "#111111") for shade in ("#6baed6", "#9ecae1", "#c6dbef", "#e7f0fa")],
    ("#fbe3d2", "#8a3500"),
    ("#ffffff", "#6b6b6b"),
]
_FAILED, _SKIPPED = len(_PALETTE) - 2, len(_PALETTE) - 1


def profile(contest: Contest, styles: dict[str, Style], by: str = "time") -> Chart:
    shares = contest.profile(by)
    factors = shares.index.to_numpy(float)
    end = max(4.0, 1.5 * factors[-1])
    marked = np.geomspace(1, end, 40)  # places for markers along the flat stretches
    series = []
    for position, (name, column) in enumerate(shares.items()):
        heights = column.to_numpy(float)
        corners = np.union1d(factors[np.diff(heights, prepend=0) > 0], marked)
        after = heights[np.searchsorted(factors, corners, side="right") - 1]
        x, y = np.repeat(corners, 2)[1:], np.repeat(after, 2)[:-1]
        label, accepted = timed_label(name, contest.about.at[name, "timing"]), contest.accepted[name].sum()
        if accepted < len(contest.problems):
            label += f", {accepted} of {len(contest.problems)}"
        series.append(Series(label, styles[name], x, y, name, spaced_marks(np.log(x), position)))
    across = log_axis(f"{by}, as a multiple of the best solver's", [1, end])
    caption = (
        "The share of problems solved within that factor of the best (Dolan and Moré, 2002). Higher is better. "
        "A solver that skips problems is drawn on those that it accepts, and the legend counts them."
    )
    return Chart(
        f"Performance profile by {by}", across, linear_axis("share of problems", [0, 1]), series, caption
    )


def heat_map(contest: Contest) -> HeatMap:
    ratios = contest.ratios()
    names = list(ratios.columns)

    def cell(ratio: float, status: str) -> tuple[str, int]:
        if np.isnan(ratio):
            return "skipped", _SKIPPED
        if np.isinf(ratio):
            return status, _FAILED
        return f"{ratio:.1f}" if ratio < 9.95 else text.count(ratio), bisect_left(_SHADE_LIMITS, ratio)

    grid = [
        list(map(cell, *pair))
        for pair in zip(ratios.to_numpy(), contest.status[names].to_numpy(), strict=True)
    ]
    return HeatMap(
        title="Time as a multiple of the fastest",
        rows=[text.plain(problem) for problem in contest.problems],
        columns=[text.plain(timed_label(name, contest.about.at[name, "timing"])) for name in names],
        solvers=names,
        cells=[[words for words, _ in row] for row in grid],
        shades=[[shade for _, shade in row] for row in grid],
        palette=_PALETTE,
        caption="Darker is faster. A run that did not reach the target shows how it ended.",
    )
