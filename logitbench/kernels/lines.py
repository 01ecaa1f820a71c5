"""One view of the rows (or columns) of a dense or sparse matrix, so that a kernel is written once.

A kernel takes `values, indices, starts`. Line i is values[starts[i]:starts[i + 1]]. For a dense matrix
`indices` is None, which numba resolves as it compiles. Unsigned integers spare it the test for negative
indices.
"""

from typing import Any

import numpy as np

from logitbench.kernels import Array, Indices, inlined, inlined_in_order
from logitbench.kernels.simd import prefetch


@inlined
def position(indices: Indices | None, at: int, start: int) -> int:
    """Where in its line the stored value `at` lies."""
    if indices is None:
        return at - start
    return indices[at]


@inlined
def line_dot(values: Array, indices: Indices | None, start: int, stop: int, vector: Array) -> float:
    if indices is None:
        total = 0.0
        for at in range(start, stop):
            total += values[at] * vector[at - start]
        return total
    return _scattered_dot(values, indices, np.uint64(start), np.uint64(stop), vector)


@inlined_in_order
def _scattered_dot(values: Array, indices: Indices, at: Any, stop: Any, vector: Array) -> float:
    """Two plain sums are quicker than the processor's gather instructions."""
    even, odd, one = 0.0, 0.0, np.uint64(1)
    while at + one < stop:
        even += values[at] * vector[indices[at]]
        odd += values[at + one] * vector[indices[at + one]]
        at += one + one
    return even + odd + (values[at] * vector[indices[at]] if at < stop else 0.0)


@inlined
def line_add(values: Array, indices: Indices | None, start: int, stop: int, by: float, vector: Array) -> None:
    for at in range(start, stop):
        vector[position(indices, at, start)] += by * values[at]


@inlined
def fetch_ahead(values: Array, indices: Indices | None, starts: Indices, order: Indices, step: int) -> None:
    """Start loading a line that comes a few steps later in `order`, which the processor cannot foresee."""
    if step + 8 < len(order):
        prefetch(starts, order[step + 8])
        line = order[step + 4]
        start = int(np.intp(starts[line]))
        for offset in range(0, min(int(np.intp(starts[line + 1])) - start, 128), 8):
            prefetch(values, start + offset)
            if indices is not None:
                prefetch(indices, start + offset)
