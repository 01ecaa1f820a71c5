"""Kernels behind the design matrix. Those that end in `start, stop` take a range of its lines."""

from typing import Any

import numpy as np

from logitbench.kernels import Array, Indices, kernel
from logitbench.kernels.blas import add_gram
from logitbench.kernels.lines import fetch_ahead, line_add, line_dot, position

RESIDUAL_SCALE = 2.0**30  # keeps slow subnormal numbers out of single precision


@kernel
def gather(
    values: Array, indices: Indices, starts: Indices, by: Array, out: Array, start: int, stop: int
) -> None:
    """out = lines @ by"""
    vector, flat = by.reshape(-1), out.reshape(-1)
    for i in range(np.uint64(start), np.uint64(stop)):
        flat[i] = line_dot(values, indices, starts[i], starts[i + np.uint64(1)], vector)


@kernel
def scatter(
    values: Array, indices: Indices, starts: Indices, by: Array, length: int, start: int, stop: int
) -> Array:
    """lines' @ by"""
    vector, out = by.reshape(-1), np.zeros(length)
    for i in range(np.uint64(start), np.uint64(stop)):
        line_add(values, indices, starts[i], starts[i + np.uint64(1)], vector[i], out)
    return out.reshape(length, 1)


@kernel
def gather_many(
    values: Array, indices: Indices, starts: Indices, by: Array, out: Array, start: int, stop: int
) -> None:
    for i in range(start, stop):
        for k in range(by.shape[1]):
            out[i, k] = 0.0
        for at in range(starts[i], starts[i + 1]):
            j, value = indices[at], values[at]
            for k in range(by.shape[1]):
                out[i, k] += value * by[j, k]


@kernel
def scatter_many(
    values: Array, indices: Indices, starts: Indices, by: Array, length: int, start: int, stop: int
) -> Array:
    out = np.zeros((length, by.shape[1]))
    for i in range(start, stop):
        for at in range(starts[i], starts[i + 1]):
            j, value = indices[at], values[at]
            for k in range(by.shape[1]):
                out[j, k] += value * by[i, k]
    return out


@kernel
def column_moments(
    values: Array,
    indices: Indices | None,
    starts: Indices,
    by_rows: bool,
    weights: Array,
    origin: Array,
    start: int,
    stop: int,
) -> Array:
    """The weighted sums of x - origin and of its square. Sparse data has its origin at zero."""
    out = np.zeros((2, len(origin)))
    first, second = out[0], out[1]
    for i in range(start, stop):
        if by_rows:
            weight, begin = weights[i], starts[i]  # read once, or the loop would not vectorise
            for at in range(begin, starts[i + 1]):
                j = position(indices, at, begin)
                x = values[at] - origin[j] if indices is None else values[at]
                first[j] += weight * x
                second[j] += weight * x * x
        else:
            total = squares = 0.0
            for at in range(starts[i], starts[i + 1]):
                x = values[at] - origin[i]
                weighted = weights[position(indices, at, starts[i])] * x
                total += weighted
                squares += weighted * x
            first[i], second[i] = total, squares
    return out


@kernel
def row_norms(
    values: Array,
    indices: Indices | None,
    starts: Indices,
    by_rows: bool,
    scales: Array,
    origin: Array,
    n_rows: int,
    start: int,
    stop: int,
) -> Array:
    """Each row's sum of scale * (x - origin)^2."""
    out = np.zeros(n_rows)
    for i in range(start, stop):
        if by_rows:
            total = 0.0
            for at in range(starts[i], starts[i + 1]):
                j = position(indices, at, starts[i])
                x = values[at] - origin[j] if indices is None else values[at]
                total += scales[j] * x * x
            out[i] = total
        else:
            for at in range(starts[i], starts[i + 1]):
                out[position(indices, at, starts[i])] += scales[i] * (values[at] - origin[i]) ** 2
    return out


