"""scikit-learn: each solver of LogisticRegression, and SGDClassifier."""

from __future__ import annotations

import warnings
from math import inf
from typing import Any, Literal

import logitbench as lb
from logitbench_plugins.peers import common

SMOOTH = ("none", "l2")


def _logistic_regression(method: str, summary: str, **abilities: Any) -> lb.Solver:
    def prepare(objective: lb.Objective) -> common.Fitter:
        from sklearn.linear_model import LogisticRegression

        X, y, weights = common.own_copy(objective), objective.y, common.weights(objective)
        total = objective.total_weight
        if weights is not None:
            weights /= weights.max()  # the step of sag and saga allows for no weight above 1
            total = weights.sum()
        model = LogisticRegression(
            C=1 / (objective.alpha * total) if objective.alpha else inf,
            l1_ratio=objective.l1_ratio if objective.alpha else 0.0,
            fit_intercept=objective.fit_intercept,
            solver=method,
            max_iter=common.UNLIMITED,
            random_state=common.seed(objective),
        )

        @common.quiet
        def fit(tolerance: float) -> lb.Fit:
            # A warning is the only sign that newton-cholesky has handed over to another method.
            warnings.filterwarnings("error", message="(?s).*resort to lbfgs")
            model.tol = tolerance
            try:
                model.fit(X, y, sample_weight=weights)
            except Warning as warning:
                cause = str(warning).partition(". It will")[0]
                raise lb.Refusal(f"It would switch to lbfgs. {cause}.") from None
            return lb.Fit(objective.pack(model.coef_, model.intercept_), int(model.n_iter_.max()))

        return fit

    prepare.__doc__ = f"scikit-learn's LogisticRegression: {summary}."
    return lb.refit_solver(f"sklearn-{method}", common.TOLERANCES, **abilities)(prepare)


@lb.refit_solver("sklearn-sgd", common.EPOCHS, multinomial=False)
def sgd(
    objective: lb.Objective,
    *,
    learning_rate: Literal["optimal", "constant", "invscaling"] = "optimal",
    eta0: float = 0.01,
    average: bool = False,
) -> common.Fitter:
    """scikit-learn's SGDClassifier with the logistic loss."""
    from sklearn.linear_model import SGDClassifier

    X, y, weights = common.own_copy(objective), objective.y, common.weights(objective)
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
        tol=None,
        random_state=common.seed(objective),
    )

    @common.quiet
    def fit(epochs: float) -> lb.Fit:
        model.max_iter = int(epochs)
        model.fit(X, y, sample_weight=weights)
        return lb.Fit(objective.pack(model.coef_, model.intercept_), model.n_iter_)

    return fit


SKLEARN_SOLVERS = [
    _logistic_regression("lbfgs", "L-BFGS, its default", penalties=SMOOTH),
    _logistic_regression("newton-cg", "truncated Newton", penalties=SMOOTH),
    _logistic_regression("newton-cholesky", "Newton", penalties=SMOOTH, memory=common.square_matrices(3)),
    _logistic_regression("sag", "stochastic average gradient", penalties=SMOOTH),
    _logistic_regression("saga", "SAGA"),
    _logistic_regression(
        "liblinear", "its copy of LIBLINEAR", penalties=("l2", "l1"), multinomial=False, intercept=False
    ),
    sgd,
]
