"""LIBSVM files: `label index:value ...`.

Put on lines of their own, the pairs are a CSV file of two columns, which Arrow parses several times
faster than scikit-learn reads the original, and without the cost of importing it.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy.sparse import csr_array

from logitbench.datasets.arrays import Arrays
from logitbench.datasets.formats.file import BLOCK, DataFile
from logitbench.datasets.matrix import MAX_FEATURES
from logitbench.datasets.spec import DatasetSpec
from logitbench.errors import InputError
from logitbench.wording import quoted

_LABEL = -(2**62)  # the index that is given to a label, to make a pair of it too
_IGNORED = re.compile(rb"#[^\n]*|qid:\d+")
_SPACES_TO_LINES = bytes.maketrans(b" \t", b"\n\n")


class _Block(NamedTuple):
    labels: np.ndarray
    lengths: np.ndarray
    indices: np.ndarray
    values: np.ndarray


def read_together(files: list[DataFile], spec: DatasetSpec) -> list[Arrays]:
    """The first index and the width are decided for all the files at once, so their columns line up."""
    blocks = [_read(file) for file in files]
    used = [block.indices for block in blocks if len(block.indices)]
    if not used:
        raise InputError(f"{files[0]}: no row has an index:value pair")
    has_zero = min(indices.min() for indices in used) == 0
    if has_zero and spec.zero_based is False:
        raise InputError(f"{files[0]}: zero_based is false, but the index 0 is used")
    base = 0 if has_zero or spec.zero_based else 1
    width = int(max(indices.max() for indices in used)) + 1 - base
    parts = []
    for file, (labels, lengths, indices, values) in zip(files, blocks, strict=True):
        indices -= base
        starts = np.concatenate([[0], lengths.cumsum()]).astype(np.int32 if len(values) < 2**31 else np.int64)
        X = csr_array((values, indices, starts), shape=(len(labels), width))
        X.sort_indices()
        X.eliminate_zeros()
        notes = [*file.notes, f"Read as LIBSVM, with indices from {base}."]
        parts.append(Arrays(str(file), X, labels, place=partial(_place, file), notes=notes))
    return parts


def _read(file: DataFile) -> _Block:
    blocks, line = [], 1
    for text in _whole_lines(file):
        try:
            blocks.append(_parse(text))
        except ValueError:
            raise _located(text.split("\n"), line, file) from None
        line += text.count("\n")
    if not sum(len(block.labels) for block in blocks):
        raise InputError(f"{file}: the file has no rows")
    return _Block(*map(np.concatenate, zip(*blocks, strict=True)))


def _whole_lines(file: DataFile) -> Iterator[str]:
    with file.text() as stream, file.progress("Reading", file.utf8) as reached:
        while text := stream.read(BLOCK) + stream.readline():
            yield text
            reached(stream.buffer.tell())


def _parse(text: str) -> _Block:
    raw = text.encode()
    if b"#" in raw or b"q" in raw:
        raw = _IGNORED.sub(b"", raw)
    pairs = re.sub(rb"\n\s*", b"\n%d:" % _LABEL, (b"\n" + raw).rstrip()).translate(_SPACES_TO_LINES)
    if not pairs:
        return _Block(np.empty(0), np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0))
    try:
        table = csv.read_csv(
            pa.BufferReader(pairs),
            csv.ReadOptions(column_names=["index", "value"], use_threads=False, block_size=len(pairs) + 1),
            csv.ParseOptions(delimiter=":", quote_char=False),
            csv.ConvertOptions(column_types={"index": pa.int64(), "value": pa.float64()}, null_values=[]),
        )
    except pa.ArrowInvalid:
        raise ValueError("expected a number as the label, and then index:value pairs") from None
    # Arrow's own to_numpy would import pandas.
    indices, values = (np.from_dlpack(column.combine_chunks()) for column in table.columns)
    if not np.isfinite(values).all():
        raise ValueError("the value is not a finite number")
    is_label = indices == _LABEL
    lengths = np.diff(is_label.nonzero()[0], append=len(indices)) - 1
    columns = indices[~is_label]
    if len(columns) and not 0 <= columns.min() <= columns.max() < MAX_FEATURES:
        raise ValueError(f"an index must be from 0 to {MAX_FEATURES - 1:,}")
    if ((indices[1:] <= indices[:-1]) & ~is_label[1:]).any():  # out of order, which alone does no harm
        cells = np.sort(np.repeat(np.arange(len(lengths)), lengths) * MAX_FEATURES + columns)
        if (cells[1:] == cells[:-1]).any():
            raise ValueError("the index is given twice")
    return _Block(values[is_label], lengths, columns.astype(np.int32), values[~is_label])


def _located(lines: list[str], first_line: int, file: DataFile) -> InputError:
    """The fault in `lines`, with its line and field."""
    at, _ = _first_fault(lines, "\n")
    fields = lines[at].replace("\t", " ").strip(" ").split(" ")
    field, fault = _first_fault(fields := [field for field in fields if field], " ")
    return InputError(f"{file}, line {first_line + at}, field {field + 1}, {quoted(fields[field])}: {fault}")


def _first_fault(pieces: list[str], separator: str) -> tuple[int, str]:
    """Bisect for the shortest run of pieces, from the first, that does not parse."""
    good, bad, fault = 0, len(pieces) + 1, ""
    while bad - good > 1:
        middle = (good + bad) // 2
        try:
            _parse(separator.join(pieces[:middle]))
            good = middle
        except ValueError as error:
            bad, fault = middle, str(error)
    return min(good, len(pieces) - 1), fault


def _place(file: DataFile, row: int) -> str:
    with file.text() as stream:
        numbers = (number for number, line in enumerate(stream, 1) if line.partition("#")[0].strip())
        return f"line {next(islice(numbers, row, None))}"
