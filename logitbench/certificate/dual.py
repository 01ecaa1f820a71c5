"""Lower bounds on F*, from feasible dual points.

Any probabilities whose residuals r sum to zero give one: their mean entropy, less the penalty's conjugate at
the correlations r X. How they were found does not matter to the proof. Each correlation is known only up to
its rounding error, and is taken at its worst.
"""

from typing import NamedTuple

import numpy as np

from logitbench.certificate.balance import balance, balanced
from logitbench.kernels import Array, bare_kernel
from logitbench.kernels.simd import larger
from logitbench.problem import Objective

ROUNDING = 4.4e-16  # of a sum of products, as a share of the sum of their sizes


class DualPoint(NamedTuple):
    alpha: float
    lower: float  # the bound that it proves; NaN if X is not finite
    flows: Array  # up to their signs and `shares`, weight * the probability of each wrong class
    shares: Array
    correlations: Array  # near the optimum, these are the loss's gradient by the coefficients
    error: float  # times a column's largest |x|, a bound on the rounding error of its correlation


def dual_bounds(objective: Objective, alphas: Array, duals: Array) -> list[DualPoint]:
    """A dual point for each strength, from a stack of candidate residuals, which is overwritten."""
    count, outputs = len(duals), objective.n_outputs
    shares, flowing = balance(objective, duals)
    parts = (
        design.transposed_times(balanced(objective, duals, shares, rows).reshape(count * outputs, -1))
        for design, rows in objective.blocks(count * outputs)
    )
    correlations = next(parts)
    for part in parts:
        correlations += part
    correlations, errors = correlations.reshape(count, outputs, -1), ROUNDING * flowing
    lower = np.empty(count)
    _conjugates(lower, shares, correlations, objective.design.largest, errors, alphas, objective.l1_ratio)
    lower = objective.loss.entropies(duals, shares) - lower
    columns = alphas.tolist(), lower.tolist(), duals, shares, correlations, errors.tolist()
    return list(map(DualPoint._make, zip(*columns, strict=True)))


def bound_from(objective: Objective, duals: Array, shares: Array, sizes: Array) -> float:
    """The bound of one balanced candidate, none of whose correlations is larger than in `sizes`."""
    conjugate, shares, none = np.empty(1), shares.copy(), np.zeros(sizes.shape[1])
    _conjugates(
        conjugate, shares, sizes[None], none, np.zeros(1), np.array([objective.alpha]), objective.l1_ratio
    )
    return float(np.fmax(objective.loss.entropies(duals, shares) - conjugate, 0.0)[0])


@bare_kernel
def _conjugates(
    out: Array,
    shares: Array,
    correlations: Array,
    largest: Array,
    errors: Array,
    alphas: Array,
    l1_ratio: float,
) -> None:
    """With an l2 term the conjugate is the sum of max(|c| - l1, 0)^2 / (2 l2). Without one it is 0 up to l1
    and infinite beyond, so the shares are scaled down until no correlation is beyond."""
    for member in range(len(out)):
        l1, l2 = alphas[member] * l1_ratio, alphas[member] * (1.0 - l1_ratio)
        squares, most, error = 0.0, 0.0, errors[member]
        for k in range(correlations.shape[1]):
            for j in range(len(largest)):
                excess = abs(correlations[member, k, j]) + error * largest[j] - l1
                squares += 0.0 if excess <= 0.0 else excess * excess
            for j in range(0 if l2 > 0.0 else len(largest)):
                most = larger(most, abs(correlations[member, k, j]) + error * largest[j] - l1)
        out[member] = squares / (2.0 * l2) if l2 > 0.0 else 0.0 * squares  # which keeps a NaN
        for k in range(shares.shape[1] if most > 0.0 else 0):
            shares[member, k] *= l1 / (l1 + most)
