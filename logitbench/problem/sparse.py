"""Kernels for a sparse matrix L of lines, which are the rows of a CSR matrix or the columns of a CSC one."""

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, index, kernel
from logitbench.kernels.lines import line_add, line_dot
from logitbench.kernels.simd import load, multiply_add, repeat, store, width

TILE = 64  # rows and columns that are transposed at a time


@bare_kernel
def gather(
    out: Array, values: Array, indices: Indices, starts: Indices, by: Array, start: int, stop: int
) -> None:
    """out = L @ by, for a vector"""
    for i in range(index(start), index(stop)):
        out[i] = line_dot(values, indices, starts[i], starts[i + index(1)], by)


@bare_kernel
def scatter(
    out: Array, values: Array, indices: Indices, starts: Indices, by: Array, start: int, stop: int
) -> None:
    """out += L' @ by, for a vector"""
    for i in range(index(start), index(stop)):
        line_add(values, indices, starts[i], starts[i + index(1)], by[i], out)


@kernel
def gather_many(
    out: Array, values: Array, indices: Indices, starts: Indices, by: Array, start: int, stop: int
) -> None:
    """out = (L @ by)', where `by` has one or two whole registers of columns"""
    columns, lanes = by.shape[1], width(by)
    sums = np.empty(2 * lanes, by.dtype)
    for i in range(index(start), index(stop)):
        near = far = repeat(by, 0.0)
        for at in range(starts[i], starts[i + index(1)]):
            value, place = repeat(by, values[at]), np.intp(indices[at]) * columns
            near = multiply_add(value, load(by, by, place, lanes), near)
            if columns > lanes:
                far = multiply_add(value, load(by, by, place + lanes, lanes), far)
        store(sums, 0, lanes, near)
        store(sums, lanes, lanes, far)
        for k in range(len(out)):
            out[k, i] = sums[k]


@kernel
def scatter_many(
    out: Array, values: Array, indices: Indices, starts: Indices, by: Array, start: int, stop: int
) -> None:
    """out += (by @ L)', where `out` has one or two whole registers of columns"""
    columns, lanes = out.shape[1], width(out)
    factors = np.zeros((TILE, 2 * lanes), out.dtype)
    for top in range(start, stop, TILE):
        count = min(TILE, stop - top)
        for k in range(len(by)):
            for i in range(index(count)):
                factors[i, k] = by[k, index(top) + i]
        for i in range(count):
            near, far = (
                load(out, factors, 2 * i * lanes, lanes),
                load(out, factors, (2 * i + 1) * lanes, lanes),
            )
            for at in range(starts[top + i], starts[top + i + 1]):
                value, place = repeat(out, values[at]), np.intp(indices[at]) * columns
                store(out, place, lanes, multiply_add(value, near, load(out, out, place, lanes)))
                if columns > lanes:
                    place += lanes
                    store(out, place, lanes, multiply_add(value, far, load(out, out, place, lanes)))


@bare_kernel
def transpose(out: Array, matrix: Array) -> None:
    """out = matrix', as far as the smaller of the two reaches"""
    rows, columns = min(len(matrix), out.shape[1]), min(matrix.shape[1], len(out))
    for top in range(0, rows, TILE):
        for left in range(0, columns, TILE):
            for i in range(index(top), index(min(top + TILE, rows))):
                for j in range(index(left), index(min(left + TILE, columns))):
                    out[j, i] = matrix[i, j]


@bare_kernel
def largest(out: Array, values: Array, indices: Indices) -> None:
    """out = the largest |value| at each position, or NaN if there is one"""
    for at in range(len(values)):
        size, j = abs(values[at]), indices[at]
        out[j] = size if (size > out[j]) | (size != size) else out[j]


@bare_kernel
def keep_positions(
    kept: Array,
    names: Indices,
    ends: Indices,
    values: Array,
    indices: Indices,
    starts: Indices,
    renamed: Indices,
) -> None:
    """Copy the values whose position has a new name, which is -1 for the others. Needs one spare place."""
    count = index(0)
    for i in range(len(starts) - 1):
        for at in range(starts[i], starts[i + 1]):
            name = renamed[indices[at]]
            kept[count], names[count] = values[at], name
            count += index(1) if name >= 0 else index(0)
        ends[i + 1] = count
