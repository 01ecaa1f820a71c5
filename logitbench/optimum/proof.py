"""Closes in on F* from both sides: first by the fast methods, and then, if need be, by exact Newton steps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf, isfinite, nan
from time import perf_counter

import numpy as np

from logitbench.auto.candidates import Solution
from logitbench.auto.fit import improve
from logitbench.auto.parts import Part
from logitbench.auto.simplified import Simplified
from logitbench.optimum.exact import ExactNewton, Separation
from logitbench.problem import Array, Objective

# A gap of 1e-8 leaves four digits in w. On a toy problem, a few more microseconds double them.
POLISH_TOL, POLISH_VALUES, POLISHED_TOL = 1e-8, 3000, 1e-18
LEAST_TOL = 1e-12  # a proof allows for rounding, so it cannot be relied on to show less


@dataclass(slots=True)
class Proof:
    """lower_bound <= F* <= cost = F(w). The cost is NaN if X holds a value that is not finite."""

    w: Array
    cost: float
    lower_bound: float = 0.0
    steps: int = 0
    separation: Separation = "none"
    separated_rows: int = 0

    @property
    def width(self) -> float:
        return self.cost - self.lower_bound


def is_tiny(objective: Objective) -> bool:
    return objective.nnz <= POLISH_VALUES


def prove(
    objective: Objective,
    tol: float,
    *,
    max_steps: int | None = None,
    deadline: float = inf,
    progress: Callable[[int, float], None] | None = None,
) -> Proof:
    """Solve, from the objective's warm start, until a gap of `tol` is proven or nothing more can be gained.

    The limits are checked after each step. `deadline` is on the clock of `perf_counter`, and
    `progress` is told
    the number of steps so far and about the cost.
    """
    simplified = Simplified(objective)
    problem = simplified.problem
    if not isfinite(problem.design.largest.sum()):
        return Proof(objective.null_model(), nan)
    start = problem.null_model() if objective.warm_start is None else simplified.inward(objective.warm_start)
    solution, exact = Solution(problem.alpha, Part(problem), start), ExactNewton(problem, deadline)
    if max_steps != 0:
        for _ in _narrow(solution, exact, tol):
            if progress:
                progress(solution.steps, solution.cost if solution.cost < inf else solution.estimate)
            if solution.steps >= (max_steps or inf) or (deadline < inf and perf_counter() > deadline):
                break
    w, cost = finished(simplified, solution)
    return Proof(simplified.columns.widen(w), cost, solution.lower_bound, solution.steps, *exact.separation)


def _narrow(solution: Solution, exact: ExactNewton, tol: float) -> Iterator[None]:
    problem = solution.part.whole
    width = max(tol, LEAST_TOL) * problem.null_cost
    if tol <= POLISH_TOL and is_tiny(problem):
        tol = min(tol, POLISHED_TOL)
    yield from improve(solution, width, 0.5 * max(tol, 1e-20) * problem.null_cost)
    if not solution.width <= width or not problem.alpha:
        yield from exact.narrow(solution, width)


def finished(simplified: Simplified, solution: Solution) -> tuple[Array, float]:
    """The solution's w on the columns as they were given, less the idle ones; and the cost of just that w."""
    problem = simplified.problem.with_penalty(solution.alpha, simplified.problem.l1_ratio)
    w, cost = without_common_shift(problem, solution.part.widen(solution.w)), solution.cost
    if not cost < inf:  # a limit came between two proofs
        cost = problem.value(w)
    if not cost <= problem.null_cost * (1 + LEAST_TOL):
        w, cost = without_common_shift(problem, problem.null_model()), problem.null_cost
    if simplified.is_centred:
        w = without_common_shift(problem, simplified.centring.outward(w))
        cost = problem.value(simplified.centring.inward(w))
    return w, cost


def without_common_shift(objective: Objective, w: Array) -> Array:
    """Softmax ignores what all classes share. Where no penalty decides that, it is made zero."""
    if objective.n_outputs == 1:
        return w
    w = w.copy()
    coef, intercept = objective.split(w)
    intercept -= np.add.reduce(intercept) / objective.n_outputs
    if not objective.alpha:
        coef -= coef.mean(axis=0)
    return w
