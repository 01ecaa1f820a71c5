"""Follows the optimum from strength to strength.

Each start is predicted from the last three solutions, so that most need one gradient. A batch of strengths
shares its working set, and the passes over all of X that prove it. Where the tolerance is loose enough, some
strengths are stepped over: both their solutions and their bounds come from the two knots around them.
"""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from logitbench.auto.candidates import Solution
from logitbench.auto.parts import Part
from logitbench.auto.solver import FIRST_AIM, Solver
from logitbench.auto.trail import LENGTH
from logitbench.auto.walk import Walk, knot_aim
from logitbench.certificate.between import bounds_between
from logitbench.kernels import Array
from logitbench.problem import Objective

LOOSE, LOOSE_KNOTS = 2e-5, 36  # past this tolerance, a path has about so many knots
MOVED = 1.0  # in aims: a knot that gains more than this when it is solved again has misled its neighbours


def follow(objective: Objective, alphas: Array, widths: Array) -> Iterator[list[Solution]]:
    """Batches of solutions at `alphas`, which are decreasing. In between come empty ones, for a caller with
    a time limit. A solution that the fast methods could not bring within its width is left wider."""
    strengths, allowed = alphas.tolist(), widths.tolist()
    is_loose = allowed[0] > LOOSE * objective.null_cost
    solver = Solver(objective, min(len(alphas), LOOSE_KNOTS) if is_loose else len(alphas))
    walk, done, proven = Walk(solver, allowed[0]), 0, list[Solution]()
    knots = batch = [Solution(strengths[0], Part(objective), objective.null_model())]
    while True:
        aim, costs = knot_aim(solver, walk.width), [knot.cost for knot in knots]
        for _ in solver.settle(knots, aim.proven / FIRST_AIM, aim):
            yield []
        if len(batch) > len(knots):
            moved = [
                knot
                for knot, cost in zip(knots, costs, strict=True)
                if not cost - knot.cost < MOVED * aim.gap
            ]
            _bound_intervals(walk, proven, batch, moved)
            for _ in solver.settle([one for one in batch[::-1] if not one.steps], walk.width, aim):
                yield []
        proven = [*proven, *knots][-LENGTH:]
        yield batch
        for solution in proven[:-1]:  # a dual point holds on to the arrays of its batch
            solution.dual = None
        done += len(batch)
        if done == len(strengths):
            return
        batch = yield from walk.batch(proven, strengths[done:], allowed[done:])
        knots = [solution for solution in batch if solution.steps]


def _bound_intervals(
    walk: Walk, proven: list[Solution], batch: list[Solution], moved: list[Solution]
) -> None:
    """Give each interpolated solution a bound. Next to a knot that has moved, it gets a new w too."""
    runs = [list(run) for _, run in groupby([proven[-1], *batch], key=lambda solution: solution.steps > 0)]
    intervals = [(runs[at - 1][-1], runs[at], runs[at + 1][0]) for at in range(1, len(runs), 2)]
    if misled := [between for before, between, after in intervals if before in moved or after in moved]:
        walk.interpolate_again([*proven, *(solution for solution in batch if solution.steps)], misled)
    for before, between, after in intervals:
        if before.dual and after.dual:
            alphas = np.array([solution.alpha for solution in between])
            bounds = bounds_between(after.part.whole, before.dual, after.dual, alphas)
            for solution, bound in zip(between, bounds.tolist(), strict=True):
                solution.lower_bound = max(0.0, bound - solution.rounding)
