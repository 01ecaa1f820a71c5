"""Sums and sums of squares along the columns or the rows of X, which is given as in `kernels.lines`."""

from logitbench.kernels import Array, Indices, bare_kernel
from logitbench.kernels.lines import line_add, position


@bare_kernel
def by_position(
    out: Array, values: Array, indices: Indices | None, starts: Indices, weights: Array, start: int, stop: int
) -> None:
    """out[0] += weights @ lines, and out[1] += weights @ lines^2"""
    first, second = out[0], out[1]
    for i in range(start, stop):
        weight, begin = weights[i], starts[i]  # read once, or the loop would not vectorise
        for at in range(begin, starts[i + 1]):
            j = position(indices, at, begin)
            first[j] += weight * values[at]
            second[j] += weight * values[at] * values[at]


@bare_kernel
def by_line(
    out: Array, values: Array, indices: Indices | None, starts: Indices, weights: Array, start: int, stop: int
) -> None:
    """out[0] += lines @ weights, and out[1] += lines^2 @ weights"""
    for i in range(start, stop):
        total = squares = 0.0
        begin = starts[i]
        for at in range(begin, starts[i + 1]):
            weighted = weights[position(indices, at, begin)] * values[at]
            total += weighted
            squares += weighted * values[at]
        out[0, i] += total
        out[1, i] += squares


@bare_kernel
def by_group(
    out: Array,
    values: Array,
    indices: Indices | None,
    starts: Indices,
    groups: Indices,
    weights: Array,
    start: int,
    stop: int,
) -> None:
    """out[group] += weight * line"""
    for i in range(start, stop):
        line_add(values, indices, starts[i], starts[i + 1], weights[i], out[groups[i]])
