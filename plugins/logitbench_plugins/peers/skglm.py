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
    algorithm = {"prox-newton": ProxNewton, "anderson-cd": AndersonCD}[method]
    solver = algorithm(fit_intercept=objective.fit_intercept, max_iter=common.UNLIMITED)
    if not objective.l1:  # every column ends in the working set, so growing one only costs time
        solver.p0 = objective.n_features
    model = GeneralizedLinearEstimator(Logistic(), penalty, solver)

    @common.quiet
    def fit(tolerance: float) -> lb.Fit:
        solver.tol = tolerance
        model.fit(X, y)
        return lb.Fit(objective.pack(model.coef_, model.intercept_), model.n_iter_)

    return fit
