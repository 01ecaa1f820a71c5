"""Coordinates in which the intercepts belong to the centred columns X - origin.

Subtracting the origin changes only what the unpenalised intercepts mean, and X is never touched.
`origin` has a row for each output, or one for all.
"""

import numpy as np

from logitbench.kernels import Array, kernel
from logitbench.kernels.vectors import add, dot
from logitbench.problem import Objective


def origin_of(objective: Objective) -> Array:
    return objective.design.origin if objective.fit_intercept else np.zeros(objective.n_features)


@kernel
def centred_gradient(gradient: Array, origin: Array, count: int) -> Array:
    out, p = gradient.copy(), origin.shape[1]
    for k in range(len(gradient) - count):
        add(out[k * p : (k + 1) * p], -gradient[count + k], origin[k % len(origin)])
    return out


@kernel
def shift_intercepts(step: Array, origin: Array, count: int, sign: float) -> Array:
    """Take a step, in place, into the centred coordinates (sign 1) or out of them (sign -1)."""
    p = origin.shape[1]
    for k in range(len(step) - count):
        step[count + k] += sign * dot(step[k * p : (k + 1) * p], origin[k % len(origin)])
    return step


@kernel
def add_noise_floor(hessian: Array, origin: Array, count: int) -> None:
    """A constant column is all rounding error once centred. Curvature above that error keeps it still."""
    p = origin.shape[1]
    for k in range(len(hessian) - count):
        for j in range(p):
            hessian[k * p + j, k * p + j] += 1e-14 * origin[0, j] ** 2 * hessian[count + k, count + k]
