"""Scores iterates with an Objective that the solver never sees."""

from __future__ import annotations

from math import inf, isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from logitbench.tasks.scores import accuracy
from logitbench.trial.outcome import Checkpoint

if TYPE_CHECKING:
    from logitbench.optimum import Optimum
    from logitbench.problem import Array, Objective


def checked_copy(iterate: Any, size: int) -> Array:
    if np.shape(iterate) != (size,):
        found = f"shape {np.shape(iterate)}" if np.ndim(iterate) else f"type {type(iterate).__name__}"
        raise ValueError(f"the solver gave an iterate of {found}; expected shape ({size},)")
    return np.asarray(iterate).astype(np.float64, casting="same_kind")


def shifted(objective: Objective, w: Array, offset: Array) -> Array:
    """The model that gives the same margins on X - offset as `w` does on X."""
    coef, intercept = objective.split(w)
    with np.errstate(all="ignore"):
        return objective.pack(coef, intercept + coef @ offset)


class Judge:
    def __init__(
        self,
        objective: Objective,
        optimum: Optimum,
        test: Objective | None = None,
        offset: Array | None = None,
    ) -> None:
        """With `offset`, the solver was given X - offset. It is judged on X all the same."""
        from logitbench.problem import Centring  # slow to import, and a host loads this package too

        self.is_disproved = False
        self._centring = Centring(objective)  # a large offset in a column would cost the judge its digits
        self._objective, self._optimum, self._offset = objective, optimum, offset
        self._held_out = objective if test is None else test

    def snapshot(self, iterate: Any) -> Array:
        """The model for X that the solver gave. It is a copy, as the solver may go on to change its own."""
        w = checked_copy(iterate, self._objective.size)
        return w if self._offset is None else shifted(self._objective, w, -self._offset)

    def as_given(self, w: Array) -> Array:
        """Undoes `snapshot`: the same model, for the data that the solver has."""
        return w if self._offset is None else shifted(self._objective, w, self._offset)

    def cost(self, w: Array) -> float:
        """Infinite, never NaN, for an iterate that has diverged."""
        with np.errstate(all="ignore"):
            w = self._centring.inward(w)
            cost = float(self._centring.problem.value(w)) if np.isfinite(w).all() else inf
        return cost if isfinite(cost) else inf

    def gap(self, w: Array) -> float:
        return self._optimum.gap(self.cost(w))

    def score(
        self, w: Array, time: float, iteration: int | None, passes: float | None, level: float | None = None
    ) -> Checkpoint:
        cost = self.cost(w)
        self.is_disproved |= self._optimum.is_disproved_by(cost)
        share = accuracy(self._held_out, w) if cost < inf else None
        position = w.tolist() if w.size == 2 else ()
        return Checkpoint(time, iteration, passes, cost, self._optimum.gap(cost), share, level, *position)
