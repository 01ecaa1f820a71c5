"""Our own entrant: as a stream of iterates, and as the whole calls that users make."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import logitbench as lb
from logitbench_plugins.solvers.common import Iterates

Level = float | None  # a tolerance, or None for the default


@lb.solver("auto")
def auto(objective: lb.Objective) -> Iterates:
    """Whichever method costs least for this shape, sparsity and penalty."""
    yield from lb.numerics.fastest_iterates(objective)


def _data(objective: lb.Objective, dtype: str) -> tuple[Any, Any, Any]:
    weights = objective.sample_weight if objective.is_weighted else None
    return objective.X if objective.is_sparse else objective.X.astype(dtype, copy=False), objective.y, weights


def _tolerance(level: Level) -> dict[str, Any]:
    return {} if level is None else {"tol": level}


def _path_fit(path: Any) -> lb.PathFit:
    return lb.PathFit(path.flat_coefs, path.intercepts, int(path.n_iter.sum()))


def _single(
    objective: lb.Objective, *, solver: str = "auto", dtype: str = "float64"
) -> Callable[[Level], lb.Fit]:
    model = lb.LogitClassifier(
        objective.penalty,
        alpha=objective.alpha or None,
        l1_ratio=objective.l1_ratio if objective.penalty == "elasticnet" else None,
        solver=solver,
        fit_intercept=objective.fit_intercept,
        max_iter=None if solver == "auto" else 10**6,
        random_state=objective.seed,
    )
    (X, y, weights), default = _data(objective, dtype), model.tol

    def fit(level: Level) -> lb.Fit:
        model.tol = default if level is None else level
        with warnings.catch_warnings(action="ignore"):
            model.fit(X, y, weights)
        if model.n_passes_ >= 0:
            objective.count_passes(model.n_passes_)
        return lb.Fit(objective.pack(model.coef_, model.intercept_), int(model.n_iter_[0]))

    return fit


def _cross_validation(
    objective: lb.Objective,
    alphas: Any,
    folds: Sequence[lb.Fold],
    *,
    solver: str = "auto",
    dtype: str = "float64",
) -> Callable[[Level], lb.CrossValidation] | None:
    if solver != "auto":
        return None
    X, y, weights = _data(objective, dtype)
    shares_alphas = all((fold.alphas == alphas).all() for fold in folds)
    grid: dict[str, Any] = (
        {"alphas": alphas} if shares_alphas else {"Cs": 1 / (alphas * objective.total_weight)}
    )
    settings: dict[str, Any] = {
        "l1_ratios": [objective.l1_ratio],
        "cv": [(fold.train, fold.test) for fold in folds],
        "fit_intercept": objective.fit_intercept,
        "store_paths": True,
    }

    def fit(level: Level) -> lb.CrossValidation:
        with warnings.catch_warnings(action="ignore"):
            model = lb.LogitClassifierCV(**grid, **settings, **_tolerance(level)).fit(X, y, weights)
        chosen = int(abs(model.alphas_ - model.alpha_).argmin())
        w = objective.pack(model.coef_, model.intercept_)
        return lb.CrossValidation([_path_fit(path) for path in model.fold_paths_ or ()], chosen, w)

    return fit


# Its tol is a proven gap, which can be far above the true one; so the ladder starts high.
@lb.path_solver(
    "estimator",
    lb.Ladder("tolerance", 1.0, 1e-14),
    single=_single,
    cv=_cross_validation,
    role="ours",
    has_defaults=True,
    float32=True,
)
def estimator(
    objective: lb.Objective, alphas: Any, *, solver: str = "auto", dtype: str = "float64"
) -> Callable[[Level], lb.PathFit] | None:
    """A whole call of LogitClassifier, logit_path or LogitClassifierCV, with its checks and proofs."""
    if solver != "auto":
        return None
    X, y, weights = _data(objective, dtype)
    settings: dict[str, Any] = {
        "l1_ratio": objective.l1_ratio,
        "fit_intercept": objective.fit_intercept,
        "sample_weight": weights,
    }

    def fit(level: Level) -> lb.PathFit:
        with warnings.catch_warnings(action="ignore"):
            path = lb.logit_path(X, y, "elasticnet", alphas=alphas, **settings, **_tolerance(level))
        return _path_fit(path)

    return fit
