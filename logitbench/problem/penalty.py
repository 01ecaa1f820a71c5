"""The elastic-net penalty, l1 |w|_1 + l2/2 |w|^2, on the first `count` entries of a flat vector."""

from typing import NamedTuple

import numpy as np

from logitbench.kernels import Array, kernel
from logitbench.kernels.pointwise import shrink, soft_threshold
from logitbench.kernels.vectors import dot


class Penalty(NamedTuple):
    l1: float
    l2: float
    coefficients: int

    def parts(self, w: Array) -> tuple[float, float]:
        """The l1 term and the l2 term."""
        return penalty_parts(w, *self)

    def prox(self, w: Array, step: float) -> Array:
        """The proximal map of the l1 term; the l2 term belongs to the smooth part."""
        return _prox(w, step * self.l1, self.coefficients)

    def along(self, w: Array, direction: Array) -> tuple[float, float, float, float]:
        """A model of the penalty along w + t * direction that is exact at t = 0 and t = 1.

        Returns the slope of the l1 term's chord, the slope and curvature of the l2 term, and the largest
        t to which the chord stays on or above the l1 term.
        """
        return penalty_along(w, direction, *self)

    def steepest(self, w: Array, gradient: Array) -> Array:
        """The shortest subgradient of F, given the gradient of its smooth part."""
        return _steepest(w, gradient, self.l1, self.coefficients)

    def conjugate(self, correlations: Array) -> tuple[float, float]:
        """The factor that brings `correlations` into the conjugate's domain, and its value there."""
        return _conjugate(correlations, correlations, 0.0, self.l1, self.l2)

    def slack(self, w: Array, gradient: Array) -> float:
        """What the penalty adds to the duality gap at w, given the gradient of the smooth part."""
        return penalty_slack(w, gradient, *self)


@kernel
def penalty_parts(w: Array, l1: float, l2: float, count: int) -> tuple[float, float]:
    absolute = squares = 0.0
    for j in range(count):
        absolute += abs(w[j])
        squares += w[j] * w[j]
    return (l1 * absolute if l1 else 0.0), (0.5 * l2 * squares if l2 else 0.0)


@kernel
def _prox(w: Array, threshold: float, count: int) -> Array:
    out = w.copy()
    for j in range(count):
        out[j] = shrink(w[j], threshold, 0.0)
    return out


@kernel
def penalty_along(
    w: Array, direction: Array, l1: float, l2: float, count: int
) -> tuple[float, float, float, float]:
    chord = cross = squares = 0.0
    for j in range(count):
        cross += w[j] * direction[j]
        squares += direction[j] * direction[j]
    fastest = 0.0  # the largest share of a coefficient that a unit step removes
    if l1:
        for j in range(count):
            # The sign form keeps its digits when the step is tiny beside w.
            same_side = w[j] * (w[j] + direction[j]) > 0.0
            chord += np.sign(w[j]) * direction[j] if same_side else abs(w[j] + direction[j]) - abs(w[j])
            if w[j] != 0.0:
                fastest = max(fastest, -direction[j] / w[j])
    return l1 * chord, l2 * cross, l2 * squares, max(1.0, 1.0 / fastest) if fastest else np.inf


@kernel
def _steepest(w: Array, gradient: Array, l1: float, count: int) -> Array:
    out = gradient.copy()
    for j in range(count):
        out[j] = soft_threshold(gradient[j], l1) if w[j] == 0.0 else gradient[j] + l1 * np.sign(w[j])
    return out


@kernel
def _conjugate(gradient: Array, w: Array, share: float, l1: float, l2: float) -> tuple[float, float]:
    """At the correlations, gradient - share * w."""
    total = 0.0
    if l2:
        for j in range(len(w)):
            total += soft_threshold(gradient[j] - share * w[j], l1) ** 2
        return 1.0, total / (2.0 * l2)
    largest = l1
    for j in range(len(w)):
        largest = max(largest, abs(gradient[j]))
        total += 0.0 * gradient[j]  # max would hide a NaN
    return (l1 / largest if largest else 1.0), total


@kernel
def penalty_slack(w: Array, gradient: Array, l1: float, l2: float, count: int) -> float:
    if l2 and not l1:
        return dot(gradient[:count], gradient[:count]) / (2.0 * l2)
    factor, conjugate = _conjugate(gradient, w[:count], l2, l1, l2)
    absolute, squares = penalty_parts(w, l1, l2, count)
    return absolute + squares + conjugate + factor * (dot(gradient[:count], w[:count]) - 2.0 * squares)


@kernel
def add_penalty_and_intercepts(correlations: Array, residuals: Array, w: Array, l2: float) -> Array:
    """The gradient of the smooth part, from residuals' @ X."""
    outputs, p = correlations.shape
    out = np.zeros(len(w))
    for k in range(outputs):
        offset = np.uint64(k * p)
        for j in range(np.uint64(p)):
            out[offset + j] = correlations[k, j] + l2 * w[offset + j]
    sums = out[outputs * p :]
    if len(sums) == 1:
        flat, total = residuals.reshape(-1), 0.0
        for i in range(len(flat)):
            total += flat[i]
        sums[0] = total
    elif len(sums):
        for i in range(len(residuals)):
            for k in range(outputs):
                sums[k] += residuals[i, k]
    return out
