from __future__ import annotations

import logitbench as lb
from logitbench_plugins.solvers.common import Iterates

ACCURACY = 0.01  # a sweep over the non-zeros that adds less than this share of the gain is the last
EXTRA_SWEEPS = 5  # the most that those may cost, in sweeps over all columns


@lb.solver("cd", layout="columns")
def cd(objective: lb.Objective) -> Iterates:
    """Coordinate descent in random order, with an active set, on a quadratic model renewed every epoch.

    Friedman, Hastie and Tibshirani (2010), with the line search of Yuan, Ho and Lin (2012).
    """
    point, length, state = objective.at(objective.start()), 1.0, lb.numerics.random_state(objective)
    while length:
        step, change = lb.numerics.coordinate_step(objective, point, state, ACCURACY, EXTRA_SWEEPS)
        point, length = lb.numerics.line_search(objective, point, step, change=change)
        yield point.w
