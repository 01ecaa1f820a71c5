"""Kernels for a dense X in C order. They compute in the precision of `out`, whatever that of X.

With a few outputs, BLAS spends as long on copying X as on the product. These read four rows at a time.
"""

from typing import Any

from logitbench.kernels import Array, Indices, bare_kernel, index, inlined
from logitbench.kernels.simd import (
    four_totals,
    load,
    multiply_add,
    prefetch,
    repeat,
    store,
    width,
)

TILE_ROWS, AHEAD = 16, 6
LONG_ROW = 1000  # values: the processor reads ahead along such a row by itself
CACHED_VALUES = 4000  # of X, which stay in the fastest cache while they are read in strips

FourRows = tuple[int, int, int, int]


@inlined
def four_dots(like: Array, X: Array, rows: FourRows, coef: Array, k: int) -> Any:
    """X[rows] @ coef[k] in the first four lanes, in the precision of `like`"""
    p = X.shape[1]
    a = b = c = d = repeat(like, 0.0)
    for j in range(0, p, width(like)):
        by = load(like, coef, k * p + j, p - j)
        a = multiply_add(load(like, X, rows[0] * p + j, p - j), by, a)
        b = multiply_add(load(like, X, rows[1] * p + j, p - j), by, b)
        c = multiply_add(load(like, X, rows[2] * p + j, p - j), by, c)
        d = multiply_add(load(like, X, rows[3] * p + j, p - j), by, d)
    return four_totals(a, b, c, d)


@inlined
def four_from(first: int, stop: int) -> FourRows:
    """Four positions in a row. Past `stop` the last one is repeated."""
    last = stop - 1
    second = first + 1 if first + 1 < last else last
    third = first + 2 if first + 2 < last else last
    return first, second, third, first + 3 if first + 3 < last else last


@inlined
def add_rows(out: Array, k: int, X: Array, by: Array, top: int, bottom: int) -> None:
    """out[k] += by[k, top:bottom] @ X[top:bottom]"""
    if X.shape[1] > LONG_ROW and (bottom - top) % 4 == 0:
        _add_long_rows(out, k, X, by, top, bottom)
    else:
        _add_strips(out, k, X, by, top, bottom)


@inlined
def _add_long_rows(out: Array, k: int, X: Array, by: Array, top: int, bottom: int) -> None:
    """Reads four rows at a time, straight through."""
    p = X.shape[1]
    for i in range(top, bottom, 4):
        for j in range(0, p, width(out)):
            sums = load(out, out, k * p + j, p - j)
            for row in (i, i + 1, i + 2, i + 3):
                factor = repeat(out, by[index(k), index(row)])
                sums = multiply_add(load(out, X, row * p + j, p - j), factor, sums)
            store(out, k * p + j, p - j, sums)


@inlined
def _add_strips(out: Array, k: int, X: Array, by: Array, top: int, bottom: int) -> None:
    """Reads two registers' columns at a time, and meanwhile fetches as many of the rows that follow."""
    p, lanes, later = X.shape[1], width(out), (bottom - top) * X.shape[1]
    for j in range(0, p, 2 * lanes):
        a, b = load(out, out, k * p + j, p - j), load(out, out, k * p + j + lanes, p - j - lanes)
        c = d = repeat(out, 0.0)
        for i in range(top, bottom):
            at, factor = i * p + j, repeat(out, by[index(k), index(i)])
            prefetch(X, at + later)
            prefetch(X, at + later + lanes)
            # Two pairs of sums take turns, so that neither waits for its last addition.
            a, c = c, multiply_add(load(out, X, at, p - j), factor, a)
            b, d = d, multiply_add(load(out, X, at + lanes, p - j - lanes), factor, b)
        store(out, k * p + j, p - j, multiply_add(repeat(out, 1.0), a, c))
        store(out, k * p + j + lanes, p - j - lanes, multiply_add(repeat(out, 1.0), b, d))


@inlined
def put_four(out: Array, k: int, rows: FourRows, values: Any, shift: float) -> None:
    """out[k, rows] = the first lanes of `values`, plus `shift`"""
    shifted = multiply_add(repeat(out, 1.0), values, repeat(out, shift))
    store(out, k * out.shape[1] + rows[0], rows[3] - rows[0] + 1, shifted)


@inlined
def _intercept(intercept: Array, k: int) -> float:
    return intercept[index(k)] if k < len(intercept) else 0.0


