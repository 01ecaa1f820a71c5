"""report.html: one file that works offline. Its statistics are computed here; its script picks and draws."""

import json
from dataclasses import asdict, fields, is_dataclass
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from logitbench.report.charts.chart import Series
from logitbench.report.charts.problem import ProblemCharts, power_text
from logitbench.report.charts.strength_paths import PathCharts
from logitbench.report.charts.styles import MARKERS, Style
from logitbench.report.charts.summary import SHADE_LIMITS
from logitbench.report.content import views
from logitbench.report.content.advice import recommendation
from logitbench.report.content.blocks import Column, Text, sentences
from logitbench.report.content.method import method_tables
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.retarget import looser_targets
from logitbench.report.text import plain, problem_name

# The checkpoints of all runs together, which keeps the file small however many problems there are.
_POINT_BUDGET = 64_000
_FEWEST_POINTS, _MOST_POINTS = 10, 150


def render_page(analysis: Analysis, styles: dict[str, Style]) -> str:
    results = analysis.results
    levels = [analysis, *(Analysis(results, target) for target in looser_targets(results.table))]
    points = int(np.clip(_POINT_BUDGET // max(1, len(analysis.runs)), _FEWEST_POINTS, _MOST_POINTS))
    charts = [ProblemCharts(level, styles, points) for level in levels]
    paths = PathCharts(analysis, styles)
    trends = views.trend_views(charts)

    # Each part is parsed only when it is shown. A view's part has blocks for each target, and shared ones.
    parts: dict[str, Any] = {
        "index": _index(levels, styles) | {"trends": [plain(title) for title in trends]},
        "summary": {"levels": [list(views.answer_view(level)) for level in charts]},
        "method": {
            "shared": [
                *method_tables(analysis),
                Text("The suite", "heading"),
                Text(analysis.run["suite_yaml"], "code"),
            ]
        },
    }
    for number, problem in enumerate(analysis.problems):
        parts[f"problem-{number}"] = {
            "levels": [list(views.problem_ranking(level, problem)) for level in charts],
            "shared": views.problem_curves(charts[0], paths, problem),
        }
    for number, title in enumerate(trends):
        parts[f"trend-{number}"] = {"levels": trends[title]}
    environment = Environment(loader=PackageLoader("logitbench.report.renderers", "assets"), autoescape=True)
    return environment.get_template("page.html").render(
        name=plain(analysis.run["suite"]["name"]),
        answer=sentences([recommendation(analysis)]),
        has_trends=bool(trends),
        parts={name: _embedded(part) for name, part in parts.items()},
    )


def _index(levels: list[Analysis], styles: dict[str, Style]) -> dict[str, Any]:
    rows, entries = levels[0].rows, levels[0].entries
    targets = [sorted(level.rows["target_gap"].unique()) for level in levels]
    return {
        "problems": [plain(problem) for problem in levels[0].problems],
        "quotedProblems": [problem_name(problem) for problem in levels[0].problems],
        "targets": [
            {"key": f"{max(each, default=0):g}", "label": ", ".join(map(power_text, each))}
            for each in targets
        ],
        "families": [{"name": name, "label": plain(name)} for name in sorted(set(rows["family"]))],
        "familyOf": sorted(
            {pair for runs in (rows, entries) for pair in zip(runs["name"], runs["family"], strict=True)}
        ),
        "styles": list(styles.items()),
        "markers": {marker: _outline(marker) for marker in MARKERS},
        "shadeLimits": SHADE_LIMITS,
    }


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
    if isinstance(thing, np.generic):
        return thing.item()
    if isinstance(thing, Style):
        return list(asdict(thing).values())
    if isinstance(thing, Column):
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
    if isinstance(thing, Text) and thing.look != "code":
        return parts | {"text": plain(thing.text)}
    return parts
