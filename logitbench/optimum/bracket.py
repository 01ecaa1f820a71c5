"""Closes in on F* from both sides: iterates from above, dual points from below."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, isfinite, nan
from typing import Literal

import numpy as np

from logitbench.auto import costs, fastest_iterates
from logitbench.certificate.dual import fitted_bound, newton_bound
from logitbench.certificate.separation import (
    log_odds,
    separated,
    separates_all,
    with_ruled_out,
    wrong_classes,
)
from logitbench.methods.line_search import line_search
from logitbench.methods.newton import newton_step
from logitbench.problem import Objective, Point

Separation = Literal["none", "quasi", "complete"]

LARGEST_MATRIX = 3000  # rows of a Hessian that is formed for a proof
ROUNDING = 4e-16  # a relative gain below this is none
MAX_SETTLED = 2000  # cheap steps that gain nothing in cost, and may still sharpen the gradient
PATIENCE = 4  # Newton steps that may gain nothing at either end


@dataclass(slots=True)
class Bracket:
    """lower_bound <= F* <= point.cost"""

    objective: Objective
    point: Point
    lower_bound: float = 0.0
    steps: int = 0
    separation: Separation = "none"
    separated_rows: int = 0

    @staticmethod
    def around(objective: Objective) -> "Bracket":
        return Bracket(objective, objective.first_point)

    @property
    def width(self) -> float:
        return self.point.cost - self.lower_bound

    def is_within(self, width: float) -> bool:
        """Whether the fitted probabilities prove it. They are tried once the gradient says they may."""
        objective, point = self.objective, self.point
        if objective.alpha and self.width > width >= objective.slack(point):
            self.lower_bound = max(self.lower_bound, fitted_bound(objective, point))
        return self.width <= width

    def narrow(self, width: float, *, every_step: bool = False) -> Iterator[None]:
        """Improve both ends until they are `width` apart or stop gaining, pausing after each improvement."""
        yield from self._descend(width, every_step)
        idle = 0
        while idle < PATIENCE and (self.width > width or self._is_undecided()):
            before = self.width
            self.take_newton_step()
            idle = 0 if before - self.width > max(ROUNDING * self.point.cost, 1e-6 * before) else idle + 1
            self.steps += 1
            yield

    def _is_undecided(self) -> bool:
        """With no penalty, a cost near zero says nothing yet of whether there is a minimiser."""
        return not (self.objective.alpha or self.lower_bound != 0 or self.separation == "complete")

    def _descend(self, width: float, every_step: bool) -> Iterator[None]:
        """Cheap steps, until they prove enough, or have converged and Newton's proof costs less."""
        objective, settled = self.objective, 0
        for iterate in fastest_iterates(objective, 0.0 if every_step else width):
            point = objective.at(iterate.at, with_gradient=True)
            gain = self.point.cost - point.cost
            self.point, self.steps = point, self.steps + iterate.steps
            if not isfinite(objective.slack(point)):
                self.lower_bound = nan  # X holds a value that is not finite, or too large to square
            is_done = self.is_within(width)
            yield
            if is_done or not isfinite(self.width):
                return
            settled = 0 if abs(gain) > max(0.01 * width, ROUNDING * point.cost) else settled + 1
            if settled and (not objective.alpha or settled > min(self._price_of_proof(), MAX_SETTLED)):
                return

    def _price_of_proof(self) -> float:
        """In gradients."""
        if self.objective.size > LARGEST_MATRIX:
            return inf
        return costs.hessian(self.objective, inf) / costs.gradient(self.objective)

    def take_newton_step(self) -> None:
        """An exact step, which also gives a tight bound."""
        objective = self.objective
        point = objective.point(self.point.w, objective.margins(self.point.w))  # free of accumulated rounding
        if not objective.alpha and separates_all(objective, point):
            self.separation, self.separated_rows = "complete", int((objective.loss.weights > 0).sum())
            self.point = objective.at(2 * point.w)
            return
        step = newton_step(objective, point, LARGEST_MATRIX)
        change = objective.margins(step)
        bound = (
            newton_bound(objective, point, change) if objective.alpha else self._unpenalised(point, change)
        )
        self.lower_bound = max(self.lower_bound, bound)
        w = line_search(objective, point, step, change=change)[0].w
        new = objective.point(w, objective.margins(w))  # a long step in a flat direction can lose every digit
        self.point = new if new.cost <= point.cost * (1 + 1e-12) else point

    def _unpenalised(self, point: Point, change: np.ndarray) -> float:
        """Separated rows get their labels as dual values. The rest must stay well inside, which proves that
        none of them is separated."""
        objective = self.objective
        others = wrong_classes(objective)
        ruled_out = separated(objective, point) if objective.size <= LARGEST_MATRIX else others & False
        if ruled_out.any():
            point = with_ruled_out(objective, point.w, log_odds(objective, point.margins), ruled_out)
            change = objective.margins(newton_step(objective, point))
        if np.abs(log_odds(objective, change)[others & ~ruled_out]).max(initial=0.0) > 0.25:
            return 0.0
        bound = newton_bound(objective, point, change)
        if bound and ruled_out.any():
            self.separation, self.separated_rows = "quasi", int(ruled_out.any(axis=1).sum())
        return bound
