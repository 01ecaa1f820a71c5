"""L-BFGS on top of a diagonal that follows the curvature. It hands over once Newton would be quicker."""

from collections.abc import Iterator
from math import isfinite

import numpy as np

from logitbench.auto.drift import drift
from logitbench.auto.method import Aim, Method, Step, fitted_gap
from logitbench.auto.progress import Progress
from logitbench.kernels import Array
from logitbench.methods.diagonal import Diagonal
from logitbench.methods.lbfgs import LimitedMemory, OrthantWise
from logitbench.problem import Design, Objective, Point

LEAST_MEMORY, MOST_MEMORY = 5, 20
COPY_VALUES = 100_000  # a smaller X is in the cache already
TALL_COPY_VALUES, WIDE_COPY_VALUES = 2**22, 2**27  # the most that are copied; tall data takes few passes
SINGLE_RANGE = 1e12  # the size of a value, or 1 / that, which single precision can still square
RENEWAL = 0.7  # the diagonal is renewed once the steps have grown by this share
STALE = 0.2  # a drift of the curvature that is worth a new diagonal
NO_PENALTY_GAIN = 0.01  # of the aim: with no gap to go by, so small a gain ends the steps
IDLE_GAIN, IDLE_STEPS = 1e-15, 30  # of the cost; so many such steps, if the gap does not halve, end them too


def in_single_precision(objective: Objective) -> Design:
    """X rounded, which halves a pass and takes half of its memory again; or else X as it is."""
    design = objective.design
    most = TALL_COPY_VALUES if objective.n_samples > 10 * objective.n_features else WIDE_COPY_VALUES
    if objective.is_sparse or design.matrix.dtype == np.float32 or not COPY_VALUES < objective.nnz < most:
        return design
    return design.cut(design.matrix.astype(np.float32, order="C")) if fits_single(design) else design


def fits_single(design: Design) -> bool:
    return bool(1 / SINGLE_RANGE < design.largest.max() < SINGLE_RANGE)


class PreconditionedLbfgs(Method):
    def __init__(self, objective: Objective, strengths: int) -> None:
        self._exact, self._design = objective.design, in_single_precision(objective)
        # Each pair costs about as much as four values of X for each entry of w.
        self._memory = min(max(objective.nnz // objective.n_features // 2, LEAST_MEMORY), MOST_MEMORY)
        self._smooth = LimitedMemory(objective.size, self._memory)
        self._diagonal: Diagonal | None = None
        self._built_at = np.empty((0, 0))

    def distrust(self) -> None:
        self._design = self._exact

    def steps(self, objective: Objective, start: Array, aim: Aim) -> Iterator[Step]:
        problem = objective if self._design is self._exact else objective.on(self._design)
        point = problem.evaluate(start)
        # Under l1 the pairs of another strength mislead, since other entries were free.
        method = OrthantWise(objective.size, self._memory) if objective.l1 else self._smooth
        method.guess = self._guess(problem, point)
        progress, renewed_at, first_cost = Progress(), 0, point.cost
        while isfinite(point.cost):
            gradient = problem.loss_gradient(point)
            gap = fitted_gap(problem, point.w, gradient, point.loss)
            if gap <= aim.gap or (not objective.alpha and progress.last_gain < NO_PENALTY_GAIN * aim.gap):
                yield Step(point.w, point.cost, True, gradient, gained=first_cost - point.cost)
                return
            if progress.steps:
                yield Step(point.w, point.cost)
            if progress.idle_steps(gap) > IDLE_STEPS or progress.is_behind(objective, point.w, gap, aim.gap):
                return
            if progress.steps > (1 + RENEWAL) * renewed_at + 1:
                method.guess, renewed_at = self._guess(problem, point), progress.steps
            old = point
            point, length = method.step(problem, old)
            progress.add(old.cost - point.cost, IDLE_GAIN * point.cost)
            if not length:
                return

    def _guess(self, objective: Objective, point: Point) -> Diagonal:
        if self._diagonal is None or drift(objective, self._built_at, point.residuals) > STALE:
            self._diagonal, self._built_at = Diagonal.at(objective, point), point.residuals
        self._diagonal.l2 = objective.l2
        return self._diagonal
