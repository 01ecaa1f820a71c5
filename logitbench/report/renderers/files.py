"""What is written beside the results: figures, the page, and tables for a paper."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import matplotlib

from logitbench.errors import InputError, unknown_name
from logitbench.report.charts import boundaries, contours, paper, trends
from logitbench.report.charts import summary as summary_charts
from logitbench.report.charts.chart import Chart, HeatMap
from logitbench.report.charts.problem import ProblemCharts
from logitbench.report.charts.strength_paths import PathCharts
from logitbench.report.charts.styles import solver_styles
from logitbench.report.content import standalone
from logitbench.report.renderers import export
from logitbench.report.renderers.draw import figure_of, grid_of
from logitbench.report.renderers.page import render_page
from logitbench.report.statistics import sweeps
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.text import numbered_slug
from logitbench.results import Results

FIGURE_FORMATS = ("png", "svg", "pdf")
TABLE_FORMATS = {"md": export.to_markdown, "tex": export.to_latex}
# Without `all_plots`, only this many problems, and sweeps of each kind, get figures. The page has them all.
MOST_DRAWN = 20
_DOTS_PER_INCH = 150

Panels = tuple[str, str, Sequence[Chart | HeatMap]]  # a figure's file name, its title and its charts


def write_report(
    results: Results,
    formats: Sequence[str] = (),
    *,
    folder: Path | str | None = None,
    target: float | None = None,
    all_plots: bool = False,
    grids: Sequence[str] = (),
    grid_scale: str = "log",
) -> Path:
    """Write report.html, plots/*.png and any further formats, into the results' folder or another.

    With a looser `target`, the figures and tables are made at it, and go into a subfolder named after it.
    Each of `grids`, such as `epochs`, adds the figure for a paper against that measure.
    Returns the path of the page.
    """
    for wanted in formats:
        if wanted not in (known := [*FIGURE_FORMATS, *TABLE_FORMATS]):
            raise InputError(unknown_name("format", wanted, known))
    folder = Path(folder or results.folder)
    analysis = Analysis(results, target)
    styles = solver_styles(analysis)
    charts = ProblemCharts(analysis, styles)
    for_a_paper = {
        _grid_name(x, grid_scale): grid_of(paper.grid(charts, x, grid_scale), paper.not_drawn(charts, x))
        for x in grids
    }
    page = _in(folder, "report.html")
    page.write_text(render_page(analysis if target is None else Analysis(results), styles), encoding="utf-8")
    exports = folder if target is None else folder / f"gap-{target:g}"

    # Publishers refuse the Type 3 fonts that matplotlib puts in a PDF by default.
    with matplotlib.rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        usual = _figures(charts, None if all_plots else MOST_DRAWN)
        drawn = ((name, figure_of(panels, title)) for name, title, panels in usual)
        for name, figure in chain(for_a_paper.items(), drawn):
            for ending in {"png", *formats}.intersection(FIGURE_FORMATS):
                figure.savefig(_in(exports / "plots", f"{name}.{ending}"), dpi=_DOTS_PER_INCH)
    for ending in TABLE_FORMATS.keys() & set(formats):
        for name, table in standalone.all_tables(analysis).items():
            file = _in(exports / "tables", f"{name}.{ending}")
            file.write_text(TABLE_FORMATS[ending](table), encoding="utf-8")
    return page


def grid_notes(results: Results, target: float | None, grids: Sequence[str], scale: str) -> Iterator[str]:
    """What each figure for a paper is called, and which solvers it lacks."""
    for x in grids:
        analysis = Analysis(results, target)
        absent = paper.not_drawn(ProblemCharts(analysis, solver_styles(analysis)), x)
        yield f"The figure against {x} is {_grid_name(x, scale)}, among the plots. {absent}".rstrip()


def _grid_name(x: str, scale: str) -> str:
    return f"grid-{x}-{scale}"


def _in(folder: Path, name: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def _figures(charts: ProblemCharts, most: int | None) -> Iterator[Panels]:
    analysis, styles = charts.analysis, charts.styles
    if len(analysis.contest.problems) > 1 and analysis.contest.names:
        profiles = [summary_charts.profile(each, styles) for each in summary_charts.profiled(analysis)]
        yield "profiles", analysis.title, profiles
        yield "heat-map", analysis.title, [summary_charts.heat_map(analysis.contest)]
    paths = PathCharts(analysis, styles)
    for number, problem in enumerate(list(analysis.problems)[:most], start=1):
        for kind, panels in _problem_figures(charts, paths, problem):
            yield f"{kind}-{numbered_slug(number, problem)}", analysis.flagged(problem), panels
    for number, (title, sweep) in enumerate(list(sweeps.strength_sweeps(analysis).items())[:most], start=1):
        yield (
            f"strength-{numbered_slug(number, title)}",
            title,
            list(trends.strength_charts(sweep, styles).values()),
        )
    for number, (title, size, sweep) in enumerate(list(sweeps.size_sweeps(analysis))[:most], start=1):
        yield f"scaling-{numbered_slug(number, title)}", title, [trends.size_chart(sweep, size, styles)]


def _problem_figures(
    charts: ProblemCharts, paths: PathCharts, problem: str
) -> Iterator[tuple[str, list[Chart]]]:
    by_time, by_passes = (charts.convergence(problem, x) for x in ("time", "passes"))
    yield "convergence", [by_time, by_passes] if len(by_passes.series) > 1 else [by_time]
    yield "time-to-target", [charts.time_to_target(problem)]
    yield from ((kind, [chart]) for kind, chart in paths.all(problem).items())
    if problem in charts.analysis.results.cost_grids:
        yield "paths", [contours.paths(charts, problem)]
        yield "cost", [charts.cost(problem)]
    if boundaries.has_boundary(charts.analysis, problem):
        yield "boundary", [boundaries.boundary(charts.analysis, problem)]
