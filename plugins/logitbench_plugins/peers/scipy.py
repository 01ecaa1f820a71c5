"""SciPy's `minimize` on our own objective, watched through its callback."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import logitbench as lb
from logitbench_plugins.peers import common

NO_LIMIT = 2**31 - 1


def _minimize(method: str, settings: dict[str, float], **abilities: Any) -> lb.Solver:
    def run(objective: lb.Objective, callback: Callable[[Any], None] | None) -> Any:
        from scipy.optimize import minimize

        result = minimize(
            objective.value_and_gradient,
            objective.zeros(),
            method=method,
            jac=True,
            hessp=objective.hessian_vector if method == "Newton-CG" else None,
            callback=callback,
            options={"maxiter": NO_LIMIT, **settings} if callback else None,
        )
        if callback and result.nit == 0:  # it found no step to take, so the callback has seen nothing
            callback(result.x)
        return result.x

    run.__doc__ = f"SciPy's minimize with method {method}."
    return lb.callback_solver(
        f"scipy-{method.lower()}",
        penalties=("none", "l2"),
        requires={"scipy": "scipy"},
        role="peer",
        has_defaults=True,
        **abilities,
    )(run)


# Their own stopping tests are off: the harness stops them.
SCIPY_SOLVERS = [
    _minimize("BFGS", {"gtol": 0}, memory=common.square_matrices(6)),
    _minimize("L-BFGS-B", {"gtol": 0, "ftol": 0, "maxfun": NO_LIMIT, "maxls": 50}),
    _minimize("CG", {"gtol": 0}),
    _minimize("Newton-CG", {"xtol": 0}),
]
