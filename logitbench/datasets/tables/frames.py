"""Tables that are in memory: pandas and Arrow-compatible DataFrames, and arrays that hold text."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from logitbench.datasets.arrays import one_per_row
from logitbench.datasets.tables.table import Column, Table, columns_of
from logitbench.errors import InputError
from logitbench.hooks import Data


def table_of_frame(frame: Any, origin: str, names: Any = None) -> Table:
    if hasattr(frame, "__arrow_c_stream__") and not isinstance(frame, pd.DataFrame):
        arrow = pa.table(frame)
        columns = columns_of(arrow.column_names, arrow.columns)
    elif isinstance(frame, pd.DataFrame):
        columns = [_column(str(name), series) for name, series in frame.items()]
    elif (cells := np.asarray(frame, dtype=object)).ndim == 2:
        columns = [_column("", values) for values in cells.T]
    else:
        columns = []
    if not columns or not len(columns[0].values):
        raise InputError(f"{origin}: X needs rows and columns")
    if names is not None:
        if len(names) != len(columns):
            raise InputError(
                f"{origin}: X has {len(columns):,} columns, but there are {len(names):,} feature names"
            )
        columns = [
            Column(str(name), c.values, c.words, c.declared) for name, c in zip(names, columns, strict=True)
        ]
    return Table(origin, columns, has_header=any(column.name for column in columns), decimal=".")


def table_of_new_rows(frame: Any, wanted: list[str], origin: str) -> Table:
    """`wanted` are the names that the training table's columns had."""
    labels, names = list(getattr(frame, "columns", ())), None
    had_no_header = all(re.fullmatch(r"column \d+", name) for name in wanted)
    if had_no_header and labels and all(isinstance(label, int) for label in labels):
        names = [f"column {label + 1}" for label in labels]  # with no header, pandas counts from 0
    return table_of_frame(frame, origin, names)


def table_of_data(data: Data, origin: str) -> Table:
    """`y` and the weights become the last columns."""
    table = table_of_frame(data.X, origin, data.feature_names)
    for role, name, values in (("target", "y", data.y), ("weight", "sample_weight", data.sample_weight)):
        if values is not None:
            setattr(table, role, len(table.columns))
            table.columns.append(_column(name, one_per_row(values, table.n_rows, name, origin)))
    return table


def _column(name: str, values: Any) -> Column:
    series = pd.Series(values)
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if isinstance(series.dtype, pd.CategoricalDtype):
        column = _column(name, series.astype(object))
        return Column(column.name, column.values, column.words, "category")
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # numbers and words together
        cells = pa.array(series.map(str, na_action="ignore"), pa.large_string(), from_pandas=True)
    return Column.of_arrow(name, cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells]))
