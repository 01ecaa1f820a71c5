"""Hessians from a sample of the rows. Each row is drawn by how much it can matter and weighted by 1 / its
chance, so the estimate has no bias. It only ever shapes a step: gradients and proofs use every row."""

from typing import NamedTuple

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, index, inlined
from logitbench.methods.diagonal import centred_moments
from logitbench.problem import Objective
from logitbench.problem.hessian import Terms
from logitbench.problem.loss import SoftmaxLoss

PROBE_ROWS = 256
DOMINANT = 0.25  # of a column's sum of squares in the probe: a row with as much is like few others
LEAST_CHANCE = 1e-3  # a rarer term would get so much weight that the step's probabilities left [0, 1]
LONG, FLOOR = 2.0, 0.3  # times the mean leverage, and the mean curvature: see `_importance`
ALIKE = np.empty(0)  # in place of the leverages, if all rows have about the same


class HessianSample(NamedTuple):
    """Terms as in `problem.gram`. Each line of `pairs` has two outputs, and where their terms end."""

    pairs: Indices
    rows: Indices
    weights: Array
    noise: float  # the variance of a term's weight, as a share of its square: 0 if all terms are there

    @property
    def terms(self) -> Terms:
        return Terms(self.pairs, self.rows, self.weights)

    def add_times(self, out: Array, z: Array, by: float) -> None:
        """out += by * each row's sampled Hessian times z"""
        _add_times(out, z, by, self.pairs, self.rows, self.weights)


def sample_hessian(objective: Objective, residuals: Array, leverage: Array, budget: float) -> HessianSample:
    """About `budget` terms. If there are no more than that, all of them."""
    n, loss = objective.n_samples, objective.loss
    count = objective.n_classes * (objective.n_classes - 1) // 2
    if count * n <= budget:
        highs, lows, weights = zip(*loss.pairs(residuals), strict=True)
        pairs = np.array(
            [(high, low, n * (at + 1)) for at, (high, low) in enumerate(zip(highs, lows, strict=True))]
        )
        if count == 1:
            return HessianSample(pairs, np.arange(n), weights[0], 0.0)
        return HessianSample(pairs, np.tile(np.arange(n), count), np.concatenate(weights), 0.0)
    leverage = leverage if len(leverage) else np.ones(n)
    if isinstance(loss, SoftmaxLoss):
        return _sample_pairs(loss, residuals, leverage, budget)
    rows, weights = np.empty(n + 1, np.intp), loss.curvatures(residuals)[0]
    drawn, noise = _draw(rows, weights, leverage, budget)
    return HessianSample(np.array([[0, -1, drawn]]), rows[:drawn], weights[:drawn], noise)


def _sample_pairs(loss: SoftmaxLoss, residuals: Array, leverage: Array, budget: float) -> HessianSample:
    """Each class draws its share of the budget from the pairs that it is in, so a rare one is not starved."""
    rates = budget / loss.n_classes / (loss.curvatures(residuals) @ leverage + 1e-300)
    room = int(2 * budget) + 100
    keys, rows, weights = np.empty(room, np.intp), np.empty(room, np.intp), np.empty(room)
    drawn, noise = _draw_pairs(
        keys, rows, weights, loss.probabilities(residuals), loss.weights, leverage, rates
    )
    order = np.argsort(keys[:drawn].astype(np.min_scalar_type(loss.n_classes**2)), kind="stable")
    present, counts = np.unique(keys[:drawn], return_counts=True)
    pairs = np.column_stack([*np.divmod(present, loss.n_classes), counts.cumsum()])
    return HessianSample(pairs, rows[order], weights[order], noise)


def leverages(objective: Objective, curvatures: Array) -> Array:
    """Each row's squared length in units of the columns' curvature. A row with a rare column is long."""
    total = curvatures.sum() + 1e-300
    means, variances = centred_moments(objective, curvatures / total)
    variances += objective.l2 / total
    scales = 1 / np.where(variances > 0, variances, np.inf)
    lengths = objective.design.row_moments(scales)[1]
    if not objective.is_sparse and objective.fit_intercept:
        lengths += scales @ means**2 - 2 * objective.design.times((scales * means)[None])[0]
    return np.maximum(lengths, 0.0) + 1.0