@kernel
def dense_gram(
    X: Array, rows: Indices, weights: Array, origin: Array, block: Array, start: int, stop: int
) -> Array:
    """The sum of weight * [x - origin, 1] [x - origin, 1]' over `rows`, in the precision of `block`."""
    p = X.shape[1]
    scaled, total = np.empty(block.shape, block.dtype), np.zeros((p + 1, p + 1), block.dtype)
    for first in range(start, stop, len(block)):
        count = min(len(block), stop - first)
        for at in range(count):
            i, root = rows[first + at], np.sqrt(weights[first + at])
            if block.itemsize == 4 and root < 1e-15:  # its square would be subnormal, and slow
                root = 0.0
            for j in range(p):
                scaled[at, j] = root * (X[i, j] - origin[j])
            scaled[at, p] = root
        add_gram(scaled, count, total)
    out = np.empty((p + 1, p + 1))
    _mirror(total, out)
    return out


@kernel
def _mirror(upper: Array, out: Array) -> None:
    for first in range(0, len(out), 16):
        for k in range(first, len(out)):
            for j in range(first, min(first + 16, k + 1)):
                out[k, j] = out[j, k] = upper[j, k]


@kernel
def sparse_gram(
    values: Array,
    indices: Indices,
    starts: Indices,
    rows: Indices,
    weights: Array,
    p: int,
    start: int,
    stop: int,
) -> Array:
    """The sum of weight * [x, 1] [x, 1]' over the given rows."""
    out = np.zeros((p + 1, p + 1))
    for step in range(start, stop):
        fetch_ahead(values, indices, starts, rows, step)
        first, last = starts[rows[step]], starts[rows[step] + 1]
        for a in range(first, last):
            j, weighted = indices[a], weights[step] * values[a]
            for b in range(a, last):
                out[j, indices[b]] += weighted * values[b]
            out[j, p] += weighted
        out[p, p] += weights[step]
    _mirror(out, out)
    return out


@kernel
def keep_positions(
    values: Array, indices: Indices, starts: Indices, renamed: Indices
) -> tuple[Array, Indices, Indices]:
    """The stored values whose position has a new name, which is -1 for the others."""
    kept, names = np.empty(len(values) + 1), np.empty(len(values) + 1, np.int32)  # untouched pages are free
    ends = np.zeros(len(starts), starts.dtype)
    count = np.uint64(0)
    for i in range(len(starts) - 1):
        for at in range(starts[i], starts[i + 1]):
            name = renamed[indices[at]]
            kept[count], names[count] = values[at], name
            count += np.uint64(name >= 0)  # no branch to mispredict
        ends[i + 1] = count
    return kept[:count], names[:count], ends


@kernel
def round_lines(values: Array, starts: Indices, by_rows: bool, origin: Array, out: Array) -> None:
    """out = X - origin, for a dense X."""
    for i in range(len(starts) - 1):
        first, last = starts[i], starts[i + 1]
        if by_rows:
            for at in range(first, last):
                out[at] = values[at] - origin[at - first]
        else:
            centre = origin[i]
            for at in range(first, last):
                out[at] = values[at] - centre


@kernel
def round_residuals(residuals: Array) -> tuple[Any, Array]:
    """RESIDUAL_SCALE * residuals in single precision, and each column's sum."""
    single, sums = np.empty(residuals.shape, np.float32), np.zeros(residuals.shape[1])
    flat, out = residuals.reshape(-1), single.reshape(-1)
    for at in range(len(flat)):
        out[at] = RESIDUAL_SCALE * flat[at] if abs(flat[at]) > 1e-25 else 0.0
    for k in range(len(sums)):
        total = 0.0
        for i in range(len(residuals)):
            total += residuals[i, k]
        sums[k] = total
    return single, sums


@kernel
def copy_columns(X: Array, columns: Indices) -> Array:
    """The given columns as rows, in tiles that fit the cache."""
    out = np.empty((len(columns), len(X)))
    for first in range(0, len(X), 32):
        for at in range(len(columns)):
            j = np.uint64(columns[at])
            for i in range(np.uint64(first), np.uint64(min(first + 32, len(X)))):
                out[at, i] = X[i, j]
    return out
