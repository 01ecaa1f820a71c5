"""CSV and TSV. Python's csv module reads the first lines and untidy files, and Arrow the bulk of the rest."""

import csv
import os
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from logitbench.datasets.columns import find_columns
from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.layout import HEAD_ROWS, Layout, Record, find_layout, usual_width
from logitbench.datasets.tables.table import Table, columns_of, text_arrays
from logitbench.datasets.text import MISSING, Spelling, decimal_mark, is_ambiguous
from logitbench.errors import InputError
from logitbench.wording import counted

# Commas come last among equals, since they may be decimal marks.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_NAMES = {**_DELIMITERS, " ": "spaces"}
_HEAD_SIZE = 1 << 19  # characters, unless that is under _FEWEST_LINES
_FEWEST_LINES = 12
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class _Text:
    file: DataFile
    delimiter: str

    def records(self, first_line: int, *, strict: bool = False, shown: bool = False) -> Iterator[Record]:
        """The rows from `first_line` on, but for empty lines."""
        with self.file.text() as stream, self.file.progress("Reading", self.file.utf8, shown) as reached:
            for i, record in enumerate(self.parse(islice(stream, first_line - 1, None), first_line, strict)):
                yield record
                if not i % 1024:
                    reached(stream.buffer.tell())

    def parse(self, lines: Iterator[str], first_line: int, strict: bool = False) -> Iterator[Record]:
        lines = (line.strip() + "\n" for line in lines) if self.delimiter == " " else lines
        reader, line = (
            csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict),
            first_line,
        )
        try:
            for cells in reader:
                if cells:
                    yield Record(line, cells)
                line = first_line + reader.line_num
        except csv.Error:
            raise InputError(f"{self.file}, line {line}: a quotation mark is opened and not closed") from None

    def head(self, sample: str, first_line: int) -> list[Record]:
        return [record for record in self.parse(StringIO(sample), first_line) if not _is_blank(record)]


def read(file: DataFile, spec: DatasetSpec) -> Table:
    first_line = (spec.skip_rows or 0) + 1
    sample = _sample(file, first_line)
    text = _Text(file, spec.delimiter or _delimiter(file, sample))
    head = text.head(sample, first_line)
    layout = find_layout(head, spec, str(file))
    body = [record.cells for record in head if record.line >= layout.first_line]
    decimal = spec.decimal or _decimal(body, text.delimiter)

    arrays = None
    # Arrow takes a quotation mark after a space for part of the value.
    if text.delimiter != " " and text.delimiter.isascii() and f'{text.delimiter} "' not in sample:
        with suppress(pa.ArrowInvalid):  # the csv module will read it, or name the line
            arrays = _in_bulk(text, layout, _types(body, layout, spec, decimal, str(file)), decimal, spec)
    skips_blank_rows = arrays is None
    if arrays is None:
        arrays = text_arrays(_checked_rows(text, layout), layout.width)

    def place(row: int) -> str:
        records = (r for r in text.records(layout.first_line) if not (skips_blank_rows and _is_blank(r)))
        return f"line {next(islice(records, row, None)).line}"

    form = f"Read as text separated by {_NAMES.get(text.delimiter, repr(text.delimiter))}"
    notes = [*file.notes, f"{form}{', with decimal commas' if decimal == ',' else ''}.", *layout.notes]
    table = Table(str(file), columns_of(layout.names, arrays), place, notes, bool(layout.header), decimal)
    if any(_holds_a_row(column.words, text.delimiter, layout.width) for column in table.columns):
        for _ in text.records(layout.first_line, strict=True):
            pass
    return table


def _is_blank(record: Record) -> bool:
    return not any(cell.strip(" \t\xa0\x1a") for cell in record.cells)


def _sample(file: DataFile, first_line: int) -> str:
    lines, size = [], 0
    with file.text() as stream:
        for line in islice(stream, first_line - 1, None):
            lines.append(line)
            size += len(line)
            is_enough = len(lines) >= (_FEWEST_LINES if size > _HEAD_SIZE else HEAD_ROWS)
            if is_enough and (size > 8 * _HEAD_SIZE or sum(text.count('"') for text in lines) % 2 == 0):
                break
            if len(lines) > 5 * HEAD_ROWS:
                break
    return "".join(lines)


