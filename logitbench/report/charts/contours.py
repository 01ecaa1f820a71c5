"""Problems with two parameters: each solver's steps over the contours, and the shape of the penalty."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from contourpy import contour_generator

from logitbench.errors import InputError
from logitbench.report.charts.chart import (
    Chart,
    Floats,
    Frame,
    Series,
    Slider,
    curve,
    line,
    linear_axis,
    spaced_marks,
)
from logitbench.report.charts.problem import ProblemCharts
from logitbench.report.charts.styles import INK, Style, nth_style
from logitbench.results import CostGrid

_CONTOUR_LINES = 12
_WILD_STEPS = 6
_SMALLEST_MARKED_STEP = 0.02  # of the picture; markers any closer would hide the path
_FARTHEST = 1e3  # pictures away; beyond it only the direction matters, and a renderer's range is finite
_POINTS_AROUND = 240
_ASPECTS = (0.5, 2)  # a picture is to scale unless it would be flatter or taller


def level_lines(x: Floats, y: Floats, heights: Floats, level: float) -> list[Floats]:
    """Where `heights` equals `level`, as lines of shape (points, 2)."""
    return [np.asarray(piece) for piece in contour_generator(x, y, heights).lines(level)]


def _contour_chart(title: str, grid: CostGrid, heights: Floats, first: pd.Series) -> Chart:
    # Squares give evenly spaced rings around a minimum.
    rises = (np.nanmax(heights) - np.nanmin(heights)) * np.linspace(0.03, 0.97, _CONTOUR_LINES) ** 2
    rings = [
        ring for rise in rises for ring in level_lines(grid.x, grid.y, heights, np.nanmin(heights) + rise)
    ]
    names = (
        ("coefficient", "intercept")
        if first["fit_intercept"]
        else ("first coefficient", "second coefficient")
    )
    aspect = float(np.ptp(grid.y) / np.ptp(grid.x))
    is_to_scale = _ASPECTS[0] < aspect < _ASPECTS[1]
    return Chart(
        title + ("" if is_to_scale else " (the axes differ in scale)"),
        linear_axis(names[0], [grid.x], margin=0),
        linear_axis(names[1], [grid.y], margin=0),
        [],
        contours=rings,
        aspect=aspect if is_to_scale else 0.75,
    )


def steps(charts: ProblemCharts, problem: str, name: str) -> tuple[Floats, Floats, Floats]:
    """One run's iteration counts and its two parameters at each, from the starting point on."""
    grid, rows = charts.analysis.results.cost_grids[problem], charts.checkpoints(problem, name)
    start = grid.start
    iterations = np.append(0, charts.columns["iteration"][rows])
    w0, w1 = np.append(start[0], charts.columns["w0"][rows]), np.append(start[1], charts.columns["w1"][rows])
    finite = np.isfinite(w0) & np.isfinite(w1)
    w0, w1 = w0[finite], w1[finite]
    distance = np.maximum(np.abs(w0) / np.ptp(grid.x), np.abs(w1) / np.ptp(grid.y))
    shrink = np.maximum(1, distance / _FARTHEST)
    return iterations[finite], w0 / shrink, w1 / shrink


def paths(charts: ProblemCharts, problem: str) -> Chart:
    if problem not in charts.analysis.results.cost_grids:
        raise InputError(f"paths are drawn only for problems with two parameters, unlike {problem!r}")
    grid, runs = charts.analysis.results.cost_grids[problem], charts.analysis.problems[problem]
    streams = runs[runs["timing"] == "iterates"].itertuples()
    drawn = [_path(charts, run, position, grid) for position, run in enumerate(streams)]
    first = runs.iloc[0]
    return replace(
        _contour_chart("Paths over the cost's contours", grid, grid.cost, first),
        series=[path for path in drawn if len(path.x) > 1],
        caption="Each step is marked, unless it is too short to see. The cross is the optimum.",
        optimum=(float(grid.optimum_w[0]), float(grid.optimum_w[1]))
        if first["separation"] == "none"
        else None,
    )


