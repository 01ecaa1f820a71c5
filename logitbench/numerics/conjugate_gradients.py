"""Newton steps from Hessian-vector products alone."""

from collections.abc import Callable

import numpy as np

from logitbench.compiled import Array
from logitbench.compiled.vectors import add, dot, moved
from logitbench.numerics.centring import centred_gradient, origin_of, shift_intercepts
from logitbench.objective import Objective

Operator = Callable[[Array], Array]


def conjugate_gradients(
    times: Operator, gradient: Array, precondition: Operator, accuracy: float, limit: int, enough: float = 0.0
) -> tuple[Array, int]:
    """A step towards the minimum of g'd + d'Hd/2, and the products that it took (Hestenes and Stiefel, 1952).

    It stops when the gain of one iteration, times their number, is under the share `accuracy` of the total
    (Nash and Sofer, 1990) or under `enough`. Unlike a residual norm, this does not depend on units.
    """
    step, residual = np.zeros(len(gradient)), -gradient
    direction = precondition(residual)
    norm, total = dot(residual, direction), 0.0
    for products in range(1, limit + 1):
        product = times(direction)
        curvature = dot(direction, product)
        if not (curvature > 0.0 and norm > 0.0):
            return (step if total else direction), products
        length = norm / curvature
        add(step, length, direction)
        gain = 0.5 * length * norm
        total += gain
        if products > 1 and products * gain <= max(accuracy * total, enough):
            break
        add(residual, -length, product)
        scaled = precondition(residual)
        norm, previous = dot(residual, scaled), norm
        direction = moved(scaled, norm / previous, direction)
    return step, products


def diagonal_preconditioner(objective: Objective, curvature: Array) -> Operator:
    """Centres and scales the columns, weighted by the curvature, without touching X."""
    origin = origin_of(objective)
    weights = objective.loss.diagonal(curvature).mean(
        axis=1
    )  # one scale for all classes keeps their sum at 0
    total = max(float(weights.sum()), 1e-300)
    sums, squares = objective.design.moments(weights, origin)
    means = sums / total if objective.fit_intercept else np.zeros_like(sums)
    frame = (origin + means)[None], objective.n_coefficients
    variances = np.maximum(squares - means * sums, 0.0) + 1e-14 * total * frame[0][0] ** 2
    # Where rows are few, most directions see the l2 term alone, and scaling would spread their one eigenvalue.
    trust = 1.0 if objective.n_samples > objective.n_features or not objective.l2 else 0.01
    diagonal = trust * variances + objective.l2
    diagonal[diagonal <= 0] = 1.0
    scales = 1 / objective.pack(np.tile(diagonal, objective.n_outputs), trust * total)
    return lambda vector: shift_intercepts(scales * centred_gradient(vector, *frame), *frame, -1.0)
