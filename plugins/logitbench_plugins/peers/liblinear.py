"""LIBLINEAR (Fan et al., 2008), through its authors' Python interface."""

from __future__ import annotations

import ctypes
import re
import sys

import logitbench as lb
from logitbench_plugins.peers import common

SOLVER_TYPES = {"l2": 0, "l1": 6}
ITERATION_COUNT = re.compile(rb"^iter +(\d+)", re.MULTILINE)


@lb.refit_solver(
    "liblinear",
    common.TOLERANCES,
    penalties=tuple(SOLVER_TYPES),
    multinomial=False,
    weights=False,
    requires={"liblinear": "liblinear-official"},
)
def liblinear(objective: lb.Objective) -> common.Fitter:
    """LIBLINEAR: truncated Newton for l2, newGLMNET for l1."""
    import numpy as np
    from liblinear.liblinear import PRINT_STRING_FUN, parameter, problem
    from liblinear.liblinearutil import train
    from scipy.sparse import csr_matrix

    bias = 1 if objective.fit_intercept else -1
    # Sparse rows are its only container, and from a dense array it would lose trailing zero columns.
    rows = problem(common.signs(objective), csr_matrix(common.own_copy(objective)), bias)
    settings = parameter(f"-s {SOLVER_TYPES[objective.penalty]} -B {bias}" + " -R" * objective.fit_intercept)
    settings.C = 1 / (objective.alpha * objective.n_samples)
    log: list[bytes] = []
    settings.print_func = PRINT_STRING_FUN(log.append)  # no dearer than -q, and the only count of iterations
    c_library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)

    def fit(tolerance: float) -> lb.Fit:
        c_library.srand(common.seed(objective) + 1)  # it shuffles with rand(), where seeds 0 and 1 are alike
        log.clear()
        settings.eps = tolerance
        model = train(rows, settings)
        w = np.ctypeslib.as_array(model.w, (objective.size,)) * model.label[0]  # w favours the first label
        counts = ITERATION_COUNT.findall(b"".join(log))
        return lb.Fit(w, int(counts[-1]) if counts else 0)

    return fit
