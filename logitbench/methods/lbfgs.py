"""The directions of L-BFGS, and of its orthant-wise form for an l1 penalty."""

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel
from logitbench.kernels.vectors import dot
from logitbench.methods.diagonal import ALL_FREE, Diagonal
from logitbench.methods.line_search import line_search, scaled_step
from logitbench.methods.quasi_newton import Corrections
from logitbench.problem import Objective, Point
from logitbench.problem.penalty import Penalty

KEPT_SLOPE = 0.3  # of its slope, that a direction must keep when it is cut at the orthant's walls
LENIENCE = 0.5**1.5  # what is asked for shrinks by this with each halving: faster than the slope, so they end
MAX_HALVINGS = 40
WELL_SCALED = 0.25  # after a step this close to length 1, the next tries that length first


class LimitedMemory:
    """Nocedal and Wright (2006), algorithm 7.5. The first guess at H^-1 is gamma times `guess`, or
    gamma I."""

    flatness = 0.1  # c2 of the Wolfe conditions

    def __init__(self, size: int, memory: int, guess: Diagonal | None = None) -> None:
        self.guess, self._pairs = guess, Corrections(size, memory)
        self._is_scaled = False  # whether the last step's length was about 1
        self._latest: tuple[float, Array] | None = None  # s'y and y

    def step(self, objective: Objective, point: Point) -> tuple[Point, float]:
        """The next point, and the length of the step to it: 0 if there was no gain to be had."""
        new, length = self._search(objective, point)
        if not length and self._latest:
            self._pairs.count, self._latest = 0, None
            new, length = self._search(objective, point)
        self._is_scaled = abs(length - 1) < WELL_SCALED
        self.learn(new.w - point.w, objective.gradient(new) - objective.gradient(point))
        return new, length

    def learn(self, s: Array, y: Array) -> None:
        if product := self._pairs.add(s, y):
            self._latest = product, y

    def _search(self, objective: Objective, point: Point) -> tuple[Point, float]:
        direction = self._inverse_times(-objective.gradient(point))
        if not self._latest:
            return line_search(objective, point, direction, first=None)
        return self._along(objective, point, direction)

    def _along(self, objective: Objective, point: Point, direction: Array) -> tuple[Point, float]:
        search = scaled_step if self._is_scaled else line_search
        return search(objective, point, direction, flatness=self.flatness)

    def _inverse_times(self, vector: Array, free: Indices = ALL_FREE) -> Array:
        def guess(q: Array) -> Array:
            if self.guess:
                return self.guess(q, free)
            return q if free is ALL_FREE else np.where(free, q, 0.0)

        if not self._latest:
            return guess(vector)
        product, y = self._latest
        gamma = product / (dot(y, guess(y)) or product)
        return self._pairs.solve(vector, guess, free, gamma)


class OrthantWise(LimitedMemory):
    """Andrew and Gao (2007). A step moves only the entries that the l1 term does not hold at zero, and stays
    within one orthant, where that term is linear."""

    flatness = 0.25

    def direction(self, penalty: Penalty, w: Array, gradient: Array) -> tuple[Array, Array]:
        """The quasi-Newton direction, and the shortest subgradient, which picks the orthant."""
        slopes = penalty.steepest(w, gradient)
        free = (w != 0) | (slopes != 0)
        free[penalty.coefficients :] = True
        return self._inverse_times(-slopes, free), slopes

    def within_orthant(self, penalty: Penalty, w: Array, direction: Array, slopes: Array) -> Array:
        """The direction, cut at the orthant's walls. One that this spoils is halved first."""
        whole, cut = dot(slopes, direction), np.empty_like(direction)
        for halvings in range(MAX_HALVINGS):
            if _cut(cut, direction, w, slopes, penalty.coefficients) and self.guess:
                self.guess.follow(cut, direction)  # the intercept must make up for what was cut
            if not dot(slopes, cut) > KEPT_SLOPE * LENIENCE**halvings * whole:
                break
            direction = 0.5 * direction
        return cut

    def _search(self, objective: Objective, point: Point) -> tuple[Point, float]:
        direction, slopes = self.direction(objective.regulariser, point.w, objective.gradient(point))
        if not self._latest:  # what crosses zero depends on the length, so that is found first
            curvature = objective.loss.along(point.residuals, objective.z(direction))[1]
            curvature += objective.regulariser.along(point.w, direction)[1]
            direction *= -dot(slopes, direction) / curvature if curvature > 0 else 1.0
        direction = self.within_orthant(objective.regulariser, point.w, direction, slopes)
        return self._along(objective, point, direction)


@bare_kernel
def _cut(out: Array, direction: Array, w: Array, slopes: Array, count: int) -> bool:
    """Zeros may leave only downhill, and no coefficient may cross zero. Returns whether that changed any."""
    is_changed = False
    for j in range(len(w)):
        side = w[j] if w[j] != 0.0 else -slopes[j]
        out[j] = -w[j] if (j < count) & ((w[j] + direction[j]) * side <= 0.0) else direction[j]
        is_changed |= out[j] != direction[j]
    return is_changed
