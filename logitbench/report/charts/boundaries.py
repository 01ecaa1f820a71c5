"""Problems with two features: the decision boundary, and how it moves as a solver runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from logitbench.errors import InputError
from logitbench.report.charts import contours
from logitbench.report.charts.chart import Chart, Floats, Frame, Series, Slider, curve, line, linear_axis
from logitbench.report.charts.problem import ProblemCharts
from logitbench.report.charts.styles import GREY, INK, Style, nth_style
from logitbench.report.statistics.analysis import Analysis
from logitbench.results import Plane

MOST_CLASSES = 12
_BOUNDARY = Style(INK)
_EVERY_STEP_UNTIL, _LATER_FRAMES = 15, 20


def has_boundary(analysis: Analysis, problem: str) -> bool:
    plane = analysis.results.planes.get(problem)
    return plane is not None and len(plane.classes) <= MOST_CLASSES


def boundary(analysis: Analysis, problem: str, rows: tuple[Floats, np.ndarray] | None = None) -> Chart:
    """`rows` are points and their labels, to be drawn in place of any that were saved."""
    if not has_boundary(analysis, problem):
        raise InputError(
            f"a boundary is drawn only for a solved problem with two features and at most {MOST_CLASSES} "
            f"classes, unlike {problem!r}"
        )
    plane = analysis.results.planes[problem]
    if rows:
        plane = plane._replace(points=rows[0], labels=rows[1])
    lines = list(_borders(plane, analysis.problems[problem]["multiclass"].iloc[0] == "ovr"))
    chart = _scatter(plane, "Decision boundary")
    return replace(chart, series=[*lines, *chart.series])


def _scatter(plane: Plane, title: str) -> Chart:
    classes = [
        replace(line(f"class {name}", nth_style(k), points[:, 0], points[:, 1]), joined=False)
        for k, name in enumerate(plane.classes)
        if len(points := plane.points[plane.labels == k])
    ]
    x, y = (
        linear_axis(str(name), [along], margin=0)
        for name, along in zip(plane.names, (plane.x, plane.y), strict=True)
    )
    caption = "The points are training rows." if classes else "Your own rows are not saved with the results."
    return Chart(title, x, y, classes, caption, aspect=0.85)


def _borders(plane: Plane, is_ovr: bool) -> Iterator[Series]:
    scores = plane.scores
    if len(scores) == 1:
        yield from _zero_lines("boundary", _BOUNDARY, plane, scores[0])
        return
    for a, b in combinations(range(len(scores)), 2):
        third = np.delete(scores, [a, b], axis=0).max(axis=0)
        is_outscored = third > np.maximum(scores[a], scores[b])
        yield from _zero_lines(
            "boundary", _BOUNDARY, plane, np.ma.array(scores[a] - scores[b], mask=is_outscored)
        )
    for k, name in enumerate(plane.classes if is_ovr else ()):
        style = Style(nth_style(k).colour, dashes=(4, 2))
        yield from _zero_lines(f"{name} against the rest", style, plane, scores[k])


def _zero_lines(label: str, style: Style, plane: Plane, scores: Floats) -> list[Series]:
    return [
        curve(label, style, piece[:, 0], piece[:, 1])
        for piece in contours.level_lines(plane.x, plane.y, scores, 0)
    ]


def strength_slider(analysis: Analysis, sweep: pd.DataFrame) -> Slider | None:
    """The boundary at each strength of a sweep, which shows overfitting and underfitting."""
    problems = sweep.drop_duplicates("problem")
    problems = problems[[has_boundary(analysis, problem) for problem in problems["problem"]]]
    if len(problems) < 2:
        return None
    planes = analysis.results.planes
    frames = [
        Frame(f"alpha = {run.alpha:.3g}", [list(_borders(planes[run.problem], run.multiclass == "ovr"))])
        for run in problems.itertuples()
    ]
    return Slider("Strength", [_scatter(planes[problems["problem"].iloc[0]], "Decision boundary")], frames)


def iteration_slider(charts: ProblemCharts, problem: str, at_iterations: Sequence[int] = ()) -> Slider | None:
    """Each solver's point on the contours after so many iterations, beside its boundary."""
    results, runs = charts.analysis.results, charts.analysis.ranked(problem)
    if problem not in results.cost_grids:
        return None
    walks = {
        name: contours.steps(charts, problem, name) for name in runs.loc[runs["timing"] == "iterates", "name"]
    }
    walks = {name: walk for name, walk in walks.items() if len(walk[0]) > 1}
    if not walks:
        return None
    plane = results.planes.get(problem)
    last = max(iterations[-1] for iterations, _, _ in walks.values())
    wanted = [*range(_EVERY_STEP_UNTIL), *np.geomspace(_EVERY_STEP_UNTIL, last, _LATER_FRAMES).round()]
    frames = []
    for iteration in sorted({int(np.clip(each, 0, last)) for each in at_iterations or wanted}):
        so_far, borders = [], []
        for name, (iterations, w0, w1) in walks.items():
            at, style = int(np.searchsorted(iterations, iteration, side="right")) - 1, charts.styles[name]
            so_far.append(replace(line(name, style, w0[: at + 1], w1[: at + 1], name), marks=[at]))
            if plane is not None and (w0[at] or w1[at]):
                borders.append(_through_origin(name, style, plane, w0[at], w1[at]))
        frames.append(Frame(f"iteration {iteration:,}", [so_far] if plane is None else [so_far, borders]))
    caption = "A solver that has finished stays where it stopped. The cross is the optimum."
    shown = [
        replace(contours.paths(charts, problem), title="Each solver's point", series=[], caption=caption)
    ]
    if plane is not None:
        rows = _scatter(plane, "Its decision boundary")
        in_grey = [
            replace(each, style=Style(GREY, each.style.marker, k == 0)) for k, each in enumerate(rows.series)
        ]
        shown.append(replace(rows, series=in_grey))  # the colours are the solvers'
    return Slider("Iteration", shown, frames)


def _through_origin(name: str, style: Style, plane: Plane, w0: float, w1: float) -> Series:
    """The line w0 x + w1 y = 0, long enough to cross the whole picture."""
    reach = np.hypot(np.abs(plane.x).max(), np.abs(plane.y).max()) / np.hypot(w0, w1)
    return curve(name, style, [-reach * w1, reach * w1], [reach * w0, -reach * w0], name)
