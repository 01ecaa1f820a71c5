"""glum: iteratively reweighted least squares, with coordinate descent inside for l1; or L-BFGS."""

from __future__ import annotations

from typing import Any, Literal

import logitbench as lb
from logitbench_plugins.peers import common

Method = Literal["auto", "irls-ls", "irls-cd", "lbfgs"]
MAX_ITERATIONS = {"irls": 1000, "lbfgs": common.UNLIMITED}
WIDEST_HESSIAN = 5000  # parameters; past this, IRLS is not tried where L-BFGS can serve


def _methods(objective: lb.Objective, task: str) -> tuple[Method, ...]:
    if objective.l1:
        return ("irls-cd",)
    if objective.size > WIDEST_HESSIAN:
        return ("lbfgs",)
    # irls-ls solves with the Hessian, so with no penalty it needs independent columns. irls-cd does not.
    return ("irls-ls", "lbfgs") if objective.l2 else ("irls-ls", "lbfgs", "irls-cd")


def _memory(objective: lb.Objective) -> float:
    return 0.0 if _methods(objective, "fit") == ("lbfgs",) else common.square_matrices(3)(objective)


def _fitter(objective: lb.Objective, method: Method, dtype: str, **strength: Any) -> Any:
    """A function of the tolerance that gives the fitted model."""
    from glum import GeneralizedLinearRegressor
    from numpy.linalg import LinAlgError

    if objective.l1 and method in ("irls-ls", "lbfgs"):
        raise lb.Refusal(f"Its method {method} takes no l1 term.")
    X, y = common.own_copy(objective, dtype), objective.y.astype(dtype)
    weights = common.weights(objective, dtype)
    most = MAX_ITERATIONS["lbfgs" if method == "lbfgs" else "irls"]

    @common.quiet
    def fitted(tolerance: common.Level) -> Any:
        limits = {"gradient_tol": tolerance, "max_iter": most} if tolerance else {}
        model = GeneralizedLinearRegressor(
            family="binomial",
            l1_ratio=objective.l1_ratio,
            fit_intercept=objective.fit_intercept,
            solver=method,
            **strength,
            **limits,
        )
        try:
            return model.fit(X, y, sample_weight=weights)
        except LinAlgError:
            raise lb.Refusal(
                "The Hessian is singular, so irls-ls cannot step; irls-cd and lbfgs can."
            ) from None

    return fitted


def _single(objective: lb.Objective, *, method: Method = "auto", dtype: str = "float64") -> common.Fitter:
    fitted = _fitter(objective, method, dtype, alpha=objective.alpha)

    def fit(tolerance: common.Level) -> lb.Fit:
        model = fitted(tolerance)
        return lb.Fit(objective.pack(model.coef_, model.intercept_), model.n_iter_)

    return fit


@lb.path_solver(
    "glum",
    common.TOLERANCES,
    single=_single,
    multinomial=False,
    layout="columns",
    memory=_memory,
    requires={"glum": "glum"},
    role="peer",
    float32=True,
    storages=common.UNCENTRED,
    methods=_methods,
    has_defaults=True,
)
def glum(
    objective: lb.Objective, alphas: Any, *, method: Method = "auto", dtype: str = "float64"
) -> common.PathFitter:
    """glum: IRLS on a dense Hessian, or L-BFGS."""
    if (method, dtype) == ("lbfgs", "float32") and objective.is_sparse:
        raise lb.Refusal("On sparse data, its lbfgs fits a path only in float64.")
    fitted = _fitter(objective, method, dtype, alpha=alphas.tolist(), alpha_search=True)

    def fit(tolerance: common.Level) -> lb.PathFit:
        model = fitted(tolerance)
        return lb.PathFit(model.coef_path_, model.intercept_path_ if objective.fit_intercept else None)

    return fit
