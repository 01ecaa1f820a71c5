"""Scores iterates with an Objective that the solver never sees."""

from __future__ import annotations

from math import inf, isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from logitbench.trial.outcome import Checkpoint

if TYPE_CHECKING:
    from logitbench.optimum import Optimum
    from logitbench.problem import Array, Objective


def accuracy(objective: Objective, w: Array) -> float:
    return float(objective.sample_weight @ (objective.predict(w) == objective.y)) / objective.total_weight


class Judge:
    def __init__(self, objective: Objective, optimum: Optimum, test: Objective | None = None) -> None:
        self._objective, self._optimum = objective, optimum
        self._held_out = objective if test is None else test

    def snapshot(self, iterate: Any) -> Array:
        """A copy of what the solver gave, which it may go on to change."""
        if np.shape(iterate) != (self._objective.size,):
            found = f"shape {np.shape(iterate)}" if np.ndim(iterate) else f"type {type(iterate).__name__}"
            raise ValueError(
                f"the solver gave an iterate of {found}; expected shape ({self._objective.size},)"
            )
        return np.asarray(iterate).astype(np.float64, casting="same_kind")

    def cost(self, w: Array) -> float:
        """Infinite, never NaN, for an iterate that has diverged."""
        with np.errstate(all="ignore"):
            cost = float(self._objective.value(w)) if np.isfinite(w).all() else inf
        return cost if isfinite(cost) else inf

    def gap(self, w: Array) -> float:
        return self._optimum.gap(self.cost(w))

    def score(
        self, w: Array, time: float, iteration: int | None, passes: float | None, level: float | None = None
    ) -> Checkpoint:
        cost = self.cost(w)
        share = accuracy(self._held_out, w) if cost < inf else None
        position = w.tolist() if w.size == 2 else ()
        return Checkpoint(time, iteration, passes, cost, self._optimum.gap(cost), share, level, *position)
