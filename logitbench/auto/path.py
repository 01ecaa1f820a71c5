"""Follows the optimum from strength to strength.

Each start is predicted from the last three solutions, so that most need one gradient. A batch of strengths
shares its working set, and the passes over all of X that prove it.
"""

from collections.abc import Generator, Iterator
from math import log

import numpy as np

from logitbench.auto.candidates import Candidates, Solution
from logitbench.auto.method import Step
from logitbench.auto.parts import Part
from logitbench.auto.solver import FIRST_AIM, Solver
from logitbench.kernels import Array
from logitbench.problem import Objective

TRAIL = 3  # solutions that a prediction uses
SMOOTH_STEP = 0.5  # in log alpha: over longer steps a line predicts better than a parabola
REACH = 3.0  # times the spacing of the solutions: further ahead they predict nothing
ASTRAY = 1.02  # times the last solution's cost
BATCH_FALL = 0.6  # of alpha over a batch: the working set cannot be foreseen much further
MOST_IN_A_BATCH = 16
BATCH_VALUES = 2_000_000  # in an array of a batch's residuals or correlations


def follow(objective: Objective, alphas: Array, widths: Array) -> Iterator[list[Solution]]:
    """Batches of solutions at `alphas`, which are decreasing. In between come empty ones, for a caller with
    a time limit. A solution that the fast methods could not bring within its width is left wider."""
    solver, width = Solver(objective, len(alphas)), widths.item(0)
    first, *waiting = alphas.tolist()
    trail, batch = _Trail(solver), [Solution(first, Part(objective), objective.null_model())]
    while True:
        for _ in solver.settle(batch, width, FIRST_AIM * width):
            yield []
        trail.take(batch)
        yield batch
        if not waiting:
            return
        strengths = _next_batch(solver, waiting)
        waiting = waiting[len(strengths) :]
        width = widths.item(-1 - len(waiting))
        batch = yield from _track(solver, trail, strengths, width)


def _next_batch(solver: Solver, waiting: list[float]) -> list[float]:
    whole = solver.whole
    most = max(1, BATCH_VALUES // (whole.n_outputs * max(whole.n_samples, whole.n_features)))
    batch = waiting[: min(most, MOST_IN_A_BATCH)]
    return [alpha for alpha in batch if alpha >= BATCH_FALL * batch[0]] if solver.working_set else batch


def _track(
    solver: Solver, trail: "_Trail", alphas: list[float], width: float
) -> Generator[list[Solution], None, list[Solution]]:
    """Returns the batch, each with its proof, which may fall short."""
    trail.prepare(alphas[-1])
    part, batch = solver.part, []
    candidates = Candidates(part, len(alphas))
    for alpha in alphas:
        objective = part.objective.with_penalty(alpha, part.whole.l1_ratio)
        solution = Solution(alpha, part, trail.start(objective))
        for step in _steps(solver, objective, solution.w, trail, FIRST_AIM * width):
            solution.take(part, step)
            if not step.is_final:
                yield []
        candidates.add(solution, step)
        trail.push(alpha, step.w, step.loss_gradient, step.cost)
        batch.append(solution)
    candidates.prove(width)
    return batch


def _steps(solver: Solver, objective: Objective, start: Array, trail: "_Trail", aim: float) -> Iterator[Step]:
    """The cost falls with alpha. If a step is above the last solution's, that makes the better start."""
    for step in solver.steps(objective, start, aim):
        if not step.cost <= ASTRAY * trail.last_cost:
            yield from solver.steps(objective, trail.last_w, aim)
            return
        yield step


class _Trail:
    """The last few solutions, in the part that is being solved."""

    def __init__(self, solver: Solver) -> None:
        self._solver, self._part = solver, solver.part
        self._proven: list[Solution] = []
        self._logs: list[float] = []  # of their strengths
        self._ws: list[Array] = []
        self._vectors = np.empty((TRAIL, 0))  # each row holds a w and the loss's gradient there

    def take(self, batch: list[Solution]) -> None:
        self._proven = [*self._proven, *batch[-TRAIL:]][-TRAIL:]

    def prepare(self, weakest: float) -> None:
        """Make the working set hold the columns that seem about to enter, and move the trail into it."""
        solver, whole, first, last = self._solver, self._solver.whole, self._proven[0], self._proven[-1]
        if solver.working_set:
            ahead = solver.correlations(last)
            if first is not last:  # a correlation changes about linearly with alpha
                distance = (last.alpha - weakest) / (first.alpha - last.alpha)
                ahead = ahead + distance * (ahead - solver.correlations(first))
            solver.cover(np.abs(ahead) / (weakest * whole.l1_ratio), [last])
        is_current = list(map(id, self._ws)) == [id(solution.w) for solution in self._proven]
        if self._part is solver.part and is_current:
            return
        self._part, self._logs, self._ws = solver.part, [], []
        self._vectors = np.zeros((TRAIL, 2 * solver.part.objective.size))
        for solution in self._proven:
            gradient = solver.part.narrow(whole.pack(solver.correlations(solution)))
            self.push(solution.alpha, solver.in_part(solution), gradient, solution.cost)

    def push(self, alpha: float, w: Array, loss_gradient: Array | None, cost: float) -> None:
        vectors, self.last_w, self.last_cost = self._vectors, w, cost
        vectors[:-1] = vectors[1:]
        vectors[-1, : len(w)] = w
        if loss_gradient is not None:
            vectors[-1, len(w) :] = loss_gradient
        self._logs, self._ws = [*self._logs[1 - TRAIL :], log(alpha)], [*self._ws[1 - TRAIL :], w]

    def start(self, objective: Objective) -> Array:
        guess, size = np.dot(_extrapolation(self._logs, log(objective.alpha)), self._vectors), objective.size
        return self._solver.method.predict(objective, guess[:size], guess[size:], self.last_w)


def _extrapolation(logs: list[float], new: float) -> tuple[float, float, float]:
    """The weights of the three values at `logs` in their polynomial's value at `new` (Lagrange)."""
    if len(logs) == 1 or not logs[-1] - new < REACH * (logs[-2] - logs[-1]):
        return 0.0, 0.0, 1.0
    b, c = logs[-2] - new, logs[-1] - new
    if len(logs) == 2 or c > SMOOTH_STEP or not c < REACH * (logs[0] - logs[1]):
        return 0.0, c / (c - b), b / (b - c)
    a = logs[0] - new
    return b * c / ((a - b) * (a - c)), a * c / ((b - a) * (b - c)), a * b / ((c - a) * (c - b))
