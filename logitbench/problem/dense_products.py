"""Products of a range of the rows of a dense X, in the precision of `by`.

With a few outputs, BLAS spends as long on copying X as on the product. The two kernels do without, and hold
four rows by two outputs in registers.
"""

import numpy as np

from logitbench.kernels import Array, Indices, kernel

BLOCK = 250_000  # values of X that are converted at a time


def _blocks(X: Array, by: Array, start: int, stop: int) -> list[slice]:
    size = stop - start if X.dtype == by.dtype else max(BLOCK // X.shape[1], 512 if X.shape[1] < 4096 else 8)
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


def blas_times(X: Array, by: Array, out: Array, start: int, stop: int) -> None:
    for rows in _blocks(X, by, start, stop):
        out[rows] = X[rows].astype(by.dtype, copy=False) @ by.T


def blas_transposed_times(X: Array, by: Array, start: int, stop: int) -> Array:
    product = (
        np.dot if X.flags.c_contiguous else np.matmul
    )  # dot lets go of the GIL; matmul takes a slice as it is
    parts = (product(by[rows].T, X[rows]) for rows in _blocks(X, by, start, stop))
    return sum(parts)  # type: ignore[return-value]


@kernel
def copy_rows(X: Array, rows: Indices, out: Array, start: int, stop: int) -> None:
    """In tiles, which suit either order of X."""
    for first in range(start, stop, 64):
        for left in range(0, X.shape[1], 128):
            for at in range(first, min(first + 64, stop)):
                i = np.uint64(rows[at])
                for j in range(np.uint64(left), np.uint64(min(left + 128, X.shape[1]))):
                    out[at, j] = X[i, j]


@kernel
def times(X: Array, by: Array, out: Array, start: int, stop: int) -> None:
    """out = X @ by'"""
    for i0 in range(start, stop, 4):
        i1, i2, i3 = min(i0 + 1, stop - 1), min(i0 + 2, stop - 1), min(i0 + 3, stop - 1)
        x0, x1, x2, x3 = X[i0], X[i1], X[i2], X[i3]
        for k in range(0, len(by), 2):
            m = min(k + 1, len(by) - 1)
            u, v = by[k], by[m]
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = by.dtype.type(0)
            for j in range(len(u)):
                a0, a1, a2, a3 = a0 + x0[j] * u[j], a1 + x1[j] * u[j], a2 + x2[j] * u[j], a3 + x3[j] * u[j]
                b0, b1, b2, b3 = b0 + x0[j] * v[j], b1 + x1[j] * v[j], b2 + x2[j] * v[j], b3 + x3[j] * v[j]
            out[i0, k], out[i1, k], out[i2, k], out[i3, k] = a0, a1, a2, a3
            out[i0, m], out[i1, m], out[i2, m], out[i3, m] = b0, b1, b2, b3


@kernel
def transposed_times(X: Array, by: Array, start: int, stop: int) -> Array:
    """by' @ X"""
    outputs, p = by.shape[1], X.shape[1]
    out, r = np.zeros((outputs + 1, p), by.dtype), np.zeros((4, outputs + 1), by.dtype)
    for i in range(start, stop, 4):
        for row in range(4):
            for k in range(outputs):
                r[row, k] = by[i + row, k] if i + row < stop else 0.0
        x0, x1, x2, x3 = X[i], X[min(i + 1, stop - 1)], X[min(i + 2, stop - 1)], X[min(i + 3, stop - 1)]
        for k in range(0, outputs, 2):
            a0, a1, a2, a3 = r[0, k], r[1, k], r[2, k], r[3, k]
            b0, b1, b2, b3 = r[0, k + 1], r[1, k + 1], r[2, k + 1], r[3, k + 1]
            u, v = out[k], out[k + 1]
            for j in range(p):
                y0, y1, y2, y3 = x0[j], x1[j], x2[j], x3[j]
                u[j] += a0 * y0 + a1 * y1 + a2 * y2 + a3 * y3
                v[j] += b0 * y0 + b1 * y1 + b2 * y2 + b3 * y3
    return out[:outputs]
