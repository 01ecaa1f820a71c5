"""F(w, b) = weighted mean log loss + alpha * (r |w|_1 + (1 - r)/2 |w|^2)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from math import log
from typing import Any

import numpy as np

from logitbench.errors import InputError
from logitbench.kernels import Array, Indices
from logitbench.kernels.threads import summed
from logitbench.problem.design import Design, Meter, read_only
from logitbench.problem.hessian import assemble, top_eigenvalue
from logitbench.problem.losses import binary_sweep, loss_for, second_derivative
from logitbench.problem.penalty import Penalty, add_penalty_and_intercepts
from logitbench.problem.point import Point
from logitbench.problem.prior import Prior, class_prior

CACHE_VALUES = 500_000  # a dense X beyond this size is worth reading once for both value and gradient


class Objective:
    """One logistic regression problem. `w` is flat: the coefficients, output by output, then the intercepts.

    Making one derives nothing from X, so whatever a solver needs of X is done on the solver's clock.
    Methods that take w also take a `Point`.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        alpha: float = 0.0,
        l1_ratio: float = 0.0,
        fit_intercept: bool = True,
        sample_weight: Any = None,
        n_classes: int | None = None,
        seed: int | None = 0,
        start: Array | None = None,
    ) -> None:
        self.design = X if isinstance(X, Design) else Design.of(X, Meter())
        self.n_samples, self.n_features = self.design.n, self.design.p
        self.is_sparse, self.nnz = self.design.is_sparse, self.design.nnz
        self.y: Indices = read_only(np.ascontiguousarray(y, np.int32))
        self.n_classes = n_classes or max(int(self.y.max()) + 1, 2)
        self.n_outputs = 1 if self.n_classes == 2 else self.n_classes
        if self.y.shape != (self.n_samples,):
            raise InputError("y must hold a label for each row of X")
        self._given_weight = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        if self._given_weight is None:
            self.total_weight, weights = float(self.n_samples), np.full(self.n_samples, 1 / self.n_samples)
        elif self._given_weight.shape == self.y.shape:
            self.total_weight = float(self._given_weight.sum())
            weights = self._given_weight / self.total_weight
        else:
            raise InputError("sample_weight must hold a weight for each row of X")
        self._prior = Prior(*class_prior(self.y, weights, self.n_classes))
        if self._prior.entropy == -1:  # kernels index with the labels unchecked
            raise InputError(f"y must hold labels from 0 to {self.n_classes - 1}")
        self.class_shares = self._prior.shares
        self.fit_intercept, self.seed = bool(fit_intercept), seed
        self.n_coefficients = self.n_outputs * self.n_features
        self.size = self.n_coefficients + self.n_outputs * self.fit_intercept
        self.loss = loss_for(self.y, weights, self.n_classes)
        self.warm_start = start
        self._read_x = self._reported = False
        self.alpha, self.l1_ratio = float(alpha), float(l1_ratio)
        self.l1, self.l2 = self.alpha * self.l1_ratio, self.alpha * (1 - self.l1_ratio)
        self.regulariser = Penalty(self.l1, self.l2, self.n_coefficients)
        self._last: Point | None = None

    # What the problem is

    @property
    def X(self) -> Any:
        self._read_x = True
        return self.design.matrix

    @cached_property
    def sample_weight(self) -> Array:
        return read_only(np.ones(self.n_samples) if self._given_weight is None else self._given_weight)

    @property
    def is_weighted(self) -> bool:
        return self._given_weight is not None and bool((self._given_weight != 1).any())

    @property
    def penalty(self) -> str:
        return ("none", "l2", "l1", "elasticnet")[2 * (self.l1 > 0) + (self.l2 > 0)]

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @property
    def null_cost(self) -> float:
        """F0, the cost of the best model with no coefficients."""
        return self._prior.entropy if self.fit_intercept else log(self.n_classes)

    def null_model(self) -> Array:
        w = self.zeros()
        if self.fit_intercept:
            w[self.n_coefficients :] = self._prior.margins
        return w

    @cached_property
    def first_point(self) -> Point:
        """The warm start if there is one, and else the best model with no coefficients."""
        if self.warm_start is not None:
            return self.at(self.warm_start)
        w, margins = self.null_model(), np.empty((self.n_samples, self.n_outputs))
        margins[:] = self._prior.margins if self.fit_intercept else 0.0
        return self.point(w, margins)

    def alpha_max(self, l1_ratio: float = 1.0) -> float:
        """The smallest alpha at which every coefficient is zero."""
        gradient = self.gradient(self.null_model())[: self.n_coefficients]
        return float(np.abs(gradient).max()) / l1_ratio

    def strength(
        self,
        penalty: str,
        l1_ratio: float | None = 0.5,
        alpha: float | None = None,
        C: float | None = None,
        alpha_ratio: float | None = None,
        ovr: bool = False,
    ) -> tuple[float, float]:
        """alpha and l1_ratio on this data, for a penalty whose strength is given in any of the three ways."""
        if penalty == "none":
            return 0.0, 0.0
        ratio = {"l2": 0.0, "l1": 1.0}.get(penalty, 0.5 if l1_ratio is None else l1_ratio)
        if alpha_ratio is not None:
            problems = self.one_vs_rest() if ovr and self.n_classes > 2 else [self]
            alpha = alpha_ratio * max(problem.alpha_max(ratio) for problem in problems)
        return (1 / ((1.0 if C is None else C) * self.total_weight) if alpha is None else alpha), ratio

    # Related problems

    def fresh(self, layout: str | None = None, **changes: Any) -> Objective:
        """The same problem, but for `changes`, with nothing remembered and no work counted.

        A warm start is not kept: give it again as `start`.
        """
        design = self.design if layout is None else self.design.laid_out(layout == "rows")
        return self.on(Design.of(design.matrix, Meter()), **changes)

    def on(self, design: Design, **changes: Any) -> Objective:
        """This problem on another design matrix, whose meter counts the work."""
        same: dict[str, Any] = {
            "y": self.y,
            "alpha": self.alpha,
            "l1_ratio": self.l1_ratio,
            "fit_intercept": self.fit_intercept,
            "sample_weight": self._given_weight,
            "n_classes": self.n_classes,
            "seed": self.seed,
        }
        return Objective(design, **same | changes)

    def with_penalty(self, alpha: float, l1_ratio: float) -> Objective:
        """This problem at another strength. The two count their work together."""
        return self.on(self.design, alpha=alpha, l1_ratio=l1_ratio)

    def on_rows(self, rows: Indices) -> Objective:
        """This problem on a copy of some of its rows."""
        weights = None if self._given_weight is None else self._given_weight[rows]
        return self.on(self.design.rows(rows), y=self.y[rows], sample_weight=weights)

    def one_vs_rest(self) -> list[Objective]:
        return [self.fresh(y=self.y == k, n_classes=2) for k in range(self.n_classes)]

    # Work

    def count_passes(self, passes: float) -> None:
        """Report work done on X directly. One pass is nnz(X) multiply-adds."""
        self._reported = True
        self.design.meter.work += passes * self.nnz

    @property
    def passes(self) -> float | None:
        return None if self._read_x and not self._reported else self.design.meter.work / max(self.nnz, 1)

    # The layout of w

    def zeros(self) -> Array:
        return np.zeros(self.size)

    def start(self) -> Array:
        """Where a solver should begin: at zero, unless the estimator was asked for a warm start."""
        return self.zeros() if self.warm_start is None else self.warm_start.copy()

    def pack(self, coef: Any, intercept: Any = 0.0) -> Array:
        w = np.empty(self.size)
        w[: self.n_coefficients] = np.reshape(coef, self.n_coefficients)
        if self.fit_intercept:
            w[self.n_coefficients :] = np.ravel(intercept)
        return w

    def split(self, w: Array) -> tuple[Array, Array]:
        """Views of the coefficients, a row for each output, and of the intercepts (empty if none)."""
        return w[: self.n_coefficients].reshape(self.n_outputs, -1), w[self.n_coefficients :]

    def unpack(self, w: Array) -> tuple[Array, Any]:
        """Shapes (p,) and () for two classes, else (K, p) and (K,). Absent intercepts are zero."""
        coef, intercept = self.split(np.asarray(w))
        intercept = intercept if self.fit_intercept else np.zeros(self.n_outputs)
        return (coef[0], intercept[0]) if self.n_outputs == 1 else (coef, intercept)

    # Values and derivatives

    def margins(self, w: Array) -> Array:
        """X w + b, with a column for each output."""
        coef, intercept = self.split(w)
        # Most solvers start where every coefficient is zero.
        used = w[0] or coef.any()
        margins = self.design.dot(coef) if used else np.zeros((self.n_samples, self.n_outputs))
        if self.fit_intercept:
            margins += intercept
        return margins

    def pull_back(self, residuals: Array, w: Array, correlations: Array | None = None) -> Array:
        """The transpose of `margins` applied to `residuals`, plus l2 * w on the coefficients."""
        if correlations is None:
            correlations = self.design.transposed_dot(residuals)
        return add_penalty_and_intercepts(correlations, residuals, w, self.l2)

    def point(self, w: Array, margins: Array, evaluated: Sequence[Any] | None = None) -> Point:
        """The point w, whose margins are known: this takes no pass over X."""
        loss, residuals, curvature = evaluated or self.loss.evaluate(margins)
        absolute, squares = self.regulariser.parts(w)
        self._last = Point(w, margins, loss, residuals, curvature, loss + squares, loss + squares + absolute)
        return self._last

    @property
    def sweeps_once(self) -> bool:
        """Whether `at(w, with_gradient=True)` is cheaper than its two passes apart."""
        has_dense_rows = self.design.by_rows and self.design.is_exact and not self.is_sparse
        return has_dense_rows and self.nnz > CACHE_VALUES and self.n_outputs == 1

    def at(self, w: Array | Point, with_gradient: bool = False) -> Point:
        """The point w. The last one is remembered, so a value and then a gradient share their pass."""
        if isinstance(w, Point):
            return w
        if self._last is not None and (w is self._last.w or np.array_equal(w, self._last.w)):
            return self._last
        w = np.array(w, np.float64)
        if w.shape != (self.size,):
            raise ValueError(f"w has the shape {w.shape}, not ({self.size},)")
        if not (with_gradient and self.sweeps_once):
            return self.point(w, self.margins(w))
        out = np.empty((3, self.n_samples, 1))
        arguments = self.design.matrix, *self.unpack(w), self.y, self.loss.weights, out
        sums = summed(self.nnz / 4, self.n_samples, binary_sweep, *arguments)
        self.design.meter.work += 2 * self.nnz
        point = self.point(w, out[0], (sums[-1], out[1], out[2]))
        point.gradient = self.pull_back(point.residuals, w, sums[None, :-1])
        return point

    def value(self, w: Array | Point) -> float:
        """All of F."""
        return self.at(w).cost

    def gradient(self, w: Array | Point) -> Array:
        """The gradient of the smooth part: the loss and the l2 term."""
        point = self.at(w, with_gradient=True)
        if point.gradient is None:
            point.gradient = self.pull_back(point.residuals, point.w)
        return point.gradient if point is w else point.gradient.copy()

    def value_and_gradient(self, w: Array | Point) -> tuple[float, Array]:
        """Both of the smooth part."""
        gradient = self.gradient(w)
        return self.at(w).smooth, gradient

    def slack(self, point: Point) -> float:
        """The duality gap at the fitted probabilities, were the intercepts at their best."""
        if point.slack is None:
            point.slack = self.regulariser.slack(point.w, self.gradient(point))
        return point.slack

    def slope(self, point: Point, direction: Array) -> float:
        """Of F along `direction`, taking the l1 term by its chord to the unit step."""
        return float(self.gradient(point) @ direction) + self.regulariser.along(point.w, direction)[0]

    def curvature_along(self, point: Point, direction: Array) -> float:
        """The second derivative of the smooth part."""
        of_loss = second_derivative(point.curvature, *self.loss.for_kernels[1:], self.margins(direction))
        return of_loss + self.regulariser.along(point.w, direction)[2]

    def prox(self, w: Array, step: float) -> Array:
        """The proximal map of step times the l1 term."""
        return self.regulariser.prox(np.asarray(w, np.float64), float(step))

    def hessian(self, w: Array | Point, origin: Array | None = None) -> Array:
        """The Hessian of the smooth part; with `origin`, that of the same problem on X - origin."""
        origin = np.zeros(self.n_features) if origin is None else origin
        grams = (self.design.gram(weights, origin) for weights in self.loss.pairs(self.at(w).curvature))
        return assemble(grams, self.n_outputs, self.n_features, self.fit_intercept, self.l2)

    def hessian_operator(self, w: Array | Point) -> Callable[[Array], Array]:
        curvature = self.at(w).curvature
        return lambda v: self.pull_back(self.loss.times(curvature, self.margins(v)), v)

    def hessian_vector(self, w: Array | Point, v: Array) -> Array:
        return self.hessian_operator(w)(np.asarray(v, np.float64))

    def row_lipschitz(self) -> Array:
        """A Lipschitz constant of the gradient of each row's loss, before its weight."""
        return self.loss.largest_curvature * (self.design.row_norms() + self.fit_intercept)

    @cached_property
    def lipschitz(self) -> float:
        """A Lipschitz constant of the gradient, from the top eigenvalue of X'X."""
        plain = self.on(self.design, y=np.zeros_like(self.y), n_classes=2, alpha=0.0)
        weights = self.loss.weights[:, None]
        largest = top_eigenvalue(lambda v: plain.pull_back(weights * plain.margins(v), v), plain.size)
        return max(self.loss.largest_curvature * largest + self.l2, 1e-300)

    # Predictions

    def probabilities(self, w: Array | Point) -> Array:
        from scipy.special import softmax

        return softmax(self.loss.class_margins(self.at(w).margins), axis=1)

    def predict(self, w: Array | Point) -> Indices:
        margins = self.at(w).margins
        return (margins[:, 0] > 0).astype(np.intp) if self.n_outputs == 1 else margins.argmax(axis=1)
