"""Parts of kernels that keep a Cholesky factor R of some rows and columns of a matrix H, as these change.

R is upper triangular. `order[s]` is the row of H in slot s, or -1 if that row has been removed, in which case
the slot is decoupled from the others. `slots[a]` is the slot of row a, or -1. `count` slots are in use.
"""

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, inlined
from logitbench.kernels.blas import cholesky
from logitbench.kernels.vectors import add_span, dot_span

LEAST_DAMPING = 1e-13  # a share of the diagonal that is just above its rounding error
MORE_DAMPING = 30.0
MOST_DAMPING = 1e3  # if even this fails, the matrix is not finite


@inlined
def factorise(factor: Array, matrix: Array, order: Indices, count: int, scalars: Indices) -> None:
    """Where there is no factor, the matrix's diagonal grows until there is one (Marquardt, 1963).

    It grows by a share, which unlike a constant does not depend on the columns' units.
    """
    damping = LEAST_DAMPING
    while count > 0 and damping < MOST_DAMPING:
        for s in range(count):
            for t in range(s, count):
                factor[s, np.uint64(t)] = matrix[np.uint64(order[s]), np.uint64(order[t])]
        if cholesky(factor, count, scalars):
            return
        damping *= MORE_DAMPING
        for a in range(len(matrix)):
            matrix[a, a] *= 1.0 + damping


@inlined
def forward(factor: Array, count: int, x: Array) -> None:
    """x = R'^-1 x"""
    for s in range(count):
        x[s] /= factor[s, s]
        if x[s] != 0.0:
            add_span(x, s + 1, -x[s], factor, s * len(factor) + s + 1, count - s - 1)


@inlined
def backward(factor: Array, count: int, x: Array) -> None:
    """x = R^-1 x"""
    for s in range(count - 1, -1, -1):
        x[s] = (x[s] - dot_span(x, s + 1, factor, s * len(factor) + s + 1, count - s - 1)) / factor[s, s]


@inlined
def append(factor: Array, matrix: Array, order: Indices, count: int, spare: Array) -> None:
    """Fill the slot `count`, for the row that `order` has there."""
    new = order[count]
    for s in range(count):
        spare[s] = matrix[new, order[s]] if order[s] >= 0 else 0.0
    forward(factor, count, spare)
    for s in range(count):
        factor[s, count] = spare[s]
    square, least = matrix[new, new] - dot_span(spare, 0, spare, 0, count), LEAST_DAMPING * matrix[new, new]
    factor[count, count] = np.sqrt(square if square > least else least)


@inlined
def remove(factor: Array, count: int, gone: int, spare: Array) -> None:
    """Decouple one slot from the others, by Givens rotations."""
    for s in range(count):
        spare[s] = factor[gone, s]
        factor[s, gone] = factor[gone, s] = 0.0
    factor[gone, gone] = 1.0
    for s in range(gone + 1, count):
        length = np.sqrt(factor[s, s] * factor[s, s] + spare[s] * spare[s])
        cosine, sine = factor[s, s] / length, spare[s] / length
        for t in range(np.uint64(s), np.uint64(count)):
            old = factor[s, t]
            factor[s, t], spare[t] = cosine * old + sine * spare[t], cosine * spare[t] - sine * old


@bare_kernel
def solve_smooth(
    hessian: Array, factor: Array, entries: Indices, used: Indices, scalars: Indices, room: Array
) -> None:
    """`active_set.descend` where there is no l1 term, and `entries` counts from 0: x = w - H^-1 slopes."""
    size, slopes, x, w = len(hessian), room[0], room[4], room[5]
    if used[0] == 0:
        factorise(factor, hessian, entries, size, scalars)
        used[0] = size
    forward(factor, size, slopes)
    backward(factor, size, slopes)
    for a in range(size):
        x[a], slopes[a] = w[a] - slopes[a], 0.0
