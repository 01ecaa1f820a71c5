"""skglm (Bertrand et al., 2022): working sets around proximal Newton or coordinate descent."""

from __future__ import annotations

from typing import Any, Literal

import logitbench as lb
from logitbench_plugins.peers import common

Method = Literal["prox-newton", "anderson-cd"]


def _solver(objective: lb.Objective, method: Method, tolerance: common.Level) -> Any:
    from skglm.solvers import AndersonCD, ProxNewton

    solver = {"prox-newton": ProxNewton, "anderson-cd": AndersonCD}[method](
        fit_intercept=objective.fit_intercept
    )
    if tolerance:
        solver.tol, solver.max_iter = tolerance, common.UNLIMITED
        if not objective.l1:  # every column ends in the working set, so growing one only costs time
            solver.p0 = objective.n_features
    return solver


def _single(objective: lb.Objective, *, method: Method = "prox-newton") -> common.Fitter:
    from skglm import GeneralizedLinearEstimator
    from skglm.datafits import Logistic
    from skglm.penalties import L1_plus_L2

    X, y = common.own_copy(objective), objective.y
    penalty = L1_plus_L2(float(objective.alpha), float(objective.l1_ratio))

    @common.quiet
    def fit(tolerance: common.Level) -> lb.Fit:
        model = GeneralizedLinearEstimator(Logistic(), penalty, _solver(objective, method, tolerance))
        model.fit(X, y)
        return lb.Fit(objective.pack(model.coef_, model.intercept_), model.n_iter_)

    return fit


@lb.path_solver(
    "skglm",
    common.TOLERANCES,
    single=_single,
    path_kind="warm start",
    multinomial=False,
    weights=False,
    layout="columns",
    requires={"skglm": "skglm"},
    role="peer",
    has_defaults=True,
    own_worker=True,  # numba compiles it anew in each process
)
def skglm(objective: lb.Objective, alphas: Any, *, method: Method = "prox-newton") -> common.PathFitter:
    """skglm: proximal Newton, or coordinate descent with Anderson acceleration, on working sets."""
    import numpy as np
    from skglm.datafits import Logistic
    from skglm.penalties import L1_plus_L2

    X, y, p = common.own_copy(objective), common.signs(objective), objective.n_features

    @common.quiet
    def fit(tolerance: common.Level) -> lb.PathFit:
        solver, record = _solver(objective, method, tolerance), common.PathRecord(objective)
        w, margins = objective.zeros(), np.zeros(objective.n_samples)  # it updates both in place
        for alpha in alphas:
            penalty = L1_plus_L2(float(alpha), float(objective.l1_ratio))
            w, costs, _ = solver.solve(X, y, Logistic(), penalty, w, margins)
            record.add(w[:p], w[p:], len(costs))
        return record.result()

    return fit
