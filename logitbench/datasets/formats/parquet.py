"""Parquet files."""

import os

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.table import Table, columns_of
from logitbench.errors import InputError


def read(file: DataFile, spec: DatasetSpec) -> Table:
    try:
        with pa.OSFile(os.fsencode(file.path)) as stream, ParquetFile(stream) as source:
            names, arrays = source.schema_arrow.names, source.read().columns
            described = (source.schema_arrow.pandas_metadata or {}).get("columns", [])
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file}: cannot read it as Parquet: {error}") from None
    if not arrays or not len(arrays[0]):
        raise InputError(f"{file}: there are no rows")
    # Parquet has no periods and no categories of numbers, so pandas records them beside the data.
    dtypes = {column.get("field_name"): str(column.get("numpy_type")) for column in described}
    for j, name in enumerate(names):
        if dtypes.get(name, "").startswith("period["):
            arrays[j] = _starts_of_periods(arrays[j], dtypes[name])
    coded = {column.get("field_name") for column in described if column.get("pandas_type") == "categorical"}
    declared = ["category" if name in coded else None for name in names]
    return Table(str(file), columns_of(names, arrays, declared))


def _starts_of_periods(cells: pa.ChunkedArray, dtype: str) -> pa.ChunkedArray:
    import pandas as pd

    ordinals = cells.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
    periods = pd.arrays.PeriodArray(ordinals, dtype=pd.PeriodDtype(dtype))
    return pa.chunked_array([pa.array(pd.Series(periods.to_timestamp()))])
