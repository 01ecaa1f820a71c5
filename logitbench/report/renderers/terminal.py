"""Results in a terminal, readable at 80 columns and in any encoding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text as Styled

from logitbench.report.content import comparison, notes, tables
from logitbench.report.content.advice import recommendation
from logitbench.report.content.agreement import agreement
from logitbench.report.content.blocks import Bar, Block, Table, Text, settled, texts
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.text import plain, shortened
from logitbench.results import Results

_COLOURS = {"converged": "green", "error": "red", "crashed": "red", "diverged": "red"}
_STYLES = {
    "heading": "bold underline",
    "subheading": "bold",
    "headline": "bold",
    "caution": "yellow",
    "note": "dim",
}
_SYMBOLS_IN_ASCII = {
    "≤": "<=",
    "≥": ">=",
    "µ": "u",
    "±": "+-",
    "\N{MULTIPLICATION SIGN}": "x",
    "█": "#",
    "…": "~",
}
_LONGEST_BAR, _LONGEST_BAR_LABEL = 24, 30
_INDENT = "    "


def print_results(
    results: Results, console: Console, target: float | None = None, whereabouts: Sequence[str] = ()
) -> None:
    """A table for each problem, how the methods compare, any `whereabouts`, and last the recommendation."""
    analysis = Analysis(results, target)
    blocks = [
        *(block for problem in analysis.problems for block in _problem(analysis, problem)),
        Text(""),
        Text(f"{tables.TIME_NOTE} Accuracy is on the test rows, if there are any. {notes.GAP_NOTE}", "note"),
        *comparison.standings(analysis),
        *comparison.races(analysis),
        *([Text(""), *texts(whereabouts, "path")] if whereabouts else []),
        Text("Recommendation", "heading"),
        recommendation(analysis),
    ]
    for kind, alike in groupby(settled(blocks), type):
        if kind is Bar:
            _print_bars(list(alike), console)
            continue
        for block in alike:
            (_print_table if kind is Table else _print_text)(block, console)


def _problem(analysis: Analysis, problem: str) -> Iterator[Block]:
    rows, runs = analysis.problems[problem], analysis.ranked(problem)
    yield Text(problem, "heading")
    yield Text(notes.about_problem(rows))
    yield from texts(notes.cautions(rows), "caution")
    yield replace(
        tables.problem_table(runs[runs["status"] != "skipped"]), caption=""
    )  # the reasons name the rest
    yield from texts(
        [*notes.upper_bounds(runs), *notes.ties(runs), *notes.setups(runs), *notes.versions(runs)]
    )
    yield from texts(notes.reasons(tables.failures(rows)))
    yield tables.defaults_table(rows[rows["timing"] == "default"])
    if rows["task"].iloc[0] != "fit":
        yield from agreement(analysis, problem)


def _writable(line: str, console: Console) -> str:
    """Without what the console's encoding lacks. In a Python string, the escape means the same."""
    if not console.encoding.startswith("utf"):
        line = line.translate(str.maketrans(_SYMBOLS_IN_ASCII))
    return line.encode(console.encoding, "backslashreplace").decode(console.encoding)


def _print_text(block: Text, console: Console) -> None:
    if block.look in ("heading", "subheading", "code"):
        console.print()
    lines = (
        [_INDENT + line if line else "" for line in block.text.split("\n")]
        if block.look == "code"
        else [block.text]
    )
    for line in lines:
        styled = Styled(_writable(plain(line), console), _STYLES.get(block.look, ""))
        console.print(styled, soft_wrap=block.look in ("code", "path"))  # these are for copying


def _print_bars(bars: list[Bar], console: Console) -> None:
    labels = [_writable(shortened(bar.label, _LONGEST_BAR_LABEL), console) for bar in bars]
    longest, width = max(bar.value for bar in bars), max(map(cell_len, labels))
    console.print()
    for label, bar in zip(labels, bars, strict=True):
        length = max(1, round(_LONGEST_BAR * bar.value / longest))
        line = f"  {label}{' ' * (width - cell_len(label))}  {'█' * length} {bar.note}"
        console.print(Styled(_writable(line, console)), soft_wrap=True)
    console.print()


def _print_table(table: Table, console: Console) -> None:
    """Figures are never cut or folded: a name too long for the first column takes a line of its own."""
    if not table.rows():
        return
    if table.title:
        _print_text(Text(table.title, "subheading"), console)
    titles = [column.title for column in table.columns]
    header, *rows = ([_writable(cell, console) for cell in row] for row in [titles, *table.rows()])
    widths = [max(map(cell_len, cells)) for cells in zip(header, *rows, strict=True)]
    gutter = 2 if sum(widths) + 2 * (len(widths) - 1) <= console.width else 1
    widths[0] = max(0, min(widths[0], console.width - sum(widths[1:]) - gutter * (len(widths) - 1)))

    def print_row(cells: Sequence[str], style: str = "") -> None:
        if cell_len(cells[0]) > widths[0]:
            console.print(Styled(cells[0], style))
            cells = ["", *cells[1:]]
        parts = []
        for column, cell, width in zip(table.columns, cells, widths, strict=True):
            padding = " " * (width - cell_len(cell))
            colour = _COLOURS.get(cell, "yellow") if column.title == "status" and not style else ""
            parts.append(Styled(cell + padding if column.values is None else padding + cell, colour))
        line = Styled(" " * gutter, style).join(parts)
        line.rstrip()
        console.print(line, soft_wrap=True)

    print_row(header if cell_len(header[0]) <= widths[0] else ["", *header[1:]], "bold")
    for row in rows:
        print_row(row)
    if table.caption:
        _print_text(Text(table.caption, "note"), console)
