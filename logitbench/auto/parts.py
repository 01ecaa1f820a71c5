"""Smaller problems that stand in for a whole one, with the way back."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpstrf
from scipy.sparse import csc_array, hstack

from logitbench.kernels import Array, Indices
from logitbench.problem import Objective


class Part:
    """The whole problem itself. `is_exact` says that a part's w has just the cost of the widened one."""

    is_exact = True

    def __init__(self, whole: Objective) -> None:
        self.whole = self.objective = whole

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

    def narrow(self, vectors: Array) -> Array:
        return vectors.take(self.entries, axis=-1)

    def widen(self, vectors: Array) -> Array:
        wide = np.zeros((*vectors.shape[:-1], self.whole.size))
        wide[..., self.entries] = vectors
        return wide

    def in_whole(self, entries: Indices) -> Indices:
        return self.entries[entries]


class Merged(Part):
    """Under l2, the columns that only one row uses act as a single one, whose value is their length.

    In a text, those are most of the words. X becomes X T, where T has orthonormal columns.
    """

    def __init__(self, whole: Objective) -> None:
        self.whole, X = whole, whole.design.laid_out(by_rows=False).matrix
        counts = np.diff(X.indptr)
        shared, own = np.flatnonzero(counts > 1), np.flatnonzero(counts == 1)
        values, (rows, places) = (
            X.data[X.indptr[own]],
            np.unique(X.indices[X.indptr[own]], return_inverse=True),
        )
        lengths = np.sqrt(np.bincount(places, values * values)) + 1e-300
        merged = csc_array((lengths, rows, np.arange(len(rows) + 1)), (whole.n_samples, len(rows)))
        self.objective = whole.on(whole.design.cut(hstack([X[:, shared], merged], format="csc")))
        self._places, self._factors = np.zeros(whole.n_features, np.intp), np.zeros(whole.n_features)
        self._places[shared], self._factors[shared] = np.arange(len(shared)), 1.0
        self._places[own], self._factors[own] = len(shared) + places, values / lengths[places]

    def narrow(self, vectors: Array) -> Array:
        """Of one w. A part of it that no row has is lost."""
        coef, intercept = self.whole.split(vectors)
        merged = [np.bincount(self._places, self._factors * row, self.objective.n_features) for row in coef]
        return self.objective.pack(merged, intercept)

    def widen(self, vectors: Array) -> Array:
        wide = np.empty((*vectors.shape[:-1], self.whole.size))
        for vector, out in zip(np.atleast_2d(vectors), np.atleast_2d(wide), strict=True):
            (coef, intercept), (wide_coef, wide_intercept) = (
                self.objective.split(vector),
                self.whole.split(out),
            )
            np.multiply(coef.take(self._places, axis=1), self._factors, wide_coef)
            wide_intercept[:] = intercept
        return wide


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
