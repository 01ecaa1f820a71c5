"""`lb.LogitClassifier`."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from math import inf, isfinite, nan
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import assert_all_finite

from logitbench.contract import Solver
from logitbench.errors import InputError
from logitbench.estimator import inputs, parameters
from logitbench.estimator.linear_model import LinearModel
from logitbench.estimator.progress import announce_compilation
from logitbench.estimator.single_fit import solve
from logitbench.estimator.threads import limited_threads
from logitbench.estimator.training import Training
from logitbench.optimum import LEAST_TOL
from logitbench.problem import Array

DEFAULT_C = 1.0


class LogitClassifier(LinearModel):
    """Logistic regression that stops when a dual point proves that it is within `tol` of the optimum.

    Parameters
    ----------
    penalty : "l2", "l1", "elasticnet", or "none" (also None)
        By default it follows `l1_ratio`, as in scikit-learn, and is "l2" without one.
    alpha, C, alpha_ratio : float
        The strength; give at most one. `alpha` multiplies the penalty beside the mean loss. `C` is
        scikit-learn's, and 1 by default. `alpha_ratio` is a share of the smallest alpha that gives w = 0.
    l1_ratio : float
        The l1 share of the penalty: 0 is l2 and 1 is the lasso. With "elasticnet" it is 0.5 by default.
    solver : str or Solver
        Any name in `logitbench list`, or any of scikit-learn's.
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
    n_jobs : int
        The most threads to use. By default, and with -1, as many as BLAS may.
    verbose : int
        If positive, print progress to standard error.
    dual, intercept_scaling
        Accepted so that code written for LogisticRegression runs. `dual` does not change the optimum, and
        the intercept is never penalised.

    Attributes
    ----------
    coef_, intercept_, classes_, n_features_in_, feature_names_in_
        As in scikit-learn's LogisticRegression.
    n_iter_ : array of shape (1,), or (n_classes,) for one-vs-rest
    alpha_, C_, l1_ratio_ : float
        The penalty that was fitted, with its strength on both scales.
    gap_ : float
        The proven bound on the gap.
    n_passes_ : float
        The work done, in passes over X; NaN if the solver does not report it.
    """

    def __init__(
        self,
        penalty: str | None = "auto",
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
        n_jobs: int | None = None,
        verbose: int = 0,
        dual: bool = False,
        intercept_scaling: float = 1,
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
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.dual = dual
        self.intercept_scaling = intercept_scaling

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        l1_ratio = self._checked_l1_ratio()
        announce_compilation()
        X = inputs.training_matrix(self, X)
        training = Training.of(
            X,
            y,
            sample_weight=sample_weight,
            class_weight=self.class_weight,
            fit_intercept=self.fit_intercept,
            multiclass=self.multiclass,
            seed=parameters.seed(self.random_state),
        )
        # `auto` finds a bad value as it sizes up the columns, without a pass of its own.
        if self.solver != "auto":
            self._check_finite(X)
        with limited_threads(self.n_jobs):
            alpha, C = self._strength(training, l1_ratio)
            fit = solve(
                training,
                alpha,
                l1_ratio or 0.0,
                self.tol,
                solver=self.solver,
                options=self.solver_options,
                max_iter=self.max_iter,
                start=self._start(training),
                verbose=bool(self.verbose),
            )
        if not isfinite(fit.gap):
            self._check_finite(X)
            raise InputError(
                f"The solver {self.solver!r} diverged. Scale the columns, or take smaller steps."
            )
        self.coef_, self.intercept_ = fit.coef, fit.intercept
        self.classes_, self._is_ovr = training.classes, training.is_ovr
        self.alpha_, self.C_, self.l1_ratio_ = alpha, C, l1_ratio or 0.0
        self.gap_, self.n_iter_, self.n_passes_ = fit.gap, fit.steps, fit.passes
        self._warn(fit.separated_rows)
        return self

    def sparsify(self) -> Self:
        """Store `coef_` as a sparse matrix, which makes the pickle of a lasso smaller."""
        self._check_fitted()
        self.coef_ = sparse.csr_array(self.coef_)
        return self

    def densify(self) -> Self:
        """Store `coef_` as an array again."""
        self._check_fitted()
        self.coef_ = self._dense_coef()
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if hasattr(self, "gap_") and not hasattr(self, "C_"):
            self._recover_penalty()

    def _recover_penalty(self) -> None:
        """Version 0.1.0 kept neither the fitted strength nor the total weight that relates alpha to C."""
        l1_ratio = parameters.l1_share(self._given_penalty, self.l1_ratio)
        self.l1_ratio_ = l1_ratio or 0.0
        if l1_ratio is None:
            self.alpha_, self.C_ = 0.0, inf
        elif self.alpha is None and self.alpha_ratio is None:
            self.alpha_, self.C_ = nan, float(self.C or DEFAULT_C)
        else:
            self.alpha_, self.C_ = nan if self.alpha is None else float(self.alpha), nan

    def _l1_ratio_in_effect(self) -> Any:
        return self.l1_ratio

    def _checked_l1_ratio(self) -> float | None:
        """Check every parameter. The result is None if there is no penalty."""
        parameters.check_values(vars(self))
        parameters.check_intercept_scaling(self)
        if [self.alpha, self.C, self.alpha_ratio].count(None) < 2:
            raise InputError("Give only one of alpha, C and alpha_ratio.")
        l1_ratio = parameters.l1_share(self._given_penalty, self.l1_ratio)
        if self.alpha_ratio is not None and l1_ratio == 0:
            raise InputError("alpha_ratio needs an l1 term: no l2 penalty makes every coefficient zero.")
        return None if self.alpha == 0 or inf == self.C else l1_ratio

    def _check_finite(self, X: Any) -> None:
        assert_all_finite(X, input_name="X", estimator_name=type(self).__name__)

    def _strength(self, training: Training, l1_ratio: float | None) -> tuple[float, float]:
        """alpha and C."""
        if l1_ratio is None:
            return 0.0, inf
        objective = training.objective
        alpha, _ = objective.strength(
            "elasticnet", l1_ratio, self.alpha, self.C, self.alpha_ratio, ovr=training.is_ovr
        )
        if self.alpha is None and self.alpha_ratio is None:
            return alpha, float(self.C or DEFAULT_C)
        return float(alpha), 1 / (alpha * objective.total_weight) if alpha else inf

    def _start(self, training: Training) -> tuple[Array, Array] | None:
        if not (self.warm_start and hasattr(self, "coef_")):
            return None
        coef, n_outputs = self._dense_coef(), training.objective.n_outputs
        has_same_classes = np.array_equal(training.classes, getattr(self, "classes_", training.classes))
        if not has_same_classes or coef.shape != (n_outputs, self.n_features_in_):
            raise InputError("warm_start needs the classes and the number of columns of the last fit.")
        return coef, np.asarray(getattr(self, "intercept_", np.zeros(n_outputs)))

    def _warn(self, separated_rows: int) -> None:
        if separated_rows:
            message = (
                f"The classes are separable in {separated_rows:,} rows, so with no penalty there is no "
                "optimum: some coefficients grow without bound. Use a penalty."
            )
        elif self.gap_ > max(self.tol, LEAST_TOL):
            message = (
                f"The solver {self.solver!r} ended after {self.n_iter_.max():,} iterations, short of "
                f"tol={self.tol:g}: the gap may be as large as {self.gap_:.1e}."
            )
            if self.solver != "auto":
                message += " The default, solver='auto', usually gets there, and sooner."
        else:
            return
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
