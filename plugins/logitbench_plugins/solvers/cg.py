from __future__ import annotations

import logitbench as lb
from logitbench_plugins.solvers.common import SMOOTH, Iterates


@lb.solver("cg", penalties=SMOOTH)
def cg(objective: lb.Objective) -> Iterates:
    """Nonlinear conjugate gradients, with a nearly exact line search.

    Polak and Ribiere (1969), with beta kept non-negative as in Gilbert and Nocedal (1992).
    """
    dot = lb.numerics.dot
    point = objective.at(objective.start())
    gradient = objective.gradient(point)
    direction, beta = -gradient, 0.0
    while True:
        point, length = lb.numerics.line_search(objective, point, direction, flatness=0.01, first=None)
        yield point.w
        if not (length or beta):
            return
        old, gradient = gradient, objective.gradient(point)
        beta = max(dot(gradient, gradient - old) / dot(old, old), 0.0) if length else 0.0
        direction = beta * direction - gradient
