from __future__ import annotations

import warnings
from collections.abc import Callable

import logitbench as lb
from logitbench_plugins.solvers.common import Iterates


@lb.solver("auto")
def auto(objective: lb.Objective) -> Iterates:
    """Whichever method costs least for this shape, sparsity and penalty."""
    for iterate in lb.numerics.fastest_iterates(objective):
        yield iterate.w


# Its tol is a proven gap, which can be far above the true one; so the ladder starts high.
@lb.refit_solver("estimator", lb.Ladder("tolerance", 1.0, 1e-14))
def estimator(objective: lb.Objective, *, solver: str = "auto") -> Callable[[float], lb.Fit]:
    """A whole LogitClassifier.fit, with its input checks and its stopping test."""
    model = lb.LogitClassifier(
        objective.penalty,
        alpha=objective.alpha or None,
        l1_ratio=objective.l1_ratio if objective.penalty == "elasticnet" else None,
        solver=solver,
        fit_intercept=objective.fit_intercept,
        max_iter=None if solver == "auto" else 10**6,
        random_state=objective.seed,
    )
    X, weights = objective.X, objective.sample_weight if objective.is_weighted else None

    def fit(tolerance: float) -> lb.Fit:
        model.tol = tolerance
        with warnings.catch_warnings(action="ignore"):
            model.fit(X, objective.y, weights)
        if model.n_passes_ >= 0:
            objective.count_passes(model.n_passes_)
        return lb.Fit(objective.pack(model.coef_, model.intercept_), int(model.n_iter_[0]))

    return fit
