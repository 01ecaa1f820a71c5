"""Follows the optimum from strength to strength.

Each start is predicted from the last three solutions, so that most need one gradient. A batch of strengths
shares its working set, and the passes over all of X that prove it.

F* is the least of functions that are linear in alpha, so it is concave, and between two strengths it lies
above the chord of their lower bounds. Where the tolerance is loose enough for that to prove them, strengths
are stepped over, and their solutions interpolated. The strengths that are solved for are called knots.
"""

from collections.abc import Generator, Iterator
from math import inf, log

import numpy as np

from logitbench.auto.candidates import Candidates, Solution, find_costs
from logitbench.auto.method import Step
from logitbench.auto.parts import Part
from logitbench.auto.solver import FIRST_AIM, Solver
from logitbench.auto.trail import Trail
from logitbench.kernels import Array
from logitbench.problem import Objective

ASTRAY = 1.02  # times the last solution's cost
BATCH_FALL = 0.55  # of alpha over a batch: the working set cannot be foreseen much further
MOST_KNOTS = 16  # in a batch
BATCH_VALUES = 2_000_000  # in an array of a batch's residuals or correlations
# Predictions magnify the errors of the knots, so these are solved to a share of a loose tolerance, or to a
# share of the null cost that takes no further step.
KNOT_SHARE, EASY_GAP = 1e-3, 1e-7
KNOT_WIDTH = 100.0  # in aims: a wider proof shows that a column is missing
CHORD = 5.0  # F* is above its chord by about the change in alpha times that in the penalty / alpha, over this
LONGEST_STRIDE, STRIDE_GROWTH = 0.6, 2.1  # in log alpha; and from one knot to the next


def follow(objective: Objective, alphas: Array, widths: Array) -> Iterator[list[Solution]]:
    """Batches of solutions at `alphas`, which are decreasing. In between come empty ones, for a caller with
    a time limit. A solution that the fast methods could not bring within its width is left wider."""
    solver, strengths, width = Solver(objective, len(alphas)), alphas.tolist(), widths.item(0)
    trail, done = Trail(solver), 0
    knots = batch = [Solution(strengths[0], Part(objective), objective.null_model())]
    while True:
        aim, steps = _aim(solver, width), [knot.steps for knot in knots]
        for _ in solver.settle(knots, min(width, KNOT_WIDTH * aim), aim):
            yield []
        if len(batch) > len(knots):
            has_moved = [False] + [knot.steps != before for knot, before in zip(knots, steps, strict=True)]
            _bound_by_chords(batch, [trail.last_proven, *knots], has_moved)
            for _ in solver.settle([one for one in batch[::-1] if not one.steps], width, aim):
                yield []
        trail.take(knots)
        yield batch
        done += len(batch)
        if done == len(strengths):
            return
        waiting = strengths[done:]
        if solver.working_set:
            waiting = [alpha for alpha in waiting if alpha >= BATCH_FALL * strengths[done - 1]] or waiting[:1]
        batch, knots = yield from _track(solver, trail, waiting, widths[done:].tolist())
        width = widths.item(done + len(batch) - 1)


def _aim(solver: Solver, width: float) -> float:
    """The other methods judge by a gap that is far above the true one, and pay for each further digit."""
    if not solver.is_newton:
        return FIRST_AIM * width
    return max(KNOT_SHARE * width, min(FIRST_AIM * width, EASY_GAP * solver.whole.null_cost))


def _track(
    solver: Solver, trail: Trail, alphas: list[float], widths: list[float]
) -> Generator[list[Solution], None, tuple[list[Solution], list[Solution]]]:
    """Returns solutions at the first few of `alphas`, and those of them that are knots and have a proof."""
    trail.prepare(alphas[-1])
    part, whole, batch, knots = solver.part, solver.whole, list[Solution](), list[Solution]()
    most = min(max(1, BATCH_VALUES // (whole.n_outputs * max(whole.n_samples, whole.n_features))), MOST_KNOTS)
    candidates = Candidates(part, min(most, len(alphas)))
    while len(knots) < most and len(batch) < len(alphas):
        width = widths[len(batch)]
        *skipped, alpha = alphas[len(batch) : len(batch) + _stride(trail, alphas[len(batch) :], width)]
        objective = part.objective.with_penalty(alpha, whole.l1_ratio)
        knot = Solution(alpha, part, trail.ahead(objective))
        for step in _steps(solver, objective, knot.w, trail, _aim(solver, width)):
            knot.take(part, step)
            if not step.is_final:
                yield []
        candidates.add(knot, step)
        trail.push(objective, step.w, step.loss_gradient, step.cost)
        if skipped:
            batch += [Solution(one, part, w) for one, w in zip(skipped, trail.between(skipped), strict=True)]
        batch.append(knot)
        knots.append(knot)
    candidates.prove(width)
    if len(batch) > len(knots):
        find_costs(part, [solution for solution in batch if not solution.steps])
    return batch, knots


def _stride(trail: Trail, alphas: list[float], width: float) -> int:
    """How many of `alphas` the next knot covers, itself included."""
    if len(trail.logs) < 3 or len(alphas) == 1:
        return 1
    last = trail.logs[-2] - trail.logs[-1]
    bend = alphas[0] * (trail.sizes[-1] - trail.sizes[-2]) / last
    if not bend > 0:
        return 1
    longest = min((CHORD * width / bend) ** 0.5, LONGEST_STRIDE, STRIDE_GROWTH * last)
    count = 1
    while count < len(alphas) and trail.logs[-1] - log(alphas[count]) <= longest:
        count += 1
    return count


def _steps(solver: Solver, objective: Objective, start: Array, trail: Trail, aim: float) -> Iterator[Step]:
    """The cost falls with alpha. If a step is above the last solution's, that makes the better start."""
    for step in solver.steps(objective, start, aim):
        if not step.cost <= ASTRAY * trail.last_cost < inf:
            yield from solver.steps(objective, trail.last_w, aim)
            return
        yield step


def _bound_by_chords(batch: list[Solution], knots: list[Solution], has_moved: list[bool]) -> None:
    """Next to a knot that had to be solved again, the interpolation is in doubt, and gets no bound."""
    alphas, between = [knot.alpha for knot in knots[::-1]], [one for one in batch if not one.steps]
    places = [solution.alpha for solution in between]
    chords = np.interp(places, alphas, [knot.lower_bound for knot in knots[::-1]])
    doubts = np.interp(places, alphas, has_moved[::-1])
    for solution, chord, doubt in zip(between, chords.tolist(), doubts.tolist(), strict=True):
        solution.lower_bound = 0.0 if doubt else max(chord - solution.rounding, 0.0)