def _path(charts: ProblemCharts, run: Any, position: int, grid: CostGrid) -> Series:
    _, xs, ys = steps(charts, run.problem, run.name)
    label = run.name if run.status == "converged" else f"{run.name}: {run.ending}"
    # A run that ends above the cost of no model at all would scribble over every other path.
    if not run.final_cost <= run.null_cost and len(xs) > _WILD_STEPS + 1:
        xs, ys, label = xs[: _WILD_STEPS + 1], ys[: _WILD_STEPS + 1], f"{label}, first {_WILD_STEPS} steps"
    lengths = np.append(0, np.hypot(np.diff(xs) / np.ptp(grid.x), np.diff(ys) / np.ptp(grid.y)))
    marks = {
        *np.flatnonzero(lengths > _SMALLEST_MARKED_STEP).tolist(),
        *spaced_marks(lengths.cumsum(), position),
    }
    return replace(line(label, charts.styles[run.name], xs, ys, run.name), marks=sorted(marks))


def has_penalty_shape(sweep: pd.DataFrame, grids: dict[str, CostGrid]) -> bool:
    """Whether both parameters are penalised, in every problem of a sweep over the strength."""
    return not sweep["fit_intercept"].any() and set(sweep["problem"]) <= grids.keys()


def penalty_slider(sweep: pd.DataFrame, grids: dict[str, CostGrid]) -> Slider:
    """At each strength, the set on which the penalty equals the optimum's, touching a contour of the loss."""
    from scipy.interpolate import RectBivariateSpline  # slow to import, and only a lesson needs it

    problems = sweep.drop_duplicates("problem")
    weakest = problems.iloc[0]
    grid, l1_ratio = grids[weakest["problem"]], float(weakest["l1_ratio"])
    w0, w1 = np.meshgrid(grid.x, grid.y)
    loss = grid.cost - weakest["alpha"] * _penalty(w0, w1, l1_ratio)
    loss_at = RectBivariateSpline(grid.y, grid.x, loss)
    shape, contour, spot = replace(nth_style(4), marker=""), replace(nth_style(0), marker=""), Style(INK, "o")
    frames = []
    for problem, alpha in zip(problems["problem"], problems["alpha"], strict=True):
        x, y = grids[problem].optimum_w
        outline = _penalty_outline(float(_penalty(x, y, l1_ratio)), l1_ratio)
        touched = level_lines(grid.x, grid.y, loss, float(loss_at.ev(y, x)))
        added = [
            replace(line("the optimum", spot, [x], [y]), joined=False),
            curve("the same penalty", shape, outline[0], outline[1]),
            *(curve("the same loss", contour, piece[:, 0], piece[:, 1]) for piece in touched),
        ]
        frames.append(Frame(f"alpha = {alpha:.3g}: the optimum is ({x:.3g}, {y:.3g})", [added]))
    chart = replace(
        _contour_chart("The penalty touches the loss's contours", grid, loss, weakest),
        caption="The optimum is where the two touch. At a corner of the penalty, a coefficient is zero.",
    )
    # The grid is framed around the optimum, and would cut off most of a shape that is centred on zero.
    reach = 1.1 * np.median([np.abs(grids[problem].optimum_w).sum() for problem in problems["problem"]])
    across, up = (
        linear_axis(axis.label, [axis.low, axis.high, -reach, reach], margin=0)
        for axis in (chart.x, chart.y)
        if axis
    )
    aspect = float(np.clip((up.high - up.low) / (across.high - across.low), *_ASPECTS))
    return Slider("Strength", [replace(chart, x=across, y=up, aspect=aspect)], frames)


def _penalty(w0: Any, w1: Any, l1_ratio: float) -> Any:
    return l1_ratio * (np.abs(w0) + np.abs(w1)) + (1 - l1_ratio) * (w0**2 + w1**2) / 2


def _penalty_outline(level: float, l1_ratio: float) -> Floats:
    """Along a unit direction d, the penalty of r d is a r^2 + b r. Each r makes that equal `level`."""
    angles = np.linspace(0, 2 * np.pi, _POINTS_AROUND + 1)
    directions = np.array([np.cos(angles), np.sin(angles)])
    if level == 0:
        return 0 * directions
    a, b = (1 - l1_ratio) / 2, l1_ratio * np.abs(directions).sum(axis=0)
    return directions * 2 * level / (b + np.sqrt(b**2 + 4 * a * level))
