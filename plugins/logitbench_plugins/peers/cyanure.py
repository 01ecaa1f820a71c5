"""Cyanure (Mairal, 2019): variance-reduced stochastic methods under quasi-Newton acceleration."""

from __future__ import annotations

import os

import logitbench as lb
from logitbench_plugins.peers import common


# It tests its tolerance only every few epochs, so a ladder of tolerances would charge it for spare ones.
@lb.refit_solver("cyanure", common.EPOCHS, weights=False, requires={"cyanure": "cyanure"})
def cyanure(objective: lb.Objective, *, method: str = "auto") -> common.Fitter:
    """Cyanure: MISO or SVRG, accelerated as the library sees fit."""
    from cyanure.estimators import Classifier

    X, y = common.own_copy(objective), objective.y.copy()
    model = Classifier(
        loss="logistic",
        penalty=objective.penalty,
        lambda_1=objective.l1 or objective.l2,
        lambda_2=objective.l2 if objective.l1 else 0.0,
        fit_intercept=objective.fit_intercept,
        solver=method,
        tol=1e-16,
        n_threads=int(os.environ.get("OMP_NUM_THREADS", "1")),  # its default overrides the variable
        random_state=common.seed(objective),
        verbose=False,
    )

    @common.quiet
    def fit(epochs: float) -> lb.Fit:
        model.max_iter = int(epochs)
        model.fit(X, y)
        intercept = model.intercept_ if objective.fit_intercept else 0.0
        return lb.Fit(objective.pack(model.coef_.T, intercept), int(epochs))

    return fit
