"""One fit by `auto`, at one strength."""

from collections.abc import Iterator
from math import inf, log

import numpy as np

from logitbench.auto.candidates import Solution
from logitbench.auto.method import Aim, Step
from logitbench.auto.parts import Part
from logitbench.auto.path import follow
from logitbench.auto.simplified import Simplified
from logitbench.auto.solver import FIRST_AIM, Solver
from logitbench.kernels import Array, Indices
from logitbench.kernels.threads import own_threads
from logitbench.problem import Objective

THINNING = 8  # one row in this many is kept
ROWS_A_COLUMN = 4  # a class keeps at least so many rows for each column, or else all
MOST_KEPT = 0.25  # of the rows: with more, the thinned fit is not worth it
SAMPLING_ERROR = 0.2  # times the entries of w for each row kept: about what leaving the others out costs
WEAK = 1e-4  # of the alpha that gives w = 0
PATH_RATIO, MOST_STRENGTHS, PATH_WIDTH = 0.4, 60, 0.03
STREAM_WIDTH = 1e-13  # of the null cost: where iterates that nobody has asked to stop are as good as they get


def improve(solution: Solution, width: float, aim: float | None = None) -> Iterator[None]:
    """Bring a solution's bounds within `width` if the fast methods can, pausing after each step and proof.

    In between proofs its cost is not known. `aim` is the gap to try for first.
    """
    objective = solution.part.whole
    solver, is_cold = Solver(objective), not np.count_nonzero(solution.w[: objective.n_coefficients])
    if is_cold and solver.plan.start == "path":
        yield from _along_path(solution, width)
    elif is_cold and solver.plan.start == "thinned":
        for step in _thinned_steps(objective):
            solution.take(solution.part, step)
            yield
    aim = FIRST_AIM * width if aim is None else aim
    yield from solver.settle([solution], width, Aim(aim, aim))


def fastest_iterates(objective: Objective) -> Iterator[Array]:
    """The iterates of `auto`, from the warm start or the null model, until they stop gaining."""
    simplified = Simplified(objective)
    problem = simplified.problem
    start = problem.null_model() if objective.warm_start is None else simplified.inward(objective.warm_start)
    solution = Solution(problem.alpha, Part(problem), start)
    pauses, shown = improve(solution, STREAM_WIDTH * problem.null_cost), None
    while True:
        with own_threads(objective.nnz):
            has_ended = next(pauses, True)
        if solution.w is not shown:
            shown = solution.w
            yield simplified.outward(solution.part.widen(shown))
        if has_ended:
            return


def _along_path(solution: Solution, width: float) -> Iterator[None]:
    """Through stronger penalties, if this one is far weaker than any that gives w = 0."""
    objective = solution.part.whole
    first = objective.alpha_max(objective.l1_ratio)
    if not objective.alpha < WEAK * first < inf:
        return
    count = min(int(log(objective.alpha / first) / log(PATH_RATIO)), MOST_STRENGTHS)
    alphas = np.geomspace(first, objective.alpha, count + 2)[1:-1]
    # On separable data the cost falls about as alpha does.
    for batch in follow(
        objective, alphas, np.maximum(PATH_WIDTH * objective.null_cost * alphas / first, width)
    ):
        if batch:
            solution.part, solution.w, solution.estimate = batch[-1].part, batch[-1].w, batch[-1].cost
        solution.steps += 1
        yield


def _thinned_steps(objective: Objective) -> Iterator[Step]:
    """A fit on every eighth row, to about the error that leaving the others out causes."""
    counts = np.bincount(objective.y, minlength=objective.n_classes)
    strides = np.clip(counts // (ROWS_A_COLUMN * objective.n_features), 1, THINNING)
    if not (counts / strides).sum() < MOST_KEPT * objective.n_samples:
        return
    rows = _every_few(objective.y, strides)
    weights = objective.loss.weights[rows] * strides[objective.y[rows]]
    # With uneven weights, a few heavy rows can make the thinned problem another one altogether.
    if not weights.sum() ** 2 > ROWS_A_COLUMN * objective.size * weights.dot(weights):
        return
    part = objective.on(objective.design.rows(rows), y=objective.y[rows], sample_weight=weights)
    solver = Solver(part)
    if solver.plan.columns == "all":
        aim = SAMPLING_ERROR * part.size / part.n_samples * min(1.0, objective.null_cost)
        yield from solver.steps(part, part.null_model(), Aim(aim, aim))


def _every_few(y: Indices, strides: Indices) -> Indices:
    """Of each class, about one row in every `strides[class]`."""
    if (strides == THINNING).all():
        return np.arange(0, len(y), THINNING)
    return (np.arange(len(y)) % strides[y] == 0).nonzero()[0]
