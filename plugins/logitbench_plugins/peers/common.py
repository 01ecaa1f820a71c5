"""What the adapters share: ladders, and the data in the form that other libraries take."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import logitbench as lb

Level = float | None  # None asks for the library's own tolerance and limits
Fitter = Callable[[Level], lb.Fit]
PathFitter = Callable[[Level], lb.PathFit]
Answer = TypeVar("Answer")

# From 1, so that a loose target is not charged a tighter fit than it needs.
TOLERANCES = lb.Ladder("tolerance", 1.0, 1e-14)
SQUARED_TOLERANCES = lb.Ladder("tolerance", 1.0, 1e-20)  # for a library that bounds squared changes
EPOCHS = lb.Ladder("iterations", 1, 2**20)
# The tolerance or the time limit ends a fit, never a library's default cap on iterations.
UNLIMITED = 10**6

CLIENTS = Path(__file__).with_name("clients")  # the scripts that run in another program

UNCENTRED = ("sparse", "dense")  # the storages of a library that centres the columns itself
DENSE = ("dense", "centred")  # and of one that takes no sparse data


def own_copy(objective: lb.Objective, dtype: str = "float64") -> Any:
    """X in its present layout, and writable; if sparse, with 32-bit indices where they fit."""
    from scipy import sparse

    X = objective.X
    if not objective.is_sparse:
        return X.astype(dtype, order="K")
    matrix = sparse.csr_matrix if X.format == "csr" else sparse.csc_matrix
    return matrix((X.data, X.indices, X.indptr), shape=X.shape, dtype=dtype, copy=True)


def signs(objective: lb.Objective) -> Any:
    return 2.0 * objective.y - 1.0


def weights(objective: lb.Objective, dtype: str = "float64") -> Any:
    """None when there are none, which lets a library take its faster path."""
    return objective.sample_weight.astype(dtype) if objective.is_weighted else None


def seed(objective: lb.Objective) -> int:
    """The suite's seed, in the range of a C int."""
    return (objective.seed or 0) % 2**31


def square_matrices(count: int) -> Callable[[lb.Objective], float]:
    """The bytes in `count` dense matrices as large as the Hessian."""
    return lambda objective: count * 8.0 * objective.size**2


def quiet(fit: Callable[[Level], Answer]) -> Callable[[Level], Answer]:
    """Drop the library's warnings: most fits on a ladder are meant to stop early, and the harness judges."""

    @wraps(fit)
    def quiet_fit(level: Level) -> Answer:
        with warnings.catch_warnings(action="ignore"):
            return fit(level)

    return quiet_fit


class PathRecord:
    """Collects the fits of a warm-started loop. With an l1 term it keeps only their non-zeros."""

    def __init__(self, objective: lb.Objective) -> None:
        self._objective = objective
        self._values: list[Any] = []
        self._positions: list[Any] = []
        self._intercepts: list[Any] = []
        self._iterations = 0

    def add(self, coef: Any, intercept: Any, iterations: int) -> None:
        flat = coef.flatten()
        if self._objective.l1_ratio:
            self._positions.append((flat != 0).nonzero()[0])
            flat = flat[self._positions[-1]]
        self._values.append(flat)
        self._intercepts.append(intercept.copy())
        self._iterations += int(iterations)

    def result(self) -> lb.PathFit:
        import numpy as np
        from scipy.sparse import csr_array

        if not self._objective.l1_ratio:
            return lb.PathFit(np.array(self._values), self._intercepts, self._iterations)
        starts = np.cumsum([0, *map(len, self._values)])
        coefs = csr_array(
            (np.concatenate(self._values), np.concatenate(self._positions), starts),
            shape=(len(self._values), self._objective.n_coefficients),
        )
        return lb.PathFit(coefs, self._intercepts, self._iterations)
