"""LIBLINEAR (Fan et al., 2008), through its authors' Python interface."""

from __future__ import annotations

import ctypes
import re
import sys
from typing import Literal

import logitbench as lb
from logitbench_plugins.peers import common

SOLVER_TYPES = {("l2", "primal"): 0, ("l1", "primal"): 6, ("l2", "dual"): 7}
ITERATION_COUNT = re.compile(rb"(?:^iter +|#iter = )(\d+)", re.MULTILINE)


def primal_or_dual(objective: lb.Objective, task: str) -> tuple[str, ...]:
    """The dual solver is for l2, and has no way to leave an intercept unpenalised."""
    return ("primal", "dual") if objective.penalty == "l2" and not objective.fit_intercept else ("primal",)


def check_method(objective: lb.Objective, method: str) -> None:
    if method not in primal_or_dual(objective, "fit"):
        raise lb.Refusal("Its dual solver takes only the penalty l2, with no intercept.")


@lb.refit_solver(
    "liblinear",
    common.TOLERANCES,
    penalties=("l2", "l1"),
    multinomial=False,
    weights=False,
    requires={"liblinear": "liblinear-official"},
    role="peer",
    storages=("sparse", "centred"),
    methods=primal_or_dual,
    has_defaults=True,
    own_worker=True,  # a slow fit can only be killed
)
def liblinear(objective: lb.Objective, *, method: Literal["primal", "dual"] = "primal") -> common.Fitter:
    """LIBLINEAR: truncated Newton or dual coordinate descent for l2, newGLMNET for l1."""
    import numpy as np
    from liblinear.liblinear import PRINT_STRING_FUN, parameter, problem
    from liblinear.liblinearutil import train
    from scipy.sparse import csr_matrix

    check_method(objective, method)
    bias = 1 if objective.fit_intercept else -1
    # Sparse rows are its only container, and from a dense array it would lose trailing zero columns.
    rows = problem(common.signs(objective), csr_matrix(common.own_copy(objective)), bias)
    intercept_flags = "-B 1 -R" if objective.fit_intercept else "-B -1"
    settings = parameter(f"-s {SOLVER_TYPES[objective.penalty, method]} {intercept_flags}")
    settings.C = 1 / (objective.alpha * objective.n_samples)
    log: list[bytes] = []
    settings.print_func = PRINT_STRING_FUN(log.append)  # as cheap as -q, and the only count of iterations
    c_library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)

    def fit(tolerance: common.Level) -> lb.Fit:
        c_library.srand(common.seed(objective) + 1)  # it shuffles with rand(), where seeds 0 and 1 are alike
        log.clear()
        if tolerance:
            settings.eps = tolerance
        model = train(rows, settings)
        w = np.ctypeslib.as_array(model.w, (objective.size,)).copy()  # the model frees its own
        counts = ITERATION_COUNT.findall(b"".join(log))
        return lb.Fit(w, int(counts[-1]) if counts else 0)

    return fit
