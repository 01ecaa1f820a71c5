"""Results with their summaries as DataFrames and their plots as Axes."""

from __future__ import annotations

import html
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import pandas as pd

from logitbench.errors import InputError, unknown_name
from logitbench.report.charts import summary as summary_charts
from logitbench.report.charts import trends
from logitbench.report.charts.chart import Chart, HeatMap
from logitbench.report.charts.problem import ProblemCharts
from logitbench.report.charts.styles import solver_styles
from logitbench.report.content import sentences, tables
from logitbench.report.renderers import export
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.entrants import places
from logitbench.report.statistics.race import mean_ratio
from logitbench.report.text import plain
from logitbench.results import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Problem = str | int  # a label, or a position
Sweep = TypeVar("Sweep")
_PROBLEMS_IN_A_NOTEBOOK = 8


class Report(Results):
    """What `lb.run` and `lb.load` return.

    A `target` re-ranks at a looser gap than the suite's. A plot is drawn on `ax`, or on a new pyplot figure.
    """

    def answer(self, target: float | None = None) -> str:
        """Which solver to use, by how much, and where it loses."""
        return "\n\n".join("\n".join(map(plain, lines)) for lines in sentences.answer(Analysis(self, target)))

    def ranking(self, problem: Problem = 0, target: float | None = None) -> pd.DataFrame:
        """One problem's rows, fastest first. Tied runs share a `place`; a failure has none."""
        analysis = Analysis(self, target)
        runs = analysis.problems[analysis.problem(problem)]
        return runs.assign(place=pd.array(places(runs), dtype="Int64")).reset_index(drop=True)

    def summary(self, target: float | None = None) -> pd.DataFrame:
        """For each solver, the share solved and its mean time ratio to the leader, with an interval."""
        return Analysis(self, target).contest.standings

    def head_to_head(self, target: float | None = None) -> pd.DataFrame:
        """Each row's time over each column's, as a geometric mean over the problems that both accept."""
        return Analysis(self, target).contest.head_to_head()

    def profile(self, by: str = "time", target: float | None = None) -> pd.DataFrame:
        """The share of problems that each solves within a factor of the best, by `time` or `passes`."""
        return Analysis(self, target).contest.profile(by)

    def race(self, target: float | None = None) -> pd.DataFrame:
        """For each problem, the fastest peer's time over that of `estimator`."""
        return Analysis(self, target).race

    def race_ratio(self, target: float | None = None) -> float:
        """The geometric mean of the ratios in `race`. Above 1, `estimator` is the faster."""
        return mean_ratio(self.race(target))

    def failures(self) -> pd.DataFrame:
        """Every run that failed or was skipped, with the reason."""
        return tables.failures(Analysis(self).runs).rename(columns={"name": "solver"}).reset_index(drop=True)

    def strengths(self) -> pd.DataFrame:
        """Training error, test error and non-zeros at each alpha, for each sweep over the strength."""
        sweeps = trends.strength_sweeps(Analysis(self))
        return _stacked({title: trends.best_models(sweep).reset_index() for title, sweep in sweeps.items()})

    def scaling(self) -> pd.DataFrame:
        """Each solver's fitted exponent of time against size, for each sweep over a size."""
        sweeps = trends.size_sweeps(Analysis(self))
        return _stacked(
            {title: trends.exponents(sweep, size).assign(size=size) for title, size, sweep in sweeps}
        )

    def to_markdown(self, problem: Problem | None = None, target: float | None = None) -> str:
        """The summary, or one problem's table."""
        return export.to_markdown(self._table(problem, target))

    def to_latex(self, problem: Problem | None = None, target: float | None = None) -> str:
        """The summary, or one problem's table. It needs the booktabs and graphicx packages."""
        return export.to_latex(self._table(problem, target))

    def _table(self, problem: Problem | None, target: float | None) -> tables.Table:
        analysis = Analysis(self, target)
        if problem is None:
            return tables.standalone_summary(analysis)
        return tables.standalone_table(analysis, analysis.problem(problem))

    def plot_convergence(self, problem: Problem = 0, x: str = "time", ax: Axes | None = None) -> Axes:
        """The gap against `time`, `passes` or `iterations`."""
        return self._plot_problem(lambda charts, label: charts.convergence(label, x), problem, None, ax)

    def plot_accuracy(self, problem: Problem = 0, ax: Axes | None = None) -> Axes:
        return self._plot_problem(ProblemCharts.accuracy, problem, None, ax)

    def plot_time_to_target(
        self, problem: Problem = 0, target: float | None = None, ax: Axes | None = None
    ) -> Axes:
        return self._plot_problem(ProblemCharts.time_to_target, problem, target, ax)

    def plot_paths(self, problem: Problem = 0, ax: Axes | None = None) -> Axes:
        """Each solver's path over the contours of a problem with two parameters."""
        return self._plot_problem(ProblemCharts.paths, problem, None, ax)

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
        chart = summary_charts.profile(analysis.contest, solver_styles(analysis), by)
        return _shown(chart, analysis.title, ax)

    def plot_heat_map(self, target: float | None = None, ax: Axes | None = None) -> Axes:
        analysis = Analysis(self, target)
        return _shown(summary_charts.heat_map(analysis.contest), analysis.title, ax)

    def plot_strength(self, y: str = "error", sweep: int = 0, ax: Axes | None = None) -> Axes:
        """The `error`, `nonzeros` or `time` against alpha."""
        analysis = Analysis(self)
        title, runs = _nth(list(trends.strength_sweeps(analysis).items()), sweep, "strength")
        charts = trends.strength_charts(runs, solver_styles(analysis))
        if y not in charts:
            raise InputError(unknown_name("measure", y, charts))
        return _shown(charts[y], title, ax)

    def plot_scaling(self, sweep: int = 0, ax: Axes | None = None) -> Axes:
        """The time against the number of rows or of features."""
        analysis = Analysis(self)
        title, size, runs = _nth(list(trends.size_sweeps(analysis)), sweep, "size")
        return _shown(trends.size_chart(runs, size, solver_styles(analysis)), title, ax)

    def __repr__(self) -> str:
        return f"{self.answer()}\n\nResults in {plain(self.folder)}"

    def _repr_html_(self) -> str:
        analysis = Analysis(self)
        shown = tables.standalone_tables(analysis, _PROBLEMS_IN_A_NOTEBOOK).values()
        words = [" ".join(lines) for lines in sentences.answer(analysis)]
        if len(analysis.problems) > _PROBLEMS_IN_A_NOTEBOOK:
            words.append(f"The first {_PROBLEMS_IN_A_NOTEBOOK} of {len(analysis.problems)} problems follow.")
        body = [*(f"<p>{html.escape(plain(each))}</p>" for each in words), *map(export.to_html, shown)]
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(body)}</div>'


def _stacked(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
    if not frames:
        return pd.DataFrame(columns=["sweep"])
    return pd.concat(frames, names=["sweep"]).reset_index("sweep").reset_index(drop=True)


def _nth(sweeps: list[Sweep], position: int, axis: str) -> Sweep:
    if not -len(sweeps) <= position < len(sweeps):
        raise InputError(f"there is no sweep {position}: the suite has {len(sweeps)} over the {axis}")
    return sweeps[position]


def _shown(chart: Chart | HeatMap, title: str, ax: Axes | None) -> Axes:
    from logitbench.report.renderers.draw import draw, figure_of

    if ax is not None:
        return draw(chart, ax)
    from matplotlib import pyplot

    return figure_of([chart], title, pyplot.figure()).axes[0]
