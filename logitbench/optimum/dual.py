"""Lower bounds on F*, from feasible dual points.

Any probabilities whose residuals sum to zero give one: their mean entropy, minus the penalty's conjugate
at X' residuals. How they were found does not matter to the proof.
"""

import numpy as np

from logitbench.numerics.cholesky import factorise, solve
from logitbench.objective import Array, Objective, Point
from logitbench.objective.hessian import assemble

ROUNDING = 1e-13  # of a sum over the rows, as a share of its column's root mean square


def fitted_bound(objective: Objective, point: Point) -> float:
    """From the fitted probabilities. It costs one pass, and is tight only very near the optimum."""
    residuals = _balanced(objective, point, point.residuals)
    return _bound(objective, residuals, objective.design.transposed_dot(residuals).ravel())


def newton_bound(objective: Objective, point: Point, change: Array) -> float:
    """From the probabilities that a Newton step with this change of margins aims at. Tight under any penalty."""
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
    loss, curvature = objective.loss, point.curvature
    if objective.n_outputs == 1:
        total = curvature.sum()
        return residuals - curvature * (residuals.sum() / total if total else np.nan)
    shared = np.dot((loss.weights[:, None] * curvature).T, curvature)
    pairs = shared[np.tril_indices(objective.n_outputs, -1)].reshape(-1, 1, 1)
    hessian = assemble(pairs, objective.n_outputs, 0, True, 0.0)
    shift = solve(factorise(hessian, np.arange(len(hessian)), 1e-13), -residuals.sum(axis=0))
    balanced = residuals + loss.times(curvature, np.tile(shift, (len(residuals), 1)))
    return balanced if np.abs(balanced.sum(axis=0)).max() < ROUNDING else balanced * np.nan


def _bound(objective: Objective, residuals: Array, correlations: Array) -> float:
    factor, conjugate = objective.regulariser.conjugate(correlations)
    bound = objective.loss.entropy(residuals if factor == 1 else factor * residuals) - conjugate
    return bound if bound > 0 else 0.0  # F is never negative; this also turns NaN away
