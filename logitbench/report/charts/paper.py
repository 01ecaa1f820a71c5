"""The figure for a paper: the gap against the work, for each data set (a row) at each strength (a column)."""

import math
import textwrap
from dataclasses import replace

import numpy as np
import pandas as pd

from logitbench.errors import InputError, unknown_name
from logitbench.report.charts.chart import (
    Axis,
    Chart,
    Floats,
    Series,
    linear_axis,
    log_axis,
    spaced_marks,
    time_axis,
)
from logitbench.report.charts.problem import ProblemCharts, against_gap
from logitbench.report.statistics.entrants import best_settings

# Each measure's column of the curves, and how many of those make one. An epoch is a gradient's worth of work.
GRID_MEASURES = {
    "time": ("time", 1),
    "epochs": ("passes", 2),
    "passes": ("passes", 1),
    "iterations": ("iteration", 1),
}
SCALES = ("linear", "log")
_MOST_POINTS = 300
_TITLE_WIDTH = 36
_MOST_TICKS = 3  # beside that of the start; a panel is narrow
_TINY = 1e-300  # keeps a logarithm finite
_PAST_THE_SLOWEST = 2  # a linear axis ends this many times later than the slowest run that converged
_ROOM_FOR_THE_START = 4  # a log axis has no zero, so the start stands this many times before the first point


def grid(charts: ProblemCharts, x: str = "time", scale: str = "log") -> list[list[Chart | None]]:
    """Each solver is drawn at its best setting, as the median of its seeds within their range."""
    for kind, given, known in (("measure", x, GRID_MEASURES), ("scale", scale, SCALES)):
        if given not in known:
            raise InputError(unknown_name(kind, given, known))
    runs = charts.analysis.runs
    runs = best_settings(runs[runs["status"] != "skipped"], "time" if x == "time" else "passes")
    panels = {}
    for cluster, own in runs.groupby("cluster", sort=False):
        dataset = own["dataset"].iloc[0]
        panels[dataset, cluster.removeprefix(f"{dataset}, ")] = _panel(charts, own, x, scale == "log")
    if not any(chart.series for chart in panels.values()):
        raise InputError(f"no run has a curve of its gap against {x}")
    datasets, strengths = (list(dict.fromkeys(keys)) for keys in zip(*panels, strict=True))
    if len(datasets) * len(strengths) > 2 * len(panels):  # each data set has strengths of its own
        rows = [[key for key in panels if key[0] == dataset] for dataset in datasets]
    else:
        rows = [[(dataset, strength) for strength in strengths] for dataset in datasets]
    width = max(map(len, rows))
    titled = {
        key: replace(chart, title="\n".join(textwrap.fill(part, _TITLE_WIDTH) for part in dict.fromkeys(key)))
        for key, chart in panels.items()
    }
    return [[*map(titled.get, row), *[None] * (width - len(row))] for row in rows]


def not_drawn(charts: ProblemCharts, x: str) -> str:
    """A sentence that names the solvers that the grid against `x` lacks, or "" if it has them all."""
    runs = charts.analysis.runs
    runs = runs[runs["status"] != "skipped"]
    drawn = {
        each.solver
        for problem in runs["problem"].unique()
        for each in charts.curves(problem, GRID_MEASURES[x][0], "gap")
    }
    absent = sorted(set(runs["family"]) - set(runs.loc[runs["name"].isin(drawn), "family"]))
    return f"Not drawn, as they have no curve against {x}: {', '.join(absent)}." if absent else ""


def _panel(charts: ProblemCharts, runs: pd.DataFrame, x: str, is_log: bool) -> Chart:
    column, unit = GRID_MEASURES[x]
    curves = {
        (problem, each.solver): replace(each, x=each.x / unit)
        for problem in runs["problem"].unique()
        for each in charts.curves(problem, column, "gap")
    }
    drawn = [
        (run, curves[run.problem, run.name]) for run in runs.itertuples() if (run.problem, run.name) in curves
    ]
    start = min((each.x[0] for _, each in drawn), default=1) / _ROOM_FOR_THE_START if is_log else 0.0
    end = max((each.x[-1] for _, each in drawn), default=1)
    if not is_log and (finishes := [each.x[-1] for run, each in drawn if run.status == "converged"]):
        end = min(end, _PAST_THE_SLOWEST * max(finishes))

    seeds: dict[str, list[Series]] = {}
    for run, each in drawn:
        first_gap = (charts.starting_cost(run.problem) - run.optimum) / run.null_cost
        seeds.setdefault(run.family, []).append(_from_the_start(each, start, first_gap))
    series = []
    for position, (family, own) in enumerate(sorted(seeds.items())):
        median = _over_seeds(own, is_log)
        shown = median.x[median.x <= end]
        marks = spaced_marks(np.log(shown) if is_log else shown, position) if len(shown) else []
        series.append(replace(median, label=family, style=charts.styles[family], marks=marks))
    series, gaps = against_gap(series, float(runs["target_gap"].iloc[0]))
    return Chart("", _work_axis(x, start, end, is_log), gaps, series)


def _from_the_start(each: Series, start: float, gap: float) -> Series:
    low, high = each.y_range or (each.y, each.y)
    if np.isnan(gap):
        return replace(each, y_range=(low, high))
    band = np.append(gap, low), np.append(gap, high)
    return replace(each, x=np.append(start, each.x), y=np.append(gap, each.y), y_range=band)


def _over_seeds(seeds: list[Series], is_log: bool) -> Series:
    """The median gap and its range at each amount of work. A run that has ended stays at its last gap."""
    xs = np.unique(np.concatenate([each.x for each in seeds]))
    xs = xs[np.linspace(0, len(xs) - 1, min(len(xs), _MOST_POINTS)).round().astype(int)]

    def along(each: Series, gaps: Floats) -> Floats:
        wanted, known = (np.log(xs), np.log(each.x)) if is_log else (xs, each.x)
        return np.exp(np.interp(wanted, known, np.log(gaps.clip(_TINY))))

    median = np.median([along(each, each.y) for each in seeds], axis=0)
    ends = [along(each, end) for each in seeds for end in each.y_range or ()]
    low, high = np.min(ends, axis=0), np.max(ends, axis=0)
    return replace(
        seeds[0], x=xs, y=median, x_range=None, y_range=(low, high) if (high > low).any() else None
    )


def _work_axis(x: str, start: float, end: float, is_log: bool) -> Axis:
    if not is_log:
        return linear_axis(
            "time (s)" if x == "time" else x, [0, end], margin=0.02, most_ticks=_MOST_TICKS + 2
        )
    axis = time_axis(x, [start, end]) if x == "time" else log_axis(x, [start, end])
    clear_of_start = start * (end / start) ** 0.2
    ticks = [tick for tick in axis.ticks if tick[0] > clear_of_start]
    return replace(axis, ticks=[(start, "start"), *ticks[:: math.ceil(len(ticks) / _MOST_TICKS) or 1]])
