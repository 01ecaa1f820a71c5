"""The body of a tidy CSV file, read by Arrow on all cores."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from logitbench.datasets.columns import find_column
from logitbench.datasets.formats.delimited_text import Text
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.layout import Layout
from logitbench.datasets.text import MISSING, TARGET_NAMES, Spelling, may_be_list
from logitbench.errors import InputError

_SCANNED_AT_ONCE = 1 << 18  # bytes, which stay in the processor's cache


def read_in_bulk(
    text: Text, layout: Layout, body: list[list[str]], decimal: str | None, spec: DatasetSpec
) -> list[pa.ChunkedArray] | None:
    """The columns, or None if the file is too untidy for Arrow. `body` has the first rows of data."""
    # A column that begins with numbers may hold a word further down. Then every column is read as text.
    for types in (_types(text, layout, body, decimal, spec), [pa.string()] * layout.width):
        with suppress(pa.ArrowInvalid):
            return _read(text, layout, types, decimal, spec)
    return None


def _types(
    text: Text, layout: Layout, body: list[list[str]], decimal: str | None, spec: DatasetSpec
) -> list[pa.DataType]:
    """Numbers for each column that begins with nothing else, which saves holding its text."""
    fraction = rf"(?:[{decimal}]\d*)?" if decimal else ""
    gaps = "|".join(map(re.escape, _gaps(spec)))
    plain = re.compile(rf"-?(?:0|[1-9]\d{{0,14}}){fraction}(?:[eE][-+]?\d+)? *|{gaps}", re.ASCII)
    columns = list(zip(*(cells for cells in body if len(cells) == layout.width), strict=True))
    numeric = {j for j, cells in enumerate(columns) if any(cells) and all(map(plain.fullmatch, set(cells)))}
    numeric -= _spelt_columns(layout, spec)
    # Whole numbers may turn out to be codes, and numbers with decimal commas to be lists of options.
    whole = {j for j in numeric if (decimal or ".") not in "".join(columns[j])}
    if whole and _has_zero_padded_field(text):
        numeric -= whole
    if decimal == "," and spec.decimal is None:
        numeric = {
            j
            for j in numeric
            if not all(may_be_list(cell) for cell in columns[j] if "," in cell) or j in whole
        }
    return [pa.float64() if j in numeric else pa.string() for j in range(layout.width)]


def _spelt_columns(layout: Layout, spec: DatasetSpec) -> set[int]:
    """The columns whose spelling matters even if they hold numbers: the categories and the target."""
    names = [name or f"column {j + 1}" for j, name in enumerate(layout.names)]
    found = {j for j, name in enumerate(names) if name.lower() in TARGET_NAMES}
    for column in (*spec.categorical, *([] if spec.target is None else [spec.target])):
        with suppress(InputError):  # which is raised again, once the table is there to explain it
            found.add(find_column(column, names, ""))
    return found


def _has_zero_padded_field(text: Text) -> bool:
    """Whether a field anywhere in the file begins with 0 and another digit, as a code does."""
    before_field = np.zeros(256, dtype=bool)
    before_field[list(f'{text.delimiter}" \r\n'.encode())] = True
    with text.file.utf8.open("rb") as stream:
        carried = b""
        while block := stream.read(_SCANNED_AT_ONCE):
            content = np.frombuffer(carried + block, np.uint8)
            is_digit = content - ord("0") < 10  # smaller bytes wrap around
            padded = (content[1:-1] == ord("0")) & is_digit[2:] & ~is_digit[:-2] & (content[:-2] != ord("."))
            if before_field[content[:-2][padded]].any():
                return True
            carried = block[-2:]
    return False


def _gaps(spec: DatasetSpec) -> list[str]:
    words = {*Spelling(spec.missing).markers(), *(MISSING if spec.missing is None else spec.missing)}
    return [space + word for word in words for space in ("", " ")]


def _read(
    text: Text, layout: Layout, types: list[pa.DataType], decimal: str | None, spec: DatasetSpec
) -> list[pa.ChunkedArray]:
    names, path = [str(j) for j in range(layout.width)], text.file.utf8
    options = (
        arrow_csv.ReadOptions(
            column_names=names, skip_rows=layout.first_line - 1, block_size=max(1 << 20, 2048 * layout.width)
        ),
        # Allowing for line breaks inside values is slower. If a lone text column has one that falls between
        # two blocks, this read fails, and the read of every column as text allows for it.
        arrow_csv.ParseOptions(delimiter=text.delimiter, newlines_in_values=types.count(pa.string()) > 1),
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
