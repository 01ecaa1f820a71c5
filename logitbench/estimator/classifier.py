from __future__ import annotations

import warnings
from collections.abc import Mapping
from math import inf, isfinite
from typing import Any, Self

import numpy as np
from scipy.special import log_expit, log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import assert_all_finite
from sklearn.utils.validation import check_is_fitted

from logitbench.contract import Solver
from logitbench.errors import InputError
from logitbench.estimator import inputs
from logitbench.estimator.fitting import fit_with
from logitbench.kernels.threads import own_threads
from logitbench.problem import Array, Design, Objective
from logitbench.problem.design import Meter


class LogitClassifier(ClassifierMixin, BaseEstimator):
    """Logistic regression that stops when a dual point proves that it is within `tol` of the optimum.

    Parameters
    ----------
    penalty : "l2", "l1", "elasticnet", or "none" (also None)
    alpha, C, alpha_ratio : float
        The strength; give at most one. `alpha` multiplies the penalty beside the mean loss. `C` is
        scikit-learn's, and 1 by default. `alpha_ratio` is a share of the smallest alpha that gives w = 0.
    l1_ratio : float
        The l1 share of "elasticnet", 0.5 by default.
    solver : str or Solver
        Any name in `logitbench list`.
    solver_options : dict
    fit_intercept : bool
    multiclass : "multinomial" or "ovr"
    tol : float
        The gap wanted: (F - F*) / F0, where F0 is the cost of the best model with no coefficients.
    max_iter : int
        By default "auto" has no limit, and any other solver 10,000 iterations.
    class_weight : dict or "balanced"
    warm_start : bool
        Begin at the last fit's coefficients.
    random_state : int, RandomState or None
        Seeds the solver. None is the seed 0, so that fits repeat.

    Attributes
    ----------
    coef_, intercept_, classes_, n_features_in_, feature_names_in_
        As in scikit-learn's LogisticRegression.
    n_iter_ : array of shape (1,), or (n_classes,) for one-vs-rest
    gap_ : float
        The proven bound on the gap.
    n_passes_ : float
        The work done, in passes over X; NaN if the solver does not report it.
    """

    coef_: Array

    def __init__(
        self,
        penalty: str | None = "l2",
        *,
        alpha: float | None = None,
        C: float | None = None,
        alpha_ratio: float | None = None,
        l1_ratio: float | None = None,
        solver: str | Solver = "auto",
        solver_options: Mapping[str, Any] | None = None,
        fit_intercept: bool = True,
        multiclass: str = "multinomial",
        tol: float = 1e-8,
        max_iter: int | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        warm_start: bool = False,
        random_state: Any = None,
    ) -> None:
        self.penalty = penalty
        self.alpha = alpha
        self.C = C
        self.alpha_ratio = alpha_ratio
        self.l1_ratio = l1_ratio
        self.solver = solver
        self.solver_options = solver_options
        self.fit_intercept = fit_intercept
        self.multiclass = multiclass
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        inputs.check_parameters(self)
        X, y = inputs.training_data(self, X, y)
        classes, codes = inputs.encode(y)
        weights = inputs.row_weights(sample_weight, self.class_weight, classes, codes)
        objective = self._objective(X, codes, weights, len(classes))
        is_ovr = self.multiclass == "ovr" and len(classes) > 2
        problems = objective.one_vs_rest() if is_ovr else [objective]
        if self.warm_start and hasattr(self, "coef_"):
            problems = self._warm_started(problems, classes)

        # The check below names the cause of any NaN.
        with (
            np.errstate(invalid="ignore", over="ignore"),
            own_threads(objective.nnz * (self.solver == "auto")),
        ):
            fits = [
                fit_with(self.solver, self.solver_options, problem, self.tol, self.max_iter)
                for problem in problems
            ]
        if not all(isfinite(fit.width) for fit in fits):
            assert_all_finite(X, input_name="X", estimator_name=type(self).__name__)
            raise InputError(
                f"The solver {self.solver!r} diverged. Scale the columns, or take smaller steps."
            )
        parts = [fit.objective.split(fit.point.w) for fit in fits]
        self.coef_, intercepts = map(np.concatenate, zip(*parts, strict=True)) if is_ovr else parts[0]
        self.intercept_ = intercepts if self.fit_intercept else np.zeros(len(self.coef_))
        if objective.n_outputs > 1 and not is_ovr:  # softmax ignores a common shift
            self.intercept_ = self.intercept_ - sum(self.intercept_.tolist()) / len(classes)
        self.classes_, self.n_iter_, self._is_ovr = classes, np.array([fit.steps for fit in fits]), is_ovr
        self.gap_ = max(max(fit.width, 0.0) / fit.objective.null_cost for fit in fits)
        self.n_passes_ = sum(np.nan if (passes := fit.objective.passes) is None else passes for fit in fits)
        self._warn(max(fit.separated_rows for fit in fits))
        return self

    def _objective(self, X: Any, codes: Any, weights: Array | None, n_classes: int) -> Objective:
        seed = inputs.seed(self.random_state)
        objective = Objective(
            X, codes, fit_intercept=self.fit_intercept, sample_weight=weights, n_classes=n_classes, seed=seed
        )
        penalty = self.penalty or "none"
        # A bad value makes every gradient NaN, so `auto` finds it without a pass of its own.
        if self.solver != "auto" or penalty == "none" or self.alpha_ratio is not None:
            assert_all_finite(X, input_name="X", estimator_name=type(self).__name__)
        strengths = self.l1_ratio, self.alpha, self.C, self.alpha_ratio
        return objective.with_penalty(*objective.strength(penalty, *strengths, ovr=self.multiclass == "ovr"))

    def _warm_started(self, problems: list[Objective], classes: Any) -> list[Objective]:
        if not np.array_equal(classes, self.classes_) or self.coef_.shape[1] != self.n_features_in_:
            raise InputError("warm_start needs the classes and the number of columns of the last fit.")
        earlier = (np.split(values, len(problems)) for values in (self.coef_, self.intercept_))
        return [
            problem.on(problem.design, start=problem.pack(coef, intercept))
            for problem, coef, intercept in zip(problems, *earlier, strict=True)
        ]

    def _warn(self, separated_rows: int) -> None:
        if separated_rows:
            message = (
                f"The classes are separable in {separated_rows:,} rows, so with no penalty there is no "
                "optimum: some coefficients grow without bound. Use a penalty."
            )
        elif self.gap_ > self.tol:
            message = (
                f"The solver {self.solver!r} ended after {self.n_iter_.max():,} iterations, short of "
                f"tol={self.tol:g}: the gap may be as large as {self.gap_:.1e}."
            )
        else:
            return
        warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def decision_function(self, X: Any) -> Array:
        """The margins: shape (n,) for two classes, else (n, n_classes)."""
        check_is_fitted(self, "coef_")
        X = inputs.new_data(self, X)
        margins = Design.of(X, Meter()).dot(self.coef_)
        if not -inf < margins.sum() < inf:
            assert_all_finite(X, input_name="X", estimator_name=type(self).__name__)
        margins += self.intercept_
        return margins[:, 0] if len(self.coef_) == 1 else margins

    def predict(self, X: Any) -> Any:
        margins = self.decision_function(X)
        return self.classes_[(margins > 0).astype(np.intp) if margins.ndim == 1 else margins.argmax(axis=1)]

    def predict_log_proba(self, X: Any) -> Array:
        margins = self.decision_function(X)
        if margins.ndim == 1:
            return log_expit(np.column_stack([-margins, margins]))
        return log_softmax(log_expit(margins) if self._is_ovr else margins, axis=1)

    def predict_proba(self, X: Any) -> Array:
        return np.exp(self.predict_log_proba(X))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
