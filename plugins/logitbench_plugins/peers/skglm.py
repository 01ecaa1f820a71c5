"""skglm (Bertrand et al., 2022): working sets around proximal Newton or coordinate descent."""

from __future__ import annotations

from typing import Literal

import logitbench as lb
from logitbench_plugins.peers import common


@lb.refit_solver(
    "skglm",
    common.TOLERANCES,
    multinomial=False,
    weights=False,
    layout="columns",
    requires={"skglm": "skglm"},
)
def skglm(
    objective: lb.Objective, *, method: Literal["prox-newton", "anderson-cd"] = "prox-newton"
) -> common.Fitter:
    """skglm: proximal Newton, or coordinate descent with Anderson acceleration, on working sets."""
    from skglm import GeneralizedLinearEstimator
    from skglm.datafits import Logistic
    from skglm.penalties import L1_plus_L2
    from skglm.solvers import AndersonCD, ProxNewton

    X, y = common.own_copy(objective), objective.y
    penalty = L1_plus_L2(float(objective.alpha), float(objective.l1_ratio))
    algorithm, inner_limit = {
        "prox-newton": (ProxNewton, "max_pn_iter"),
        "anderson-cd": (AndersonCD, "max_epochs"),
    }[method]
    # Without an l1 term every column ends in the working set, so growing one only costs time.
    first_set = {} if objective.l1 else {"p0": objective.n_features}

    def fit(tolerance: float, **limits: int) -> lb.Fit:
        settings = {"max_iter": common.UNLIMITED, **first_set, **limits}
        solver = algorithm(tol=tolerance, fit_intercept=objective.fit_intercept, **settings)
        model = GeneralizedLinearEstimator(Logistic(), penalty, solver).fit(X, y)
        return lb.Fit(objective.pack(model.coef_, model.intercept_), model.n_iter_)

    # A loose fit returns before it reaches the kernels, and would leave their compilation to a timed one.
    common.quiet(lambda tolerance: fit(tolerance, max_iter=1, **{inner_limit: 1}))(0.0)
    return common.quiet(fit)
