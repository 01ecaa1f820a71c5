"""Smaller problems that stand in for a whole one, with the way back."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpstrf

from logitbench.kernels import Array, Indices
from logitbench.problem import Objective


class Part:
    """The whole problem itself. `is_exact` says that a part's w has just the cost of the widened one."""

    is_exact = True

    def __init__(self, whole: Objective) -> None:
        self.whole = self.objective = whole

    @property
    def largest(self) -> Array:
        """The largest |x| in each column of the problem that gives the cost."""
        return self.whole.design.largest

    def narrow(self, vectors: Array) -> Array:
        """Along the last axis, as in `widen`."""
        return vectors

    def widen(self, vectors: Array) -> Array:
        return vectors

    def in_whole(self, entries: Indices) -> Indices:
        """Where entries of the part's w lie in the whole's."""
        return entries


class Restriction(Part):
    """The problem on some columns, with the others' coefficients held at zero."""

    def __init__(self, whole: Objective, columns: Indices) -> None:
        self.whole, self.columns = whole, columns
        self.objective = whole.on(whole.design.columns(columns))
        coefficients = (np.arange(whole.n_outputs)[:, None] * whole.n_features + columns).ravel()
        self.entries = np.concatenate([coefficients, np.arange(whole.n_coefficients, whole.size)])

    @property
    def largest(self) -> Array:
        return self.whole.design.largest[self.columns]

    def narrow(self, vectors: Array) -> Array:
        return vectors.take(self.entries, axis=-1)

    def widen(self, vectors: Array) -> Array:
        wide = np.zeros((*vectors.shape[:-1], self.whole.size))
        wide[..., self.entries] = vectors
        return wide

    def in_whole(self, entries: Indices) -> Indices:
        return self.entries[entries]


class RowSpace(Part):
    """Under l2, w is a sum of rows. With XX' = R'R, the few columns of R' pose the same problem as X."""

    is_exact = False

    def __init__(self, whole: Objective) -> None:
        self.whole, X, n = whole, whole.design.matrix, whole.n_samples
        X = X.astype(np.float64, copy=False)
        products = (X @ X.T).toarray() if whole.is_sparse else X @ X.T
        whole.design.meter.work += whole.nnz**2 / whole.n_features / 2 + n**3 / 6
        factor, order, rank, _ = dpstrf(products)
        if not rank:  # X is all zeros
            factor[0], rank = np.eye(n)[0], 1
        factor, self._basis = np.triu(factor[:rank]), order[:rank] - 1
        self._triangle, rows = factor[:, :rank], np.empty((n, rank))
        rows[order - 1] = factor.T
        self.objective = whole.on(whole.design.cut(rows))

    def narrow(self, vectors: Array) -> Array:
        """Of one w. A part of it that no row has is lost."""
        coef, intercept = self.whole.split(vectors)
        if not np.count_nonzero(coef):
            return self.objective.pack(np.zeros(self.objective.n_coefficients), intercept)
        margins = self.whole.design.times(coef)[:, self._basis]
        return self.objective.pack(
            solve_triangular(self._triangle, margins.T, "T", check_finite=False).T, intercept
        )

    def widen(self, vectors: Array) -> Array:
        count, stack = self.objective.n_coefficients, vectors.reshape(-1, self.objective.size)
        shares = np.zeros((len(stack) * self.whole.n_outputs, self.whole.n_samples))
        shares[:, self._basis] = solve_triangular(
            self._triangle, stack[:, :count].reshape(len(shares), -1).T, check_finite=False
        ).T
        coefs = self.whole.design.transposed_times(shares).reshape(len(stack), -1)
        return np.hstack([coefs, stack[:, count:]]).reshape(*vectors.shape[:-1], -1)
