"""The last few solutions of a path, and what they say of the strengths around them.

Both w and the loss's gradient are taken as polynomials in log alpha. A method with a Hessian can then tell
which entries enter or leave on the way.
"""

from bisect import bisect
from math import log
from typing import NamedTuple

import numpy as np

from logitbench.auto.candidates import Solution
from logitbench.auto.solver import Solver
from logitbench.kernels import Array
from logitbench.methods.minimising import Guesses
from logitbench.problem import Objective

LENGTH = 3  # solutions that a prediction rests on
SMOOTH_STEP = 0.75  # in log alpha: over longer steps a line predicts better than a parabola
REACH = 3.0  # times the spacing of the solutions: further ahead they predict nothing


class Mark(NamedTuple):
    at: float  # -log alpha, which grows along the path
    w: Array
    loss_gradient: Array
    cost: float


class Trail:
    def __init__(self, solver: Solver) -> None:
        self._solver, self._part = solver, solver.part
        self.marks: list[Mark] = []  # strongest first

    def rest_on(self, proven: list[Solution]) -> None:
        """Hold just these solutions, in the solver's present part."""
        solver, whole = self._solver, self._solver.whole
        if self._part is solver.part and [id(mark.w) for mark in self.marks] == [id(one.w) for one in proven]:
            return
        self._part, self.marks = solver.part, []
        for solution in proven:
            objective = solver.part.objective.with_penalty(solution.alpha, whole.l1_ratio)
            gradient = solver.part.narrow(whole.pack(solver.correlations(solution)))
            self.add(objective, solver.in_part(solution), gradient, solution.cost)

    def add(self, objective: Objective, w: Array, loss_gradient: Array | None, cost: float) -> None:
        gradient = np.zeros_like(w) if loss_gradient is None else loss_gradient
        place = self._place(objective.alpha)
        self.marks.insert(place, Mark(-log(objective.alpha), w, gradient, cost))

    def forget(self) -> None:
        """All but the solutions that predict the next."""
        del self.marks[:-LENGTH]

    def before(self, alpha: float) -> Mark:
        """The nearest solution at a stronger penalty."""
        return self.marks[self._place(alpha) - 1]

    def _place(self, alpha: float) -> int:
        return bisect(self.marks, -log(alpha), key=lambda mark: mark.at)

    def start(self, objective: Objective, enough: float) -> Array:
        """A guess at the solution at any strength."""
        marks, at = self.marks[-LENGTH:], -log(objective.alpha)
        last = marks[-1]
        if at < last.at:
            return self.between([objective.alpha], enough)[0]
        if len(marks) > 1 and not at - last.at < REACH * (last.at - marks[-2].at):
            marks = marks[-1:]
        elif len(marks) > 2 and not at - last.at < min(SMOOTH_STEP, REACH * (marks[1].at - marks[0].at)):
            marks = marks[-2:]
        shares = np.array(_lagrange(marks, at))
        w, gradient = (
            shares.dot([mark.w for mark in marks]),
            shares.dot([mark.loss_gradient for mark in marks]),
        )
        return self._solver.method.predict(objective, w, gradient, last.w, enough)

    def between(self, alphas: list[float], enough: float) -> Array:
        """Solutions at strengths that lie between the same two marks."""
        objective, place = self._part.objective, self._place(alphas[0])
        marks = self.marks[max(place - 2, 0) : place + 2]
        shares = np.array([_lagrange(marks, -log(alpha)) for alpha in alphas])
        ws = np.array([mark.w for mark in marks])
        guesses, signs = shares.dot(ws), np.sign(ws[:, : objective.n_coefficients if objective.l1 else 0])
        if not np.count_nonzero(signs - signs[0]):
            return guesses
        nearest = guesses * np.logical_or(self.marks[place - 1].w, self.marks[place].w)
        gradients = shares.dot([mark.loss_gradient for mark in marks])
        self._solver.method.interpolate(
            objective, Guesses(np.array(alphas), guesses, gradients, nearest), enough
        )
        return nearest


def _lagrange(marks: list[Mark], at: float) -> list[float]:
    """The weights of the marks' values in the value of their polynomial at `at`."""
    weights = []
    for own in marks:
        weight = 1.0
        for other in marks:
            if other is not own:
                weight *= (at - other.at) / (own.at - other.at)
        weights.append(weight)
    return weights
