"""glum: iteratively reweighted least squares, with coordinate descent inside for l1."""

from __future__ import annotations

import logitbench as lb
from logitbench_plugins.peers import common


@lb.refit_solver(
    "glum",
    common.TOLERANCES,
    multinomial=False,
    layout="columns",
    memory=common.square_matrices(3),
    requires={"glum": "glum"},
)
def glum(objective: lb.Objective) -> common.Fitter:
    """glum: IRLS on a dense Hessian."""
    from glum import GeneralizedLinearRegressor
    from numpy.linalg import LinAlgError

    X, y, weights = common.own_copy(objective), objective.y.astype(float), common.weights(objective)
    model = GeneralizedLinearRegressor(
        family="binomial",
        alpha=objective.alpha,
        l1_ratio=objective.l1_ratio,
        fit_intercept=objective.fit_intercept,
        max_iter=1000,
    )

    @common.quiet
    def fit(tolerance: float) -> lb.Fit:
        model.gradient_tol = tolerance
        try:
            model.fit(X, y, sample_weight=weights)
        except LinAlgError:
            raise lb.Refusal("It cannot take a step where the Hessian is singular.") from None
        return lb.Fit(objective.pack(model.coef_, model.intercept_), model.n_iter_)

    return fit
