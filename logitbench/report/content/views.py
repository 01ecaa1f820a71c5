"""The blocks of each view of the page, at one target."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from logitbench.report.charts import boundaries, contours, summary, trends
from logitbench.report.charts.chart import Chart, HeatMap, Slider
from logitbench.report.charts.problem import MEASURES, ProblemCharts
from logitbench.report.charts.strength_paths import PathCharts
from logitbench.report.content import comparison, notes, tables
from logitbench.report.content.advice import recommendation
from logitbench.report.content.agreement import agreement
from logitbench.report.content.blocks import Block, Text, texts
from logitbench.report.statistics import sweeps
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.contest import Contest


@dataclass(frozen=True)
class Answer:
    """The box that the page opens with."""

    blocks: list[Block]
    kind: Literal["answer"] = "answer"


@dataclass(frozen=True)
class Relative:
    """A profile or a heat map, whose unit is the best of the solvers that are shown.

    That can be another solver on every problem, so no list of choices could hold them all. The page divides
    `ratios` by their least instead.
    """

    of: Chart | HeatMap
    solvers: list[str]
    ratios: list[list[float | None]]  # a row for each problem; 0 for a failure, and None if not tried
    kind: Literal["relative"] = "relative"


def _relative(of: Chart | HeatMap, contest: Contest) -> Relative:
    ratios = contest.ratios().replace(float("inf"), 0.0)
    rows = ratios.round(5).astype(object).where(ratios.notna(), None).to_numpy().tolist()
    return Relative(of, list(ratios.columns), rows)


def answer_view(charts: ProblemCharts) -> Iterator[Block]:
    analysis = charts.analysis
    yield Answer([recommendation(analysis)])
    yield from comparison.standings(analysis)
    yield Text(notes.GAP_NOTE, "note")
    yield from comparison.races(analysis)
    if analysis.contest.names:
        yield Text("Problem by problem", "heading")
        yield _relative(summary.heat_map(analysis.contest), analysis.contest)
        for contest in summary.profiled(analysis):
            yield _relative(summary.profile(contest, charts.styles), contest)
    yield tables.failures_table(analysis.rows)


def problem_ranking(charts: ProblemCharts, problem: str) -> Iterator[Block]:
    """What a problem's view says that depends on the target."""
    analysis = charts.analysis
    rows, runs = analysis.problems[problem], analysis.ranked(problem)
    yield Text(problem, "heading")
    yield Text(notes.about_problem(rows))
    yield from texts(notes.cautions(rows), "caution")
    yield tables.ranking_table(runs)
    yield from texts(notes.upper_bounds(runs), "note")
    if len(runs) < len(rows):
        yield tables.defaults_table(rows[rows["timing"] == "default"])
    if rows["task"].iloc[0] != "fit":
        yield from agreement(analysis, problem)
    if len(tables.failures(rows)):
        yield tables.reasons_table(rows)
    yield charts.time_to_target(problem)


def problem_curves(charts: ProblemCharts, paths: PathCharts, problem: str) -> list[Block]:
    """What a problem's view draws at every target."""
    if charts.analysis.problems[problem]["task"].iloc[0] != "fit":
        return [*paths.all(problem).values(), charts.convergence(problem)]
    blocks: list[Block] = [charts.convergence(problem, x) for x in MEASURES]
    blocks += [charts.cost(problem), charts.accuracy(problem)]
    if problem in charts.analysis.results.cost_grids:
        blocks.insert(0, contours.paths(charts, problem))
    if boundaries.has_boundary(charts.analysis, problem):
        blocks.insert(0, boundaries.boundary(charts.analysis, problem))
    slider = boundaries.iteration_slider(charts, problem)
    return [*blocks, slider] if slider else blocks


def trend_views(levels: list[ProblemCharts]) -> dict[str, list[list[Block]]]:
    """By the title of each sweep, its blocks at each target. The models are those of the run at every one."""
    as_run, styles = levels[0].analysis, levels[0].styles
    views: dict[str, list[list[Block]]] = {}
    for level in levels:
        for title, size, sweep in sweeps.size_sweeps(level.analysis):
            views.setdefault(title, []).append(
                [Text(title, "heading"), trends.size_chart(sweep, size, styles)]
            )
    by_level = [sweeps.strength_sweeps(level.analysis) for level in levels]
    for name, sweep in by_level[0].items():
        title, models = f"{name}: against the strength", trends.strength_charts(sweep, styles)
        shared = [Text(title, "heading"), *_lessons(as_run, sweep), models["error"], models["nonzeros"]]
        views[title] = [[*shared, trends.strength_charts(level[name], styles)["time"]] for level in by_level]
    return views


def _lessons(analysis: Analysis, sweep: pd.DataFrame) -> Iterator[Slider]:
    if contours.has_penalty_shape(sweep, analysis.results.cost_grids):
        yield contours.penalty_slider(sweep, analysis.results.cost_grids)
    if slider := boundaries.strength_slider(analysis, sweep):
        yield slider
