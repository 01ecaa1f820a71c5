"""Results with their summaries as DataFrames and their plots as Axes."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

import pandas as pd

from logitbench.errors import InputError, unknown_name
from logitbench.report.charts import boundaries, contours, paper, trends
from logitbench.report.charts import summary as summary_charts
from logitbench.report.charts.chart import Chart, HeatMap
from logitbench.report.charts.problem import ProblemCharts
from logitbench.report.charts.strength_paths import PathCharts
from logitbench.report.charts.styles import solver_styles
from logitbench.report.content import comparison, standalone, tables
from logitbench.report.content.advice import recommendation
from logitbench.report.content.blocks import Table, Text, sentences, settled
from logitbench.report.content.race import TASKS
from logitbench.report.renderers import export
from logitbench.report.selection import selected
from logitbench.report.statistics import sweeps
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.entrants import places
from logitbench.report.statistics.race import against_fastest, mean_ratio
from logitbench.report.text import plain
from logitbench.results import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from logitbench.datasets import Dataset

Problem = str | int  # a label, or a position
Sweep = TypeVar("Sweep")
_PROBLEMS_IN_A_NOTEBOOK = 8


class Report(Results):
    """What `lb.run` and `lb.load` return.

    A `target` re-ranks at a looser gap than the suite's. A plot is drawn on `ax`, or on a new pyplot figure.
    """

    def answer(self, target: float | None = None) -> str:
        """Which solver to use, by how much, and where it loses."""
        return "\n\n".join("\n".join(lines) for lines in _answer(Analysis(self, target)))

    def code(self, target: float | None = None) -> str:
        """Code that fits the model with the recommended solver, or "" if there is none."""
        blocks = settled([recommendation(Analysis(self, target))])
        return "".join(block.text for block in blocks if isinstance(block, Text) and block.look == "code")

    def select(self, solvers: Iterable[str] | str = (), without: Iterable[str] | str = ()) -> Report:
        """The same results with only those solvers, or without those. A label will do for a name."""
        return Report(**vars(selected(self, solvers, without)))

    def ranking(self, problem: Problem = 0, target: float | None = None) -> pd.DataFrame:
        """One problem's rows, fastest first. Tied runs share a `place`; a failure has none."""
        analysis = Analysis(self, target)
        runs = analysis.ranked(analysis.problem(problem))
        return runs.assign(place=pd.array(places(runs), dtype="Int64")).reset_index(drop=True)

    def defaults(self) -> pd.DataFrame:
        """Each library at its default settings. These rows are never ranked."""
        columns = ["problem", "solver", "name", "status", "time", "gap", "changed_predictions"]
        return Analysis(self).at_defaults[columns].reset_index(drop=True)

    def summary(self, target: float | None = None, by: str = "time") -> pd.DataFrame:
        """For each solver, the share solved and its mean ratio to the leader in `time` or `passes`."""
        return Analysis(self, target).contest_by(by).standings

    def head_to_head(self, target: float | None = None, by: str = "time") -> pd.DataFrame:
        """Each row's measure over each column's, as a geometric mean over the problems that both accept."""
        return Analysis(self, target).contest_by(by).head_to_head()

    def profile(self, by: str = "time", target: float | None = None) -> pd.DataFrame:
        """The share of problems that each solves within a factor of the best, by `time` or `passes`."""
        return Analysis(self, target).contest_by(by).profile()

    def race(
        self, target: float | None = None, task: str | None = None, defaults: bool = False
    ) -> pd.DataFrame:
        """For each problem, the fastest peer's time over ours: to the same gap, or each at its `defaults`."""
        if task not in (None, *TASKS):
            raise InputError(unknown_name("task", task, TASKS))
        analysis = Analysis(self, target)
        duels = analysis.duels_at_defaults if defaults else analysis.duels
        return against_fastest(duels[duels["task"] == task] if task else duels)

    def race_ratio(
        self, target: float | None = None, task: str | None = None, defaults: bool = False
    ) -> float:
        """The geometric mean of the measured ratios in `race`. Above 1, we are the faster."""
        return mean_ratio(self.race(target, task, defaults))

    def failures(self) -> pd.DataFrame:
        """Every run that failed, was stopped early or was skipped, with the reason."""
        runs = tables.failures(Analysis(self).rows)[["problem", "name", "status", "reason", "stopped_early"]]
        return runs.rename(columns={"name": "solver"}).reset_index(drop=True)

    def strengths(self) -> pd.DataFrame:
        """Training error, test error and non-zeros at each alpha, for each sweep over the strength."""
        found = sweeps.strength_sweeps(Analysis(self))
        return _stacked({title: sweeps.best_models(sweep).reset_index() for title, sweep in found.items()})

    def scaling(self) -> pd.DataFrame:
        """Each solver's fitted exponent of time against size, for each sweep over a size."""
        found = sweeps.size_sweeps(Analysis(self))
        return _stacked(
            {title: sweeps.exponents(sweep, size).assign(size=size) for title, size, sweep in found}
        )

    def to_markdown(self, problem: Problem | None = None, target: float | None = None) -> str:
        """The summary, or one problem's table."""
        return export.to_markdown(self._table(problem, target))

    def to_latex(self, problem: Problem | None = None, target: float | None = None) -> str:
        """The summary, or one problem's table. It needs the booktabs and graphicx packages."""
        return export.to_latex(self._table(problem, target))

    def _table(self, problem: Problem | None, target: float | None) -> Table:
        analysis = Analysis(self, target)
        if problem is None:
            return standalone.summary(analysis)
        return standalone.problem(analysis, analysis.problem(problem))

    def plot_convergence(self, problem: Problem = 0, x: str = "time", ax: Axes | None = None) -> Axes:
        """The gap against `time`, `passes` or `iterations`."""
        return self._plot_problem(lambda charts, label: charts.convergence(label, x), problem, None, ax)

    def plot_cost(self, problem: Problem = 0, ax: Axes | None = None) -> Axes:
        """The plain cost against the iterations, on linear axes."""
        return self._plot_problem(ProblemCharts.cost, problem, None, ax)

    def plot_grid(self, x: str = "time", scale: str = "log") -> Figure:
        """The gap against `time`, `epochs`, `passes` or `iterations`, by data set and strength."""
        from matplotlib import pyplot

        from logitbench.report.renderers.draw import grid_of

        analysis = Analysis(self)
        charts = ProblemCharts(analysis, solver_styles(analysis))
        return grid_of(paper.grid(charts, x, scale), paper.not_drawn(charts, x), pyplot.figure())

    def plot_path_time(self, problem: Problem = 0, ax: Axes | None = None) -> Axes:
        """The time that each solver has spent by each strength of a path."""
        return self._plot_path(PathCharts.time, problem, ax)

    def plot_coefficients(self, problem: Problem = 0, ax: Axes | None = None) -> Axes:
        """The largest coefficients along a path."""
        return self._plot_path(PathCharts.coefficients, problem, ax)

    def plot_validation(self, problem: Problem = 0, ax: Axes | None = None) -> Axes:
        """A cross-validation's held-out loss, with the best strength and the one-standard-error choice."""
        return self._plot_path(PathCharts.validation, problem, ax)

    def _plot_path(self, make: Callable[[PathCharts, str], Chart], problem: Problem, ax: Axes | None) -> Axes:
        analysis = Analysis(self)
        label = analysis.problem(problem)
        return _shown(make(PathCharts(analysis, solver_styles(analysis)), label), analysis.flagged(label), ax)

    def plot_boundary(
        self, problem: Problem = 0, data: Dataset | None = None, ax: Axes | None = None
    ) -> Axes:
        """The decision boundary on two features. Your own rows are not saved; pass `data` to draw them."""
        from logitbench.datasets.matrix import stored

        analysis = Analysis(self)
        label = analysis.problem(problem)
        rows = None if data is None else (stored(data.X[:, :2], sparse=False), data.y)
        return _shown(boundaries.boundary(analysis, label, rows), analysis.flagged(label), ax)

    def plot_iteration(self, iteration: int, problem: Problem = 0) -> Figure:
        """Each solver's point on the contours after that many iterations, beside its decision boundary."""
        from matplotlib import pyplot

        from logitbench.report.renderers.draw import figure_of

        analysis = Analysis(self)
        label = analysis.problem(problem)
        slider = boundaries.iteration_slider(
            ProblemCharts(analysis, solver_styles(analysis)), label, [iteration]
        )
        if slider is None or iteration < 0:
            raise InputError(f"{label!r} has no iteration {iteration} of a solver on two parameters")
        return figure_of(slider.at(0), f"{label}, {slider.frames[0].label}", pyplot.figure())

    def plot_penalty(self, strength: int = 0, sweep: int = 0, ax: Axes | None = None) -> Axes:
        """The penalty's shape touching the loss's contours, at that position among a sweep's strengths."""
        title, runs = _nth(list(sweeps.strength_sweeps(Analysis(self)).items()), sweep, "strength")
        if not contours.has_penalty_shape(runs, self.cost_grids):
            raise InputError("the penalty's shape is drawn only for two features with no intercept")
        slider = contours.penalty_slider(runs, self.cost_grids)
        if not -len(slider.frames) <= strength < len(slider.frames):
            raise InputError(f"there is no strength {strength}: the sweep has {len(slider.frames)}")
        return _shown(slider.at(strength)[0], f"{title}, {slider.frames[strength].label}", ax)

    def plot_accuracy(self, problem: Problem = 0, ax: Axes | None = None) -> Axes:
        return self._plot_problem(ProblemCharts.accuracy, problem, None, ax)

    def plot_time_to_target(
        self, problem: Problem = 0, target: float | None = None, ax: Axes | None = None
    ) -> Axes:
        return self._plot_problem(ProblemCharts.time_to_target, problem, target, ax)

    def plot_paths(self, problem: Problem = 0, ax: Axes | None = None) -> Axes:
        """Each solver's path over the contours of a problem with two parameters."""
        return self._plot_problem(contours.paths, problem, None, ax)

    def _plot_problem(
        self,
        make: Callable[[ProblemCharts, str], Chart],
        problem: Problem,
        target: float | None,
        ax: Axes | None,
    ) -> Axes:
        analysis = Analysis(self, target)
        label = analysis.problem(problem)
        return _shown(
            make(ProblemCharts(analysis, solver_styles(analysis)), label), analysis.flagged(label), ax
        )

    def plot_profile(self, by: str = "time", target: float | None = None, ax: Axes | None = None) -> Axes:
        analysis = Analysis(self, target)
        chart = summary_charts.profile(analysis.contest_by(by), solver_styles(analysis))
        return _shown(chart, analysis.title, ax)

    def plot_heat_map(self, target: float | None = None, ax: Axes | None = None) -> Axes:
        analysis = Analysis(self, target)
        return _shown(summary_charts.heat_map(analysis.contest), analysis.title, ax)

    def plot_strength(self, y: str = "error", sweep: int = 0, ax: Axes | None = None) -> Axes:
        """The `error`, `nonzeros` or `time` against alpha."""
        analysis = Analysis(self)
        title, runs = _nth(list(sweeps.strength_sweeps(analysis).items()), sweep, "strength")
        charts = trends.strength_charts(runs, solver_styles(analysis))
        if y not in charts:
            raise InputError(unknown_name("measure", y, charts))
        return _shown(charts[y], title, ax)

    def plot_scaling(self, sweep: int = 0, ax: Axes | None = None) -> Axes:
        """The time against the number of rows or of features."""
        analysis = Analysis(self)
        title, size, runs = _nth(list(sweeps.size_sweeps(analysis)), sweep, "size")
        return _shown(trends.size_chart(runs, size, solver_styles(analysis)), title, ax)

    def __repr__(self) -> str:
        return f"{self.answer()}\n\nResults in {plain(self.folder)}"

    def _repr_html_(self) -> str:
        analysis = Analysis(self)
        shown = standalone.all_tables(analysis, _PROBLEMS_IN_A_NOTEBOOK).values()
        words = [" ".join(lines) for lines in _answer(analysis)]
        if len(analysis.problems) > _PROBLEMS_IN_A_NOTEBOOK:
            words.append(f"The first {_PROBLEMS_IN_A_NOTEBOOK} of {len(analysis.problems)} problems follow.")
        body = [*(f"<p>{html.escape(plain(each))}</p>" for each in words), *map(export.to_html, shown)]
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(body)}</div>'


def _answer(analysis: Analysis) -> list[list[str]]:
    """The recommendation, and the leader of any other way of timing."""
    contest = analysis.contest
    leaders = [contest.successions[timing][0] for timing in comparison.unadvised_timings(contest)]
    return [
        sentences([recommendation(analysis)]),
        *(sentences(comparison.verdict(contest, each)) for each in leaders),
    ]


def _stacked(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
    if not frames:
        return pd.DataFrame(columns=["sweep"])
    return pd.concat(frames, names=["sweep"]).reset_index("sweep").reset_index(drop=True)


def _nth(found: list[Sweep], position: int, axis: str) -> Sweep:
    if not -len(found) <= position < len(found):
        raise InputError(f"there is no sweep {position}: the suite has {len(found)} over the {axis}")
    return found[position]


def _shown(chart: Chart | HeatMap, title: str, ax: Axes | None) -> Axes:
    from logitbench.report.renderers.draw import draw, figure_of

    if ax is not None:
        return draw(chart, ax)
    from matplotlib import pyplot

    return figure_of([chart], title, pyplot.figure()).axes[0]
