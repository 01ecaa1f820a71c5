"""Cyanure (Mairal, 2019): variance-reduced stochastic methods under quasi-Newton acceleration."""

from __future__ import annotations

import os
from typing import Literal

import logitbench as lb
from logitbench_plugins.peers import common

Method = Literal[
    "auto",
    "ista",
    "fista",
    "catalyst-ista",
    "qning-ista",
    "miso",
    "catalyst-miso",
    "qning-miso",
    "svrg",
    "acc-svrg",
    "catalyst-svrg",
    "qning-svrg",
]


def _sound_method(objective: lb.Objective, method: Method) -> Method:
    """On all but small data its own choice is MISO, which gets two kinds of problem wrong."""
    is_stochastic = method.endswith(("auto", "miso", "svrg"))
    is_plain = not objective.l1 and not (objective.l2 and objective.fit_intercept)
    stand_in: Method
    if objective.is_sparse and objective.n_classes > 2 and is_stochastic and not is_plain:
        stand_in, fault = "qning-ista", "diverges or crashes on sparse multinomial problems"
    elif (
        objective.penalty == "elasticnet"
        and not objective.fit_intercept
        and method.endswith(("auto", "miso"))
    ):
        stand_in, fault = "qning-svrg", "misses the optimum of an elastic net with no intercept"
    else:
        return method
    if method != "auto":
        raise lb.Refusal(f"Its {method} {fault}.")
    return stand_in


# It tests its tolerance only every few epochs, so a ladder of tolerances would charge it for spare ones.
@lb.refit_solver(
    "cyanure",
    common.EPOCHS,
    weights=False,
    requires={"cyanure": "cyanure"},
    role="peer",
    float32=True,
    has_defaults=True,
)
def cyanure(objective: lb.Objective, *, method: Method = "auto", dtype: str = "float64") -> common.Fitter:
    """Cyanure: MISO or SVRG, accelerated as the library sees fit."""
    from cyanure.estimators import Classifier

    X, y = common.own_copy(objective, dtype), objective.y.copy()
    model = Classifier(
        loss="logistic" if objective.n_classes == 2 else "multiclass-logistic",
        penalty=objective.penalty,
        lambda_1=objective.l1 or objective.l2,
        lambda_2=objective.l2 if objective.l1 else 0.0,
        fit_intercept=objective.fit_intercept,
        solver=_sound_method(objective, method),
        n_threads=int(os.environ.get("OMP_NUM_THREADS", "1")),  # its default overrides the variable
        random_state=common.seed(objective),
        verbose=False,
    )

    @common.quiet
    def fit(epochs: common.Level) -> lb.Fit:
        if epochs:
            # It returns the best iterate that it has tested, so one test, at the end, wastes no epoch.
            model.max_iter = model.duality_gap_interval = int(epochs)
            model.tol = 1e-16
        model.fit(X, y)
        intercept = model.intercept_ if objective.fit_intercept else 0.0
        return lb.Fit(objective.pack(model.coef_.T, intercept), int(epochs) if epochs else None)

    return fit
