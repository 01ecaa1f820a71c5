"""Where the header and the data begin, judged from the first rows of a CSV file or a sheet."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.head import Head, Record, usual_width
from logitbench.datasets.text import TARGET_NAMES, any_number, name_key
from logitbench.errors import InputError
from logitbench.wording import counted, quoted

_MOST_TITLE_ROWS = 50
_COMMENT_MARK = re.compile(r"^\s*#+ +(?!of )")  # "# of children" is a name


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    width: int
    first_line: int  # of the data
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return self.header or [""] * self.width


def names_target(record: Record, spec: DatasetSpec) -> bool:
    if not isinstance(spec.target, str) or any_number(spec.target) is not None:
        return False
    return name_key(spec.target) in map(name_key, record.cells)


def find_layout(records: list[Record], spec: DatasetSpec, origin: str) -> Layout:
    """`records` are the first rows that are not blank."""
    if not records:
        raise InputError(f"{origin}: there are no rows")
    head = Head(records, spec.missing)
    top = records[: 1 if spec.skip_rows is not None else _MOST_TITLE_ROWS]
    header = None if spec.header is False else _header(top, head, spec)
    if header is None:
        titles = 0 if spec.skip_rows is not None else _count_titles(top)
        notes = ["Found no header, so columns go by their numbers.", *_title_notes(records, titles)]
        return Layout(None, head.width, records[titles].line, notes)
    titles = [record.line for record in records].index(header.line)
    body, notes = records[titles + (spec.header_rows or 1) :], _title_notes(records, titles)
    if not body:
        raise InputError(f"{origin}: there is a header, on line {header.line}, but no rows")
    if spec.header_rows is None:
        _refuse_more_header_rows(header, body, head, origin)
    elif spec.header_rows > 1:
        notes.append(f"Skipped {counted(spec.header_rows - 1, 'row')} of the header, below the names.")
    if spec.header is None and any(any_number(cell) is not None for cell in header.cells):
        notes.append(f"Took line {header.line} for the header, although it holds numbers.")
    names = _fitted(header.cells, body)
    return Layout(names, len(names), body[0].line, notes)


def _is_comment(record: Record) -> bool:
    return next(cell.strip() for cell in record.cells if cell.strip()).startswith(("# ", "##"))


def _count_titles(top: list[Record]) -> int:
    """The rows above the first one that could belong to a table."""
    for count, record in enumerate(top):
        is_lone_text = record.filled == 1 and any_number("".join(record.cells)) is None
        if not (is_lone_text or _is_comment(record)):
            return count
    return 0


def _title_notes(records: list[Record], titles: int) -> list[str]:
    if not titles:
        return []
    return [
        f"Skipped {counted(titles, 'line')} above the table, which begins on line {records[titles].line}."
    ]


def _header(top: list[Record], head: Head, spec: DatasetSpec) -> Record | None:
    """The best of the rows above the first row of data."""
    candidates: list[Record] = []
    for record in top:
        ends = record.cells[0].strip().lower(), record.cells[-1].strip().lower()
        has_usual_target = not candidates and any(len(end) > 1 and end in TARGET_NAMES for end in ends)
        if (
            _is_comment(record)
            or has_usual_target
            or names_target(record, spec)
            or head.is_unlike_data(record)
        ):
            candidates.append(record)
        elif record.filled >= min(3, head.width) and len(record.cells) == head.width:
            break
    if spec.header or spec.header_rows:
        candidates = candidates or [top[_count_titles(top)]]
    elif head.width > 2:
        candidates = [record for record in candidates if record.filled > 1]

    def merit(record: Record) -> tuple[bool, bool, int]:
        unnamed_index = 0 if record.cells[0].strip() else 1  # whose name pandas leaves empty
        return (
            abs(len(record.cells) - head.width) <= 1,
            names_target(record, spec),
            min(record.filled + unnamed_index, head.width),
        )

    plain = [record for record in candidates if not _is_comment(record)]
    # numpy.savetxt and many instruments write the names as the last comment above the data.
    comments = [record for record in candidates if _is_comment(record) and len(record.cells) == head.width]
    uncommented = [
        Record(line, [_COMMENT_MARK.sub("", cells[0]), *cells[1:]]) for line, cells in comments[-1:]
    ]
    return max([*plain, *uncommented], key=merit, default=None)


def _refuse_more_header_rows(header: Record, body: list[Record], head: Head, origin: str) -> None:
    """Surveys and instruments put questions, types or units below the names."""
    extra = list(takewhile(lambda record: head.describes_columns(record, header), body))
    if extra and len(extra) < len(body) / 2:
        j = head.odd_columns(extra[0])[0]
        raise InputError(
            f"{origin}, line {extra[0].line}, column {j + 1}: {quoted(extra[0].cells[j])} is unlike the "
            "values below it, and the row looks like a further row of the header. Set `header_rows` to "
            f"{len(extra) + 1} to skip {counted(len(extra), 'row')} below the names, or to 1 if this is data"
        )


def _fitted(names: list[str], body: list[Record]) -> list[str]:
    """The header, mended if it and the rows differ by a comment mark, a last separator or R's row names."""
    width, _ = usual_width(body)
    if len(names) == width + 1 and names[0].strip() in ("#", "%"):
        return names[1:]
    if len(names) == width - 1:
        rows = [record.cells for record in body if len(record.cells) == width]
        if not any(cells[-1].strip() for cells in rows):
            return [*names, ""]
        row_names = Counter(cells[0] for cells in rows)
        numbers = [number for name in row_names if (number := any_number(name)) is not None]
        are_measurements = len(numbers) == len(rows) and not all(map(float.is_integer, numbers))
        if len(row_names) == len(body) and not are_measurements:
            return ["", *names]
    return names[:width] if not "".join(names[width:]).strip() else names
