"""Tables that are in memory: pandas and Arrow-compatible DataFrames, and arrays that hold text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from logitbench.datasets.arrays import one_per_row
from logitbench.datasets.tables.numbers import days_of, numbers_of
from logitbench.datasets.tables.table import Column, Table, columns_of
from logitbench.datasets.text import Spelling, name_key
from logitbench.errors import InputError
from logitbench.hooks import Data


def is_frame(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) or (hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns"))


def table_of_frame(
    frame: Any, origin: str, names: Sequence[str] | None = None, wanted: set[str] | None = None
) -> Table:
    """`wanted` has the `name_key` of each column that will be used. The others may be left unconverted."""
    if isinstance(frame, pd.DataFrame):
        unused = Column("", np.zeros(len(frame)), declared="unreadable")
        columns = [
            _column(str(name), series)
            if wanted is None or name_key(str(name)) in wanted
            else replace(unused, name=str(name))
            for name, series in frame.items()
        ]
    elif hasattr(frame, "__arrow_c_stream__"):
        arrow = pa.table(frame)
        columns = columns_of(arrow.column_names, arrow.columns)
    elif (cells := frame if isinstance(frame, np.ndarray) else np.asarray(frame, dtype=object)).ndim == 2:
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
        columns = [replace(column, name=str(name)) for name, column in zip(names, columns, strict=True)]
    return Table(origin, columns, has_header=any(column.name for column in columns), decimal=".")


def table_of_new_rows(frame: Any, wanted: list[str], origin: str) -> Table:
    """`wanted` are the names that the training table's columns had."""
    labels = list(getattr(frame, "columns", ()))
    if not all(re.fullmatch(r"column \d+", name) for name in wanted):
        return table_of_frame(frame, origin, wanted=set(map(name_key, wanted)))
    if labels and all(isinstance(label, int) for label in labels):  # with no header, pandas counts from 0
        return table_of_frame(frame, origin, [f"column {label + 1}" for label in labels])
    return table_of_frame(frame, origin)


def table_of_data(data: Data, origin: str) -> Table:
    """`y` and the weights become the last columns."""
    table = table_of_frame(data.X, origin, data.feature_names)
    for role, name, values in (("target", "y", data.y), ("weight", "sample_weight", data.sample_weight)):
        if values is not None:
            setattr(table, role, len(table.columns))
            vector = one_per_row(values, table.n_rows, name, origin)
            table.columns.append(_column(name, values if isinstance(values, pd.Series) else vector))
    return table


def series_of(table: Table, j: int, kind: str, spelling: Spelling, *, is_forced: bool) -> pd.Series:
    """A column as pandas holds it, in a type that the table rules will take for the same `kind`."""
    if kind == "number":
        return pd.Series(numbers_of(table, j, spelling))
    if kind == "date":
        return pd.Series(pd.to_datetime(days_of(table, j, spelling), unit="D"))
    column = table.columns[j]
    codes, words = column.as_words()
    spelling = column.spelling(spelling)
    keys = spelling.keys(words)
    if not (is_forced or spelling.is_exact):
        return pd.Series(np.array([w if key else None for w, key in zip(words, keys, strict=True)])[codes])
    # A Categorical is matched letter for letter, so it must have one spelling for each level.
    names = {key: word for key, word in zip(keys, words, strict=True) if key}
    order = list(names) if column.declared == "category" or column.words is None else sorted(names)
    position = {key: i for i, key in enumerate(order)}
    levels = np.array([position.get(key, -1) for key in keys])[codes]
    return pd.Series(pd.Categorical.from_codes(levels, [names[key] for key in order]))


def _column(name: str, values: Any) -> Column:
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype in (np.float64, np.float32):  # NaN marks a gap already
        return Column.of_floats(name, np.asarray(values))
    series = pd.Series(values, copy=False)
    if isinstance(dtype, pd.CategoricalDtype):
        return Column.of_levels(name, series.array.codes, dtype.categories.tolist())
    if isinstance(dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # numbers and words together
        cells = pa.array(series.map(str, na_action="ignore"), pa.large_string(), from_pandas=True)
    return Column.of_arrow(name, cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells]))
