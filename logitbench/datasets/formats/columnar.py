"""Parquet and Feather files, which store a type for each column."""

import os
from collections.abc import Callable
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.table import Table, columns_of
from logitbench.errors import InputError

_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())


def read_parquet(file: DataFile, spec: DatasetSpec) -> Table:
    return _read(file, "Parquet", lambda stream: ParquetFile(stream).read())


def read_feather(file: DataFile, spec: DatasetSpec) -> Table:
    return _read(file, "Feather", lambda stream: pa.ipc.open_file(stream).read_all())


def _read(file: DataFile, form: str, load: Callable[[Any], pa.Table]) -> Table:
    try:
        with pa.OSFile(os.fsencode(file.binary)) as stream:
            stored = load(stream)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file}: cannot read it as {form}: {error}") from None
    if not stored.num_rows or not stored.num_columns:
        raise InputError(f"{file}: there are no rows")
    names, arrays, from_pandas = stored.column_names, stored.columns, stored.schema.pandas_metadata or {}
    del stored  # so that each array is freed as soon as it is converted
    # The formats have no index, no periods and no categories of numbers, so pandas records them on the side.
    described = {column.get("field_name"): column for column in from_pandas.get("columns", [])}
    declared: list[str | None] = []
    for j, name in enumerate(names):
        description = described.get(name, {})
        if (dtype := str(description.get("numpy_type"))).startswith("period["):
            arrays[j] = _starts_of_periods(arrays[j], dtype)
        if name in from_pandas.get("index_columns", []):
            declared.append("row index")
        elif description.get("pandas_type") == "categorical":
            declared.append("category")
        else:
            declared.append("text" if arrays[j].type in _TEXT_TYPES else None)
    return Table(str(file), columns_of(names, arrays, declared), notes=file.notes, decimal=".")


def _starts_of_periods(cells: pa.ChunkedArray, dtype: str) -> pa.ChunkedArray:
    import pandas as pd

    ordinals = cells.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
    periods = pd.arrays.PeriodArray(ordinals, dtype=pd.PeriodDtype(dtype))
    return pa.chunked_array([pa.array(pd.Series(periods.to_timestamp()))])
