"""Newton's method with the exact Hessian and the most careful proof. It is slow, and fails least."""

from collections.abc import Iterator
from math import inf, isfinite
from time import perf_counter
from typing import Literal

import numpy as np

from logitbench.auto.candidates import Solution
from logitbench.auto.parts import Part
from logitbench.certificate.curvature import LARGEST_MATRIX, curvature_bound
from logitbench.certificate.dual import ROUNDING
from logitbench.certificate.separation import (
    log_odds,
    separated,
    separates_all,
    with_ruled_out,
    wrong_classes,
)
from logitbench.methods.line_search import line_search
from logitbench.methods.newton import newton_step
from logitbench.methods.softening import Softening
from logitbench.problem import Array, Indices, Objective, Point

Separation = Literal["none", "quasi", "complete"]

LEAST_STEPS, MOST_STEPS, STEPS_WORK = 40, 500, 5e10  # as many are allowed as that many multiply-adds pay for
PATIENCE = 4  # steps that gain nothing at either end
USEFUL_GAIN = 0.01  # of the width that is asked for
# An outlier's row holds the curvature until its margin is about twice the logarithm of its size, and
# each step
# adds about 1 to that margin. Such a step gains nothing, and is hardly idle.
TRAVELLING, LONGEST_JOURNEY = 0.25, 100
SURE = 1e-290  # a residual below this is no longer travelling
NEAR = 100.0  # in widths: a step that gains more than this is too early for a proof
FLATNESS = 0.01
NEGLIGIBLE = -23.0  # log odds of a class whose loss is far below any width
FREE_SEARCHES = 4  # for separated rows; after these, only one chance in so many is taken
SEPARATED_GROWTH = 2.0


class ExactNewton:
    def __init__(self, objective: Objective, deadline: float = inf) -> None:
        self._objective, self._deadline = objective, deadline
        self._softening, self._searches = Softening(), 0
        self.separation: tuple[Separation, int] = "none", 0

    def narrow(self, solution: Solution, width: float) -> Iterator[None]:
        """Improve the solution until it is proven to be within `width` or stops gaining, pausing at
        each step."""
        objective, idle = self._objective, 0.0
        point = objective.evaluate(solution.part.widen(solution.w))
        if not point.cost <= objective.null_cost:
            point = objective.evaluate(objective.null_model())
        size = min(objective.size, LARGEST_MATRIX)
        affordable = STEPS_WORK / (size**2 * (size + objective.n_samples) + 1)
        for _ in range(int(min(max(affordable, LEAST_STEPS), MOST_STEPS))):
            before = point.cost - solution.lower_bound
            point, bound, is_travelling = self._step(point, width)
            solution.part, solution.w, solution.cost = Part(objective), point.w, point.cost
            solution.correlations = None
            solution.lower_bound, solution.steps = max(solution.lower_bound, bound), solution.steps + 1
            yield
            # With no penalty, a cost near zero says nothing yet of whether there is a minimiser.
            is_decided = objective.alpha or solution.lower_bound or self.separation[0] == "complete"
            if before - solution.width > USEFUL_GAIN * width:
                idle = 0.0
            else:
                idle += PATIENCE / LONGEST_JOURNEY if is_travelling else 1
            if (solution.width <= width and is_decided) or idle >= PATIENCE:
                return

    def _step(self, point: Point, width: float) -> tuple[Point, float, bool]:
        """The next point, a lower bound, and whether some margin is still on its way."""
        objective = self._objective
        if not objective.alpha and separates_all(objective, point):
            self.separation = "complete", int(np.count_nonzero(objective.loss.weights))
            return objective.evaluate(SEPARATED_GROWTH * point.w), 0.0, True
        step = newton_step(
            objective, point, LARGEST_MATRIX, self._softening.residuals(objective, point.residuals)
        )
        change, was_softened = objective.z(step), self._softening.share > 0
        new, length = line_search(objective, point, step, change=change, flatness=FLATNESS)
        new = objective.evaluate(new.w)  # afresh, since a long step in a flat direction can lose every digit
        new = new if new.cost <= point.cost * (1 + 1e-12) else point
        is_near = point.cost - new.cost < NEAR * width
        self._softening.learn(length, point.loss)
        bound = self._bound(point, change) if is_near and not was_softened else 0.0
        is_travelling = bool((np.abs(new.z - point.z) > TRAVELLING)[np.abs(point.residuals) > SURE].any())
        return new, max(bound - self._cost_error(new), 0.0), is_travelling

    def _bound(self, point: Point, change: Array) -> float:
        """From the probabilities that the step aims at. Separated rows get their labels instead."""
        objective = self._objective
        if objective.alpha:
            return self._aimed_bound(point, change)
        if objective.size > LARGEST_MATRIX:
            return 0.0
        bound = self._aimed_bound(point, change)
        if bound and self._live_classes(point).sum() == wrong_classes(objective).sum():
            return bound  # every class keeps some probability in every row, so none is separated
        self._searches += 1
        if self._searches > FREE_SEARCHES and self._searches % FREE_SEARCHES:
            return bound
        ruled_out = separated(objective, point, self._deadline - perf_counter())
        odds = log_odds(objective, point.z)
        if ruled_out.any():
            bound = max(bound, self._bound_without(point, odds, ruled_out))
        if not bound:  # a loss is never negative, so leaving any terms out keeps the bound true
            bound = self._bound_without(
                point, odds, ruled_out | (wrong_classes(objective) & (odds < NEGLIGIBLE))
            )
        if bound and ruled_out.any():
            self.separation = "quasi", int(ruled_out.any(axis=0).sum())
        return bound

    def _bound_without(self, point: Point, odds: Array, ruled_out: Indices) -> float:
        point = with_ruled_out(self._objective, point.w, odds, ruled_out)
        return self._aimed_bound(point, self._objective.z(newton_step(self._objective, point)))

    def _aimed_bound(self, point: Point, change: Array) -> float:
        objective = self._objective
        if not objective.alpha:
            moves = np.abs(log_odds(objective, change)[self._live_classes(point)])
            if not moves.max(initial=0.0) <= TRAVELLING:
                return 0.0
        dual = point.residuals + objective.loss.hessian_operator(point.residuals)(change)
        return curvature_bound(objective, point.w, dual)

    def _live_classes(self, point: Point) -> Indices:
        return wrong_classes(self._objective) & (log_odds(self._objective, point.z) > np.log(SURE))

    def _cost_error(self, point: Point) -> float:
        """What the rounding of the margins can do to the cost."""
        objective = self._objective
        sizes = objective.on(objective.design.cut(abs(objective.design.matrix))).z(np.abs(point.w))
        error = ROUNDING * float(np.vdot(np.abs(point.residuals), sizes))
        return error if isfinite(error) else inf
