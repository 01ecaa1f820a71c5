"""The charts of one problem: convergence, accuracy, time to the target, and paths over the contours."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from contourpy import contour_generator

from logitbench.errors import InputError, unknown_name
from logitbench.report import text
from logitbench.report.charts.chart import (
    Chart,
    Floats,
    Series,
    gap_axis,
    line,
    linear_axis,
    log_axis,
    power_of_ten,
    spaced_marks,
    time_axis,
)
from logitbench.report.charts.styles import Style
from logitbench.report.statistics.analysis import Analysis

MEASURES = {"time": "time", "passes": "passes", "iterations": "iteration"}  # -> the column of the curves
_LABELS = {"passes": "passes over the data", "iterations": "iterations"}
_CONTOUR_LINES = 12
_WILD_STEPS = 6


def timed_label(name: str, timing: str) -> str:
    return f"{name} [fit]" if timing == "fit" else name


class ProblemCharts:
    def __init__(self, analysis: Analysis, styles: dict[str, Style], most_points: int = 400) -> None:
        self.analysis, self.styles, self.most_points = analysis, styles, most_points

    @cached_property
    def _columns(self) -> dict[str, Floats]:
        curves = self.analysis.results.curves.drop(columns=["problem", "solver", "params"])
        return {name: column.to_numpy(float, na_value=np.nan) for name, column in curves.items()}

    def _curves(self, problem: str, x: str, y: str) -> list[Series]:
        """Each run's checkpoints that have a positive `x` and a `y`, evenly thinned if they are too many."""
        runs, found = self.analysis.problems[problem], []
        for position, (name, timing) in enumerate(zip(runs["name"], runs["timing"], strict=True)):
            rows = self.analysis.curve_rows.get((problem, name), np.empty(0, int))
            rows = rows[(self._columns[x][rows] > 0) & np.isfinite(self._columns[y][rows])]
            if len(rows) == 0:
                continue
            if timing == "fit":
                rows = self._best_fits(rows, x)
            rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), self.most_points)).round().astype(int)]
            xs, ys = self._columns[x][rows], self._columns[y][rows]
            marks = list(range(len(rows))) if timing == "fit" else spaced_marks(np.log(xs), position)
            spread = self._spread(rows) if x == "time" else None
            found.append(Series(timed_label(name, timing), self.styles[name], xs, ys, name, marks, spread))
        return found

    def _best_fits(self, rows: np.ndarray, x: str) -> np.ndarray:
        """In order of `x`, less any fit that a cheaper one beats: loose fits are timed once, and noisily."""
        rows = rows[np.argsort(self._columns[x][rows], kind="stable")]
        gaps = self._columns["gap"][rows]
        return rows[~(gaps > np.fmin.accumulate(gaps))]

    def _spread(self, rows: np.ndarray) -> tuple[Floats, Floats] | None:
        time, low, high = (self._columns[name][rows] for name in ("time", "time_low", "time_high"))
        return (np.where(low > 0, low, time), np.where(high > 0, high, time)) if (high > low).any() else None

    def convergence(self, problem: str, x: str = "time") -> Chart:
        if x not in MEASURES:
            raise InputError(unknown_name("measure", x, MEASURES))
        runs = self.analysis.problems[problem]
        target = float(runs["target_gap"].iloc[0])
        floor = 10.0 ** (round(np.log10(target)) - 2)
        series = [replace(s, y=s.y.clip(floor)) for s in self._curves(problem, MEASURES[x], "gap")]
        # A diverging run leaves by the top, and is not allowed to flatten the others.
        top = max([10 * target, *(min(each.y.max(), 10.0) for each in series)])
        xs = [each.x for each in series]
        across = time_axis("time", xs) if x == "time" else log_axis(_LABELS[x], xs)
        caption = {
            "time": "Bands span the repeats.",
            "passes": "A pass is one multiplication by the data. Solvers that report none are absent.",
            "iterations": "An iteration costs each method a different amount.",
        }[x]
        if (runs["timing"] == "fit").any():
            caption += " Each marker of a [fit] line is a whole fit that no cheaper one beats."
        return Chart(f"Gap against {x}", across, gap_axis(floor, top), series, caption, target)

    def accuracy(self, problem: str) -> Chart:
        rows = "test" if self.analysis.problems[problem]["test_accuracy"].notna().any() else "training"
        series = self._curves(problem, "time", "accuracy")
        x = time_axis("time", [each.x for each in series])
        y = linear_axis(f"{rows} accuracy", [each.y for each in series])
        series = [replace(each, x_range=None) for each in series]
        return Chart(f"{rows.capitalize()} accuracy against time", x, y, series)

    def time_to_target(self, problem: str) -> Chart:
        runs = self.analysis.problems[problem]
        series = [self._ranked(run) for run in runs[runs["status"] != "skipped"].itertuples()]
        x = time_axis("time to the target", [ends for each in series for ends in each.x_range or ()])
        title = f"Time to a gap of {power_text(runs['target_gap'].iloc[0])}"
        return Chart(title, x, None, series, "The median of the repeats, with their range.")

    def _ranked(self, run: pd.Series) -> Series:
        label, style = timed_label(run.name, run.timing), self.styles[run.name]
        if run.status != "converged":  # no point: the time of a failure is not a time to the target
            return replace(line(label, style, [], [], run.name), note=run.status)
        ends = np.fmin([run.time_low], run.time), np.fmax([run.time_high], run.time)
        note = "≤" * run.upper_bound + text.seconds(run.time)
        return replace(line(label, style, [run.time], [0], run.name), x_range=ends, note=note)

    def paths(self, problem: str) -> Chart:
        if problem not in self.analysis.results.cost_grids:
            raise InputError(f"paths are drawn only for problems with two parameters, unlike {problem!r}")
        x, y, cost, optimum, _ = self.analysis.results.cost_grids[problem]
        runs = self.analysis.problems[problem]
        streams = runs[runs["timing"] == "iterates"].itertuples()
        drawn = [self._path(run, position, np.ptp(x), np.ptp(y)) for position, run in enumerate(streams)]
        # Squares give evenly spaced rings around a minimum.
        rises = (np.nanmax(cost) - np.nanmin(cost)) * np.linspace(0.03, 0.97, _CONTOUR_LINES) ** 2
        levels = contour_generator(x, y, cost).multi_lines(np.nanmin(cost) + rises)
        first = runs.iloc[0]
        names = (
            ("coefficient", "intercept")
            if first["fit_intercept"]
            else ("first coefficient", "second coefficient")
        )
        aspect = float(np.ptp(y) / np.ptp(x))
        is_to_scale = 0.5 < aspect < 2
        return Chart(
            "Paths over the cost's contours" + ("" if is_to_scale else " (the axes differ in scale)"),
            linear_axis(names[0], [x], margin=0),
            linear_axis(names[1], [y], margin=0),
            [path for path in drawn if len(path.x) > 1],
            "Each path joins a solver's checkpoints, from zero. The cross is the optimum.",
            contours=[np.asarray(ring) for rings in levels for ring in rings],
            optimum=(float(optimum[0]), float(optimum[1])) if first["separation"] == "none" else None,
            aspect=aspect if is_to_scale else 0.75,
        )

    def _path(self, run: pd.Series, position: int, width: float, height: float) -> Series:
        rows = self.analysis.curve_rows.get((run.problem, run.name), np.empty(0, int))
        label = run.name if run.status == "converged" else f"{run.name}: {run.status}"
        # A run that ends above the cost of no model at all would scribble over every other path.
        if not run.final_cost <= run.null_cost and len(rows) > _WILD_STEPS:
            rows, label = rows[:_WILD_STEPS], f"{label}, first {_WILD_STEPS} steps"
        w0, w1 = (np.append(0.0, self._columns[name][rows]) for name in ("w0", "w1"))
        path = line(label, self.styles[run.name], w0, w1, run.name)
        # Far outside the picture only the direction matters, and a renderer's range is finite.
        shrink = np.maximum(1, np.maximum(np.abs(path.x) / width, np.abs(path.y) / height) / 1e3)
        xs, ys = path.x / shrink, path.y / shrink
        travelled = np.append(0, np.hypot(np.diff(xs) / width, np.diff(ys) / height).cumsum())
        marks = path.marks[1:] if len(xs) < 12 else spaced_marks(travelled, position)
        return replace(path, x=xs, y=ys, marks=marks)


def power_text(target: float) -> str:
    return power_of_ten(target) if float(f"{target:.0e}") == target else f"{target:g}"