@bare_kernel
def times(out: Array, X: Array, coef: Array, intercept: Array, start: int, stop: int) -> None:
    """out = coef @ X' + intercept, in tiles of four rows by two outputs"""
    p = X.shape[1]
    for first in range(start, stop, 4):
        rows = four_from(first, stop)
        for k in range(0, len(out) - 1, 2):
            a = b = c = d = e = f = g = h = repeat(coef, 0.0)
            for j in range(0, p, width(coef)):
                one, two = load(coef, coef, k * p + j, p - j), load(coef, coef, k * p + p + j, p - j)
                x = load(coef, X, rows[0] * p + j, p - j)
                a, e = multiply_add(x, one, a), multiply_add(x, two, e)
                x = load(coef, X, rows[1] * p + j, p - j)
                b, f = multiply_add(x, one, b), multiply_add(x, two, f)
                x = load(coef, X, rows[2] * p + j, p - j)
                c, g = multiply_add(x, one, c), multiply_add(x, two, g)
                x = load(coef, X, rows[3] * p + j, p - j)
                d, h = multiply_add(x, one, d), multiply_add(x, two, h)
            put_four(out, k, rows, four_totals(a, b, c, d), _intercept(intercept, k))
            put_four(out, k + 1, rows, four_totals(e, f, g, h), _intercept(intercept, k + 1))
        if len(out) % 2:
            k = len(out) - 1
            put_four(out, k, rows, four_dots(coef, X, rows, coef, k), _intercept(intercept, k))


@inlined
def add_tile(out: Array, k: int, j: int, by: Array, X: Array, top: int, bottom: int, outputs: int) -> None:
    """out[k : k + 4, j:] += by[k : k + 4, top:bottom] @ X[top:bottom, j:], in two registers' columns"""
    p, lanes, ks = X.shape[1], width(out), four_from(k, outputs)
    a = b = c = d = e = f = g = h = repeat(out, 0.0)
    for i in range(top, bottom):
        near, far = load(out, X, i * p + j, p - j), load(out, X, i * p + j + lanes, p - j - lanes)
        factor = repeat(out, by[index(ks[0]), index(i)])
        a, e = multiply_add(factor, near, a), multiply_add(factor, far, e)
        factor = repeat(out, by[index(ks[1]), index(i)])
        b, f = multiply_add(factor, near, b), multiply_add(factor, far, f)
        factor = repeat(out, by[index(ks[2]), index(i)])
        c, g = multiply_add(factor, near, c), multiply_add(factor, far, g)
        factor = repeat(out, by[index(ks[3]), index(i)])
        d, h = multiply_add(factor, near, d), multiply_add(factor, far, h)
    one, row, left = repeat(out, 1.0), k, j
    for sums in (a, e, b, f, c, g, d, h):
        count = p - left if row < outputs else 0
        store(out, row * p + left, count, multiply_add(one, sums, load(out, out, row * p + left, count)))
        row, left = (row, j + lanes) if left == j else (row + 1, j)


@bare_kernel
def transposed_times(out: Array, X: Array, residuals: Array, start: int, stop: int) -> None:
    """out += residuals @ X"""
    p, outputs, step = X.shape[1], len(residuals), 2 * width(out)
    if outputs < 3:
        rows = 4 * (1 + CACHED_VALUES // (4 * p))
        for top in range(start, stop, rows):
            for k in range(outputs):
                add_rows(out, k, X, residuals, top, top + rows if top + rows < stop else stop)
        return
    for top in range(start, stop, TILE_ROWS):
        bottom = top + TILE_ROWS if top + TILE_ROWS < stop else stop
        for j in range(0, p, step):
            # The processor does not read ahead on so many rows at once.
            ahead = j + AHEAD * step if j + AHEAD * step < p else j + AHEAD * step + (TILE_ROWS - 1) * p
            for i in range(top, bottom):
                prefetch(X, i * p + ahead)
                prefetch(X, i * p + ahead + width(out))
            for k in range(0, outputs, 4):
                add_tile(out, k, j, residuals, X, top, bottom, outputs)


@bare_kernel
def largest(out: Array, X: Array) -> None:
    """out = each column's largest |x|, or NaN if it has one"""
    for i in range(len(X)):
        for j in range(X.shape[1]):
            size = abs(X[i, j])
            out[j] = size if (size > out[j]) | (size != size) else out[j]


@bare_kernel
def copy_columns(out: Array, X: Array, columns: Indices, start: int, stop: int) -> None:
    """out = X[:, columns]"""
    for i in range(index(start), index(stop)):
        for at in range(len(columns)):
            out[i, at] = X[i, index(columns[at])]
