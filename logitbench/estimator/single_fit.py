"""The fit at one strength: runs a solver on each problem, and puts the results together."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf, nan
from typing import Any, NamedTuple

import numpy as np

from logitbench.contract import Solver
from logitbench.estimator.fitting import fit_with, installed
from logitbench.estimator.progress import IterationLog
from logitbench.estimator.training import Training
from logitbench.kernels.threads import own_threads
from logitbench.problem import Array, Indices, Objective

ONLY_IN_SKLEARN = ("newton-cholesky", "sag")


class SingleFit(NamedTuple):
    coef: Array
    intercept: Array
    gap: float  # not finite if the solver diverged
    steps: Indices  # for each problem
    passes: float
    separated_rows: int


def solve(
    training: Training,
    alpha: float,
    l1_ratio: float,
    tol: float,
    *,
    solver: str | Solver = "auto",
    options: Mapping[str, Any] | None = None,
    max_iter: int | None = None,
    start: tuple[Array, Array] | None = None,
    verbose: bool = False,
) -> SingleFit:
    """`start` holds coefficients and intercepts, with a row for each output."""
    problems = [problem.with_penalty(alpha, l1_ratio) for problem in training.problems]
    if start is not None:
        coefs, intercepts = (np.split(values, len(problems)) for values in start)
        problems = [
            problem.on(problem.design, start=problem.pack(coef, intercept))
            for problem, coef, intercept in zip(problems, coefs, intercepts, strict=True)
        ]
    solver = _solver_to_run(solver, problems[0])
    fits, gaps, passes = [], [], 0.0
    work_for_our_threads = training.objective.nnz if solver == "auto" else 0
    with np.errstate(invalid="ignore", over="ignore"), own_threads(work_for_our_threads):
        for number, problem in enumerate(problems, start=1):
            name = f"LogitClassifier, class {number}" if training.is_ovr else "LogitClassifier"
            log = IterationLog(name) if verbose else None
            fit, own_passes = fit_with(solver, options, problem, tol, max_iter, log)
            passes += nan if own_passes is None else own_passes
            fits.append(fit)
            gaps.append(max(fit.width, 0.0) / problem.null_cost if fit.width < inf else inf)
            if log:
                log.finish(fit.steps, gaps[-1])

    parts = [problems[0].split(fit.w) for fit in fits]
    coef, intercept = map(np.concatenate, zip(*parts, strict=True)) if training.is_ovr else parts[0]
    if not training.objective.fit_intercept:
        intercept = np.zeros(len(coef))
    return SingleFit(
        coef=coef,
        intercept=intercept,
        gap=max(gaps),
        steps=np.array([fit.steps for fit in fits]),
        passes=passes,
        separated_rows=max(fit.separated_rows for fit in fits),
    )


def _solver_to_run(solver: str | Solver, problem: Objective) -> str | Solver:
    """Every name of scikit-learn's works. Where no solver of that name can run, "auto" finds the optimum."""
    if solver in ONLY_IN_SKLEARN:
        return "auto"
    if solver == "liblinear" and installed().solver("liblinear").refusal(problem, inf):
        return "auto"
    return solver
