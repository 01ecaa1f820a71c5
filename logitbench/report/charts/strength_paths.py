"""The charts of a path or a cross-validation: time along the path, coefficients, and the validation curve."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from logitbench.errors import InputError
from logitbench.report.charts.chart import (
    Axis,
    Chart,
    Rule,
    Series,
    curve,
    line,
    linear_axis,
    log_axis,
    spaced_marks,
    time_axis,
)
from logitbench.report.charts.styles import Style, neutral_style, nth_style
from logitbench.report.statistics.analysis import Analysis
from logitbench.wording import counted

_NAMED_COEFFICIENTS = 8
_OTHER_COEFFICIENTS = Style("#8c8c8c")


class PathCharts:
    def __init__(self, analysis: Analysis, styles: dict[str, Style]) -> None:
        self.analysis, self.styles = analysis, styles

    @cached_property
    def _positions(self) -> dict[tuple[str, str], Any]:
        return self.analysis.positions_in(self.analysis.results.path_points)

    def _reference(self, problem: str) -> Any:
        if problem not in self.analysis.results.paths:
            raise InputError(f"{problem!r} is not a path or a cross-validation with a saved reference path")
        return self.analysis.results.paths[problem]

    def all(self, problem: str) -> dict[str, Chart]:
        """Each chart that this problem has, by a name for its file."""
        if problem not in self.analysis.results.paths:
            return {}
        charts = {"path-time": self.time(problem), "coefficients": self.coefficients(problem)}
        if len(self._reference(problem).validation_loss):
            charts["validation"] = self.validation(problem)
        return charts

    def time(self, problem: str) -> Chart:
        alphas, points = self._reference(problem).alphas, self.analysis.results.path_points
        runs, series = self.analysis.ranked(problem), []
        for position, run in enumerate(runs.itertuples()):
            own = points.iloc[self._positions.get((problem, run.name), [])]
            label = run.name if run.status == "converged" else f"{run.name}: {run.ending}"
            style, spent = self.styles[run.name], own["time"].cumsum()
            if (spent > 0).any():
                if run.status == "converged":  # the split is from one run, and the total from the repeats
                    spent *= run.time / spent.max()
                drawn = line(label, style, own["alpha"], spent.where(spent > 0), run.name)
                series.append(replace(drawn, marks=spaced_marks(np.log(drawn.x), position)))
            elif run.status == "converged":
                series.append(replace(line(label, style, alphas[-1:], [run.time], run.name), joined=False))
        caption = (
            "Each line is one run, scaled to end at the median time. A lone marker is a library that does "
            "the whole job in one call."
        )
        y = time_axis("time so far", [each.y for each in series])
        return Chart("Time along the path", _strengths(alphas), y, series, caption)

    def coefficients(self, problem: str) -> Chart:
        path = self._reference(problem)
        order = np.argsort(-np.abs(path.coefs).max(axis=0, initial=0), kind="stable")
        series: list[Series] = []
        for rank, column in enumerate(order):
            if rank < _NAMED_COEFFICIENTS:
                series.append(
                    curve(str(path.names[column]), nth_style(rank), path.alphas, path.coefs[:, column])
                )
            else:
                series.append(curve("", _OTHER_COEFFICIENTS, path.alphas, path.coefs[:, column]))
        caption = (
            f"The {counted(len(order), 'largest coefficient')} of the certified path. "
            f"At the weakest penalty, {path.nonzeros[-1]:,.0f} are not zero."
        )
        y = linear_axis("coefficient", [0, path.coefs])
        return Chart("Coefficient paths", _strengths(path.alphas), y, series, caption, _choices(path))

    def validation(self, problem: str) -> Chart:
        path = self._reference(problem)
        folds = len(path.validation_loss)
        if not folds:
            raise InputError(f"{problem!r} is a path with no cross-validation")
        mean = path.validation_loss.mean(axis=0)
        error = path.validation_loss.std(axis=0, ddof=1) / np.sqrt(folds)
        band = mean - error, mean + error
        series = Series(
            "held-out log loss",
            neutral_style(1),
            path.alphas,
            mean,
            marks=[path.best, path.one_se],
            y_range=band,
        )
        caption = (
            f"The mean over {folds} folds, within one standard error. The least loss is at alpha = "
            f"{path.alphas[path.best]:.3g}. The strongest penalty within one standard error of it (1 SE) is "
            f"alpha = {path.alphas[path.one_se]:.3g}."
        )
        y = linear_axis("held-out log loss", band)
        return Chart("Validation curve", _strengths(path.alphas), y, [series], caption, _choices(path))


def _strengths(alphas: np.ndarray) -> Axis:
    return log_axis("alpha, from the strongest penalty to the weakest", [alphas]).reversed()


def _choices(path: Any) -> list[Rule]:
    if not len(path.validation_loss):
        return []
    return [
        Rule("x", float(path.alphas[path.best]), "best"),
        Rule("x", float(path.alphas[path.one_se]), "1 SE"),
    ]