def rows_are_alike(objective: Objective) -> bool:
    """A guess from a few rows, which spares three passes. A wrong one shows as slow progress."""
    if objective.is_sparse:
        return False
    probe = objective.design.matrix[:: 1 + objective.n_samples // PROBE_ROWS]
    squares = (probe - probe.mean(axis=0)) ** 2
    # A column that is constant here may be rare, and one that a single row makes up is.
    return bool((squares.max(axis=0) < DOMINANT * squares.sum(axis=0)).all())


@inlined
def evenly_spread(count: int) -> float:
    """Multiples of the golden ratio fill [0, 1) evenly, and follow no period that rows might have."""
    return np.int32((np.uint64(count + 1) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(33)) * 2.0**-31


@bare_kernel
def _draw(rows: Indices, curvatures: Array, leverage: Array, budget: float) -> tuple[int, float]:
    """Fills the start of `rows`, and overwrites that of `curvatures` with curvature / chance."""
    total = weight = lengths = 1e-300
    for i in range(len(curvatures)):
        total += curvatures[i] * leverage[i]
        weight += curvatures[i]
        lengths += leverage[i]
    rate, count, variance = budget / total, 0, 0.0
    floor, long = FLOOR * weight / len(curvatures), LONG * lengths / len(curvatures)
    for i in range(len(curvatures)):
        chance = rate * _importance(curvatures[i], leverage[i], floor, long)
        rows[index(count)] = i
        count += 1 if (evenly_spread(i) < chance) & (chance > LEAST_CHANCE) else 0
    for at in range(count):
        i = index(rows[at])
        chance = rate * _importance(curvatures[i], leverage[i], floor, long)
        chance = chance if chance < 1.0 else 1.0
        curvatures[at] = curvatures[i] / chance
        variance += curvatures[at] * (1.0 / chance - 1.0)
    return count, variance / weight


@inlined
def _importance(curvature: float, leverage: float, floor: float, long: float) -> float:
    """A long row counts as if its curvature were at least `floor`. However little it has may be all that a
    rare column has."""
    return leverage * (floor if (leverage > long) & (curvature < floor) else curvature)


@bare_kernel
def _draw_pairs(
    keys: Indices,
    rows: Indices,
    weights: Array,
    probabilities: Array,
    row_weights: Array,
    leverage: Array,
    rates: Array,
) -> tuple[int, float]:
    """The term of classes k and l in a row has the weight row_weight * p_k * p_l. Either class may
    draw it."""
    classes, n = probabilities.shape
    count, variance, total = 0, 0.0, 1e-300
    for k in range(classes):
        for i in range(n):
            own, level = row_weights[i] * probabilities[k, i], evenly_spread(k * n + i)
            rate = rates[k] * leverage[i] * own
            if not level + rate * (1.0 - probabilities[k, i]) >= 1.0:
                continue
            for other in range(classes):
                chance = rate * probabilities[other, i] if other != k else 0.0
                chance = 1.0 if chance > 1.0 else chance
                level += chance
                if level >= 1.0 and count < len(keys):
                    level -= 1.0
                    keys[count], rows[count] = k * classes + other if k > other else other * classes + k, i
                    weights[count] = (
                        rates[k] / (rates[k] + rates[other]) * own * probabilities[other, i] / chance
                    )
                    if chance > LEAST_CHANCE:
                        variance += weights[count] * 0.5 * (1.0 / chance - 1.0)
                        total += weights[count]
                        count += 1
    return count, variance / total


@bare_kernel
def _add_times(out: Array, z: Array, by: float, pairs: Indices, rows: Indices, weights: Array) -> None:
    first = index(0)
    for pair in range(len(pairs)):
        high, low, end = pairs[pair, 0], pairs[pair, 1], index(pairs[pair, 2])
        for term in range(first, end):
            i = index(rows[term])
            if low < 0:
                out[index(high), i] += by * weights[term] * z[index(high), i]
            else:
                flow = by * weights[term] * (z[index(high), i] - z[index(low), i])
                out[index(high), i] += flow
                out[index(low), i] -= flow
        first = end
