"""The pieces that a report is made of.

A reader of the page can hide solvers, which changes who leads and what there is to say. So that the page need
not repeat the statistics, whatever depends on the solvers is a `Choice` between texts that are ready made.
The page picks by the solvers that are shown, and `settled` picks for a report that shows them all.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from logitbench.report.text import plain

Block = Any  # any class here, or one of the charts
Look = Literal["heading", "subheading", "headline", "paragraph", "caution", "note", "code", "path"]
_LONGEST_UNWRAPPED = 44


@dataclass(frozen=True)
class Text:
    text: str
    look: Look = "paragraph"
    kind: Literal["text"] = "text"


@dataclass(frozen=True)
class Option:
    solvers: list[str]  # it is on offer while all of these are shown
    blocks: list[Block]


@dataclass(frozen=True)
class Choice:
    """The first `most` options on offer, with `more` if that leaves some out, or `otherwise` if none is."""

    options: list[Option]
    most: int = 1
    more: list[Block] = field(default_factory=list)
    otherwise: list[Block] = field(default_factory=list)
    kind: Literal["choice"] = "choice"


@dataclass(frozen=True)
class Bar:
    """One bar of a small chart. Bars that follow each other share a scale."""

    label: str
    value: float
    note: str
    kind: Literal["bar"] = "bar"


@dataclass(frozen=True)
class Column:
    title: str
    cells: list[str]
    values: list[float] | None = None  # a column of numbers sorts by these, and is aligned to the right

    @property
    def is_prose(self) -> bool:
        """Whether its cells are long enough to be wrapped."""
        return any(len(cell) > _LONGEST_UNWRAPPED for cell in self.cells)


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    caption: str = ""
    solvers: list[str] = field(default_factory=list)  # whose each row is, if rows belong to solvers
    groups: list[int] = field(default_factory=list)  # if given, only the first row of each group is shown
    ties: list[list[int] | None] = field(default_factory=list)  # lets the page number a `place` column again
    kind: Literal["table"] = "table"

    def rows(self) -> list[tuple[str, ...]]:
        rows = list(zip(*(column.cells for column in self.columns), strict=True))
        if not self.groups:
            return rows
        first: dict[int, tuple[str, ...]] = {}
        for group, row in zip(self.groups, rows, strict=True):
            first.setdefault(group, row)
        return list(first.values())


def words(title: str, cells: Iterable[object]) -> Column:
    return Column(title, [plain(cell) for cell in cells])


def numbers(title: str, values: Iterable[float], write: Callable[[float], str]) -> Column:
    floats = [float(value) for value in values]
    return Column(title, [write(value) for value in floats], floats)


def marked(column: Column, mark: str, where: Iterable[bool]) -> Column:
    """The column with `mark` before the cells for which `where` holds."""
    cells = [mark + cell if cell and holds else cell for holds, cell in zip(where, column.cells, strict=True)]
    return Column(column.title, cells, column.values)


def filled(columns: Iterable[Column]) -> list[Column]:
    """Those columns that have something in them."""
    return [column for column in columns if any(column.cells)]


def texts(lines: Iterable[str], look: Look = "paragraph") -> list[Text]:
    return [Text(line, look) for line in lines]


def about(solvers: Iterable[str], *blocks: Block) -> Choice:
    """Blocks that are shown only while those solvers are."""
    return Choice([Option(list(solvers), list(blocks))])


def settled(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks with each choice made, for a report that shows every solver."""
    for block in blocks:
        if not isinstance(block, Choice):
            yield block
            continue
        for option in block.options[: block.most]:
            yield from settled(option.blocks)
        if len(block.options) > block.most:
            yield from settled(block.more)
        if not block.options:
            yield from settled(block.otherwise)


def sentences(blocks: Iterable[Block]) -> list[str]:
    """The words alone of the settled blocks, without any code."""
    return [plain(each.text) for each in settled(blocks) if isinstance(each, Text) and each.look != "code"]
