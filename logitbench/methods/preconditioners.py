"""Cheap stand-ins for the inverse Hessian. Each can be confined to the `free` entries of w."""

import numpy as np

from logitbench.kernels import Array, Indices, kernel
from logitbench.methods.centring import origin_of
from logitbench.problem import Objective

# Most directions of a wide problem see the l2 term alone, and full scaling would spread that eigenvalue.
TRUST = 0.1


class Diagonal:
    """Centres and scales the columns, weighted by the curvature, without touching X.

    All classes share one scale, which keeps their sum at 0.
    """

    def __init__(self, objective: Objective, curvature: Array) -> None:
        origin, weights = origin_of(objective), objective.loss.diagonal(curvature).mean(axis=1)
        total = max(float(weights.sum()), 1e-300)
        moments = objective.design.moments(weights, origin)
        moments[0] *= objective.fit_intercept
        self.means, self._scales, self._intercept_scale = _scales(moments, origin, total, objective.l2)
        self._outputs = objective.n_outputs

    def __call__(self, vector: Array, free: Indices | None = None) -> Array:
        return _scaled(vector, free, self.means, self._scales, self._intercept_scale, self._outputs)


@kernel
def _scales(moments: Array, origin: Array, total: float, l2: float) -> tuple[Array, Array, float]:
    means, scales, spread = np.empty(len(origin)), np.empty(len(origin)), 1e-300
    for j in range(len(origin)):
        means[j] = origin[j] + moments[0, j] / total
        variance = max(moments[1, j] - moments[0, j] ** 2 / total, 0.0) + 1e-14 * total * means[j] ** 2
        scales[j] = 1.0 / (TRUST * variance + l2) if variance + l2 > 1e-300 else 0.0
        spread += variance / len(origin)
    return means, scales, (spread + l2) / (TRUST * spread + l2) / total


@kernel
def _scaled(
    vector: Array, free: Indices | None, means: Array, scales: Array, intercept_scale: float, outputs: int
) -> Array:
    p, out = len(means), np.empty(len(vector))
    has_intercept = len(vector) > outputs * p
    for k in range(outputs):
        offset, slope, shift = np.uint64(k * p), vector[outputs * p + k] if has_intercept else 0.0, 0.0
        for j in range(np.uint64(p)):
            step = scales[j] * (vector[offset + j] - slope * means[j])
            if free is not None:
                step = step if free[offset + j] else 0.0
            out[offset + j] = step
            shift += step * means[j]
        if has_intercept:
            out[outputs * p + k] = intercept_scale * slope - shift
    return out
