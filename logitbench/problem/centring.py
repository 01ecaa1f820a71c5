"""Takes a large offset, such as that of a time stamp, off a column.

In X w + b such an offset cancels against the intercept and takes the digits with it. Without the offset the
problem is the same, with other intercepts, and these can be converted exactly.
"""

from math import fsum

import numpy as np
from scipy.sparse import csr_array

from logitbench.kernels import Array, Indices
from logitbench.problem.objective import Objective
from logitbench.problem.probe import FAR

SPLITTER = 2.0**27 + 1  # cuts a float64 into halves whose products are exact (Dekker, 1971)


class Centring:
    """`problem` is the objective itself if no column needs centring, and else on a copy of X."""

    def __init__(self, objective: Objective) -> None:
        self.problem = objective
        self._columns = (
            objective.design.probe.far_columns if objective.fit_intercept else np.empty(0, np.intp)
        )
        if len(self._columns):
            self._columns, self._offsets = _offsets(objective, self._columns)
        if len(self._columns):
            self.problem = objective.on(objective.design.cut(self._centred(objective)))

    def inward(self, w: Array) -> Array:
        """From the objective's w to that of `problem`."""
        return self._shifted(w, 1.0)

    def outward(self, w: Array) -> Array:
        """The way back. It rounds the intercepts, so the cost can change."""
        return self._shifted(w, -1.0)

    def _centred(self, objective: Objective) -> object:
        X = objective.design.matrix
        if objective.is_sparse:
            n, count = objective.n_samples, len(self._columns)
            shifts = np.tile(self._offsets, n), np.tile(self._columns, n), count * np.arange(n + 1)
            return X - csr_array(shifts, X.shape)
        X = X.astype(np.float64)
        X[:, self._columns] -= self._offsets
        return X

    def _shifted(self, w: Array, sign: float) -> Array:
        if not len(self._columns) or not np.isfinite(w).all():
            return w
        w = w.copy()
        coef, intercepts = self.problem.split(w)
        halves = _halves(coef[:, self._columns]), _halves(sign * self._offsets)
        terms = np.hstack([a * b for a in halves[0] for b in halves[1]] + [intercepts[:, None]])
        if len(terms) > 1:  # softmax ignores what the classes share, which could be as large as the offset
            terms = np.hstack([terms, np.broadcast_to(-terms[0], terms.shape)])
        intercepts[:] = [fsum(row) if np.isfinite(row).all() else np.nan for row in terms]
        return w


def _halves(values: Array) -> tuple[Array, Array]:
    scaled = SPLITTER * values
    high = scaled - (scaled - values)
    return high, values - high


def _offsets(objective: Objective, suspects: Indices) -> tuple[Indices, Array]:
    """Those of the suspected columns that all rows show to be far from zero, and their medians."""
    values = objective.design.columns(suspects).matrix
    values = (values.toarray() if objective.is_sparse else values).astype(np.float64)
    medians = np.quantile(values, 0.5, axis=0, method="lower")
    distances = np.abs(values - medians)
    spreads = np.array(
        [np.median(column[column > 0]) if (column > 0).any() else 0.0 for column in distances.T]
    )
    is_far = np.isfinite(medians) & (np.abs(medians) > FAR * spreads)
    return suspects[is_far], medians[is_far]
