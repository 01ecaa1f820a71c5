"""A cheap stand-in for the inverse Hessian: it centres and scales the columns, without touching X."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, index
from logitbench.problem import Objective, Point

# Most directions of a wide problem see the l2 term alone, and full scaling would spread that eigenvalue.
TRUST = 0.1
NOISE = 1e-14  # of a column's mean square: the rounding error of its variance
ALL_FREE = np.empty(0, np.bool_)


@dataclass
class Diagonal:
    """With the columns centred at `means`, the Hessian is taken to be diagonal: output k has the curvature
    totals[k] * variances + l2 on its coefficients, and 1 / intercept_scales[k] on its intercept.

    `means` and `variances` have a row for each output, or one for all.
    """

    means: Array
    variances: Array
    totals: Array
    intercept_scales: Array
    l2: float

    @staticmethod
    def at(objective: Objective, point: Point) -> Diagonal:
        """From the columns' moments under the curvature. All classes share them, which keeps their sum
        at 0."""
        curvatures = objective.loss.curvatures(point.residuals)
        weights = curvatures[0] if len(curvatures) == 1 else curvatures.mean(axis=0)
        total = max(float(weights.sum()), 1e-300)
        means, variances = centred_moments(objective, weights / total)
        spread = total * float(variances.mean()) + 1e-300
        intercept_scale = (spread + objective.l2) / (TRUST * spread + objective.l2) / total
        ones = np.ones(objective.n_outputs)
        return Diagonal(
            means[None], variances[None], TRUST * total * ones, intercept_scale * ones, objective.l2
        )

    def __call__(self, vector: Array, free: Indices = ALL_FREE) -> Array:
        """The inverse times `vector`; with the mask `free`, that of those entries alone."""
        out = np.empty_like(vector)
        _scaled(out, vector, free, self.means, self.variances, self.totals, self.intercept_scales, self.l2)
        return out

    def follow(self, step: Array, earlier: Array) -> None:
        """Move a step's intercepts so that they make up for how its coefficients differ from `earlier`."""
        outputs, count = len(self.totals), len(self.totals) * self.means.shape[1]
        if len(step) > count:
            difference = (step[:count] - earlier[:count]).reshape(outputs, -1)
            step[count:] -= np.einsum("kj,kj->k", difference, self.means)


def centred_moments(objective: Objective, weights: Array) -> tuple[Array, Array]:
    """The columns' means and variances, for weights that sum to 1. With no intercept the means are 0."""
    means, variances = objective.design.column_moments(weights)
    if objective.fit_intercept:
        np.maximum(variances - means * means, NOISE * variances, out=variances)
    else:
        means.fill(0.0)
    return means, variances


@bare_kernel
def _scaled(
    out: Array,
    vector: Array,
    free: Indices,
    means: Array,
    variances: Array,
    totals: Array,
    intercept_scales: Array,
    l2: float,
) -> None:
    """coefficients = (g - g_b * means) / curvature, and intercept = scale * g_b - means @ coefficients"""
    outputs, p = len(totals), means.shape[1]
    has_intercept, number = len(vector) > outputs * p, out.dtype.type
    zero, penalty = number(0.0), number(l2)
    for k in range(outputs):
        first, slope, shift = index(k * p), vector[outputs * p + k] if has_intercept else zero, zero
        mean, variance, total = means[k % len(means)], variances[k % len(variances)], number(totals[k])
        for j in range(index(p)):
            curvature = total * number(variance[j]) + penalty
            step = (vector[first + j] - slope * number(mean[j])) / curvature if curvature > zero else zero
            if len(free) and not free[first + j]:
                step = zero
            out[first + j] = step
            shift += step * number(mean[j])
        if has_intercept:
            out[outputs * p + k] = intercept_scales[k] * slope - shift
