"""Lower bounds at strengths between two that have a dual point, with no pass over X.

Go the share t of the way from one alpha to the other, and as far from one dual point to the other. The result
is feasible, and its value is concave in t, so it lies above the chord of the two bounds. How far above
follows from its second derivative.
"""

import numpy as np

from logitbench.certificate.dual import DualPoint
from logitbench.kernels import Array, bare_kernel, index, inlined, kernel
from logitbench.problem import Objective

BLOCK = 256  # rows
NEARLY_ALL = 1 - 1e-6  # of the bulge, which leaves room for the rounding of its sums

End = tuple[Array, float, float]  # a dual point's correlations, their error, and its alpha


def bounds_between(objective: Objective, one: DualPoint, other: DualPoint, alphas: Array) -> Array:
    t = (alphas - one.alpha) / (other.alpha - one.alpha)
    # The entropy's second derivative is concave in t, so its tangent at t = 1/2 bounds it.
    bend, tilt = _entropy_bend(one.flows, one.shares, other.flows, other.shares, objective.loss.weights)
    bulge = bend / 2 + tilt / 12 * (2 * t - 1)
    if objective.l1_ratio < 1:  # the conjugate is the sum of excess^2 / (2 l2), and both are linear in t
        ratio, largest = objective.l1_ratio, objective.design.largest
        ends = [(point.correlations, point.error, point.alpha) for point in (one, other)]
        distance = _distance(ends[0], ends[1], largest, ratio)
        bulge += distance * one.alpha * other.alpha / (2 * (1 - ratio) * alphas)
    return one.lower + t * (other.lower - one.lower + NEARLY_ALL * (1 - t) * bulge)


@inlined
def _terms(change: float, middle: float) -> tuple[float, float]:
    """Minus the second derivative of -u log u along a change of u, and the derivative of that."""
    ratio = change / (middle + 1e-300)
    ratio = 2.0 if ratio > 2.0 else -2.0 if ratio < -2.0 else ratio  # only rounding can take it beyond
    return change * ratio, -change * ratio * ratio


@kernel
def _entropy_bend(
    a: Array, a_shares: Array, b: Array, b_shares: Array, weights: Array
) -> tuple[float, float]:
    """Sums `_terms` over each row's wrong classes, and over its label, which has what they leave."""
    bend = tilt = 0.0
    changes, left = np.empty(BLOCK), np.empty(BLOCK)
    for top in range(0, len(weights), BLOCK):
        first, count = index(top), index(min(BLOCK, len(weights) - top))
        for i in range(count):
            changes[i], left[i] = 0.0, weights[first + i]
        for k in range(len(a)):
            a_share, b_share = a_shares[k], b_shares[k]
            for i in range(count):
                start, end = a_share * abs(a[k, first + i]), b_share * abs(b[k, first + i])
                second, third = _terms(end - start, 0.5 * (start + end))
                bend, tilt = bend + second, tilt + third
                changes[i] -= end - start
                left[i] -= 0.5 * (start + end)
        for i in range(count):
            second, third = _terms(changes[i], abs(left[i]))
            bend, tilt = bend + second, tilt + third
    return bend, tilt


@inlined
def _excess(end: End, largest: Array, l1_ratio: float, k: int, j: int) -> float:
    """Of a correlation over l1, at its worst as in `dual`, divided by alpha."""
    correlations, error, alpha = end
    excess = (abs(correlations[k, j]) + error * largest[j]) / alpha - l1_ratio
    return excess if excess > 0.0 else 0.0


@bare_kernel
def _distance(one: End, other: End, largest: Array, l1_ratio: float) -> float:
    """The squared distance between two dual points' excesses."""
    total = 0.0
    for k in range(len(one[0])):
        for j in range(len(largest)):
            total += (_excess(one, largest, l1_ratio, k, j) - _excess(other, largest, l1_ratio, k, j)) ** 2
    return total
