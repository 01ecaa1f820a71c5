"""A table as Markdown, LaTeX or HTML, in which every name stays text."""

import html
import re

from logitbench.report.content.blocks import Table
from logitbench.report.text import plain

_LATEX = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        # A bracket or a star after a line break would be read as its argument.
        **{special: f"{{{special}}}" for special in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "±": r"$\pm$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "µ": r"$\mu$",
    }
)


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#!])", r"\\\1", plain(text))


def to_markdown(table: Table) -> str:
    rule = ["---" if column.values is None else "---:" for column in table.columns]
    header, *body = [list(map(_markdown, row)) for row in [[c.title for c in table.columns], *table.rows()]]
    lines = [f"| {' | '.join(row)} |" for row in [header, rule, *body]]
    return "\n".join([f"### {_markdown(table.title)}", "", *lines, "", _markdown(table.caption), ""])


def to_latex(table: Table) -> str:
    """A `table` environment that needs the booktabs and graphicx packages."""

    def row(cells: tuple[str, ...] | list[str]) -> str:
        return " & ".join(cell.translate(_LATEX) for cell in cells) + r" \\"

    alignment = "".join(
        r"p{0.4\linewidth}" if column.is_prose else "l" if column.values is None else "r"
        for column in table.columns
    )
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{plain(f'{table.title}. {table.caption}').translate(_LATEX)}}}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",  # shrinks, and never enlarges
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        row([column.title for column in table.columns]),
        r"\midrule",
        *map(row, table.rows()),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def to_html(table: Table) -> str:
    sides = ["left" if column.values is None else "right" for column in table.columns]

    def row(tag: str, cells: tuple[str, ...] | list[str]) -> str:
        pairs = zip(sides, map(html.escape, cells), strict=True)
        return f"<tr>{''.join(f'<{tag} style=text-align:{side}>{cell}</{tag}>' for side, cell in pairs)}</tr>"

    header, body = (
        row("th", [c.title for c in table.columns]),
        "".join(row("td", cells) for cells in table.rows()),
    )
    title, caption = (html.escape(plain(words)) for words in (table.title, table.caption))
    rows = f"<thead>{header}</thead><tbody>{body}</tbody>"
    return f"<h4>{title}</h4><table>{rows}</table><p><small>{caption}</small></p>"
