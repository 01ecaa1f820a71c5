"""Lower bounds on F*, from feasible dual points.

Any probabilities whose residuals sum to zero give one: their mean entropy, minus the penalty's conjugate
at X' residuals. How they were found does not matter to the proof.
"""

import numpy as np

from logitbench.kernels import kernel
from logitbench.kernels.vectors import moved
from logitbench.methods.cholesky import factorise, solve
from logitbench.problem import Array, Objective, Point

ROUNDING = 1e-13  # of a sum over the rows, as a share of its column's root mean square


def fitted_bound(objective: Objective, point: Point) -> float:
    """From the fitted probabilities. It costs one pass, and is tight only very near the optimum."""
    residuals = _balanced(objective, point, point.residuals)
    return _bound(objective, residuals, objective.design.transposed_dot(residuals).ravel())


def newton_bound(objective: Objective, point: Point, change: Array) -> float:
    """From the probabilities that a Newton step with this `change` aims at. Tight under any penalty."""
    residuals = _balanced(objective, point, point.residuals + objective.loss.times(point.curvature, change))
    correlations = objective.design.transposed_dot(residuals)
    if objective.l2:
        return _bound(objective, residuals, correlations.ravel())
    # The conjugate is infinite beyond l1, and rounding alone can carry a sum there.
    squares = objective.design.moments(objective.loss.weights, np.zeros(objective.n_features))[1]
    allowance = ROUNDING * np.sqrt(squares)
    excess = correlations - np.clip(correlations, -objective.l1, objective.l1)
    forgiven = np.clip(excess, -allowance, allowance).ravel()
    charge = abs(float(forgiven @ point.w[: objective.n_coefficients]))
    return max(_bound(objective, residuals, correlations.ravel() - forgiven) - charge, 0.0)


def _balanced(objective: Objective, point: Point, residuals: Array) -> Array:
    """The residuals after the change of intercepts that, to first order, makes them sum to zero."""
    if not objective.fit_intercept:
        return residuals
    if objective.n_outputs == 1:
        return _balanced_binary(residuals, point.curvature)
    return _balanced_softmax(residuals, point.curvature, objective.loss.weights)


@kernel
def _balanced_binary(residuals: Array, curvature: Array) -> Array:
    r, h, excess, total = residuals.reshape(-1), curvature.reshape(-1), 0.0, 0.0
    for i in range(len(r)):
        excess, total = excess + r[i], total + h[i]
    return moved(r, -excess / total, h).reshape(-1, 1)


@kernel
def _balanced_softmax(residuals: Array, probabilities: Array, weights: Array) -> Array:
    n, classes = residuals.shape
    weighted, lacking = np.empty((n, classes)), np.zeros(classes)
    for i in range(n):
        for k in range(classes):
            weighted[i, k] = weights[i] * probabilities[i, k]
            lacking[k] -= residuals[i, k]
    hessian = np.dot(weighted.T, probabilities)
    for k in range(classes):
        hessian[k, k] = total = 0.0
        for other in range(classes):
            total += hessian[k, other]
            hessian[k, other] = -hessian[k, other]
        hessian[k, k] = total
    shift, out = solve(factorise(hessian, np.arange(classes), 1e-13), lacking), weighted
    left = np.zeros(classes)
    for i in range(n):
        mean = 0.0
        for k in range(classes):
            mean += probabilities[i, k] * shift[k]
        for k in range(classes):
            out[i, k] = residuals[i, k] + weighted[i, k] * (shift[k] - mean)
            left[k] += out[i, k]
    for k in range(classes):
        if not abs(left[k]) < ROUNDING:
            out[0, 0] = np.nan
    return out


def _bound(objective: Objective, residuals: Array, correlations: Array) -> float:
    factor, conjugate = objective.regulariser.conjugate(correlations)
    bound = objective.loss.entropy(residuals if factor == 1 else factor * residuals) - conjugate
    return bound if bound > 0 else 0.0  # F is never negative; this also turns NaN away
