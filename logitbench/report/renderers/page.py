"""report.html: one file that works offline. Every figure in it is computed here; its script only draws."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields, is_dataclass, replace
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from logitbench.report.charts import summary as summary_charts
from logitbench.report.charts import trends
from logitbench.report.charts.chart import Chart, Series
from logitbench.report.charts.problem import MEASURES, ProblemCharts, power_text
from logitbench.report.charts.styles import MARKERS, Style
from logitbench.report.content import sentences, tables
from logitbench.report.content.method import method_tables
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.entrants import tuned_name
from logitbench.report.statistics.retarget import looser_targets
from logitbench.report.text import plain

# The checkpoints of all runs together, which keeps the file small however many problems there are.
_POINT_BUDGET = 80_000
_FEWEST_POINTS, _MOST_POINTS = 12, 150

Block = Any  # a Table, Chart or HeatMap, or a dict whose "kind" names how the script shows it


def render_page(analysis: Analysis, styles: dict[str, Style]) -> str:
    results = analysis.results
    levels = [analysis, *(Analysis(results, target) for target in looser_targets(results.table))]
    points = int(np.clip(_POINT_BUDGET // max(1, len(analysis.runs)), _FEWEST_POINTS, _MOST_POINTS))
    charts = [ProblemCharts(level, styles, points) for level in levels]
    solvers = sorted(set(analysis.runs["name"]))
    targets = [sorted(level.runs["target_gap"].unique()) for level in levels]
    index = {
        "problems": [plain(problem) for problem in analysis.problems],
        "targets": [", ".join(map(power_text, each)) for each in targets],
        "solvers": [{"name": name, "label": plain(name)} for name in solvers],
        "styles": list(styles.items()),
        "runsOf": _runs_of_entrants(analysis),
        "markers": {marker: _outline(marker) for marker in MARKERS},
    }
    # Each part is parsed only when it is shown.
    parts = {
        "index": index,
        **{f"summary-{n}": list(_summary(level, styles)) for n, level in enumerate(levels)},
        **{f"problem-{n}": _problem(problem, charts) for n, problem in enumerate(analysis.problems)},
        "trends": (trend_blocks := list(_trends(analysis, styles))),
        "method": [
            *method_tables(analysis),
            _text("h2", "The suite"),
            _text("pre", analysis.run["suite_yaml"]),
        ],
    }
    environment = Environment(loader=PackageLoader("logitbench.report.renderers", "assets"), autoescape=True)
    return environment.get_template("page.html").render(
        name=plain(analysis.run["suite"]["name"]),
        answer=[plain(" ".join(lines)) for lines in sentences.answer(analysis)],
        has_trends=bool(trend_blocks),
        parts={name: _embedded(part) for name, part in parts.items()},
    )


def _runs_of_entrants(analysis: Analysis) -> dict[str, list[str]]:
    """An entrant is hidden once every run that it stands for is."""
    entries, runs = analysis.entries, analysis.runs
    untuned = entries[~entries["tuned"]].drop_duplicates("name")
    found = {name: [runs.at[row, "name"]] for row, name in untuned["name"].items()}
    return found | {
        tuned_name(solver): list(names) for solver, names in runs.groupby("solver")["name"].unique().items()
    }


def _text(tag: str, words: str, look: str = "") -> Block:
    return {"kind": "text", "tag": tag, "text": words if tag == "pre" else plain(words), "look": look}


def _paragraphs(lines: Iterable[str], look: str = "") -> list[Block]:
    return [_text("p", line, look) for line in lines]


def _gallery(charts: Iterable[Chart]) -> Block:
    return {"kind": "gallery", "charts": [chart for chart in charts if chart.series]}


def _summary(analysis: Analysis, styles: dict[str, Style]) -> Iterator[Block]:
    contest = analysis.contest
    race = [[sentences.about_race(analysis.race)]] if len(analysis.race) else []
    for lines in [*sentences.answer(analysis), *race]:
        yield {"kind": "answer", "lines": list(map(plain, lines))}
    yield from _paragraphs(sentences.small_print(analysis), "note")
    if contest.names:
        yield tables.standings_table(analysis)
        yield _text("p", sentences.TIMING_NOTE, "caption")
        yield _gallery(summary_charts.profiles(contest, styles))
        yield summary_charts.heat_map(contest)
    if len(analysis.race):
        yield tables.race_table(analysis.race)
    if len(tables.failures(analysis.runs)):
        yield tables.failures_table(analysis.runs)


def _problem(problem: str, charts: list[ProblemCharts]) -> dict[str, Any]:
    """What depends on the target, once for each, and the curves, which do not."""
    rankings = []
    for level in charts:
        runs = level.analysis.problems[problem]
        blocks = [
            _text("h2", problem),
            _text("p", sentences.about_problem(runs)),
            *_paragraphs(sentences.cautions(runs), "caution"),
            replace(tables.with_places(tables.problem_table(runs), runs), title=""),
            *_paragraphs(
                [*sentences.upper_bounds(runs), *sentences.ties(runs), *sentences.reasons(runs)], "note"
            ),
        ]
        rankings.append(
            {"target": runs["target_gap"].iloc[0], "blocks": blocks, "chart": level.time_to_target(problem)}
        )
    own = charts[0]
    paths = [own.paths(problem)] if problem in own.analysis.results.cost_grids else []
    curves = [*paths, *(own.convergence(problem, x) for x in MEASURES), own.accuracy(problem)]
    return {"rankings": rankings, "curves": _gallery(curves)["charts"]}


def _trends(analysis: Analysis, styles: dict[str, Style]) -> Iterator[Block]:
    for title, size, sweep in trends.size_sweeps(analysis):
        yield _text("h2", title)
        yield _gallery([trends.size_chart(sweep, size, styles)])
    for title, sweep in trends.strength_sweeps(analysis).items():
        yield _text("h2", f"{title}: against the strength")
        yield _gallery(trends.strength_charts(sweep, styles).values())


def _outline(marker: str) -> str:
    """Matplotlib's marker as an SVG path, so that the page and the figures agree."""
    shape = MarkerStyle(marker)
    size = 11 if marker == "*" else 7.5
    corners = shape.get_path().to_polygons(shape.get_transform() + Affine2D().scale(10 * size, -10 * size))[0]
    return "M" + "L".join(f"{x / 10:.2f},{y / 10:.2f}" for x, y in np.asarray(corners)) + "Z"


def _embedded(part: Any) -> Markup:
    """JSON that cannot end its script element: `<` is the only character that could."""
    written = json.dumps(part, default=_jsonable, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return Markup(written.replace("<", "\\u003c"))


def _jsonable(thing: Any) -> Any:
    if isinstance(thing, np.ndarray):
        return [float(f"{value:.4g}") for value in thing.tolist()] if thing.ndim == 1 else list(thing.T)
    if isinstance(thing, Style):
        return list(asdict(thing).values())
    if isinstance(thing, tables.Column):
        # The script sorts by rank, and keeps what has no value (-1) last.
        values = np.array(thing.values or [], dtype=float)
        ranks = np.where(np.isnan(values), -1, np.searchsorted(np.sort(values), values)).tolist()
        look = "number" if thing.values is not None else "long" if thing.is_prose else ""
        return {"title": thing.title, "cells": thing.cells, "ranks": ranks, "look": look}
    assert is_dataclass(thing), thing
    parts = {field.name: getattr(thing, field.name) for field in fields(thing)}
    if isinstance(thing, Series):
        return {name: value for name, value in parts.items() if value is not None} | {
            "label": plain(thing.label)
        }
    return {"kind": "table", **parts}
