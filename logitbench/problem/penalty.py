"""The elastic-net penalty, l1 |w|_1 + l2/2 |w|^2, on the first `count` entries of a flat vector."""

from typing import NamedTuple

import numpy as np

from logitbench.kernels import Array, bare_kernel
from logitbench.kernels.pointwise import sign, soft_threshold
from logitbench.kernels.simd import larger


class Penalty(NamedTuple):
    l1: float
    l2: float
    coefficients: int

    def parts(self, w: Array) -> tuple[float, float]:
        """The l1 term and the l2 term."""
        return parts(w, self.l1, self.l2, self.coefficients)

    def smooth_gradient(self, w: Array, loss_gradient: Array) -> Array:
        """The gradient of the loss and the l2 term."""
        if not self.l2:
            return loss_gradient
        gradient = w * self.l2
        gradient[self.coefficients :] = 0.0
        gradient += loss_gradient
        return gradient

    def prox(self, w: Array, step: float) -> Array:
        """The proximal map of the l1 term; the l2 term belongs to the smooth part."""
        out = w.copy()
        if self.l1:
            _prox(out, step * self.l1, self.coefficients)
        return out

    def along(self, w: Array, direction: Array) -> tuple[float, float, float]:
        """A model of the penalty along w + t * direction that is exact at t = 0 and t = 1.

        Returns its slope, in which the l1 term is taken by its chord; its curvature; and the largest t to
        which it stays on or above the penalty.
        """
        count, slope, curvature, longest = self.coefficients, 0.0, 0.0, np.inf
        if self.l1:
            change, longest = chord(w, direction, count)
            slope = self.l1 * change
        if self.l2:
            moving = direction[:count]
            slope += self.l2 * float(moving.dot(w[:count]))
            curvature = self.l2 * float(moving.dot(moving))
        return slope, curvature, longest

    def steepest(self, w: Array, gradient: Array) -> Array:
        """The shortest subgradient of F, given the gradient of its smooth part."""
        out = gradient.copy()
        _steepest(out, w, self.l1, self.coefficients)
        return out

    def slack(self, w: Array, loss_gradient: Array, loss: float) -> float:
        """About the duality gap at the fitted probabilities, were the intercepts at their best."""
        return _slack(w, loss_gradient, loss, self.l1, self.l2, self.coefficients)


@bare_kernel
def parts(w: Array, l1: float, l2: float, count: int) -> tuple[float, float]:
    absolute = squares = 0.0
    for j in range(count):
        absolute += abs(w[j])
        squares += w[j] * w[j]
    return (l1 * absolute if l1 else 0.0), (0.5 * l2 * squares if l2 else 0.0)


@bare_kernel
def _prox(w: Array, threshold: float, count: int) -> None:
    for j in range(count):
        w[j] = soft_threshold(w[j], threshold)


@bare_kernel
def chord(w: Array, direction: Array, count: int) -> tuple[float, float]:
    """|w + direction|_1 - |w|_1, and the length of step at which an entry first reaches zero, or else 1."""
    change, fastest = 0.0, 1e-300  # the largest share of a coefficient that a unit step removes
    for j in range(count):
        # The sign form keeps its digits when the step is tiny beside w.
        same_side = w[j] * (w[j] + direction[j]) > 0.0
        change += sign(w[j]) * direction[j] if same_side else abs(w[j] + direction[j]) - abs(w[j])
        fastest = larger(fastest, -direction[j] * w[j] / (w[j] * w[j] + 1e-300))
    return change, 1.0 / fastest if fastest < 1.0 else 1.0


@bare_kernel
def _steepest(slopes: Array, w: Array, l1: float, count: int) -> None:
    for j in range(count):
        slopes[j] = soft_threshold(slopes[j], l1) if w[j] == 0.0 else slopes[j] + l1 * sign(w[j])


@bare_kernel
def _slack(w: Array, gradient: Array, loss: float, l1: float, l2: float, count: int) -> float:
    """penalty(w) + conjugate(c) + c'w, where c is the loss's gradient, scaled into the conjugate's domain."""
    total = 0.0
    if l2:
        for j in range(count):
            beyond = soft_threshold(gradient[j], l1)
            total += (beyond + l2 * w[j]) ** 2 / (2.0 * l2) + l1 * abs(w[j]) + (gradient[j] - beyond) * w[j]
        return total
    largest, product = l1, 0.0
    for j in range(count):
        total += l1 * abs(w[j])
        product += gradient[j] * w[j]
        largest = larger(largest, abs(gradient[j]))
    share = l1 / largest if l1 else np.nan
    return total + share * product + (1.0 - share) ** 2 * loss  # the last term is about the entropy lost
