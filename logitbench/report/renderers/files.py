"""What is written beside the results: figures, the page, and tables for a paper."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import matplotlib

from logitbench.errors import InputError, unknown_name
from logitbench.report.charts import summary as summary_charts
from logitbench.report.charts import trends
from logitbench.report.charts.chart import Chart, HeatMap
from logitbench.report.charts.problem import ProblemCharts
from logitbench.report.charts.styles import Style, solver_styles
from logitbench.report.content import tables
from logitbench.report.renderers import export
from logitbench.report.renderers.draw import figure_of
from logitbench.report.renderers.page import render_page
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.text import numbered_slug
from logitbench.results import Results

FIGURE_FORMATS = ("png", "svg", "pdf")
TABLE_FORMATS = {"md": export.to_markdown, "tex": export.to_latex}
# Without `all_plots`, only this many problems, and sweeps of each kind, get figures. The page has them all.
MOST_DRAWN = 20
_DOTS_PER_INCH = 150


def write_report(
    results: Results,
    formats: Sequence[str] = (),
    *,
    folder: Path | str | None = None,
    target: float | None = None,
    all_plots: bool = False,
) -> Path:
    """Write report.html, plots/*.png and any further formats, into the results' folder or another.

    With a looser `target`, the figures and tables are made at it, and go into a subfolder named after it.
    Returns the path of the page.
    """
    for wanted in formats:
        if wanted not in (known := [*FIGURE_FORMATS, *TABLE_FORMATS]):
            raise InputError(unknown_name("format", wanted, known))
    folder = Path(folder or results.folder)
    analysis = Analysis(results, target)
    styles = solver_styles(analysis)
    page = _in(folder, "report.html")
    page.write_text(render_page(analysis if target is None else Analysis(results), styles), encoding="utf-8")
    exports = folder if target is None else folder / f"gap-{target:g}"

    # Publishers refuse the Type 3 fonts that matplotlib puts in a PDF by default.
    with matplotlib.rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for name, title, charts in _figures(analysis, styles, None if all_plots else MOST_DRAWN):
            figure = figure_of(charts, title)
            for ending in {"png", *formats}.intersection(FIGURE_FORMATS):
                figure.savefig(_in(exports / "plots", f"{name}.{ending}"), dpi=_DOTS_PER_INCH)
    for ending in TABLE_FORMATS.keys() & set(formats):
        for name, table in tables.standalone_tables(analysis).items():
            file = _in(exports / "tables", f"{name}.{ending}")
            file.write_text(TABLE_FORMATS[ending](table), encoding="utf-8")
    return page


def _in(folder: Path, name: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def _figures(
    analysis: Analysis, styles: dict[str, Style], most: int | None
) -> Iterator[tuple[str, str, Sequence[Chart | HeatMap]]]:
    """Each figure's file name, title and panels."""
    contest, suite = analysis.contest, analysis.title
    if len(contest.problems) > 1 and contest.names:
        yield "profiles", suite, summary_charts.profiles(contest, styles)
        yield "heat-map", suite, [summary_charts.heat_map(contest)]
    charts = ProblemCharts(analysis, styles)
    for number, problem in enumerate(list(analysis.problems)[:most], start=1):
        name, title = numbered_slug(number, problem), analysis.flagged(problem)
        curves = [charts.convergence(problem, x) for x in ("time", "passes")]
        compares_passes = len(curves[1].series) > 1
        yield f"convergence-{name}", title, curves if compares_passes else curves[:1]
        yield f"time-to-target-{name}", title, [charts.time_to_target(problem)]
        if problem in analysis.results.cost_grids:
            yield f"paths-{name}", title, [charts.paths(problem)]
    for number, (title, sweep) in enumerate(list(trends.strength_sweeps(analysis).items())[:most], start=1):
        yield (
            f"strength-{numbered_slug(number, title)}",
            title,
            list(trends.strength_charts(sweep, styles).values()),
        )
    for number, (title, size, sweep) in enumerate(list(trends.size_sweeps(analysis))[:most], start=1):
        yield f"scaling-{numbered_slug(number, title)}", title, [trends.size_chart(sweep, size, styles)]
