"""Hessians from a sample of the rows. Each row is drawn by how much it can matter and weighted by 1 / its
chance, so the estimate has no bias. It only ever shapes a step: gradients and proofs use every row."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from logitbench.kernels import Array, Indices, inlined, kernel
from logitbench.methods.centring import origin_of
from logitbench.problem import Objective, Point
from logitbench.problem.hessian import assemble

PROBE_ROWS = 256


def leverages(objective: Objective, point: Point) -> Array:
    """Each row's squared length in units of the columns' curvature. A row with a rare column is long."""
    origin, weights = origin_of(objective), objective.loss.diagonal(point.curvature).mean(axis=1)
    curvatures = objective.design.moments(weights, origin)[1] + objective.l2
    scales = weights.sum() / np.where(curvatures > 0, curvatures, np.inf)
    return objective.design.row_norms(scales, origin) + 1.0


def rows_are_alike(objective: Objective) -> bool:
    """A guess from a few rows, which spares two passes. A wrong one shows as slow progress."""
    if objective.is_sparse:
        return False
    probe = objective.design.matrix[:: 1 + objective.n_samples // PROBE_ROWS]
    squares = (probe - probe.mean(axis=0)) ** 2
    # A column that is constant here may be rare, and one that a single row makes up is.
    return bool((squares.max(axis=0) < 0.25 * squares.sum(axis=0)).all())


def sampled_hessian(
    objective: Objective, point: Point, leverage: Array, budget: float, single: bool
) -> Array:
    """The Hessian at `origin_of(objective)`, from at most about `budget` rows."""
    origin = origin_of(objective)
    samples = _pair_samples(objective, point, leverage, budget)
    grams = (objective.design.gram(weights, origin, rows, single) for rows, weights in samples)
    return assemble(grams, objective.n_outputs, objective.n_features, objective.fit_intercept, objective.l2)


def _pair_samples(
    objective: Objective, point: Point, leverage: Array, budget: float
) -> Iterator[tuple[Indices, Array]]:
    """Rows and weights for each pair of classes, in the order of `Loss.pairs`."""
    if objective.n_outputs == 1:
        yield draw(point.curvature.reshape(-1), leverage, budget)
        return
    pairs, rows, weights = _draw_pairs(point.curvature, objective.loss.weights, leverage, budget)
    order = np.argsort(pairs, kind="stable")
    rows, weights = rows[order], weights[order]
    ends = np.bincount(pairs, minlength=objective.n_outputs * (objective.n_outputs - 1) // 2).cumsum()
    for first, last in pairwise([0, *ends.tolist()]):
        yield rows[first:last], weights[first:last]


@inlined
def _spread(count: int) -> float:
    """Multiples of the golden ratio fill [0, 1) evenly, and follow no period that rows might have."""
    return np.int32((np.uint64(count) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(33)) * 2.0**-31


@kernel
def draw(curvature: Array, leverage: Array, budget: float) -> tuple[Indices, Array]:
    """Rows, and their curvature divided by their chance."""
    total = 1e-300
    for i in range(len(curvature)):
        total += curvature[i] * leverage[i]
    rate, rows, count = budget / total, np.empty(len(curvature) + 1, np.intp), 0
    for i in range(len(curvature)):
        rows[count] = i
        count += _spread(i) < rate * curvature[i] * leverage[i]
    weights = np.empty(count)
    for at in range(count):
        weights[at] = max(curvature[rows[at]], 1.0 / (rate * leverage[rows[at]]))
    return rows[:count], weights


@kernel
def _draw_pairs(
    probabilities: Array, row_weights: Array, leverage: Array, budget: float
) -> tuple[Indices, Indices, Array]:
    """Each class draws its share of the budget from the pairs that it is in, so a rare one is not starved."""
    n, classes = probabilities.shape
    rates = np.full(classes, 1e-300)
    for i in range(n):
        for k in range(classes):
            rates[k] += row_weights[i] * leverage[i] * probabilities[i, k] * (1.0 - probabilities[i, k])
    for k in range(classes):
        rates[k] = budget / classes / rates[k]
    room, count = int(min(2 * budget + 100, n * classes * classes)), 0
    pairs, rows, weights = np.empty(room, np.uint16), np.empty(room, np.intp), np.empty(room)
    for i in range(n):
        for k in range(classes):
            own, level = row_weights[i] * probabilities[i, k], _spread(k * n + i)
            rate = rates[k] * leverage[i] * own
            if not level + rate * (1.0 - probabilities[i, k]) >= 1.0:
                continue
            for other in range(classes):
                chance = rate * probabilities[i, other] if other != k else 0.0
                level += min(chance, 1.0)
                if level >= 1.0 and count < room:
                    level -= 1.0
                    high, share = max(k, other), rates[k] / (rates[k] + rates[other])
                    pairs[count], rows[count] = high * (high - 1) // 2 + min(k, other), i
                    weights[count] = share * own * probabilities[i, other] / min(chance, 1.0)
                    count += 1
    return pairs[:count], rows[:count], weights[:count]


@kernel
def every_few(y: Indices, strides: Indices) -> Indices:
    """Of each class, the first row and then one in every `strides[class]`."""
    rows, waits, count = np.empty(len(y) + 1, np.intp), np.zeros(len(strides), np.intp), 0
    for i in range(len(y)):
        label, rows[count] = np.uint32(y[i]), i
        is_due = waits[label] == 0
        waits[label] += strides[label] * is_due - 1
        count += is_due
    return rows[:count]
