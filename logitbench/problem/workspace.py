"""What has been derived from a problem's data. None of it depends on the penalty, so it outlives one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from logitbench.kernels import Array

if TYPE_CHECKING:
    from logitbench.problem.objective import Objective

EIGENVALUE_TOLERANCE = 1e-3


class Workspace:
    """What depends on X alone is kept by the design, and so outlives a change of weights or labels too."""

    x_was_read = work_was_reported = False
    rng: np.random.Generator | None = None
    sample_weight: Array | None = None
    null_gradient: Array | None = None
    _top_eigenvalue: float | None = None

    def top_eigenvalue(self, objective: Objective) -> float:
        """Of [X, 1]' diag(weights) [X, 1], by Lanczos iteration, rounded up."""
        if self._top_eigenvalue is None:
            self._top_eigenvalue = _top_eigenvalue(objective)
        return self._top_eigenvalue


def _top_eigenvalue(objective: Objective) -> float:
    from scipy.sparse.linalg import LinearOperator, eigsh

    plain = objective.on(objective.design, y=np.zeros_like(objective.y), n_classes=2)

    def times(vector: Array) -> Array:
        return plain.pull_back(plain.loss.weights * plain.z(np.ascontiguousarray(vector.ravel())))

    start = np.random.default_rng(0).normal(size=plain.size)
    if plain.size == 1 or not times(start).any():
        return float(times(np.ones(plain.size))[0])
    operator = LinearOperator((plain.size, plain.size), times, dtype=np.float64)
    values, _ = eigsh(operator, 1, v0=start, ncv=min(plain.size, 8), tol=EIGENVALUE_TOLERANCE)
    return float(values[0] * (1 + EIGENVALUE_TOLERANCE))
