from __future__ import annotations

from math import sqrt

import logitbench as lb
from logitbench_plugins.solvers.common import Iterates

GROWTH = 1.1  # lets the step follow the curvature, which near the optimum is far below its bound
ROUNDING = 1e-15


@lb.solver("fista")
def fista(objective: lb.Objective) -> Iterates:
    """Accelerated proximal gradient with backtracking and adaptive restart.

    Beck and Teboulle (2009); the restart is the gradient scheme of O'Donoghue and Candes (2015).
    """
    x = y = objective.at(objective.start())
    gradient = objective.gradient(y)
    curvature = gradient @ objective.hessian_vector(y, gradient)
    t, step = 1.0, float(gradient @ gradient / curvature if curvature > 0 else 1.0)
    while True:
        gradient = objective.gradient(y)
        while True:
            new = objective.at(objective.prox(y.w - step * gradient, step))
            move = new.w - y.w
            bound = y.smooth * (1 + ROUNDING) + gradient @ move + move @ move / (2 * step)
            if not new.smooth > bound or not move.any():
                break
            step /= 2
        yield new.w
        if not move.any():
            return
        if move @ (new.w - x.w) < 0:  # the momentum points uphill
            t = 1.0
        next_t = (1 + sqrt(1 + 4 * t * t)) / 2
        momentum = (t - 1) / next_t
        # Margins are linear in w, so extrapolating takes no pass over X.
        y = objective.point(
            new.w + momentum * (new.w - x.w), new.margins + momentum * (new.margins - x.margins)
        )
        x, t, step = new, next_t, GROWTH * step
