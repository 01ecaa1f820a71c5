"""The steps of L-BFGS (Liu and Nocedal, 1989).

Under l1 a step moves only the entries that are free, and stays within one orthant, where the l1 term is
linear (Andrew and Gao, 2007).
"""

from collections.abc import Callable

import numpy as np

from logitbench.kernels import Array, Indices, kernel
from logitbench.kernels.vectors import dot
from logitbench.methods.centring import centred_gradient, shift_intercepts
from logitbench.methods.line_search import line_search, scaled_step
from logitbench.methods.quasi_newton import Corrections
from logitbench.problem import Objective, Point

Preconditioner = Callable[[Array, Indices | None], Array]


def _identity(vector: Array, free: Indices | None) -> Array:
    return vector if free is None else vector * free


class LimitedMemory:
    """Under l1 it works on the columns less their `means`, so that an offset cannot spoil a cut step."""

    def __init__(self, objective: Objective, memory: int, means: Array | None = None) -> None:
        self._corrections = Corrections(objective.size, memory)
        self._latest: tuple[float, Array] | None = None
        self._frame = (means[None], objective.n_coefficients) if objective.l1 and means is not None else None

    def step(
        self, objective: Objective, point: Point, guess: Preconditioner = _identity
    ) -> tuple[Point, float]:
        """The next point, and the length of the step to it: 0 if there was no gain to be had."""
        gradient = self._centred(objective.gradient(point))
        new, length = self._search(objective, point, gradient, guess)
        if not length and self._latest:
            self._corrections.count, self._latest = 0, None
            new, length = self._search(objective, point, gradient, guess)
        change = self._centred(objective.gradient(new)) - gradient
        if product := self._corrections.add(self._shifted(new.w - point.w, 1.0), change):
            self._latest = product, change
        return new, length

    def _search(
        self, objective: Objective, point: Point, gradient: Array, guess: Preconditioner
    ) -> tuple[Point, float]:
        count = objective.n_coefficients
        slopes = objective.regulariser.steepest(point.w, gradient) if objective.l1 else gradient
        free = _free_entries(point.w, slopes, count) if objective.l1 else None

        def unscaled(vector: Array) -> Array:
            return self._shifted(guess(self._centred(vector, -1.0), free), 1.0)

        if self._latest:
            product, change = self._latest
            scale = product / (dot(change, unscaled(change)) or product)
            direction = self._corrections.solve(-slopes, unscaled, free, scale)
        elif objective.l1:  # what crosses zero depends on the length, so that is found first
            direction = -unscaled(slopes)
            raw = self._shifted(direction.copy(), -1.0)
            curvature = objective.curvature_along(point, raw)
            direction *= -dot(slopes, direction) / curvature if curvature > 0 else 1.0
        else:
            return line_search(objective, point, -unscaled(slopes), first=None)
        if objective.l1:
            direction = self._shifted(_within_orthant(direction, point.w, slopes, count), -1.0)
        return scaled_step(objective, point, direction, flatness=0.25 if objective.l1 else 0.1)

    def _centred(self, gradient: Array, sign: float = 1.0) -> Array:
        return centred_gradient(gradient, sign * self._frame[0], self._frame[1]) if self._frame else gradient

    def _shifted(self, step: Array, sign: float) -> Array:
        return shift_intercepts(step, *self._frame, sign) if self._frame else step


@kernel
def _free_entries(w: Array, slopes: Array, count: int) -> Indices:
    """All but the zeros that the l1 term holds. `slopes` is the shortest subgradient."""
    free = np.empty(len(w), np.bool_)
    for j in range(len(w)):
        free[j] = (j >= count) | (w[j] != 0.0) | (slopes[j] != 0.0)
    return free


@kernel
def _within_orthant(direction: Array, w: Array, slopes: Array, count: int) -> Array:
    """Zeros may leave only downhill, and no coefficient may cross zero. A step that this spoils is halved."""
    out, length, whole = np.empty(len(w)), 1.0, dot(slopes, direction)
    for _ in range(40):
        for j in range(len(w)):
            step, side = length * direction[j], w[j] if w[j] != 0.0 else -slopes[j]
            out[j] = -w[j] if (j < count) & ((w[j] + step) * side <= 0.0) else step
        if not dot(slopes, out) > 0.3 * length**1.5 * whole:
            break
        length *= 0.5
    return out
