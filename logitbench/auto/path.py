"""Follows the optimum from strength to strength.

Each start is predicted from the last three solutions, so that most need one gradient. A batch of strengths
shares its working set, and the passes over all of X that prove it.
"""

from collections.abc import Iterator
from math import log

import numpy as np

from logitbench.auto.candidates import Candidates, Solution
from logitbench.auto.parts import Part
from logitbench.auto.solver import FIRST_AIM, NEW_COLUMNS, Solver
from logitbench.kernels import Array
from logitbench.problem import Objective

TRAIL = 3  # solutions that a prediction uses
SMOOTH_STEP = 0.5  # in log alpha: over longer steps a line predicts better than a parabola
BATCH_FALL = 0.6  # of alpha over a batch: the working set cannot be foreseen much further
MOST_IN_A_BATCH = 16
BATCH_VALUES = 2_000_000  # in an array of a batch's residuals or correlations


def follow(objective: Objective, alphas: Array, width: float) -> Iterator[list[Solution] | None]:
    """Batches of solutions at `alphas`, which are decreasing; and None now and then, for a caller with
    a limit.

    A solution that the fast methods could not bring within `width` is left wider.
    """
    solver, aim = Solver(objective, len(alphas)), FIRST_AIM * width
    trail, done, strengths = _Trail(solver), 0, alphas.tolist()
    while done < len(strengths):
        batch = (
            [Solution(alpha, Part(objective), objective.null_model()) for alpha in strengths[:1]]
            if not done
            else []
        )
        if done:
            batch = yield from _track(solver, trail, _next_batch(solver, strengths[done:]), aim)
        for _ in solver.settle(batch, width, aim):
            yield None
        trail.take(batch)
        done += len(batch)
        yield batch


def _next_batch(solver: Solver, strengths: list[float]) -> list[float]:
    whole = solver.whole
    most = max(1, BATCH_VALUES // (whole.n_outputs * max(whole.n_samples, whole.n_features)))
    batch = strengths[: min(most, MOST_IN_A_BATCH)]
    return [alpha for alpha in batch if alpha >= BATCH_FALL * batch[0]] if solver.is_working else batch


def _track(solver: Solver, trail: "_Trail", strengths: list[float], aim: float) -> Iterator[None]:
    """Returns the batch, proven or not."""
    trail.prepare(strengths[-1])
    part, batch = solver.part, []
    candidates = Candidates(part, len(strengths))
    for alpha in strengths:
        objective = part.objective.with_penalty(alpha, part.whole.l1_ratio)
        solution = Solution(alpha, part, trail.start(objective))
        for step in solver.steps(objective, solution.w, aim):
            solution.steps += 1
            if not step.is_final:
                yield None
        candidates.add(solution, step)
        trail.push(alpha, step.w, step.loss_gradient)
        batch.append(solution)
    candidates.prove()
    return batch


class _Trail:
    """The last few solutions: the logarithms of their strengths, and their w and loss's gradient in
    the part."""

    def __init__(self, solver: Solver) -> None:
        self._solver, self._part = solver, solver.part
        self._proven: list[Solution] = []
        self._logs: list[float] = []

    def take(self, batch: list[Solution]) -> None:
        self._proven = [*self._proven, *batch[-TRAIL:]][-TRAIL:]
        if any(self._vectors_lack(solution) for solution in self._proven):
            self._logs = []

    def _vectors_lack(self, solution: Solution) -> bool:
        return solution.part is not self._part or not any(solution.w is w for w in getattr(self, "_ws", []))

    def prepare(self, weakest: float) -> None:
        """Make the working set hold the columns that seem about to enter, and move the trail into it."""
        solver, whole, last = self._solver, self._solver.whole, self._proven[-1]
        if solver.is_working:
            first, ahead = self._proven[0], last.correlations
            if first is not last:  # a correlation changes about linearly with alpha
                ahead = ahead + (ahead - first.correlations) * (
                    (last.alpha - weakest) / (first.alpha - last.alpha)
                )
            is_used = whole.split(last.part.widen(last.w))[0] != 0
            most = max(NEW_COLUMNS, int(np.count_nonzero(is_used)))
            solver.cover(np.abs(ahead) / (weakest * whole.l1_ratio), is_used, most)
        if self._part is not solver.part or not self._logs:
            self._part, self._logs, self._ws = solver.part, [], []
            self._vectors = np.zeros((TRAIL, 2 * solver.part.objective.size))
            for solution in self._proven:
                gradient = solver.part.narrow(whole.pack(solution.correlations))
                self.push(solution.alpha, solver.in_part(solution), gradient)

    def push(self, alpha: float, w: Array, loss_gradient: Array | None) -> None:
        vectors = self._vectors
        vectors[:-1] = vectors[1:]
        vectors[-1, : len(w)] = w
        if loss_gradient is not None:
            vectors[-1, len(w) :] = loss_gradient
        self._logs, self._ws = [*self._logs[1 - TRAIL :], log(alpha)], [*self._ws[1 - TRAIL :], w]

    def start(self, objective: Objective) -> Array:
        guess, size = np.dot(_extrapolation(self._logs, log(objective.alpha)), self._vectors), objective.size
        return self._solver.method.predict(objective, guess[:size], guess[size:], self._ws[-1])


def _extrapolation(logs: list[float], new: float) -> tuple[float, float, float]:
    """The weights of the three values at `logs` in their polynomial's value at `new` (Lagrange)."""
    if len(logs) == 1 or logs[-1] - new > 3 * (logs[-2] - logs[-1]):
        return 0.0, 0.0, 1.0
    b, c = logs[-2] - new, logs[-1] - new
    if len(logs) == 2 or c > SMOOTH_STEP or not c < 3 * (logs[0] - logs[1]):
        return 0.0, c / (c - b), b / (b - c)
    a = logs[0] - new
    return b * c / ((a - b) * (a - c)), a * c / ((b - a) * (b - c)), a * b / ((c - a) * (c - b))
