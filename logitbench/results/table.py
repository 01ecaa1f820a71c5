"""results.csv as text: a line a row, harmless in a spreadsheet, and readable when cut short."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from logitbench.errors import InputError
from logitbench.results.format import COLUMNS, JOURNAL_FILE, KEY, from_format_1

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_NEEDS_APOSTROPHE = ("=", "+", "-", "@", "\t", "\r", "\n", " ", "'")


def header_line(columns: Sequence[str]) -> bytes:
    return _line(columns)


def row_line(columns: Sequence[str], row: Mapping[str, Any]) -> bytes:
    return _line(_cell(row.get(column)) for column in columns)


def read_columns(file: Path) -> list[str]:
    return next(_records(file), [])


def read_rows(file: Path) -> Iterator[dict[str, Any]]:
    """Each whole row, with None for a number that is not known."""
    records = _records(file)
    columns = next(records, [])
    if missing := [column for column in KEY if column not in columns]:
        raise InputError(f"{file} has no column {missing[0]!r}")
    kinds = [COLUMNS.get(column, float) for column in columns]
    for number, cells in enumerate(records, start=2):
        try:
            row = {
                column: _value(kind, cell) for column, kind, cell in zip(columns, kinds, cells, strict=True)
            }
        except ValueError as error:
            raise InputError(f"{file}, row {number}, is damaged: {error}") from None
        yield row if "task" in row else from_format_1(row)


def _records(file: Path) -> Iterator[list[str]]:
    # While there is a journal, rows are being appended, and a line with no end was cut short.
    ends = ("\n", "\r") if file.with_name(JOURNAL_FILE).exists() else ""
    try:
        with file.open(encoding="utf-8-sig", errors="replace", newline="") as lines:
            yield from filter(None, csv.reader(line for line in lines if line.endswith(ends)))
    except (OSError, csv.Error) as error:
        raise InputError(f"{file} cannot be read: {error}") from None


def _line(cells: Iterable[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().encode("utf-8", errors="backslashreplace")


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return "'" + value if value.startswith(_NEEDS_APOSTROPHE) else value
    return "" if value is None or value != value else str(value)


def _value(kind: type, cell: str) -> Any:
    if kind is str:
        return cell.removeprefix("'")
    if kind is bool:
        return cell.lower() == "true"
    if not cell:
        return None
    return int(cell) if cell.isdigit() else float(cell)
