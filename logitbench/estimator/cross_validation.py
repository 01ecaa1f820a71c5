"""`lb.LogitClassifierCV`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.metrics import get_scorer
from sklearn.utils import assert_all_finite

from logitbench.errors import InputError, unknown_name
from logitbench.estimator import inputs, parameters
from logitbench.estimator.classifier import LogitClassifier
from logitbench.estimator.folds import make_folds
from logitbench.estimator.grid import default_grid, given_grid, numbers
from logitbench.estimator.linear_model import LinearModel
from logitbench.estimator.path import N_ALPHAS, path_l1_share
from logitbench.estimator.path_result import LogitPath
from logitbench.estimator.path_solving import PathSolver, report_shortfall
from logitbench.estimator.progress import PointCounter, announce_compilation
from logitbench.estimator.scoring import path_scorer
from logitbench.estimator.single_fit import solve
from logitbench.estimator.threads import limited_threads
from logitbench.estimator.training import Training
from logitbench.estimator.validation import validate
from logitbench.kernels.threads import own_threads
from logitbench.optimum import POLISH_TOL, is_tiny
from logitbench.tasks.selection import choose

DEFAULT_SCORING = "neg_log_loss"
N_L2_STRENGTHS = 10  # as in LogisticRegressionCV


class LogitClassifierCV(LinearModel):
    """Logistic regression that chooses its strength, and its l1 ratio, by cross-validation along paths.

    Parameters
    ----------
    penalty : "l2", "l1" or "elasticnet"
        By default it follows `l1_ratios`, and is "l2" without them.
    alphas, Cs : lists of numbers
        The strengths, in any order; give at most one. With `Cs`, C is the same in every fold, as in
        scikit-learn. With `alphas`, alpha is, as in glmnet. A whole number as `Cs` means that many values
        from 1e-4 to 1e4.
    n_alphas, min_ratio
        The default grid, as in `logit_path`. It has 100 strengths with an l1 term, and 10 under l2.
    l1_ratios : list of numbers
        The l1 shares to try. "elasticnet" tries only 0.5 by default.
    cv : int, splitter, or list of (training rows, test rows)
        A number gives stratified folds, which keep each group together if `fit` is given `groups`.
    scoring : str or scorer
        Any of scikit-learn's. Larger is better.
    rule : "best" or "1se"
        "1se" takes the strongest penalty whose mean score is within one standard error of the best.
    class_weight : dict or "balanced"
        "balanced" is worked out on each fold's training rows. Class weights do not enter the scores.
    n_jobs : int
        The most threads to use. By default, as many as BLAS may.
    store_paths : bool
        Keep each fold's path, in `fold_paths_`.
    fit_intercept, multiclass, tol, verbose, random_state
        As for `LogitClassifier`.
    solver, max_iter, dual, intercept_scaling, refit, use_legacy_attributes
        Accepted so that code written for LogisticRegressionCV runs. Paths have their own method, which goes
        on until `tol` is proven. A value that would change the result is refused.

    Attributes
    ----------
    alpha_, C_, l1_ratio_ : float
        The choice.
    alphas_, Cs_ : arrays of shape (strengths,)
        The grid on all rows, strongest first. With several l1 ratios on the default grid, a row for each.
    l1_ratios_ : array
    scores_ : array of shape (folds, l1 ratios, strengths)
    path_ : LogitPath
        The path on all rows, at the chosen l1 ratio.
    fold_paths_ : list of LogitPath, or None
        With `store_paths`, the same on each fold's training rows.
    coef_, intercept_, classes_, n_features_in_, feature_names_in_, gap_
        As for `LogitClassifier`, of the fit to all rows at the chosen strength.
    n_iter_ : array of the shape of `scores_`
        The iterations of each fit. One that starts within `tol` counts as one.
    """

    def __init__(
        self,
        penalty: str = "auto",
        *,
        alphas: Any = None,
        Cs: Any = None,
        n_alphas: int | None = None,
        min_ratio: float | None = None,
        l1_ratios: Any = None,
        cv: Any = 5,
        scoring: Any = DEFAULT_SCORING,
        rule: str = "best",
        class_weight: Mapping[Any, float] | str | None = None,
        n_jobs: int | None = None,
        fit_intercept: bool = True,
        multiclass: str = "multinomial",
        tol: float = 1e-8,
        store_paths: bool = False,
        verbose: int = 0,
        random_state: Any = None,
        solver: str = "auto",
        max_iter: int | None = None,
        dual: bool = False,
        intercept_scaling: float = 1,
        refit: bool = True,
        use_legacy_attributes: bool = False,
    ) -> None:
        self.penalty = penalty
        self.alphas = alphas
        self.Cs = Cs
        self.n_alphas = n_alphas
        self.min_ratio = min_ratio
        self.l1_ratios = l1_ratios
        self.cv = cv
        self.scoring = scoring
        self.rule = rule
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.fit_intercept = fit_intercept
        self.multiclass = multiclass
        self.tol = tol
        self.store_paths = store_paths
        self.verbose = verbose
        self.random_state = random_state
        self.solver = solver
        self.max_iter = max_iter
        self.dual = dual
        self.intercept_scaling = intercept_scaling
        self.refit = refit
        self.use_legacy_attributes = use_legacy_attributes

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`sample_weight` weights both the fits and the scores. `groups` goes to the splitter."""
        self._check_parameters()
        l1_ratios, given = self._l1_ratios(), given_grid(self.alphas, self.Cs)
        announce_compilation()
        matrix = inputs.training_matrix(self, X)
        assert_all_finite(matrix, input_name="X", estimator_name=type(self).__name__)
        training = Training.of(
            matrix,
            y,
            sample_weight=sample_weight,
            class_weight=self.class_weight,
            fit_intercept=self.fit_intercept,
            multiclass=self.multiclass,
            seed=parameters.seed(self.random_state),
        )
        folds = make_folds(self.cv, X if hasattr(X, "shape") else matrix, training, groups)
        if self.rule == "1se" and len(folds) < 2:
            raise InputError("rule='1se' needs at least two folds, to estimate the standard error.")
        scorer = path_scorer(self.scoring, X, matrix, training, self._model_at)
        n_alphas = self.n_alphas or (N_ALPHAS if any(l1_ratios) else N_L2_STRENGTHS)

        with limited_threads(self.n_jobs), own_threads(training.objective.nnz):
            grids = [given or default_grid(training, ratio, n_alphas, self.min_ratio) for ratio in l1_ratios]
            fits = (len(folds) + 1) * len(training.problems) * sum(len(grid.values) for grid in grids)
            progress = PointCounter(type(self).__name__, fits) if self.verbose else None
            results = [
                validate(
                    PathSolver(grid, ratio, self.tol, progress), training, folds, scorer, self.store_paths
                )
                for grid, ratio in zip(grids, l1_ratios, strict=True)
            ]
            gaps = np.array([result.gaps for result in results])
            report_shortfall(gaps, max(result.separated_rows for result in results), self.tol)
            scores = np.stack([result.scores for result in results], axis=1)
            ratio_index, index = choose(scores, self.rule)
            self._adopt(results[ratio_index].path, index, training)

        self.fold_paths_ = results[ratio_index].fold_paths
        self.scores_, self.l1_ratios_ = scores, np.array(l1_ratios)
        self.n_iter_ = np.stack([result.steps for result in results], axis=1).clip(min=1)
        has_one_grid = given is not None or len(grids) == 1
        self.alphas_ = self.path_.alphas if has_one_grid else np.array([r.path.alphas for r in results])
        self.Cs_ = self.path_.Cs if has_one_grid else np.array([r.path.Cs for r in results])
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy; or, as in LogisticRegressionCV, the score `scoring` if that is not the default."""
        if self.scoring in (None, DEFAULT_SCORING):
            return super().score(X, y, sample_weight)
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        return get_scorer(self.scoring)(self, X, y, **weights)

    def _check_parameters(self) -> None:
        parameters.check_values(vars(self))
        parameters.check_intercept_scaling(self)
        solvers = ("auto", *parameters.SKLEARN_SOLVERS)
        if self.solver not in solvers:
            raise InputError(unknown_name("solver", self.solver, solvers))
        if not self.refit:
            raise InputError(
                "refit=False would average the models of the folds, which is the optimum of no problem and "
                "has no proven gap. Leave it out: the fit to all rows costs about as much as one fold."
            )
        if self.use_legacy_attributes is True:
            raise InputError(
                "use_legacy_attributes=True is not supported: C_ and l1_ratio_ are numbers, and scores_ is "
                "an array of shape (folds, l1 ratios, strengths)."
            )

    def _l1_ratios(self) -> list[float]:
        if self.l1_ratios is None:
            return [path_l1_share(self._given_penalty, None)]
        ratios = numbers("l1_ratios", self.l1_ratios)
        if not 0 <= ratios.min() <= ratios.max() <= 1:
            raise InputError(f"Every value of l1_ratios must be from 0 to 1, unlike {self.l1_ratios!r}.")
        return [path_l1_share(self._given_penalty, ratio) for ratio in ratios.tolist()]

    def _l1_ratio_in_effect(self) -> Any:
        return getattr(self, "l1_ratio_", None)

    def _model_at(self, path: LogitPath, index: int) -> LogitClassifier:
        """One point of a path, as a fitted classifier."""
        model = LogitClassifier(
            C=float(path.Cs[index]),
            l1_ratio=path.l1_ratio,
            fit_intercept=self.fit_intercept,
            multiclass=self.multiclass,
            tol=self.tol,
            class_weight=self.class_weight,
        )
        self._set_point(model, path, index)
        return model

    def _set_point(self, model: Any, path: LogitPath, index: int) -> None:
        model.coef_, model.intercept_ = path.coef(index), path.intercepts[index].copy()
        model.alpha_, model.C_ = float(path.alphas[index]), float(path.Cs[index])
        model.l1_ratio_, model.gap_ = path.l1_ratio, float(path.gaps[index])
        model.classes_, model.n_iter_ = path.classes, path.n_iter[[index]]
        model._is_ovr = self.multiclass == "ovr" and len(path.classes) > 2
        model.n_features_in_ = self.n_features_in_
        if hasattr(self, "feature_names_in_"):
            model.feature_names_in_ = self.feature_names_in_

    def _adopt(self, path: LogitPath, index: int, training: Training) -> None:
        self._set_point(self, path, index)
        self.path_ = path
        if self.alpha_ and is_tiny(training.objective) and self.tol <= POLISH_TOL:
            start = self.coef_, self.intercept_
            polished = solve(training, self.alpha_, self.l1_ratio_, self.tol, start=start)
            self.coef_, self.intercept_, self.gap_ = polished.coef, polished.intercept, polished.gap
