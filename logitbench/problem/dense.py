"""Kernels for a dense X in C order. They compute in the precision of `out`, whatever that of X.

With a few outputs, BLAS spends as long on copying X as on the product. These read four rows at a time.
"""

from logitbench.kernels import Array, Indices, bare_kernel, index, inlined
from logitbench.kernels.simd import load, multiply_add, repeat, store, total, width

STRIP = 512  # columns of the result that stay in the fastest cache while the rows go by
STRIP_ROWS = 32  # few enough streams for the processor to read ahead on each

Four = tuple[float, float, float, float]
FourRows = tuple[int, int, int, int]


@inlined
def four_dots(like: Array, X: Array, rows: FourRows, coef: Array, k: int) -> Four:
    """X[rows] @ coef[k], in the precision of `like`"""
    p = X.shape[1]
    a = b = c = d = repeat(like, 0.0)
    for j in range(0, p, width(like)):
        by = load(like, coef, k * p + j, p - j)
        a = multiply_add(load(like, X, rows[0] * p + j, p - j), by, a)
        b = multiply_add(load(like, X, rows[1] * p + j, p - j), by, b)
        c = multiply_add(load(like, X, rows[2] * p + j, p - j), by, c)
        d = multiply_add(load(like, X, rows[3] * p + j, p - j), by, d)
    return total(a), total(b), total(c), total(d)


@inlined
def add_four_rows(out: Array, k: int, X: Array, rows: FourRows, by: Four, left: int, right: int) -> None:
    """out[k] += by @ X[rows], in the columns from `left` to `right`"""
    p = X.shape[1]
    a, b, c, d = repeat(out, by[0]), repeat(out, by[1]), repeat(out, by[2]), repeat(out, by[3])
    for j in range(left, right, width(out)):
        sums = load(out, out, k * p + j, right - j)
        sums = multiply_add(load(out, X, rows[0] * p + j, right - j), a, sums)
        sums = multiply_add(load(out, X, rows[1] * p + j, right - j), b, sums)
        sums = multiply_add(load(out, X, rows[2] * p + j, right - j), c, sums)
        sums = multiply_add(load(out, X, rows[3] * p + j, right - j), d, sums)
        store(out, k * p + j, right - j, sums)


@inlined
def four_from(first: int, stop: int) -> FourRows:
    """Four positions in a row. Past `stop` the last one is repeated."""
    last = stop - 1
    second = first + 1 if first + 1 < last else last
    third = first + 2 if first + 2 < last else last
    return first, second, third, first + 3 if first + 3 < last else last


@inlined
def four_values(values: Array, k: int, first: int, stop: int) -> Four:
    """values[k, first:first + 4], with zeros past `stop`"""
    row = index(k)
    return (
        float(values[row, index(first)]) + 0.0,
        values[row, index(first + 1)] if first + 1 < stop else 0.0,
        values[row, index(first + 2)] if first + 2 < stop else 0.0,
        values[row, index(first + 3)] if first + 3 < stop else 0.0,
    )


@bare_kernel
def times(out: Array, X: Array, coef: Array, intercept: Array, start: int, stop: int) -> None:
    """out = coef @ X' + intercept"""
    for first in range(start, stop, 4):
        rows = four_from(first, stop)
        for k in range(len(out)):
            a, b, c, d = four_dots(coef, X, rows, coef, k)
            shift = intercept[k] if k < len(intercept) else 0.0
            out[k, index(rows[0])], out[k, index(rows[1])] = a + shift, b + shift
            out[k, index(rows[2])], out[k, index(rows[3])] = c + shift, d + shift


@bare_kernel
def transposed_times(out: Array, X: Array, residuals: Array, start: int, stop: int) -> None:
    """out += residuals @ X"""
    p = X.shape[1]
    strip = STRIP if len(residuals) > 1 else p
    for top in range(start, stop, STRIP_ROWS):
        bottom = top + STRIP_ROWS if top + STRIP_ROWS < stop else stop
        for left in range(0, p, strip):
            right = left + strip if left + strip < p else p
            for first in range(top, bottom, 4):
                rows = four_from(first, bottom)
                for k in range(len(residuals)):
                    add_four_rows(out, k, X, rows, four_values(residuals, k, first, bottom), left, right)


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
