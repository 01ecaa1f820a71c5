"""The charts across problems: performance profiles and the heat map."""

from bisect import bisect_left

import numpy as np

from logitbench.report import text
from logitbench.report.charts.chart import Chart, Floats, HeatMap, Series, linear_axis, log_axis, staggered
from logitbench.report.charts.problem import timed_label
from logitbench.report.charts.styles import Style
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.contest import Contest

SHADE_LIMITS = (1.25, 2, 4, 10, 30, 100)
# Blues from dark (fastest) to light, so the order survives in grey; then a failure, then a skip.
_PALETTE = [
    *[(shade, "#ffffff") for shade in ("#08306b", "#08519c", "#2171b5")],
    *[(shade, "#111111") for shade in ("#6baed6", "#9ecae1", "#c6dbef", "#e7f0fa")],
    ("#fbe3d2", "#8a3500"),
    ("#ffffff", "#6b6b6b"),
]
_FAILED, _SKIPPED = len(_PALETTE) - 2, len(_PALETTE) - 1


def profiled(analysis: Analysis) -> list[Contest]:
    """By time, and by passes if two solvers report theirs: one alone would seem to win everything."""
    by_passes = analysis.contest_by("passes")
    return [analysis.contest, by_passes] if len(by_passes.names) > 1 else [analysis.contest]


def profile(contest: Contest, styles: dict[str, Style]) -> Chart:
    by, shares = contest.by, contest.profile()
    factors = shares.index.to_numpy(float)
    end = max(4.0, 1.5 * factors[-1])
    series = []
    for position, (name, column) in enumerate(shares.items()):
        x, y, marks = _staircase(factors, column.to_numpy(float), end, position)
        label, accepted = timed_label(name, contest.about.at[name, "timing"]), contest.accepted[name].sum()
        if accepted < len(contest.problems):
            label += f" (on {accepted} of {len(contest.problems)})"
        series.append(Series(label, styles[name], x, y, name, marks))
    across = log_axis(f"{by}, as a multiple of the best solver's", [1, end])
    caption = (
        "The share of problems solved within that factor of the best (Dolan and Moré, 2002). "
        "A solver that skips problems is drawn on those that it accepts."
    )
    return Chart(
        f"Performance profile by {by}", across, linear_axis("share of problems", [0, 1]), series, caption
    )


def _staircase(
    factors: Floats, heights: Floats, end: float, position: int
) -> tuple[Floats, Floats, list[int]]:
    """The corners of a profile, and markers on its risers: along the treads many profiles coincide."""
    before = np.append(0, heights[:-1])
    rises = heights > before
    corners = {(x, y) for ys in (before, heights) for x, y in zip(factors[rises], ys[rises], strict=True)}
    if heights[-1] > 0:
        marked = {(factors[np.searchsorted(heights, y)], y) for y in staggered(3, position) * heights[-1]}
    else:
        marked = {(end**share, 0.0) for share in staggered(3, position)}
    points = sorted({(1.0, 0.0), *corners, *marked, (end, heights[-1])})
    x, y = np.transpose(points)
    return x, y, [index for index, point in enumerate(points) if point in marked]


def heat_map(contest: Contest) -> HeatMap:
    ratios = contest.ratios()
    names = list(ratios.columns)

    def cell(ratio: float, status: str) -> tuple[str, int]:
        if np.isnan(ratio):
            return status, _SKIPPED
        if np.isinf(ratio):
            return status, _FAILED
        return f"{ratio:.1f}" if ratio < 9.95 else text.count(ratio), bisect_left(SHADE_LIMITS, ratio)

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
