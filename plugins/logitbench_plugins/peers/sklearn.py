"""scikit-learn: each solver of LogisticRegression and LogisticRegressionCV, and SGDClassifier."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from math import inf, isfinite
from typing import Any, Literal

import logitbench as lb
from logitbench_plugins.peers import common
from logitbench_plugins.peers.liblinear import check_method, primal_or_dual

SMOOTH = ("none", "l2")
PEER: dict[str, Any] = {"requires": {"sklearn": "scikit-learn"}, "role": "peer", "has_defaults": True}


class _Model:
    """One problem, as one solver of LogisticRegression takes it."""

    def __init__(
        self, objective: lb.Objective, solver: str, dtype: str = "float64", dual: bool = False
    ) -> None:
        import sklearn.linear_model

        self.library, self.objective = sklearn.linear_model, objective
        self.X, self.y, self.weights = (
            common.own_copy(objective, dtype),
            objective.y,
            common.weights(objective),
        )
        if self.weights is not None:
            self.weights /= self.weights.max()  # the step of sag and saga is safe for weights up to 1
        self.shared = {
            "solver": solver,
            "dual": dual,
            "fit_intercept": objective.fit_intercept,
            "random_state": common.seed(objective),
        }

    def C(self, alpha: Any, rows: Any = slice(None)) -> Any:
        total = len(self.y[rows]) if self.weights is None else self.weights[rows].sum()
        return 1 / (alpha * total)

    def settings(self, tolerance: common.Level) -> dict[str, Any]:
        return self.shared | ({"tol": tolerance, "max_iter": common.UNLIMITED} if tolerance else {})

    def estimator(self, C: float, tolerance: common.Level, warm_start: bool = False) -> Any:
        l1_ratio = self.objective.l1_ratio if isfinite(C) else 0.0
        return self.library.LogisticRegression(
            C=C, l1_ratio=l1_ratio, warm_start=warm_start, **self.settings(tolerance)
        )

    def intercept(self, coef: Any, intercept: Any, tolerance: common.Level, rows: Any = slice(None)) -> Any:
        """saga stops as soon as every coefficient is zero. It is then given the best intercept."""
        import numpy as np

        is_cut_short = self.shared["solver"] == "saga" and self.objective.fit_intercept and not coef.any()
        if not (tolerance and is_cut_short):
            return intercept
        weights = None if self.weights is None else self.weights[rows]
        log_counts = np.log(np.bincount(self.y[rows], weights, self.objective.n_classes))
        return log_counts if self.objective.n_classes > 2 else log_counts[1:] - log_counts[0]

    def w(self, fitted: Any, tolerance: common.Level) -> Any:
        return self.objective.pack(fitted.coef_, self.intercept(fitted.coef_, fitted.intercept_, tolerance))

    def fitted(self, estimator: Any) -> Any:
        return estimator.fit(self.X, self.y, sample_weight=self.weights)


def _single(model: _Model) -> common.Fitter:
    objective = model.objective
    C = model.C(objective.alpha) if objective.alpha else inf

    @common.quiet
    def fit(tolerance: common.Level) -> lb.Fit:
        if tolerance:  # a warning is the only sign that newton-cholesky has handed over to another method
            warnings.filterwarnings("error", message="(?s).*resort to lbfgs")
        try:
            fitted = model.fitted(model.estimator(C, tolerance))
        except Warning as warning:
            cause = str(warning).partition(". It will")[0]
            raise lb.Refusal(f"It would switch to lbfgs. {cause}.") from None
        return lb.Fit(model.w(fitted, tolerance), int(fitted.n_iter_.max()))

    return fit


def _warm_started(model: _Model, alphas: Any) -> common.PathFitter:
    from sklearn import config_context

    Cs = model.C(alphas)

    @common.quiet
    def fit(tolerance: common.Level) -> lb.PathFit:
        estimator, record = (
            model.estimator(Cs[0], tolerance, warm_start=True),
            common.PathRecord(model.objective),
        )
        # Its manual suggests these settings, so that a loop does not check the same input at every fit.
        with config_context(assume_finite=bool(tolerance), skip_parameter_validation=bool(tolerance)):
            for estimator.C in Cs:
                model.fitted(estimator)
                intercept = model.intercept(estimator.coef_, estimator.intercept_, tolerance)
                record.add(estimator.coef_, intercept, estimator.n_iter_.max())
        return record.result()

    return fit


def _cross_validated(
    model: _Model, alphas: Any, folds: Sequence[lb.Fold]
) -> Callable[[common.Level], lb.CrossValidation]:
    """LogisticRegressionCV has one C for all folds. Where C differs, it gets a fold at a time."""
    import numpy as np

    objective, p = model.objective, model.objective.n_features
    Cs, fold_Cs = model.C(alphas), [model.C(fold.alphas, fold.train) for fold in folds]
    shares_Cs = np.allclose(fold_Cs, Cs, rtol=1e-12, atol=0)

    def search(Cs: Any, folds: Sequence[lb.Fold], tolerance: common.Level) -> Any:
        estimator = model.library.LogisticRegressionCV(
            Cs=Cs,
            l1_ratios=np.array([objective.l1_ratio]),
            cv=[(fold.train, fold.test) for fold in folds],
            scoring="neg_log_loss",
            refit=shares_Cs,
            use_legacy_attributes=False,
            **model.settings(tolerance),
        )
        return model.fitted(estimator)

    @common.quiet
    def fit(tolerance: common.Level) -> lb.CrossValidation:
        if shares_Cs:
            searches = [search(Cs, folds, tolerance)]
        else:
            searches = [search(own, [fold], tolerance) for own, fold in zip(fold_Cs, folds, strict=True)]
        # Their axes are the fold, the l1 ratio and the strength; and then the class and the feature.
        chosen = int(np.concatenate([found.scores_[:, 0] for found in searches]).sum(axis=0).argmax())
        paths = [path[0] for found in searches for path in found.coefs_paths_]
        final = searches[0] if shares_Cs else model.fitted(model.estimator(Cs[chosen], tolerance))
        fits = [
            lb.PathFit(
                path[..., :p],
                [model.intercept(at[:, :p], at[:, p:].ravel(), tolerance, fold.train) for at in path],
            )
            for path, fold in zip(paths, folds, strict=True)
        ]
        return lb.CrossValidation(fits, chosen, model.w(final, tolerance))

    return fit


def _logistic_regression(solver: str, summary: str, **abilities: Any) -> lb.Solver:
    def single(objective: lb.Objective, *, dtype: str = "float64") -> common.Fitter:
        return _single(_Model(objective, solver, dtype))

    def path(objective: lb.Objective, alphas: Any, *, dtype: str = "float64") -> common.PathFitter:
        return _warm_started(_Model(objective, solver, dtype), alphas)

    def cv(objective: lb.Objective, alphas: Any, folds: Sequence[lb.Fold], *, dtype: str = "float64") -> Any:
        # LogisticRegressionCV computes in float64. In float32, the warm-started path serves each fold.
        return _cross_validated(_Model(objective, solver), alphas, folds) if dtype == "float64" else None

    path.__doc__ = f"scikit-learn's LogisticRegression: {summary}."
    return lb.path_solver(
        f"sklearn-{solver}",
        common.TOLERANCES,
        single=single,
        cv=cv,
        path_kind="warm start",
        float32=True,
        **PEER,
        **abilities,
    )(path)


# It has no warm start, so LogisticRegressionCV would refit it at each strength, just as the harness does.
@lb.refit_solver(
    "sklearn-liblinear",
    common.TOLERANCES,
    penalties=("l2", "l1"),
    multinomial=False,
    intercept=False,
    storages=("sparse",),
    methods=primal_or_dual,
    **PEER,
)
def sklearn_liblinear(
    objective: lb.Objective, *, method: Literal["primal", "dual"] = "primal"
) -> common.Fitter:
    """scikit-learn's LogisticRegression: its copy of LIBLINEAR."""
    check_method(objective, method)
    return _single(_Model(objective, "liblinear", dual=method == "dual"))


