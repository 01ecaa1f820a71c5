"""What the adapters share: ladders, and the data in the form that other libraries take."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any

import logitbench as lb

Fitter = Callable[[float], lb.Fit]

# From 1, so that a loose target is not charged a tighter fit than it needs.
TOLERANCES = lb.Ladder("tolerance", 1.0, 1e-14)
EPOCHS = lb.Ladder("iterations", 1, 2**20)
# The tolerance or the time limit ends a fit, never a library's default cap on iterations.
UNLIMITED = 10**6


def own_copy(objective: lb.Objective) -> Any:
    """X in its present layout, writable and float64; if sparse, with 32-bit indices where they fit."""
    from scipy import sparse

    X = objective.X
    if not objective.is_sparse:
        return X.astype(float, order="K")
    matrix = sparse.csr_matrix if X.format == "csr" else sparse.csc_matrix
    return matrix((X.data, X.indices, X.indptr), shape=X.shape, copy=True)


def signs(objective: lb.Objective) -> Any:
    return 2.0 * objective.y - 1.0


def weights(objective: lb.Objective) -> Any:
    """None when there are none, which lets a library take its faster path."""
    return objective.sample_weight.copy() if objective.is_weighted else None


def seed(objective: lb.Objective) -> int:
    """The suite's seed, in the range of a C int."""
    return (objective.seed or 0) % 2**31


def square_matrices(count: int) -> Callable[[lb.Objective], float]:
    """The bytes in `count` dense matrices as large as the Hessian."""
    return lambda objective: count * 8.0 * objective.size**2


def quiet(fit: Fitter) -> Fitter:
    """Drop the library's warnings: most fits on a ladder are meant to stop early, and the harness judges."""

    @wraps(fit)
    def quiet_fit(level: float) -> lb.Fit:
        with warnings.catch_warnings(action="ignore"):
            return fit(level)

    return quiet_fit
