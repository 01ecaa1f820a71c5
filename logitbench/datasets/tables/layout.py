"""Where the header and the data begin, judged from the first rows of a CSV file or a sheet."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.text import TARGET_NAMES, Spelling, any_number, fold, is_date, name_key
from logitbench.errors import InputError
from logitbench.wording import counted

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 50
_VOTERS = 30  # columns from each end


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    width: int
    first_line: int  # of the data
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return self.header or [""] * self.width


def usual_width(head: list[Record]) -> tuple[int, int]:
    """The commonest number of cells in a row, and how many rows have it."""
    widths = Counter(len(record.cells) for record in head)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def names_target(record: Record, spec: DatasetSpec) -> bool:
    if not isinstance(spec.target, str) or any_number(spec.target) is not None:
        return False
    return name_key(spec.target) in map(name_key, record.cells)


def find_layout(head: list[Record], spec: DatasetSpec, origin: str) -> Layout:
    """`head` has the first rows that are not blank."""
    if not head:
        raise InputError(f"{origin}: there are no rows")
    width, _ = usual_width(head)
    top = head[: 1 if spec.skip_rows is not None else _MOST_TITLE_ROWS]
    header = None if spec.header is False else _header(top, _Votes(head, width, spec), spec)
    if header is None:
        titles = (
            0 if spec.skip_rows is not None else next((i for i, r in enumerate(top) if not _is_title(r)), 0)
        )
        body, names = head[titles:], None
        notes = ["Found no header, so columns go by their numbers."]
    else:
        titles = head.index(header)
        body, names, notes = head[titles + 1 :], header.cells, []
        if not body:
            raise InputError(f"{origin}: there is a header, on line {header.line}, but no rows")
        names = _fitted(names, body)
        width = len(names)
    if titles:
        notes.append(
            f"Skipped {counted(titles, 'line')} above the table, which begins on line {head[titles].line}."
        )
    return Layout(names, width, body[0].line, notes)


def _is_title(record: Record) -> bool:
    text = next(cell.strip() for cell in record.cells if cell.strip())
    return text.startswith(("# ", "##")) or (record.filled == 1 and any_number(text) is None)


def _fitted(names: list[str], body: list[Record]) -> list[str]:
    """The header, mended if it and the rows differ by a final separator or by R's column of row names."""
    width, _ = usual_width(body)
    if len(names) == width - 1:
        ends = [record.cells for record in body if len(record.cells) == width]
        if not any(cells[-1].strip() for cells in ends):
            return [*names, ""]
        if len({cells[0] for cells in ends}) == len(body) and all(c[0].isdecimal() for c in ends):
            return ["", *names]
    return names[:width] if not "".join(names[width:]).strip() else names


class _Votes:
    """Each column says whether a row's cell is like its others."""

    def __init__(self, head: list[Record], width: int, spec: DatasetSpec) -> None:
        self.width = width
        self._gaps = Spelling(spec.missing).markers(among_numbers=True)
        self._columns: dict[int, Counter[str]] = {}
        for j in {*range(min(width, _VOTERS)), *range(max(0, width - _VOTERS), width)}:
            self._columns[j] = Counter(self._sort(r.cells[j]) for r in head if len(r.cells) == width)
            del self._columns[j][""]

    def _sort(self, cell: str) -> str:
        """A word stands for itself, and all numbers and dates are alike."""
        if cell.strip().lower() in self._gaps:
            return ""
        return "0" if any_number(cell) is not None or is_date(cell) else fold(cell)

    def for_data(self, record: Record) -> int:
        """The columns that take `record` for data, less those that do not."""
        votes = 0
        for j, seen in self._columns.items():
            if j < len(record.cells) and (cell := self._sort(record.cells[j])):
                if seen[cell] > 1:
                    votes += 1
                elif len(seen) <= seen.total() / 2 + 1:
                    votes -= 1
        return votes


def _header(top: list[Record], votes: _Votes, spec: DatasetSpec) -> Record | None:
    candidates: list[Record] = []
    for record in top:
        cells = [cell.strip() for cell in record.cells]
        counting = [cell for cell in cells if cell]
        if (
            names_target(record, spec)
            or votes.for_data(record) <= 0
            or (len(counting) > 2 and counting == [str(j) for j in range(len(counting))])  # pandas' default
            or (
                not candidates
                and any(len(end) > 1 and end.lower() in TARGET_NAMES for end in (cells[0], cells[-1]))
            )
        ):
            candidates.append(record)
        elif record.filled >= min(3, votes.width) and len(cells) == votes.width:
            break
    if spec.header:
        candidates = candidates or [next((record for record in top if not _is_title(record)), top[0])]
    elif votes.width > 2:
        candidates = [record for record in candidates if record.filled > 1]

    def merit(record: Record) -> tuple[bool, bool, int]:
        has_index = not record.cells[0].strip()  # whose name pandas leaves empty
        return (
            abs(len(record.cells) - votes.width) <= 1,
            names_target(record, spec),
            min(record.filled + has_index, votes.width),
        )

    return max(candidates, key=merit, default=None)
