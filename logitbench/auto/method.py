"""What the methods of `auto` have in common."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from logitbench.kernels import Array
from logitbench.methods.minimising import Guesses
from logitbench.problem import Objective, Point

if TYPE_CHECKING:
    from logitbench.auto.sampling import HessianSample


class Aim(NamedTuple):
    """How near to the optimum a final step should be, and how near a proof must show it to be."""

    gap: float
    proven: float

    @property
    def is_beyond_proof(self) -> bool:
        """Whether a step could miss its gap unnoticed, so that the method must take more care."""
        return 2 * self.gap < self.proven

    def tighter(self, factor: float) -> Aim:
        return Aim(factor * self.gap, factor * self.proven)

    def at_least(self, gap: float) -> Aim:
        return Aim(max(self.gap, gap), max(self.proven, gap))


class Step(NamedTuple):
    """An iterate. A final one is believed to be as good as was asked, which only a proof can confirm."""

    w: Array
    cost: float  # about F(w)
    is_final: bool = False
    loss_gradient: Array | None = None  # of a final step: about that at w
    # If w is a Newton step from this point, with this Hessian, the probabilities that it aims at prove more.
    newton: tuple[Point, HessianSample] | None = None
    room: Array | None = None  # for the residuals at w, where another such array would be too much memory
    gained: float = inf  # of a final step: about how far the cost has fallen since the start


class Method:
    """A method keeps what it learns of one design, and so can go on at another strength."""

    def __init__(self, objective: Objective, strengths: int) -> None:
        """`strengths` says about how many it will be asked to solve."""

    def steps(self, objective: Objective, start: Array, aim: Aim) -> Iterator[Step]:
        """Steps towards a gap of `aim`. They end with a final one, or where another method would do
        better."""
        raise NotImplementedError

    def predict(
        self, objective: Objective, w: Array, loss_gradient: Array, last: Array, enough: float
    ) -> Array:
        """A start, from a guess at a w and its gradient, and the solution at the last strength.

        It may leave the gain `enough` to the steps.
        """
        if not objective.l1:
            return w
        has_crossed = w * last <= 0
        has_crossed[objective.n_coefficients :] = False
        return np.where(has_crossed, 0.0, w)

    def interpolate(self, objective: Objective, guesses: Guesses, enough: float) -> None:
        """The same under l1, for guesses that lie between two solutions. Their starts are the guesses less
        the entries that are zero in both, and are improved in place."""

    def distrust(self) -> None:
        """A final step has fallen well short of its aim."""


def fitted_gap(objective: Objective, w: Array, loss_gradient: Array, loss: float) -> float:
    """About the gap that the fitted probabilities would prove. The loss stands in for its curvature."""
    if not objective.alpha:
        return inf
    of_intercepts = loss_gradient[objective.n_coefficients :]
    return objective.regulariser.slack(w, loss_gradient, loss) + of_intercepts.dot(of_intercepts) / (
        loss or 1.0
    )
