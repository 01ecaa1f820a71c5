from __future__ import annotations

from typing import Any

import logitbench as lb
from logitbench_plugins.solvers.common import SMOOTH, Count, Iterates


@lb.solver("bfgs", penalties=SMOOTH, memory=lambda objective: 8.0 * objective.size**2)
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
        u = (1 / scale + y @ unscaled / sy) / 2 * s - unscaled
        inverse = dsyr2(1 / sy, s, u, a=inverse, overwrite_a=True)
        direction = dsymv(-scale, inverse, objective.gradient(point))


@lb.solver("lbfgs")
def lbfgs(objective: lb.Objective, *, memory: Count = 20) -> Iterates:
    """Limited-memory BFGS; orthant-wise under l1.

    Liu and Nocedal (1989); Andrew and Gao (2007).
    """
    corrections = lb.numerics.Corrections(objective.size, memory)
    point = objective.at(objective.start())
    while True:
        old, gradient = point, objective.gradient(point)
        if objective.l1:
            slopes = objective.regulariser.steepest(old.w, gradient)
            direction = _within_orthant(objective, old.w, slopes, -corrections.solve(slopes))
        else:
            direction = -corrections.solve(gradient)
        first = 1.0 if corrections.count else None
        point, length = lb.numerics.line_search(objective, old, direction, first=first, flatness=0.25)
        yield point.w
        if not length:
            return
        s, y = point.w - old.w, objective.gradient(point) - gradient
        # The curvature that counts under l1 is that among the coefficients that moved.
        corrections.add(s, y * (s != 0) if objective.l1 else y)


def _within_orthant(objective: lb.Objective, w: Any, slopes: Any, direction: Any) -> Any:
    """Zeros may leave only downhill, and no coefficient may cross zero."""
    import numpy as np

    orthant = np.sign(np.where(w != 0, w, -slopes))
    is_penalised = np.arange(len(w)) < objective.n_coefficients
    direction[is_penalised & (w == 0) & (direction * orthant <= 0)] = 0.0
    while True:
        projected = np.where(is_penalised & ((w + direction) * orthant < 0), -w, direction)
        if not slopes @ projected > 0.1 * (slopes @ direction) or (projected == direction).all():
            return projected
        direction /= 2
