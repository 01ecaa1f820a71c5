"""The charts of one problem: convergence, cost, accuracy and the time to the target."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from logitbench.errors import InputError, unknown_name
from logitbench.report import text
from logitbench.report.charts.chart import (
    Axis,
    Chart,
    Floats,
    Rule,
    Series,
    gap_axis,
    gap_floor,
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
_HIGHEST_GAP = 10.0  # a diverging run leaves by the top, and is not allowed to flatten the others
_VISIBLE_GAP = 1e-3  # below this a cost looks flat
_FEWEST_ITERATIONS = 10


def timed_label(name: str, timing: str) -> str:
    return f"{name} [fit]" if timing == "fit" else name


class ProblemCharts:
    def __init__(self, analysis: Analysis, styles: dict[str, Style], most_points: int = 400) -> None:
        self.analysis, self.styles, self.most_points = analysis, styles, most_points

    @cached_property
    def columns(self) -> dict[str, Floats]:
        curves = self.analysis.results.curves.drop(columns=["problem", "solver", "params"])
        return {name: column.to_numpy(float, na_value=np.nan) for name, column in curves.items()}

    def checkpoints(self, problem: str, name: str) -> np.ndarray:
        """The positions in `columns` of one run's curve."""
        return self.analysis.curve_rows.get((problem, name), np.empty(0, int))

    def curves(self, problem: str, x: str, y: str) -> list[Series]:
        """Each run's checkpoints that have a positive `x` and a `y`, evenly thinned if they are too many."""
        runs, found = self.analysis.ranked(problem), []
        for position, (name, timing) in enumerate(zip(runs["name"], runs["timing"], strict=True)):
            rows = self.checkpoints(problem, name)
            rows = rows[(self.columns[x][rows] > 0) & np.isfinite(self.columns[y][rows])]
            if len(rows) == 0:
                continue
            if timing == "fit":
                rows = self._best_fits(rows, x)
            rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), self.most_points)).round().astype(int)]
            xs, ys = self.columns[x][rows], self.columns[y][rows]
            marks = list(range(len(rows))) if timing == "fit" else spaced_marks(np.log(xs), position)
            seeds = self._band(rows, "gap") if y == "gap" else None
            repeats = self._band(rows, "time") if x == "time" and seeds is None else None
            label = timed_label(name, timing)
            found.append(Series(label, self.styles[name], xs, ys, name, marks, repeats, seeds))
        return found

    def _best_fits(self, rows: np.ndarray, x: str) -> np.ndarray:
        """In order of `x`, less any fit that a cheaper one beats: loose fits are timed once, and noisily."""
        rows = rows[np.argsort(self.columns[x][rows], kind="stable")]
        gaps = self.columns["gap"][rows]
        return rows[~(gaps > np.fmin.accumulate(gaps))]

    def _band(self, rows: np.ndarray, column: str) -> tuple[Floats, Floats] | None:
        middle, low, high = (self.columns[column + end][rows] for end in ("", "_low", "_high"))
        if not (high > low).any():
            return None
        return np.where(low > 0, low, middle), np.where(np.isfinite(high) & (high > 0), high, middle)

    def convergence(self, problem: str, x: str = "time") -> Chart:
        if x not in MEASURES:
            raise InputError(unknown_name("measure", x, MEASURES))
        runs = self.analysis.problems[problem]
        target = float(runs["target_gap"].iloc[0])
        series, gaps = against_gap(self.curves(problem, MEASURES[x], "gap"), target)
        xs = [each.x for each in series]
        across = time_axis("time", xs) if x == "time" else log_axis(_LABELS[x], xs)
        caption = {
            "time": "Bands span the repeats, or the seeds of a stochastic solver.",
            "passes": "A pass is one multiplication by the data. Solvers that report none are absent.",
            "iterations": "An iteration costs each method a different amount.",
        }[x]
        if (runs["timing"] == "fit").any():
            caption += " Each marker of a [fit] line is a whole fit that no quicker one beats."
        return Chart(f"Gap against {x}", across, gaps, series, caption, [Rule("y", target, "target")])

    def cost(self, problem: str) -> Chart:
        """The plain cost on linear axes, as a textbook draws it, for as long as most runs visibly fall."""
        runs = self.analysis.ranked(problem).set_index("name")
        first = self.analysis.problems[problem].iloc[0]
        start, optimum = self.starting_cost(problem), float(first["optimum"])
        series, lengths = [], [_FEWEST_ITERATIONS]
        for position, each in enumerate(self.curves(problem, "iteration", "cost")):
            if runs.at[each.solver, "timing"] == "iterates":
                begun = line(each.label, each.style, [0, *each.x], [start, *each.y], each.solver)
                series.append(replace(begun, marks=spaced_marks(np.log1p(begun.x), position)))
                if len(flat := each.x[each.y - optimum < _VISIBLE_GAP * first["null_cost"]]):
                    lengths.append(flat[0])
        longest = max([1, *(each.x[-1] for each in series)])
        x = linear_axis("iterations", [0, min(longest, 2 * np.quantile(lengths, 0.75))], whole=True)
        y = linear_axis("cost", [optimum, 1.2 * np.fmax(start, first["null_cost"])])
        rules = [Rule("y", optimum, "optimum")] if np.isfinite(optimum) else []
        return Chart("Cost against iterations", x, y, series, "The first iterations only.", rules)

    def starting_cost(self, problem: str) -> float:
        """The cost at the point from which every solver starts, or NaN if that is not known."""
        first = self.analysis.problems[problem].iloc[0]
        if first["task"] != "fit":
            return np.nan
        if pd.notna(first["start_cost"]):
            return float(first["start_cost"])
        # Format 1 always started at zero, where every class is equally likely.
        is_ovr = first["multiclass"] == "ovr"
        return float(first["n_classes"] * np.log(2) if is_ovr else np.log(first["n_classes"]))

    def accuracy(self, problem: str) -> Chart:
        rows = "test" if self.analysis.problems[problem]["test_accuracy"].notna().any() else "training"
        series = self.curves(problem, "time", "accuracy")
        x = time_axis("time", [each.x for each in series])
        y = linear_axis(f"{rows} accuracy", [each.y for each in series])
        series = [replace(each, x_range=None) for each in series]
        return Chart(f"{rows.capitalize()} accuracy against time", x, y, series)

    def time_to_target(self, problem: str) -> Chart:
        runs = self.analysis.ranked(problem)
        columns = ["name", "timing", "status", "ending", "time", "time_low", "time_high", "upper_bound"]
        series = [self._ranked(run) for run in runs.loc[runs["status"] != "skipped", columns].itertuples()]
        x = time_axis("time to the target", [ends for each in series for ends in each.x_range or ()])
        title = f"Time to a gap of {power_text(self.analysis.problems[problem]['target_gap'].iloc[0])}"
        return Chart(title, x, None, series, "The median of the repeats, with their range.")

    def _ranked(self, run: pd.Series) -> Series:
        label, style = timed_label(run.name, run.timing), self.styles[run.name]
        if run.status != "converged":  # no point: the time of a failure is not a time to the target
            return replace(line(label, style, [], [], run.name), note=run.ending)
        ends = np.fmin([run.time_low], run.time), np.fmax([run.time_high], run.time)
        note = "≤" * run.upper_bound + text.seconds(run.time)
        return replace(line(label, style, [run.time], [0], run.name), x_range=ends, note=note)


def against_gap(series: list[Series], target: float) -> tuple[list[Series], Axis]:
    """The series, raised to the floor of the axis of gaps, and that axis."""
    floor = gap_floor(target)

    def raised(each: Series) -> Series:
        band = (each.y_range[0].clip(floor), each.y_range[1].clip(floor)) if each.y_range else None
        return replace(each, y=each.y.clip(floor), y_range=band)

    top = max([10 * target, *(min(each.y.max(), _HIGHEST_GAP) for each in series)])
    return [raised(each) for each in series], gap_axis(floor, top)


def power_text(target: float) -> str:
    return power_of_ten(target) if float(f"{target:.0e}") == target else f"{target:g}"
