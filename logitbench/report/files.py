"""What is written beside the results: figures, the page, and tables for a paper."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import matplotlib

from logitbench.errors import InputError, unknown_name
from logitbench.report import export, summary_charts, tables, trends
from logitbench.report.analysis import Analysis
from logitbench.report.chart import Chart, HeatMap, linear_axis
from logitbench.report.contest import PROFILE_MEASURES
from logitbench.report.draw import figure_of
from logitbench.report.page import render_page
from logitbench.report.problem_charts import ProblemCharts
from logitbench.report.styles import Style, solver_styles
from logitbench.report.text import slug
from logitbench.results import Results

FIGURE_FORMATS = ("png", "svg", "pdf")
TABLE_FORMATS = {"md": export.to_markdown, "tex": export.to_latex}
# Without `all_plots`, only this many problems, and sweeps of each kind, get figures. The page has them all.
MOST_DRAWN = 20
_DOTS_PER_INCH = 150


def warm_up() -> None:
    """Load matplotlib and its fonts, for a caller with time to spare before the results are in."""
    axis = linear_axis("", [])
    figure_of([Chart("", axis, axis, [])], "").draw_without_rendering()


def write_report(
    results: Results, formats: Sequence[str] = (), *, folder: Path | None = None, all_plots: bool = False
) -> Path:
    """Write report.html and plots/*.png, and any further formats, into the results' folder or another.

    Returns the path of the page.
    """
    for wanted in formats:
        if wanted not in (known := [*FIGURE_FORMATS, *TABLE_FORMATS]):
            raise InputError(unknown_name("format", wanted, known))
    folder = Path(folder or results.folder)
    (folder / "plots").mkdir(parents=True, exist_ok=True)
    analysis = Analysis(results)
    styles = solver_styles(analysis)
    page = folder / "report.html"
    page.write_text(render_page(analysis, styles), encoding="utf-8")

    # Publishers refuse the Type 3 fonts that matplotlib puts in a PDF by default.
    with matplotlib.rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for name, title, charts in _figures(analysis, styles, None if all_plots else MOST_DRAWN):
            figure = figure_of(charts, title)
            for ending in {"png", *formats}.intersection(FIGURE_FORMATS):
                figure.savefig(folder / "plots" / f"{name}.{ending}", dpi=_DOTS_PER_INCH)
    for ending in TABLE_FORMATS.keys() & set(formats):
        written = "\n".join(map(TABLE_FORMATS[ending], tables.all_tables(analysis)))
        (folder / f"tables.{ending}").write_text(written, encoding="utf-8")
    return page


def _figures(
    analysis: Analysis, styles: dict[str, Style], most: int | None
) -> Iterator[tuple[str, str, Sequence[Chart | HeatMap]]]:
    """Each figure's file name, title and panels. A number keeps apart the names that have one slug."""
    contest, suite = analysis.contest, analysis.run["suite"]["name"]
    if len(contest.problems) > 1 and contest.names:
        profiles = [summary_charts.profile(contest, styles, by) for by in PROFILE_MEASURES]
        yield "profiles", suite, [chart for chart in profiles if chart.series]
        yield "heat-map", suite, [summary_charts.heat_map(contest)]
    charts = ProblemCharts(analysis, styles)
    for number, problem in enumerate(list(analysis.problems)[:most], start=1):
        name, title = f"{number:02}-{slug(problem)}", analysis.flagged(problem)
        curves = [charts.convergence(problem, x) for x in ("time", "passes")]
        yield f"convergence-{name}", title, curves if curves[1].series else curves[:1]
        yield f"time-to-target-{name}", title, [charts.time_to_target(problem)]
        if problem in analysis.results.cost_grids:
            yield f"paths-{name}", title, [charts.paths(problem)]
    for number, (title, sweep) in enumerate(list(trends.strength_sweeps(analysis).items())[:most], start=1):
        yield (
            f"strength-{number:02}-{slug(title)}",
            title,
            list(trends.strength_charts(sweep, styles).values()),
        )
    for number, (title, size, sweep) in enumerate(list(trends.size_sweeps(analysis))[:most], start=1):
        yield f"scaling-{number:02}-{slug(title)}", title, [trends.size_chart(sweep, size, styles)]
