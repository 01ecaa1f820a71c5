"""statsmodels: Logit or MNLogit where they can state the problem, and otherwise its GLM."""

from __future__ import annotations

from typing import Any, Literal

import logitbench as lb
from logitbench_plugins.peers import common

Method = Literal["newton", "irls", "lbfgs"]  # with no penalty; each penalty has just one
Solution = tuple[Any, int | None]  # the parameters, and the iterations if it counts them

# Newton's method and SLSQP each keep dense matrices; SLSQP's are for twice as many variables.
HESSIANS = {"none": 3, "l2": 6, "l1": 60, "elasticnet": 0}
COPIES_OF_X = 3
MAX_ITERATIONS = 1000


def _other_multinomial(objective: lb.Objective) -> str | None:
    if objective.n_classes > 2 and (objective.alpha or objective.is_weighted):
        return "Its multinomial model matches ours only with no penalty and no weights; try multiclass: ovr."
    return None


def _methods(objective: lb.Objective, task: str) -> tuple[Method, ...]:
    """Newton needs a regular Hessian, and the other two do not."""
    if objective.alpha:
        return ()
    if objective.is_weighted:
        return ("irls",)
    return ("newton", "irls", "lbfgs") if objective.n_classes == 2 else ("newton", "lbfgs")


def _memory(objective: lb.Objective) -> float:
    dense = COPIES_OF_X * 8.0 * objective.n_samples * objective.n_features
    return dense + common.square_matrices(HESSIANS[objective.penalty])(objective)


class _Models:
    """A method for each penalty. Given no tolerance, each runs with the library's own settings."""

    def __init__(self, objective: lb.Objective, method: Method) -> None:
        import numpy as np
        import statsmodels.api

        n, p = objective.n_samples, objective.n_features
        self.library, self.objective, self.method = statsmodels.api, objective, method
        X = objective.X.toarray() if objective.is_sparse else objective.X
        self.X = np.column_stack([X, np.ones((n, int(objective.fit_intercept)))])
        self.y, self.weights = objective.y.astype(float), common.weights(objective)
        self.alpha = objective.alpha * (np.arange(self.X.shape[1]) < p)
        if self.weights is not None:
            self.weights *= n / objective.total_weight  # it divides the loss by n, not by S

    def _glm(self) -> Any:
        return self.library.GLM(
            self.y, self.X, family=self.library.families.Binomial(), var_weights=self.weights
        )

    def none(self, tol: common.Level) -> Solution:
        import numpy as np

        is_binary = self.objective.n_classes == 2
        if self.weights is not None or (self.method == "irls" and is_binary):
            result = self._glm().fit(**({"tol": tol, "maxiter": MAX_ITERATIONS} if tol else {}))
            return result.params, result.fit_history["iteration"]
        if self.method == "irls":
            raise lb.Refusal("Its irls fits two classes only.")
        limits: dict[str, Any] = {}
        if tol and self.method == "newton":
            limits = {"tol": tol, "maxiter": MAX_ITERATIONS, "skip_hessian": True}
        elif tol:
            most = common.UNLIMITED
            limits = {"pgtol": tol, "factr": 0, "maxiter": most, "maxfun": most, "skip_hessian": True}
        model = (self.library.Logit if is_binary else self.library.MNLogit)(
            self.y, self.X, check_rank=not tol
        )
        result = model.fit(method=self.method, disp=False, **limits)
        # MNLogit fixes the first class at zero.
        params = result.params if is_binary else np.insert(result.params, 0, 0.0, axis=1)
        return params, result.mle_retvals["iterations"]

    def l2(self, tol: common.Level) -> Solution:
        from scipy.optimize import minimize

        def bfgs(function: Any, start: Any, jac: Any, **_: Any) -> Any:
            return minimize(function, start, jac=jac, method="BFGS", tol=tol)

        # Its own choice of optimiser, passed in because that is the way to give it a tolerance.
        limits = {"opt_method": bfgs} if tol else {}
        return self._glm().fit_regularized(alpha=self.alpha, L1_wt=0, **limits).params, None

    def l1(self, tol: common.Level) -> Solution:
        limits = {"acc": tol, "maxiter": common.UNLIMITED, "trim_mode": "off"} if tol else {}
        if self.weights is not None:
            return self._glm().fit_regularized("l1_slsqp", alpha=self.alpha, **limits).params, None
        model = self.library.Logit(self.y, self.X, check_rank=not tol)
        if tol:  # standard errors would cost time, and do not exist for a repeated column
            model.cov_params_func_l1 = None
            limits["skip_hessian"] = True
        result = model.fit_regularized(alpha=len(self.y) * self.alpha, disp=False, **limits)
        return result.params, result.mle_retvals["iterations"]

    def elasticnet(self, tol: common.Level) -> Solution:
        limits = {"cnvrg_tol": tol, "maxiter": common.UNLIMITED} if tol else {}
        return self._glm().fit_regularized(
            alpha=self.alpha, L1_wt=self.objective.l1_ratio, **limits
        ).params, None


@lb.refit_solver(
    "statsmodels",
    common.TOLERANCES,
    memory=_memory,
    refuses=_other_multinomial,
    requires={"statsmodels": "statsmodels"},
    role="peer",
    storages=common.DENSE,
    methods=_methods,
    has_defaults=True,
)
def statsmodels(objective: lb.Objective, *, method: Method = "newton") -> common.Fitter:
    """statsmodels: Newton with no penalty, BFGS for l2, SLSQP for l1, coordinate descent for elastic net."""
    from numpy.linalg import LinAlgError

    solve, p = getattr(_Models(objective, method), objective.penalty), objective.n_features

    @common.quiet
    def fit(tolerance: common.Level) -> lb.Fit:
        try:
            params, iterations = solve(tolerance)
        except LinAlgError:
            raise lb.Refusal("The Hessian is singular, and this method inverts it.") from None
        return lb.Fit(
            objective.pack(params[:p].T, params[p:] if objective.fit_intercept else 0.0), iterations
        )

    return fit
