"""F(w, b) = weighted mean log loss + alpha * (r |w|_1 + (1 - r)/2 |w|^2)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from logitbench.kernels import Array, Indices
from logitbench.kernels.threads import add_in_parts
from logitbench.problem.definition import Definition
from logitbench.problem.hessian import exact_hessian
from logitbench.problem.point import Point
from logitbench.problem.sweep import sweep


class Objective(Definition):
    """One logistic regression problem, with its values, derivatives and predictions at any w.

    `Definition` has its data and the layout of w. Methods that take w also take a `Point`.
    """

    # Values and derivatives

    def z(self, w: Array) -> Array:
        """The margins X w + b, with a row for each output."""
        coef, intercept = self.split(w)
        if w[0] or np.count_nonzero(coef):
            return self.design.times(coef, intercept)
        z = np.empty((self.n_outputs, self.n_samples))  # most solvers start here
        z[:] = intercept[:, None] if self.fit_intercept else 0.0
        return z

    def margins(self, w: Array) -> Array:
        """X w + b, with a column for each output."""
        return self.z(np.ascontiguousarray(w, np.float64)).T

    def pull_back(self, residuals: Array, dtype: Any = np.float64) -> Array:
        """The transpose of `z`: residuals @ X, and then their sums."""
        correlations = self.design.transposed_times(residuals).reshape(-1)
        if not self.fit_intercept:
            return correlations.astype(dtype, copy=False)
        return np.concatenate((correlations, np.add.reduce(residuals, 1)), dtype=dtype)

    def point(self, w: Array, margins: Array) -> Point:
        """The point w, whose margins are known: this takes no pass over X."""
        return self.point_from(w, np.ascontiguousarray(margins.T, np.float64))

    def point_from(self, w: Array, z: Array) -> Point:
        residuals = np.empty(z.shape)
        return self.known_point(w, z, residuals, self.loss.evaluate(z, residuals))

    def known_point(self, w: Array, z: Array, residuals: Array, loss: float) -> Point:
        absolute, squares = self.regulariser.parts(w)
        point = vars(self)["_last"] = Point(w, z, residuals, loss, loss + squares, loss + squares + absolute)
        return point

    @property
    def sweeps_once(self) -> bool:
        """Whether `evaluate` is cheaper than a value and then a gradient."""
        return self.n_outputs == 1 and self.design.by_rows and not self.is_sparse

    def evaluate(self, w: Array) -> Point:
        """The point w with the loss's gradient. The caller must not change w afterwards."""
        if not self.sweeps_once:
            point = self.point_from(w, self.z(w))
            self.loss_gradient(point)
            return point
        n, design = self.n_samples, self.design
        z, residuals, sums = np.empty((1, n)), np.empty((1, n)), np.zeros(self.n_features + 2)
        add_in_parts(self.nnz / 4, n, sweep, sums, design.matrix, w, self.y, self.loss.weights, z, residuals)
        design.meter.work += 2 * self.nnz
        point = self.known_point(w, z, residuals, sums.item(-1))
        point.loss_gradient = sums[: self.size]
        return point

    def at(self, w: Array | Point, with_gradient: bool = False) -> Point:
        """The point w. The last one is remembered, so a value and then a gradient share their pass."""
        if isinstance(w, Point):
            return w
        if self._last is not None and (w is self._last.w or np.array_equal(w, self._last.w)):
            return self._last
        w = np.array(w, np.float64)
        if w.shape != (self.size,):
            raise ValueError(f"w has the shape {w.shape}, not ({self.size},)")
        is_worth_a_sweep = with_gradient and w[: self.n_coefficients].any()
        return self.evaluate(w) if is_worth_a_sweep else self.point_from(w, self.z(w))

    def value(self, w: Array | Point) -> float:
        """All of F."""
        return self.at(w).cost

    def loss_gradient(self, point: Point) -> Array:
        if point.loss_gradient is None:
            point.loss_gradient = self.pull_back(point.residuals)
        return point.loss_gradient

    def gradient(self, w: Array | Point) -> Array:
        """The gradient of the smooth part: the loss and the l2 term."""
        point = self.at(w, with_gradient=True)
        if point.gradient is None:
            point.gradient = self.regulariser.smooth_gradient(point.w, self.loss_gradient(point))
        return point.gradient if point is w else point.gradient.copy()

    def value_and_gradient(self, w: Array | Point) -> tuple[float, Array]:
        """Both of the smooth part."""
        gradient = self.gradient(w)
        return self.at(w).smooth, gradient

    def prox(self, w: Array, step: float) -> Array:
        """The proximal map of step times the l1 term."""
        return self.regulariser.prox(np.asarray(w, np.float64), float(step))

    def hessian(self, w: Array | Point) -> Array:
        """The Hessian of the smooth part."""
        hessian, penalised = exact_hessian(self, self.at(w).residuals), np.arange(self.n_coefficients)
        hessian[penalised, penalised] += self.l2
        return hessian

    def hessian_operator(self, w: Array | Point) -> Callable[[Array], Array]:
        of_rows = self.loss.hessian_operator(self.at(w).residuals)
        return lambda v: self.regulariser.smooth_gradient(v, self.pull_back(of_rows(self.z(v))))

    def hessian_vector(self, w: Array | Point, v: Array) -> Array:
        return self.hessian_operator(w)(np.ascontiguousarray(v, np.float64))

    def row_lipschitz(self) -> Array:
        """A Lipschitz constant of the gradient of each row's loss, before its weight."""
        lengths = self.design.row_moments(np.ones(self.n_features))[1]
        return self.loss.largest_curvature * (lengths + (1.0 if self.fit_intercept else 0.0))

    @property
    def lipschitz(self) -> float:
        """A Lipschitz constant of the gradient, from the top eigenvalue of X'X."""
        return max(self.loss.largest_curvature * self.workspace.top_eigenvalue(self) + self.l2, 1e-300)

    # Predictions

    def probabilities(self, w: Array | Point) -> Array:
        from scipy.special import softmax

        return softmax(self.loss.class_margins(self.at(w).z), axis=0).T

    def predict(self, w: Array | Point) -> Indices:
        z = self.at(w).z
        return (z[0] > 0).astype(np.intp) if self.n_outputs == 1 else z.argmax(axis=0)
