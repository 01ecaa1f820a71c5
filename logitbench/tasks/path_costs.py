"""The cost at every point of a path, from one product with X for many points."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from logitbench.problem import Array, Centring, Indices, Objective

BLOCK_VALUES = 2_000_000  # the most margins, or dense coefficients, that are held at once
FEW_NONZEROS = 0.1  # with a smaller share of them, a sparse product beats one with dense coefficients


class Points(NamedTuple):
    """A model for each strength. `coefs` is a CSR array if there is an l1 term."""

    coefs: Any  # (strengths, outputs * features), output by output
    intercepts: Array  # (strengths, outputs)

    @staticmethod
    def of(objective: Objective, coefs: Any, intercepts: Any, count: int) -> Points:
        """A copy of what a solver gave for `count` strengths, in float64."""
        shape, expected = np.shape(coefs), (count, objective.n_coefficients)
        if shape[:1] != (count,) or np.prod(shape[1:]) != objective.n_coefficients:
            raise ValueError(f"the path's coefficients have the shape {shape}; expected {expected}")
        if not objective.fit_intercept:
            intercepts = np.zeros((count, objective.n_outputs))
        if intercepts is None or np.size(intercepts) != count * objective.n_outputs:
            raise ValueError(
                f"the path's intercepts have the shape {np.shape(intercepts)}; "
                f"expected {(count, objective.n_outputs)}"
            )
        if objective.l1_ratio or sparse.issparse(coefs):
            flat = coefs if sparse.issparse(coefs) else np.reshape(coefs, expected)
            coefs = sparse.csr_array(flat, dtype=np.float64, copy=True)
            coefs.sum_duplicates()
            coefs.eliminate_zeros()
        else:
            coefs = np.array(coefs, np.float64).reshape(expected)
        return Points(coefs, np.array(intercepts, np.float64).reshape(count, -1))

    @staticmethod
    def of_iterate(objective: Objective, w: Array) -> Points:
        coef, intercept = objective.split(w)
        return Points.of(objective, coef.reshape(1, -1), intercept, 1)

    @staticmethod
    def joined(pieces: Iterable[Points]) -> Points:
        coefs, intercepts = zip(*pieces, strict=True)
        stacked = sparse.vstack(coefs, format="csr") if sparse.issparse(coefs[0]) else np.vstack(coefs)
        return Points(stacked, np.vstack(intercepts))

    @property
    def nonzeros(self) -> Array:
        return (self.coefs != 0).sum(axis=1)

    def at(self, index: int) -> Points:
        return Points(self.coefs[[index]], self.intercepts[[index]])

    def w(self, objective: Objective, index: int) -> Array:
        return objective.pack(_dense(self.coefs[[index]]), self.intercepts[index])

    def uncentred(self, offset: Array) -> Points:
        """The same models for X, if these were fitted to X - offset."""
        shifts = self.coefs.reshape((-1, len(offset))) @ offset
        return Points(self.coefs, self.intercepts - np.reshape(shifts, self.intercepts.shape))


def path_costs(
    objective: Objective, points: Points, alphas: Array, held_out: Indices | None
) -> tuple[Array, Array | None]:
    """F at each point, on the rows that are not `held_out`; and the mean log loss on those that are."""
    weights = np.zeros((2, objective.n_samples))
    weights[0] = objective.sample_weight
    if held_out is not None:
        weights[1, held_out], weights[0, held_out] = weights[0, held_out], 0.0
    with np.errstate(all="ignore"):
        objective, points = _without_offsets(objective, points)
        losses = _summed_losses(objective, points, weights) / weights.sum(axis=1, keepdims=True)
        absolute, squares = abs(points.coefs).sum(axis=1), (points.coefs**2).sum(axis=1)
        costs = losses[0] + alphas * (objective.l1_ratio * absolute + (1 - objective.l1_ratio) / 2 * squares)
    return _finite_or_inf(costs), None if held_out is None else _finite_or_inf(losses[1])


def _without_offsets(objective: Objective, points: Points) -> tuple[Objective, Points]:
    """The same problem and models, less any offset in a column that is large enough to cost digits."""
    centring = Centring(objective)
    if centring.problem is objective:
        return objective, points
    moved = (centring.inward(points.w(objective, index)) for index in range(len(points.intercepts)))
    return centring.problem, Points(points.coefs, np.array([objective.split(w)[1] for w in moved]))


def _summed_losses(objective: Objective, points: Points, weights: Array) -> Array:
    """For each row of `weights`, the weighted sum of the log losses at each point."""
    X, outputs = objective.X, objective.n_outputs
    coefs = points.coefs.reshape((-1, objective.n_features))  # a row for each point and output
    if sparse.issparse(coefs):
        coefs = sparse.csr_array(coefs)
        used = np.unique(coefs.indices)
        if 2 * len(used) < objective.n_features:
            X, coefs = X[:, used], coefs[:, used]
    step = max(BLOCK_VALUES // (max(X.shape) * outputs), 1)
    sums = []
    for first in range(0, len(points.intercepts), step):
        margins = _product(X, coefs[first * outputs : (first + step) * outputs])
        margins = margins.reshape(objective.n_samples, -1, outputs) + points.intercepts[first : first + step]
        sums.append(weights @ _log_losses(margins, objective.y))
    return np.hstack(sums)


def _product(X: Any, coefs: Any) -> Array:
    """X @ coefs'"""
    if sparse.issparse(X) and sparse.issparse(coefs) and coefs.nnz < FEW_NONZEROS * np.prod(coefs.shape):
        return (X @ coefs.T).toarray()
    return X @ _dense(coefs).T


def _log_losses(margins: Array, y: Indices) -> Array:
    """Of each row at each point. `margins` has the shape (rows, points, outputs)."""
    if margins.shape[2] == 1:
        against = margins[:, :, 0] * np.where(y == 1, -1.0, 1.0)[:, None]
        return np.maximum(against, 0.0) + np.log1p(np.exp(-np.abs(against)))
    margins = margins - margins.max(axis=2, keepdims=True)
    return np.log(np.exp(margins).sum(axis=2)) - margins[np.arange(len(y)), :, y]


def _dense(matrix: Any) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def _finite_or_inf(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.inf)
