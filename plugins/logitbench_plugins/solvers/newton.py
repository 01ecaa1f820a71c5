from __future__ import annotations

from math import inf

import logitbench as lb
from logitbench_plugins.solvers.common import SMOOTH, Iterates, Rate, too_many_for_a_matrix

LARGEST_L1_MATRIX = 4000  # past this many working coefficients, the l1 model is minimised column by column


def _matrix_side(objective: lb.Objective) -> int:
    return min(objective.size, LARGEST_L1_MATRIX) if objective.l1 else objective.size


@lb.solver(
    "newton",
    memory=lambda objective: 3 * 8.0 * _matrix_side(objective) ** 2,
    refuses=lambda objective: too_many_for_a_matrix(_matrix_side(objective)),
)
def newton(objective: lb.Objective) -> Iterates:
    """Newton's method with the exact Hessian and a line search; proximal under l1.

    Boyd and Vandenberghe (2004), section 9.5; Lee, Sun and Saunders (2014).
    """
    point, length = objective.at(objective.start()), 1.0
    while length:
        step = lb.numerics.newton_step(objective, point, LARGEST_L1_MATRIX if objective.l1 else inf)
        point, length = lb.numerics.line_search(objective, point, step, flatness=0.03)
        yield point.w


@lb.solver("newton-cg", penalties=SMOOTH)
def newton_cg(objective: lb.Objective, *, accuracy: Rate = 0.1) -> Iterates:
    """Truncated Newton: each step by diagonally preconditioned conjugate gradients.

    Dembo and Steihaug (1983). The inner stopping rule is that of Nash and Sofer (1990).
    """
    point, length = objective.at(objective.start()), 1.0
    while length:
        times, gradient = objective.hessian_operator(point), objective.gradient(point)
        precondition = lb.numerics.Diagonal.at(objective, point)
        step, _ = lb.numerics.conjugate_gradients(
            times, gradient, precondition, accuracy, 20 + objective.size
        )
        point, length = lb.numerics.line_search(objective, point, step)
        yield point.w
