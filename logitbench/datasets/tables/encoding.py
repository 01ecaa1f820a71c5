"""The levels of a category, and the matrix of a table's features."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa

from logitbench.datasets.columns import find_column
from logitbench.datasets.features import Feature
from logitbench.datasets.labels import Labels
from logitbench.datasets.matrix import require_room, row_blocks, stored
from logitbench.datasets.tables.numbers import days_of, numbers_of
from logitbench.datasets.tables.table import Table
from logitbench.datasets.text import Spelling, name_key
from logitbench.errors import InputError

MISSING_LEVEL = "(missing)"
# In place of a position among the coded levels. Both give a row of zeros.
REFERENCE, UNSEEN = -1, -2


def levels_of(table: Table, j: int, rows: np.ndarray, spelling: Spelling) -> dict[str, str]:
    codes, words = table.columns[j].as_words()
    seen = Labels.of_words(codes[rows], words, spelling, table.where(j))
    levels = dict(zip(seen.keys, seen.classes, strict=True))
    return levels | ({"": MISSING_LEVEL} if (seen.codes < 0).any() else {})


def cells_of(table: Table, j: int, feature: Feature, spelling: Spelling) -> np.ndarray:
    """Every row's number, with NaN for a gap; or its level, with -1 for one that training did not see."""
    if feature.kind != "category":
        return (days_of if feature.kind == "date" else numbers_of)(table, j, spelling)
    codes, words = table.columns[j].as_words()
    position = {key: i for i, key in enumerate(feature.coded_levels)} | {feature.reference: REFERENCE}
    return np.array([position.get(key, UNSEEN) for key in spelling.keys(words)], dtype=np.int32)[codes]


def require_no_gap(table: Table, j: int, feature: Feature, cells: np.ndarray, rows: np.ndarray) -> None:
    if feature.kind != "category" and feature.fill is None and (gaps := np.isnan(cells[rows])).any():
        raise InputError(
            f"{table.where(j)(int(rows[gaps.argmax()]))}: the value is missing, and impute is 'error'"
        )


def is_smaller_sparse(features: Sequence[Feature]) -> bool:
    """Per row, 12 bytes for each column of the table against 8 for each of the matrix."""
    return 12 * len(features) + 4 < 8 * sum(feature.width for feature in features)


def matrix_of(
    columns: list[np.ndarray], rows: np.ndarray, features: Sequence[Feature], *, sparse: bool
) -> Any:
    """`columns` come from `cells_of`, one for each feature, and `rows` ascend."""
    n = len(rows)
    widths = np.array([feature.width for feature in features])
    starts, width = widths.cumsum() - widths, int(widths.sum())
    is_category = np.array([feature.kind == "category" for feature in features])
    fills = np.array([[feature.fill or 0.0] for feature in features])
    if sparse:
        X, indices = np.empty((n, len(features))), np.empty((n, len(features)), np.int32)
    else:
        require_room(n, width)
        X = np.zeros((n, width))

    def build(block: slice) -> None:
        chosen = rows[block]
        is_run = chosen[-1] - chosen[0] == len(chosen) - 1  # which a slice takes with no copy
        taken = slice(chosen[0], chosen[-1] + 1) if is_run else chosen
        values = np.array([column[taken] for column in columns], dtype=np.float64)
        np.copyto(values, fills, where=np.isnan(values))
        if not (sparse or is_category.any()):
            X[block] = values.T
            return
        at = starts[:, None] + np.where(is_category[:, None], values.clip(0), 0).astype(np.int32)
        values[is_category] = values[is_category] >= 0
        if sparse:
            X[block], indices[block] = values.T, at.T
        else:
            np.put_along_axis(X[block], at.T, values.T, axis=1)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        list(pool.map(build, row_blocks(n, len(features), at_least=1024)))
    if not sparse:
        return X
    from scipy.sparse import csr_array

    row_starts = np.arange(n + 1, dtype=np.int32 if X.size < 2**31 else np.int64) * len(features)
    packed = csr_array((X.ravel(), indices.ravel(), row_starts), shape=(n, width))
    packed.eliminate_zeros()
    return stored(packed, sparse=True)


def positions_in(table: Table, wanted: Sequence[str]) -> list[int]:
    """Where each of the names `wanted` is in another table."""
    names = table.names
    keys = [name_key(name) for name in names]
    unique = {key: j for j, key in enumerate(keys)} if len(set(keys)) == len(keys) else {}
    return [
        unique[key] if (key := name_key(name)) in unique else find_column(name, names, table.origin)
        for name in wanted
    ]


def encode_new_rows(table: Table, features: Sequence[Feature], spelling: Spelling, *, sparse: bool) -> Any:
    rows, columns = np.arange(table.n_rows), []
    for j, feature in zip(positions_in(table, [f.name for f in features]), features, strict=True):
        columns.append(cells_of(table, j, feature, spelling))
        require_no_gap(table, j, feature, columns[-1], rows)
    return matrix_of(columns, rows, features, sparse=sparse)
