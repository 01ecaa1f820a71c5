"""Results in a terminal, readable at 80 columns."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from logitbench.report.content import sentences, tables
from logitbench.report.content.tables import Table
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.text import plain
from logitbench.results import Results

_COLOURS = {"converged": "green", "error": "red", "crashed": "red", "diverged": "red"}


def print_results(results: Results, console: Console, target: float | None = None) -> None:
    """A table for each problem, fastest first, and then the summary."""
    analysis = Analysis(results, target)
    for problem, runs in analysis.problems.items():
        _heading(problem, console)
        _say([sentences.about_problem(runs)], console)
        _say(sentences.cautions(runs), console, "yellow")
        if len(tried := runs[runs["status"] != "skipped"]):  # the reasons below name the rest
            _print_table(tables.problem_table(tried), console)
        _say([*sentences.upper_bounds(runs), *sentences.ties(runs), *sentences.reasons(runs)], console)
    console.print()
    accuracy = "Accuracy is on the test rows, or on the training rows where there are none."
    _say([f"{tables.TIME_NOTE} {accuracy}", sentences.TIMING_NOTE], console, "dim")

    _heading("Summary", console)
    if len(analysis.contest.names) > 1:
        standings = tables.standings_table(analysis)
        _print_table(standings, console)
        _say([standings.caption], console, "dim")
    _say(sentences.small_print(analysis), console)
    for headline, *details in sentences.answer(analysis):
        console.print()
        _say([headline], console, "bold")
        _say(details, console)
    if len(analysis.race):
        race = tables.race_table(analysis.race)
        _heading(race.title, console)
        _print_table(race, console)
        _say([race.caption], console, "dim")
        _say([sentences.about_race(analysis.race)], console, "bold")


def _heading(title: str, console: Console) -> None:
    console.print()
    console.print(Text(plain(title), "bold underline"))


def _say(lines: Iterable[str], console: Console, style: str = "") -> None:
    for line in lines:
        console.print(Text(plain(line), style))


def _print_table(table: Table, console: Console) -> None:
    """Figures are never cut or folded: a name too long for the first column takes a line of its own."""
    widths = [max(map(cell_len, [column.title, *column.cells])) for column in table.columns]
    gutter = 2 if sum(widths) + 2 * (len(widths) - 1) <= console.width else 1
    widths[0] = max(0, min(widths[0], console.width - sum(widths[1:]) - gutter * (len(widths) - 1)))

    def print_row(cells: Sequence[str], style: str = "") -> None:
        if cell_len(cells[0]) > widths[0]:
            console.print(Text(cells[0], style))
            cells = ["", *cells[1:]]
        parts = []
        for column, cell, width in zip(table.columns, cells, widths, strict=True):
            padding = " " * (width - cell_len(cell))
            colour = _COLOURS.get(cell, "yellow") if column.title == "status" and not style else ""
            parts.append(Text(cell + padding if column.values is None else padding + cell, colour))
        line = Text(" " * gutter, style).join(parts)
        line.rstrip()
        console.print(line, soft_wrap=True)

    print_row([column.title for column in table.columns], "bold")
    for row in table.rows():
        print_row(row)
