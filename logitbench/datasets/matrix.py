"""Operations on a design matrix, dense or sparse. Dense data never imports scipy."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from logitbench.errors import InputError

MAX_FEATURES = 100_000_000
_BLOCK = 1 << 18  # numbers worked on at once, so that temporaries stay in cache


def is_sparse(X: Any) -> bool:
    return hasattr(X, "tocsr")


def row_blocks(n_rows: int, width: int, at_least: int = 1) -> Iterator[slice]:
    step = max(at_least, _BLOCK // max(width, 1))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def checked_matrix(X: Any, origin: str) -> Any:
    """`X` as floats, in an array or in canonical CSR. NaN is let through, as a missing value."""
    try:
        if np.iscomplexobj(X):
            raise TypeError("it is complex")
        X = X if is_sparse(X) else np.ma.filled(np.ma.asarray(X, dtype=_precision(X)), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{origin}: X is not a matrix of real numbers: {error}") from None
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(f"{origin}: X needs rows and columns, but its shape is {X.shape}")
    if X.shape[1] > MAX_FEATURES:
        raise InputError(f"{origin}: X has {X.shape[1]:,} columns; the limit is {MAX_FEATURES:,}")
    X = stored(X, is_sparse(X))
    if found := _first(X, np.isinf):
        raise InputError(f"{origin}, row {found[0] + 1}, column {found[1] + 1}: the value is infinite")
    return X


def _precision(X: Any) -> type:
    """Single precision is kept, and half precision is widened to it. All else becomes float64."""
    return np.float32 if getattr(X, "dtype", None) in (np.float32, np.float16) else np.float64


def with_columns(X: Any, columns: np.ndarray | None) -> Any:
    """`X[:, columns]`. For a sparse matrix, SciPy's own indexing takes memory in proportion to the width."""
    if columns is None:
        return X
    if not is_sparse(X):
        return X[:, columns]
    order = np.argsort(columns)
    position = order[np.searchsorted(columns, X.indices, sorter=order).clip(max=len(columns) - 1)]
    kept = np.flatnonzero(columns[position] == X.indices)
    parts = X.data[kept], position[kept], np.searchsorted(kept, X.indptr)
    return stored(type(X)(parts, shape=(X.shape[0], len(columns))), sparse=True)


def stored(X: Any, sparse: bool) -> Any:
    """A C-ordered array, or CSR with sorted indices, 32-bit if they fit. Copies only if it must."""
    if not sparse:
        if is_sparse(X):
            require_room(*X.shape)
            X = X.toarray()
        return np.ascontiguousarray(X)
    from scipy.sparse import csr_array

    X = csr_array(X, dtype=_precision(X))
    if not X.has_canonical_format or not X.data.all():
        X = X.copy()
        X.sum_duplicates()
        X.eliminate_zeros()
    index = np.int32 if X.nnz < 2**31 else np.int64
    X.indices, X.indptr = X.indices.astype(index, copy=False), X.indptr.astype(index, copy=False)
    return X


def require_room(n_rows: int, width: int) -> None:
    from psutil import virtual_memory

    if (need := 8 * n_rows * width) > virtual_memory().total:
        raise InputError(
            f"a dense {n_rows:,} x {width:,} matrix needs {need / 1e9:,.0f} GB, more than this machine has"
        )


def _first(X: Any, test: np.ufunc) -> tuple[int, int] | None:
    """The row and column of the first entry that passes `test`."""
    values = X.data if is_sparse(X) else X.reshape(-1)
    for block in row_blocks(len(values), 1):
        if (hits := test(values[block])).any():
            at = block.start + int(hits.argmax())
            if is_sparse(X):
                return int(np.searchsorted(X.indptr, at, side="right")) - 1, int(X.indices[at])
            return divmod(at, X.shape[1])
    return None


def count_gaps(X: Any) -> int:
    return int(np.isnan(X.data if is_sparse(X) else X).sum()) if _first(X, np.isnan) else 0


def fill_for(values: np.ndarray, impute: str) -> float | None:
    """What stands in for a missing one of `values`."""
    if impute == "error":
        return None
    present = values[~np.isnan(values)]
    if impute == "zero" or not len(present):
        return 0.0
    if impute == "mean":
        return float(present.mean(dtype=np.float64))
    # np.median takes ten times as long on a short column, and a wide table has many.
    present.sort()
    return (float(present[(len(present) - 1) // 2]) + float(present[len(present) // 2])) / 2


def column_fills(X: Any, others: list[Any], impute: str) -> np.ndarray:
    """A fill from `X` for each column that has a gap in `X` or in `others`; NaN for the rest."""
    gappy: set[int] = set()
    for part in (X, *others):
        where = part.indices[np.isnan(part.data)] if is_sparse(part) else np.isnan(part).any(0).nonzero()[0]
        gappy.update(where.tolist())
    fills = np.full(X.shape[1], np.nan)
    columns = X.tocsc() if is_sparse(X) else X
    for j in gappy:
        fills[j] = fill_for(stored(columns[:, [j]], sparse=False).ravel(), impute)
    return fills


def filled(X: Any, fills: np.ndarray | None, origin: str) -> Any:
    if fills is not None:
        X = X.copy()
        if is_sparse(X):
            np.copyto(X.data, fills[X.indices], where=np.isnan(X.data))
        else:
            np.copyto(X, fills, where=np.isnan(X))
    if found := _first(X, np.isnan):
        raise InputError(f"{origin}, row {found[0] + 1}, column {found[1] + 1}: the value is missing")
    return X


def moments(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation (ddof 0). A column constant up to rounding gets exactly 0."""
    n, p = X.shape
    sums = np.zeros(p)
    # Columns are measured in a power of two near their size: it is exact, and squares cannot overflow.
    if is_sparse(X):
        size = np.zeros(p)
        np.maximum.at(size, X.indices, np.abs(X.data))
        unit = np.ldexp(0.5, np.frexp(size)[1])
        counts, blocks = np.zeros(p), list(row_blocks(X.nnz, 1, at_least=p))

        def total(shift: np.ndarray, power: int) -> np.ndarray:
            stored_part = sums.copy()
            for block in blocks:
                j = X.indices[block]
                stored_part += np.bincount(j, (X.data[block] / unit[j] - shift[j]) ** power, p)
            return stored_part + (n - counts) * (-shift) ** power

        np.add.at(counts, X.indices, 1.0)
    else:
        unit = np.ldexp(0.5, np.frexp(np.maximum(X.max(axis=0), -X.min(axis=0)))[1])

        def total(shift: np.ndarray, power: int) -> np.ndarray:
            return sum((((X[rows] / unit - shift) ** power).sum(axis=0) for rows in row_blocks(n, p)), sums)

    mean = total(sums, 1) / n
    mean += total(mean, 1) / n  # takes out the rounding error of the first sum
    deviation = np.sqrt(total(mean, 2) / n)
    deviation[deviation <= 4 * np.finfo(float).eps * np.abs(mean)] = 0.0
    return mean * unit, deviation * unit


def rescaled(X: Any, centre: np.ndarray | None, divisor: np.ndarray | float) -> Any:
    """`(X - centre) / divisor`, in place."""
    if is_sparse(X):
        divisors = np.broadcast_to(divisor, X.shape[1])
        for block in row_blocks(X.nnz, 1):
            X.data[block] /= divisors[X.indices[block]]
        return X
    if centre is not None:
        X -= centre
    X /= divisor
    return X
