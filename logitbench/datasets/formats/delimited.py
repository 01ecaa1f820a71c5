"""CSV and TSV. Python's csv module reads the first lines and untidy files, and Arrow the bulk of the rest."""

from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from logitbench.datasets.formats.delimited_bulk import read_in_bulk
from logitbench.datasets.formats.delimited_text import (
    DELIMITER_NAMES,
    Text,
    find_dialect,
    first_lines,
    is_blank,
)
from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.layout import Layout, find_layout
from logitbench.datasets.tables.table import Table, columns_of, text_arrays
from logitbench.datasets.text import decimal_mark, is_ambiguous, may_be_list
from logitbench.errors import InputError
from logitbench.wording import counted


def read(file: DataFile, spec: DatasetSpec) -> Table:
    first_line = (spec.skip_rows or 0) + 1
    sample = first_lines(file, first_line)
    text = find_dialect(file, sample, spec)
    head = text.head(sample, first_line)
    layout = find_layout(head, spec, str(file))
    body = [record.cells for record in head if record.line >= layout.first_line]
    decimal = spec.decimal or _decimal(body, text.delimiter)

    arrays = None
    # Arrow takes a quotation mark after a space for part of the value.
    is_tidy = text.delimiter != " " and f'{text.delimiter} "' not in sample
    if is_tidy and text.delimiter.isascii() and not text.escape:
        arrays = read_in_bulk(text, layout, body, decimal, spec)
    skips_blank_rows = arrays is None
    if arrays is None:
        arrays = text_arrays(_checked_rows(text, layout), layout.width)

    def place(row: int) -> str:
        records = (r for r in text.records(layout.first_line) if not (skips_blank_rows and is_blank(r)))
        return f"line {next(islice(records, row, None)).line}"

    form = f"Read as text separated by {DELIMITER_NAMES.get(text.delimiter, repr(text.delimiter))}"
    notes = [*file.notes, f"{form}{', with decimal commas' if decimal == ',' else ''}.", *layout.notes]
    if text.escape:
        notes.append("Took a quotation mark or a separator after a backslash for part of the value.")
    table = Table(str(file), columns_of(layout.names, arrays), place, notes, bool(layout.header), decimal)
    if any(_holds_a_row(column.words, text.delimiter, layout.width) for column in table.columns):
        for _ in text.records(layout.first_line, strict=True):
            pass
    return table.without_repeated_headers()


def _decimal(body: list[list[str]], delimiter: str) -> str | None:
    marked = [cell for cells in body for cell in cells if "." in cell or "," in cell]
    if delimiter == ",":  # such a file has lists in quotes more often than it has decimal commas
        marked = [cell for cell in marked if "," not in cell or not may_be_list(cell)]
    marked = marked[:: len(marked) // 3000 * 2 + 1]
    # Where semicolons part the fields, 1.234 may well be a thousand and more.
    is_open = delimiter != "," and any(is_ambiguous(c) and (delimiter == ";" or "," in c) for c in marked)
    return decimal_mark(marked) or (None if is_open or (delimiter != "," and not marked) else ".")


def _checked_rows(text: Text, layout: Layout) -> Iterator[list[str]]:
    for record in text.records(layout.first_line, shown=True):
        if is_blank(record):
            continue
        if (found := len(record.cells)) != layout.width:
            raise InputError(
                f"{text.file}, line {record.line}, column {min(found, layout.width) + 1}: the row has "
                f"{counted(found, 'field')}, but {'the header has' if layout.header else 'others have'} "
                f"{layout.width:,}{_likely_cause(record.cells)}"
            )
        yield record.cells


def _likely_cause(cells: list[str]) -> str:
    if any("\\" in cell for cell in cells):
        return "; if the backslash protects a quotation mark or a separator, set `backslash_escapes` to true"
    return "; is a quotation mark left open?" if any("\n" in cell for cell in cells) else ""


def _holds_a_row(words: pa.Array | None, delimiter: str, width: int) -> bool:
    """A quotation mark left open in the last column takes in the rows below, and no parser objects."""
    if words is None:
        return False
    broken = words.filter(pc.or_(pc.match_substring(words, "\n"), pc.match_substring(words, "\r")))
    return len(broken) > 0 and pc.max(pc.count_substring(broken, delimiter)).as_py() >= width - 1