def _delimiter(file: DataFile, sample: str) -> str:
    """The one that gives most rows the same width. csv.Sniffer is misled by titles and decimal commas."""

    def agreement(delimiter: str) -> int:
        width, rows = usual_width(_Text(file, delimiter).head(sample, 1))
        return rows if width > 1 else 0

    scores = {delimiter: agreement(delimiter) for delimiter in _DELIMITERS if delimiter in sample}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else " "


def _decimal(body: list[list[str]], delimiter: str) -> str | None:
    marked = [cell for cells in body for cell in cells if "." in cell or "," in cell]
    marked = marked[:: len(marked) // 3000 * 2 + 1]
    # Where semicolons part the fields, 1.234 may well be a thousand and more.
    is_open = delimiter != "," and any(is_ambiguous(c) and (delimiter == ";" or "," in c) for c in marked)
    return decimal_mark(marked) or (None if is_open or (delimiter != "," and not marked) else ".")


def _types(
    body: list[list[str]], layout: Layout, spec: DatasetSpec, decimal: str | None, origin: str
) -> list[pa.DataType]:
    """Numbers for each column that begins with nothing else, which saves holding its text."""
    fraction = rf"(?:[{decimal}]\d*)?" if decimal else ""
    gaps = "|".join(map(re.escape, _gaps(spec)))
    plain = re.compile(rf"-?(?:0|[1-9]\d{{0,14}}){fraction}(?:[eE][-+]?\d+)? *|{gaps}", re.ASCII)
    named = find_columns(
        spec.categorical, [name or f"column {j + 1}" for j, name in enumerate(layout.names)], origin
    )
    columns = (
        list(zip(*(cells for cells in body if len(cells) == layout.width), strict=True))
        or [()] * layout.width
    )
    return [
        pa.float64() if j not in named and any(cells) and all(map(plain.fullmatch, cells)) else pa.string()
        for j, cells in enumerate(columns)
    ]


def _gaps(spec: DatasetSpec) -> list[str]:
    words = {*Spelling(spec.missing).markers(), *(MISSING if spec.missing is None else spec.missing)}
    return [space + word for word in words for space in ("", " ")]


def _in_bulk(
    text: _Text, layout: Layout, types: list[pa.DataType], decimal: str | None, spec: DatasetSpec
) -> list[pa.ChunkedArray]:
    names, path = [str(j) for j in range(layout.width)], text.file.utf8
    options = (
        arrow_csv.ReadOptions(
            column_names=names, skip_rows=layout.first_line - 1, block_size=max(1 << 20, 2048 * layout.width)
        ),
        arrow_csv.ParseOptions(delimiter=text.delimiter, newlines_in_values=pa.string() in types),
        arrow_csv.ConvertOptions(
            column_types=dict(zip(names, types, strict=True)),
            null_values=_gaps(spec),
            decimal_point=decimal or ".",
        ),
    )
    # Arrow's streaming reader would report its progress, but it uses one core.
    with (
        pa.OSFile(os.fsencode(path)) as stream,
        text.file.progress("Reading", path) as reached,
        ThreadPoolExecutor(1) as pool,
    ):
        reading = pool.submit(arrow_csv.read_csv, stream, *options)
        while wait([reading], timeout=0.1).not_done:
            reached(os.lseek(stream.fileno(), 0, os.SEEK_CUR))
        reached(sys.maxsize)
        return reading.result().columns


def _checked_rows(text: _Text, layout: Layout) -> Iterator[list[str]]:
    for record in text.records(layout.first_line, shown=True):
        if _is_blank(record):
            continue
        if (found := len(record.cells)) != layout.width:
            hint = "; is a quotation mark left open?" if any("\n" in cell for cell in record.cells) else ""
            raise InputError(
                f"{text.file}, line {record.line}, column {min(found, layout.width) + 1}: the row has "
                f"{counted(found, 'field')}, but {'the header has' if layout.header else 'others have'} "
                f"{layout.width:,}{hint}"
            )
        yield record.cells


def _holds_a_row(words: pa.Array | None, delimiter: str, width: int) -> bool:
    """A quotation mark left open in the last column takes in the rows below, and no parser objects."""
    if words is None:
        return False
    broken = words.filter(pc.or_(pc.match_substring(words, "\n"), pc.match_substring(words, "\r")))
    return len(broken) > 0 and pc.max(pc.count_substring(broken, delimiter)).as_py() >= width - 1
