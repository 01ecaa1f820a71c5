"""The last few solutions of a path, and what they say of the strengths around them.

Both w and the loss's gradient are taken as polynomials in log alpha. A method with a Hessian can then tell
which entries enter or leave on the way.
"""

from math import inf, log

import numpy as np

from logitbench.auto.candidates import Solution
from logitbench.auto.solver import Solver
from logitbench.kernels import Array
from logitbench.problem import Objective

LENGTH = 3
SMOOTH_STEP = 0.75  # in log alpha: over longer steps a line predicts better than a parabola
REACH = 3.0  # times the spacing of the solutions: further ahead they predict nothing


class Trail:
    def __init__(self, solver: Solver) -> None:
        self._solver, self._part = solver, solver.part
        self._proven: list[Solution] = []
        self._ws: list[Array] = []
        self._vectors = np.empty((LENGTH, 0))  # each row holds a w in the part, and the loss's gradient there
        self.logs: list[float] = []  # of the strengths
        self.sizes: list[float] = []  # the penalty at each, divided by alpha
        self.last_cost = inf

    @property
    def last_w(self) -> Array:
        return self._ws[-1]

    @property
    def last_proven(self) -> Solution:
        return self._proven[-1]

    def take(self, proven: list[Solution]) -> None:
        self._proven = [*self._proven, *proven[-LENGTH:]][-LENGTH:]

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
        self._part, self.logs, self.sizes, self._ws = solver.part, [], [], []
        self._vectors = np.zeros((LENGTH, 2 * solver.part.objective.size))
        for solution in self._proven:
            objective = solver.part.objective.with_penalty(solution.alpha, whole.l1_ratio)
            gradient = solver.part.narrow(whole.pack(solver.correlations(solution)))
            self.push(objective, solver.in_part(solution), gradient, solution.cost)

    def push(self, objective: Objective, w: Array, loss_gradient: Array | None, cost: float) -> None:
        vectors, kept, self.last_cost = self._vectors, slice(1 - LENGTH, None), cost
        vectors[:-1] = vectors[1:]
        vectors[-1, : len(w)] = w
        if loss_gradient is not None:
            vectors[-1, len(w) :] = loss_gradient
        self.logs, self._ws = [*self.logs[kept], log(objective.alpha)], [*self._ws[kept], w]
        self.sizes = [*self.sizes[kept], sum(objective.regulariser.parts(w)) / objective.alpha]

    def ahead(self, objective: Objective) -> Array:
        """A start at a weaker strength."""
        logs, at = self.logs, log(objective.alpha)
        if len(logs) > 1 and not logs[-1] - at < REACH * (logs[-2] - logs[-1]):
            logs = logs[-1:]
        elif len(logs) > 2 and not logs[-1] - at < min(SMOOTH_STEP, REACH * (logs[0] - logs[1])):
            logs = logs[-2:]
        guess, size = np.dot(_lagrange(logs, at), self._vectors), objective.size
        return self._solver.method.predict(objective, guess[:size], guess[size:], self.last_w)

    def between(self, alphas: list[float]) -> list[Array]:
        """Solutions at strengths between the last two."""
        objective, method, size = self._part.objective, self._solver.method, self._part.objective.size
        guesses = np.dot([_lagrange(self.logs, log(alpha)) for alpha in alphas], self._vectors)
        signs = np.sign(self._vectors[-len(self.logs) :, : objective.n_coefficients if objective.l1 else 0])
        if not np.count_nonzero(signs - signs[0]):
            return list(guesses[:, :size])
        is_used = np.ones(size, bool)
        is_used[: objective.n_coefficients] = np.logical_or(signs[-1], signs[-2])
        return [
            method.interpolate(
                objective.with_penalty(alpha, objective.l1_ratio), guess[:size], guess[size:], nearest
            )
            for alpha, guess, nearest in zip(alphas, guesses, guesses[:, :size] * is_used, strict=True)
        ]


def _lagrange(logs: list[float], at: float) -> tuple[float, float, float]:
    """The weights of the last values, which lie at `logs`, in their polynomial's value at `at`."""
    if len(logs) == 1:
        return 0.0, 0.0, 1.0
    b, c = logs[-2] - at, logs[-1] - at
    if len(logs) == 2:
        return 0.0, c / (c - b), b / (b - c)
    a = logs[0] - at
    return b * c / ((a - b) * (a - c)), a * c / ((b - a) * (b - c)), a * b / ((c - a) * (c - b))
