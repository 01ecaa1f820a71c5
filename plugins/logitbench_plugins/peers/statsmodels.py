"""statsmodels: Logit or MNLogit where they can state the problem, and otherwise its slower GLM."""

from __future__ import annotations

from typing import Any

import logitbench as lb
from logitbench_plugins.peers import common

# Newton's method and SLSQP each keep dense matrices; SLSQP's are for twice as many variables.
HESSIANS = {"none": 3, "l2": 6, "l1": 60, "elasticnet": 0}
MAX_ITERATIONS = 1000


def _other_multinomial(objective: lb.Objective) -> str | None:
    if objective.n_classes > 2 and (objective.alpha or objective.is_weighted):
        return "Its multinomial model matches ours only with no penalty and no weights; try multiclass: ovr."
    return None


@lb.refit_solver(
    "statsmodels",
    common.TOLERANCES,
    sparse=False,
    memory=lambda objective: common.square_matrices(HESSIANS[objective.penalty])(objective),
    refuses=_other_multinomial,
    requires={"statsmodels": "statsmodels"},
)
def statsmodels(objective: lb.Objective) -> common.Fitter:
    """statsmodels: Newton with no penalty, BFGS for l2, SLSQP for l1, coordinate descent for elastic net."""
    import numpy as np
    from scipy.optimize import minimize
    from statsmodels.discrete.discrete_model import Logit, MNLogit
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    n, p = objective.n_samples, objective.n_features
    X = np.column_stack([objective.X, np.ones((n, int(objective.fit_intercept)))])
    y, weights = objective.y.astype(float), common.weights(objective)
    alpha = objective.alpha * (np.arange(X.shape[1]) < p)
    if weights is not None:
        weights *= n / objective.total_weight  # it divides the loss by n, not by S

    def glm() -> Any:
        return GLM(y, X, family=Binomial(), var_weights=weights)

    def unpenalised(tol: float) -> tuple[Any, int | None]:
        if weights is not None:
            result = glm().fit(tol=tol, maxiter=MAX_ITERATIONS)
            return result.params, result.fit_history["iteration"]
        model = (Logit if objective.n_classes == 2 else MNLogit)(y, X, check_rank=False)
        result = model.fit(tol=tol, maxiter=MAX_ITERATIONS, disp=False, skip_hessian=True)
        # MNLogit fixes the first class at zero.
        params = result.params if objective.n_classes == 2 else np.insert(result.params, 0, 0.0, axis=1)
        return params, result.mle_retvals["iterations"]

    def ridge(tol: float) -> tuple[Any, int | None]:
        def bfgs(function: Any, start: Any, jac: Any, **_: Any) -> Any:
            return minimize(function, start, jac=jac, method="BFGS", tol=tol)

        # Its own choice of optimiser, passed in because it forwards no tolerance.
        return glm().fit_regularized(alpha=alpha, L1_wt=0, opt_method=bfgs).params, None

    def lasso(tol: float) -> tuple[Any, int | None]:
        limits = {"acc": tol, "maxiter": common.UNLIMITED, "trim_mode": "off"}
        if weights is not None:
            return glm().fit_regularized("l1_slsqp", alpha=alpha, **limits).params, None
        model = Logit(y, X, check_rank=False)
        model.cov_params_func_l1 = None  # standard errors would cost time, and fail on a repeated column
        result = model.fit_regularized(alpha=n * alpha, disp=False, skip_hessian=True, **limits)
        return result.params, result.mle_retvals["iterations"]

    def elastic_net(tol: float) -> tuple[Any, int | None]:
        limits = {"cnvrg_tol": tol, "maxiter": common.UNLIMITED}
        return glm().fit_regularized(alpha=alpha, L1_wt=objective.l1_ratio, **limits).params, None

    solve = {"none": unpenalised, "l2": ridge, "l1": lasso, "elasticnet": elastic_net}[objective.penalty]

    @common.quiet
    def fit(tolerance: float) -> lb.Fit:
        try:
            params, iterations = solve(tolerance)
        except np.linalg.LinAlgError:
            raise lb.Refusal("It cannot take a step where the Hessian is singular.") from None
        return lb.Fit(
            objective.pack(params[:p].T, params[p:] if objective.fit_intercept else 0.0), iterations
        )

    return fit
