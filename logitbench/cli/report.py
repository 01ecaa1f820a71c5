"""`logitbench report DIR...`: tables, plots and the page again, from saved results."""

from pathlib import Path

import click


@click.command("report")
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the report here. Default: into DIR, or for several a new folder under results/merged.",
)
@click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(["png", "svg", "pdf", "md", "tex"]),
    help="Also write the figures (svg, pdf) or the tables (md, tex) in this format. Repeatable.",
)
@click.option(
    "--target-gap",
    "target",
    type=float,
    metavar="GAP",
    help="Rank at this looser target. Its figures and tables go into the subfolder gap-GAP.",
)
@click.option("--all-plots", is_flag=True, help="Draw figures for every problem, not just the first 20.")
@click.option(
    "--solver", "solvers", multiple=True, metavar="NAME", help="Report only this solver. Repeatable."
)
@click.option("--without", multiple=True, metavar="NAME", help="Leave out this solver. Repeatable.")
@click.option(
    "--grid",
    "grids",
    multiple=True,
    type=click.Choice(["time", "epochs", "passes", "iterations"]),
    help="Also draw the figure for a paper: the gap against this, by data set and strength. Repeatable.",
)
@click.option(
    "--grid-scale",
    type=click.Choice(["log", "linear"]),
    default="log",
    show_default=True,
    help="The scale of that axis.",
)
def command(
    folders: tuple[Path, ...],
    out: Path | None,
    formats: tuple[str, ...],
    target: float | None,
    all_plots: bool,
    solvers: tuple[str, ...],
    without: tuple[str, ...],
    grids: tuple[str, ...],
    grid_scale: str,
) -> None:
    """Make the tables, plots and page again from saved results.

    Several folders are merged. Runs are ranked together only if they were measured on the same hardware,
    data and settings.
    """
    from rich.console import Console

    from logitbench.report import merge_results, print_results, write_report
    from logitbench.report.renderers.files import grid_notes
    from logitbench.report.selection import selected
    from logitbench.results import load_results
    from logitbench.results.writing import new_folder, refuse_results_in

    parts = [load_results(folder) for folder in folders]
    results = selected(parts[0] if len(parts) == 1 else merge_results(parts), solvers, without)
    if out and not (len(parts) == 1 and out.resolve() == results.folder.resolve()):
        refuse_results_in(out)
    if out is None and len(parts) > 1:
        out = new_folder(Path("results"), "merged")
    page = write_report(
        results, formats, folder=out, target=target, all_plots=all_plots, grids=grids, grid_scale=grid_scale
    )
    whereabouts = [f"Report: {page}", *grid_notes(results, target, grids, grid_scale)]
    print_results(results, Console(), target, whereabouts)
