"""The levels of a category, and the matrix of a table's features."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from logitbench.datasets.columns import find_column
from logitbench.datasets.features import Feature
from logitbench.datasets.matrix import require_room, row_blocks, stored
from logitbench.datasets.tables.numbers import days_of, numbers_of
from logitbench.datasets.tables.table import ROWS_WORTH_THREADS, Table, mapped
from logitbench.datasets.text import Spelling, name_key
from logitbench.errors import InputError
from logitbench.wording import counted, listed, quoted

MISSING_LEVEL = "(missing)"
# In place of a position among the coded levels. Both give a row of zeros.
REFERENCE, UNSEEN = -1, -2


class Unseen(NamedTuple):
    """The values of one column that are no level of its feature."""

    column: str
    n_rows: int
    words: list[str]


def cells_of(table: Table, j: int, feature: Feature, spelling: Spelling) -> np.ndarray:
    """Every row's number, with NaN for a gap; or its level, as a position, REFERENCE or UNSEEN."""
    if feature.kind != "category":
        return (days_of if feature.kind == "date" else numbers_of)(table, j, spelling)
    codes, words = table.columns[j].as_words()
    position = {key: i for i, key in enumerate(feature.coded_levels)} | {feature.reference: REFERENCE}
    keys = (spelling.exact() if feature.is_exact else spelling).keys(words)
    return np.array([position.get(key, UNSEEN) for key in keys], dtype=np.int32)[codes]


def count_gaps(feature: Feature, cells: np.ndarray, rows: np.ndarray) -> int:
    if feature.kind != "category":
        is_gap = np.isnan(cells)
    elif "" in feature.levels:  # which is the last level
        is_gap = cells == feature.width - 1
    else:
        return 0
    return int(np.count_nonzero(is_gap[rows])) if is_gap.any() else 0


def unseen_levels(
    table: Table, j: int, feature: Feature, cells: np.ndarray, rows: np.ndarray
) -> Unseen | None:
    if feature.kind != "category" or not len(unseen := rows[cells[rows] == UNSEEN]):
        return None
    _, words = table.columns[j].taken(unseen).as_words()
    return Unseen(feature.name, len(unseen), words)


def unseen_note(what: str, found: Sequence[Unseen | None]) -> str:
    unseen = [each for each in found if each]
    columns = listed(f"{quoted(each.column)} ({counted(each.n_rows, 'row')})" for each in unseen)
    words = listed(quoted(word) for each in unseen for word in each.words)
    return f"Coded as all zeros the {what} that training never saw, in {columns}: {words}."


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
    columns = [column for column, feature in zip(columns, features, strict=True) if feature.width]
    features, n = [feature for feature in features if feature.width], len(rows)
    dtype = np.float32 if all(f.is_single and f.kind == "number" for f in features) else np.float64
    widths = np.array([feature.width for feature in features])
    starts, width = widths.cumsum() - widths, int(widths.sum())
    is_category = np.array([feature.kind == "category" for feature in features])
    fills = np.array([[feature.fill or 0.0] for feature in features])
    if sparse:
        X, indices = np.empty((n, len(features)), dtype), np.empty((n, len(features)), np.int32)
    else:
        require_room(n, width)
        X = np.zeros((n, width), dtype)

    def build(block: slice) -> None:
        chosen = rows[block]
        is_run = chosen[-1] - chosen[0] == len(chosen) - 1  # which a slice takes with no copy
        taken = slice(chosen[0], chosen[-1] + 1) if is_run else chosen
        values = np.array([column[taken] for column in columns], dtype=dtype)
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

    mapped(build, row_blocks(n, len(features), at_least=1024), is_worth_threads=n >= ROWS_WORTH_THREADS)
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
    uses = Counter(keys)
    unique = {key: j for j, key in enumerate(keys) if uses[key] == 1}
    return [
        unique[key] if (key := name_key(name)) in unique else find_column(name, names, table.origin)
        for name in wanted
    ]


def encode_new_rows(table: Table, features: Sequence[Feature], spelling: Spelling, *, sparse: bool) -> Any:
    rows, columns, unseen = np.arange(table.n_rows), [], []
    for j, feature in zip(positions_in(table, [f.name for f in features]), features, strict=True):
        columns.append(cells_of(table, j, feature, spelling))
        require_no_gap(table, j, feature, columns[-1], rows)
        unseen.append(unseen_levels(table, j, feature, columns[-1], rows))
    if any(unseen):
        warnings.warn(unseen_note("new values", unseen), stacklevel=4)
    return matrix_of(columns, rows, features, sparse=sparse)
