"""Tells how far out of date a Hessian is, as a share of its curvature."""

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, index
from logitbench.kernels.lines import position
from logitbench.kernels.simd import larger
from logitbench.problem import Objective
from logitbench.problem.hessian import Terms

PROBE_ROWS = 256
OF_MARGIN, MOST_OF_MARGIN = 0.2, 0.3  # the drift that a margin's move by 1 stands for; and any larger move


def drift(objective: Objective, old: Array, new: Array) -> float:
    """`curvature_drift` on a few hundred rows, or on enough to hold some of a rare class."""
    stride = 1 + int(objective.n_samples * min(objective.null_cost, 1.0)) // PROBE_ROWS
    return curvature_drift(old, new, objective.loss.weights, stride)


@bare_kernel
def curvature_drift(old: Array, new: Array, weights: Array, stride: int) -> float:
    """The share of the curvature that has moved between two sets of residuals, from 0 to 1."""
    moved, total = 0.0, 1e-300
    for k in range(len(new)):
        for step in range((len(weights) + stride - 1) // stride):
            i = index(step * stride)
            inverse, before, after = 1.0 / (weights[i] + 1e-300), abs(old[k, i]), abs(new[k, i])
            before, after = before * (1.0 - before * inverse), after * (1.0 - after * inverse)
            moved += abs(before - after)
            total += before if before > after else after
    return moved / total


@bare_kernel
def hidden_drift(old: Array, new: Array, reach: Array, count: int) -> float:
    """A rare column's curvature lies in rows that a probe misses. So this goes by the most that one of the
    `count` coefficients has moved the margins: its change times its column's `reach`."""
    most = 0.0
    for first in range(0, count, len(reach)):
        for j in range(index(len(reach))):
            most = larger(most, abs(new[index(first) + j] - old[index(first) + j]) * reach[j])
    return OF_MARGIN * most if OF_MARGIN * most < MOST_OF_MARGIN else MOST_OF_MARGIN


def column_reach(objective: Objective, terms: Terms) -> Array:
    """The size of the values that give each column its curvature: the mean of |x| under weight * x^2."""
    design = objective.design.laid_out(by_rows=True)
    sums, (values, indices, starts) = np.full((2, design.p), 1e-300), design.lines
    design.meter.work += 2 * len(terms.rows) * design.nnz / design.n
    _squares_and_cubes(sums, values, indices, starts, terms.rows, terms.weights)
    return np.fmin(sums[1] / sums[0], design.largest)


@bare_kernel
def _squares_and_cubes(
    out: Array, values: Array, indices: Indices | None, starts: Indices, rows: Indices, weights: Array
) -> None:
    """out[0] += weights @ X[rows]^2, and out[1] += weights @ |X[rows]|^3"""
    squares, cubes = out[0], out[1]
    for term in range(len(rows)):
        weight, begin = weights[term], starts[rows[term]]
        for at in range(begin, starts[rows[term] + 1]):
            j, square = position(indices, at, begin), weight * values[at] * values[at]
            squares[j] += square
            cubes[j] += square * abs(values[at])
