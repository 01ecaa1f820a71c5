"""Curves are appended to a journal as runs finish, and moved into Parquet when the command ends."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from logitbench.errors import InputError
from logitbench.results.format import CURVE_VALUES, CURVES_FILE, JOURNAL_FILE, KEY, Key

if TYPE_CHECKING:
    import pyarrow as pa

Curve = Mapping[str, Sequence[float | None]]  # some of CURVE_VALUES, all of one length
_RUNS_PER_BATCH = 250


def journal_line(key: Key, curve: Curve) -> bytes:
    # The newline comes first, so that a line cut short cannot spoil the next.
    return b"\n" + json.dumps([key, curve]).encode()


def schema() -> pa.Schema:
    import pyarrow as pa

    return pa.schema([(name, pa.string()) for name in KEY] + [(name, pa.float64()) for name in CURVE_VALUES])


def current_curves(folder: Path, keys: Collection[Key]) -> Iterator[pa.RecordBatch]:
    """The latest curve of each of `keys`, in batches."""
    latest = {key: number for number, (key, _) in enumerate(_journal(folder)) if key in keys}
    yield from _saved(folder / CURVES_FILE, set(keys) - latest.keys())
    wanted = (
        (key, curve) for number, (key, curve) in enumerate(_journal(folder)) if latest.get(key) == number
    )
    while runs := list(islice(wanted, _RUNS_PER_BATCH)):
        yield _batch(runs)


def _saved(file: Path, keys: set[Key]) -> Iterator[pa.RecordBatch]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if not file.exists():
        return
    try:
        with pq.ParquetFile(file) as saved:
            for batch in saved.iter_batches():
                owners = zip(*(batch[name].to_pylist() for name in KEY), strict=True)
                yield _completed(batch).filter(pa.array([owner in keys for owner in owners], pa.bool_()))
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{file} cannot be read: {error}") from None


def _completed(batch: pa.RecordBatch) -> pa.RecordBatch:
    """With empty columns for those that an older format lacks."""
    import pyarrow as pa

    columns = [
        batch[column.name] if column.name in batch.schema.names else pa.nulls(len(batch), column.type)
        for column in schema()
    ]
    return pa.RecordBatch.from_arrays(columns, schema=schema())


def _journal(folder: Path) -> Iterator[tuple[Key, Curve]]:
    try:
        lines = (folder / JOURNAL_FILE).open("rb")
    except FileNotFoundError:
        return
    with lines:
        for line in lines:
            try:
                key, curve = json.loads(line)
            except ValueError:  # cut short, so its row was never written
                continue
            yield tuple(key), curve


def _batch(runs: list[tuple[Key, Curve]]) -> pa.RecordBatch:
    import pyarrow as pa

    columns: dict[str, list] = {name: [] for name in (*KEY, *CURVE_VALUES)}
    for key, curve in runs:
        length = len(curve.get("cost", ()))
        for name, part in zip(KEY, key, strict=True):
            columns[name] += [part] * length
        for name in CURVE_VALUES:
            columns[name] += curve.get(name, [None] * length)
    return pa.RecordBatch.from_pydict(columns, schema())
