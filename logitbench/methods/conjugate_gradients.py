"""Newton steps from Hessian-vector products alone."""

from collections.abc import Callable

import numpy as np

from logitbench.kernels import Array
from logitbench.kernels.vectors import add, dot

Operator = Callable[[Array], Array]


def conjugate_gradients(
    times: Operator, gradient: Array, precondition: Operator, accuracy: float, limit: int
) -> tuple[Array, int]:
    """A step towards the minimum of g'd + d'Hd/2, and the products that it took.

    Nocedal and Wright (2006), algorithm 5.3. It stops when the gain of one iteration, times their number, is
    under the share `accuracy` of the total (Nash and Sofer, 1990). Unlike a residual norm, this does not
    depend on units.
    """
    step, residual = np.zeros_like(gradient), -gradient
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
        if products > 1 and products * gain <= accuracy * total:
            break
        add(residual, -length, product)
        scaled = precondition(residual)
        norm, previous = dot(residual, scaled), norm
        add(scaled, norm / previous, direction)
        direction = scaled
    return step, products
