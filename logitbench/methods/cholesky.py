"""A Cholesky factor that exists for every Hessian, singular ones too."""

import numpy as np

from logitbench.kernels import Array, Indices, kernel
from logitbench.kernels.blas import cholesky


@kernel
def factorise(matrix: Array, chosen: Indices, damping: float) -> Array:
    """Upper triangular R, with R'R the chosen rows and columns of `matrix`.

    Each diagonal entry grows by the share `damping`, or more if that is not enough (Marquardt, 1963).
    A share, unlike a constant, does not depend on the columns' units.
    """
    size = len(chosen)
    factor = np.empty((size, size))
    while size:
        for a in range(size):
            source, row = matrix[chosen[a]], factor[a]
            for b in range(np.uint64(a), np.uint64(size)):
                row[b] = source[np.uint64(chosen[b])] if damping < 1e3 else 0.0
            row[a] = row[a] * (1.0 + damping) if row[a] > 0.0 else 1.0
        if cholesky(factor):
            break
        damping *= 30.0
    return factor


@kernel
def solve(factor: Array, vector: Array) -> Array:
    """x with R'R x = vector"""
    x, size = vector.copy(), np.uint64(len(vector))
    for a in range(len(x)):
        x[a] = value = x[a] / factor[a, a]
        for b in range(np.uint64(a + 1), size):
            x[b] -= value * factor[a, b]
    return back_substitute(factor, x)


@kernel
def back_substitute(factor: Array, x: Array) -> Array:
    """Replace x with the solution of R x_new = x."""
    size = np.uint64(len(x))
    for a in range(len(x) - 1, -1, -1):
        total = 0.0
        for b in range(np.uint64(a + 1), size):
            total += factor[a, b] * x[b]
        x[a] = (x[a] - total) / factor[a, a]
    return x


@kernel
def remove(factor: Array, gone: int) -> None:
    """Decouple one variable from the others, by Givens rotations."""
    spare = factor[gone].copy()
    for a in range(len(factor)):
        factor[a, gone] = factor[gone, a] = 0.0
    factor[gone, gone] = 1.0
    for a in range(gone + 1, len(factor)):
        length = np.sqrt(factor[a, a] ** 2 + spare[a] ** 2)
        cosine, sine = factor[a, a] / length, spare[a] / length
        for b in range(np.uint64(a), np.uint64(len(factor))):
            old = factor[a, b]
            factor[a, b], spare[b] = cosine * old + sine * spare[b], cosine * spare[b] - sine * old
