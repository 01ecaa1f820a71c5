"""Tells a method that needs no Hessian matrix when it has stopped gaining, or Newton would be quicker."""

from math import inf, log

import numpy as np

from logitbench.auto import costs
from logitbench.kernels import Array
from logitbench.problem import Objective

SLOWEST_PACE = 0.05  # the fall in the logarithm of the gap that a step is assumed to bring, at least
NEWTON_HESSIANS = 3.0  # that Newton's method takes from a point that is fairly near
LEAST_STEPS = 6  # before the pace is believed
FURTHEST = 1e12  # the most that a gap is expected to shrink by
MOST_GRADIENTS = 5000  # with no Hessian to turn to, exact steps take over after about so much work


class Progress:
    def __init__(self) -> None:
        self._gains: list[float] = []
        self.steps, self.last_gain = 0, inf
        self._idle, self._best_gap = 0, inf

    def add(self, gain: float, noise: float) -> None:
        self._gains.append(gain)
        self.steps, self.last_gain = self.steps + 1, gain
        self._idle = 0 if gain > noise else self._idle + 1

    def idle_steps(self, gap: float) -> int:
        """How many have neither lowered the cost nor halved the gap."""
        if gap < 0.5 * self._best_gap:
            self._idle, self._best_gap = 0, gap
        return self._idle

    def is_behind(
        self, objective: Objective, w: Array, gap: float, aim: float, gradients: float = 0.0
    ) -> bool:
        """Whether Newton's method would have ended by now, or would end sooner from here.

        `gradients` is the price of the work so far, if a step costs more than one.
        """
        if self.steps < LEAST_STEPS:
            return False
        size = int(np.count_nonzero(w)) if objective.l1 else objective.size
        newton = NEWTON_HESSIANS * costs.hessian(objective, size) / costs.gradient(objective) + LEAST_STEPS
        spent = max(self.steps, gradients)
        ahead = self._steps_left(gap / (aim or 1e-10 * objective.null_cost)) * spent / self.steps
        return spent > min(2 * newton, MOST_GRADIENTS) or (spent > 0.3 * newton and ahead > newton)

    def _steps_left(self, excess: float) -> float:
        """To shrink the gap by the factor `excess`, at the pace of the later half of the steps."""
        gains, half = self._gains, self.steps // 2
        ratio = max(sum(gains[-2:]), 1e-300) / max(sum(gains[-2 - half : -half]), 1e-300)
        return log(min(max(excess, 1.0), FURTHEST)) / max(-log(ratio) / half, SLOWEST_PACE)
