"""Spreadsheets: xlsx, and also xls and ods, which the same library reads."""

from collections.abc import Iterator
from datetime import time, timedelta
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.head import HEAD_ROWS, Record
from logitbench.datasets.tables.layout import find_layout, names_target
from logitbench.datasets.tables.table import Table, columns_of
from logitbench.datasets.text import is_ambiguous, name_key, written
from logitbench.errors import InputError, unknown_name
from logitbench.wording import listed, quoted

# A filled cell takes a few bytes of the file, so a sheet past both of these is nearly all empty.
_LARGE_SHEET, _MOST_CELLS_PER_BYTE = 10_000_000, 100


class _Sheet(NamedTuple):
    name: str
    rows: dict[int, list[Any]]  # those that are not blank, by their numbers

    @property
    def head(self) -> list[Record]:
        return [Record(line, list(map(_text, cells))) for line, cells in islice(self.rows.items(), HEAD_ROWS)]


def read(file: DataFile, spec: DatasetSpec) -> Table:
    try:
        with file.binary.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheet, names = _chosen(_sheets(book, spec, file), spec), book.sheet_names
    except CalamineError as error:
        raise InputError(
            f"{file}: cannot read it as a workbook: {error}. If it is text, set `format`"
        ) from None
    origin = f"{file}, sheet {quoted(sheet.name)}"
    layout = find_layout(sheet.head, spec, origin)
    lines = [line for line in sheet.rows if line >= layout.first_line]
    arrays = [_array(cells) for cells in zip(*(sheet.rows[line] for line in lines), strict=True)]
    others = listed([quoted(name) for name in names if name != sheet.name])
    notes = [f"Read the sheet {quoted(sheet.name)}{f', and not {others}' if others else ''}.", *layout.notes]
    columns = columns_of(layout.names, arrays)
    return Table(
        origin, columns, lambda row: f"row {lines[row]}", [*file.notes, *notes], bool(layout.header)
    ).without_repeated_headers()


def _sheets(book: CalamineWorkbook, spec: DatasetSpec, file: DataFile) -> Iterator[_Sheet]:
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if spec.sheet is not None:
        names = [name for name in book.sheet_names if name_key(name) == name_key(spec.sheet)]
        if not names:
            raise InputError(f"{file}: {unknown_name('sheet', spec.sheet, book.sheet_names)}")
    for name in names:
        knows_merges = file.ending != ".ods"
        sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
        if sheet.height * sheet.width > max(_LARGE_SHEET, _MOST_CELLS_PER_BYTE * file.binary.stat().st_size):
            raise InputError(
                f"{file}: the sheet {quoted(name)} spans {sheet.height:,} rows and {sheet.width:,} columns "
                "but is nearly empty; delete the stray cell at its far end, or choose another `sheet`"
            )
        rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
        above, left = sheet.start or (0, 0)
        # A cell that is merged down over several rows is stored in the first, and is the value of each.
        for (first, column), (last, _) in sheet.merged_cell_ranges if knows_merges else []:
            if above <= first and 0 <= column - left < sheet.width:
                for cells in rows[first - above : last - above + 1]:
                    cells[column - left] = rows[first - above][column - left]
        numbered = enumerate(rows, above + 1)
        yield _Sheet(
            name,
            {
                line: cells
                for line, cells in numbered
                if line > (spec.skip_rows or 0) and any(not isinstance(c, str) or c.strip() for c in cells)
            },
        )


def _chosen(sheets: Iterator[_Sheet], spec: DatasetSpec) -> _Sheet:
    """The longest sheet among those that name the target, or else among all."""
    return max(
        sheets,
        key=lambda sheet: (any(names_target(record, spec) for record in sheet.head[:50]), len(sheet.rows)),
        default=_Sheet("", {}),
    )


def _array(cells: tuple[Any, ...]) -> pa.ChunkedArray:
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pa.chunked_array([[None if cell == "" else float(cell) for cell in cells]], pa.float64())
    # A duration of under a day may be stored as a time of day.
    if timedelta in (types := {type(cell) for cell in cells if cell != ""}) and types <= {timedelta, time}:
        return pa.chunked_array(
            [[None if cell == "" else _duration(cell) for cell in cells]], pa.duration("us")
        )
    return pa.chunked_array([list(map(_text, cells))], pa.large_string())


def _duration(cell: time | timedelta) -> timedelta:
    if isinstance(cell, timedelta):
        return cell
    return timedelta(hours=cell.hour, minutes=cell.minute, seconds=cell.second, microseconds=cell.microsecond)


def _text(cell: Any) -> str:
    cell = cell.total_seconds() if isinstance(cell, timedelta) else cell
    if isinstance(cell, float):
        text = written(cell)
        return f"{text}0" if is_ambiguous(text) else text  # this point is known to be a decimal mark
    return str(getattr(cell, "value", cell))  # an error has its #DIV/0! as its value