@lb.refit_solver("sklearn-sgd", common.EPOCHS, multinomial=False, float32=True, **PEER)
def sgd(
    objective: lb.Objective,
    *,
    learning_rate: Literal["optimal", "constant", "invscaling"] = "optimal",
    eta0: float = 0.01,
    average: bool = False,
    dtype: str = "float64",
) -> common.Fitter:
    """scikit-learn's SGDClassifier with the logistic loss."""
    from sklearn.linear_model import SGDClassifier

    X, y, weights = common.own_copy(objective, dtype), objective.y, common.weights(objective)
    if weights is not None:
        weights *= objective.n_samples / objective.total_weight  # it divides the loss by n, not by S
    model = SGDClassifier(
        loss="log_loss",
        penalty=objective.penalty if objective.alpha else None,
        alpha=objective.alpha or 1 / objective.n_samples,  # with no penalty it still sets the step sizes
        l1_ratio=objective.l1_ratio,
        fit_intercept=objective.fit_intercept,
        learning_rate=learning_rate,
        eta0=eta0,
        average=average,
        random_state=common.seed(objective),
    )

    @common.quiet
    def fit(epochs: common.Level) -> lb.Fit:
        if epochs:
            model.max_iter, model.tol = int(epochs), None
        model.fit(X, y, sample_weight=weights)
        return lb.Fit(objective.pack(model.coef_, model.intercept_), model.n_iter_)

    return fit


SKLEARN_SOLVERS = [
    _logistic_regression("lbfgs", "L-BFGS, its default", penalties=SMOOTH),
    _logistic_regression("newton-cg", "truncated Newton", penalties=SMOOTH),
    _logistic_regression("newton-cholesky", "Newton", penalties=SMOOTH, memory=common.square_matrices(3)),
    _logistic_regression("sag", "stochastic average gradient", penalties=SMOOTH),
    _logistic_regression("saga", "SAGA"),
    sklearn_liblinear,
    sgd,
]
