from __future__ import annotations

import logitbench as lb
from logitbench_plugins.solvers.common import SMOOTH, Count, Iterates, too_many_for_a_matrix


@lb.solver(
    "bfgs",
    penalties=SMOOTH,
    memory=lambda objective: 8.0 * objective.size**2,
    refuses=lambda objective: too_many_for_a_matrix(objective.size),
)
def bfgs(objective: lb.Objective) -> Iterates:
    """BFGS, with the inverse Hessian as a dense matrix.

    Nocedal and Wright (2006), algorithm 6.1. BFGS is slow to mend a matrix that is too small, so the
    matrix is scaled up whenever a step shows that it is (Al-Baali, 1998).
    """
    import numpy as np
    from scipy.linalg.blas import dsymv, dsyr2

    point = objective.at(objective.start())
    inverse, scale = np.eye(objective.size, order="F"), 0.0  # H is scale * inverse; 0 until the first step
    direction = -objective.gradient(point)
    while True:
        old = point
        point, length = lb.numerics.line_search(objective, old, direction, first=1.0 if scale else None)
        yield point.w
        s, y = point.w - old.w, objective.gradient(point) - objective.gradient(old)
        if not (length and (sy := s @ y) > 0):
            return
        unscaled = dsymv(1.0, inverse, y)
        scale = max(scale, sy / (y @ unscaled))
        # Their equation 6.17, multiplied out, adds (s u' + u s') / s'y to the matrix.
        u = (1 / scale + y @ unscaled / sy) / 2 * s - unscaled
        inverse = dsyr2(1 / sy, s, u, a=inverse, overwrite_a=True)
        direction = dsymv(-scale, inverse, objective.gradient(point))


@lb.solver("lbfgs")
def lbfgs(objective: lb.Objective, *, memory: Count = 20) -> Iterates:
    """Limited-memory BFGS; orthant-wise under l1.

    Liu and Nocedal (1989); Andrew and Gao (2007).
    """
    kind = lb.numerics.OrthantWise if objective.l1 else lb.numerics.LimitedMemory
    method = kind(objective.size, memory)
    point, length = objective.at(objective.start()), 1.0
    while length:
        point, length = method.step(objective, point)
        yield point.w
