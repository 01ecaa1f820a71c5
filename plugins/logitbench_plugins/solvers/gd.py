from __future__ import annotations

import logitbench as lb
from logitbench_plugins.solvers.common import Iterates, Rate

GROWTH = 1.5  # each search begins beyond the last step, since the curvature falls as the fit improves


@lb.solver("gd")
def gd(objective: lb.Objective, *, learning_rate: Rate | None = None) -> Iterates:
    """Gradient descent, proximal under l1, with a line search or a fixed learning rate.

    Cauchy (1847); Parikh and Boyd (2014), section 4.2.
    """
    point, rate = objective.at(objective.start()), learning_rate or 1.0
    while True:
        target = objective.prox(point.w - rate * objective.gradient(point), rate)
        if learning_rate:
            point = objective.at(target, with_gradient=True)
        else:
            point, length = lb.numerics.line_search(objective, point, target - point.w, flatness=0.9)
            rate *= GROWTH * length
        yield point.w
        if not rate:
            return
