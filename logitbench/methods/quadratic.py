"""The loss's quadratic model, with its Hessian H as a matrix, and its minimum with the penalty added."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from logitbench.kernels import Array, Indices
from logitbench.methods import active_set
from logitbench.methods.cholesky import LEAST_DAMPING, MORE_DAMPING, MOST_DAMPING
from logitbench.methods.minimising import Guesses, active_set_arrays, minimise, minimise_each
from logitbench.problem import Objective

STALE_L2 = 0.1  # of the least pivot: so small a change in the l2 term is not worth a new factor


class Minimum(NamedTuple):
    w: Array
    loss_gradient: Array  # as the model has it there
    gain: float  # about the fall in F
    violation: float = 0.0  # under l1, the largest slope that is left
    outside: float = -np.inf  # the most by which the slope of an entry that the model lacks is beyond l1
    keeps_signs: bool = True


class QuadraticModel:
    """It can serve at any point and any strength. Under l1 it may cover only some `entries` of w."""

    def __init__(self, objective: Objective, hessian: Array, entries: Indices) -> None:
        self.entries, self._hessian, self._meter = entries, hessian, objective.design.meter
        self._penalised = len(entries) - (objective.size - objective.n_coefficients)
        self._diagonal = hessian.reshape(-1)[:: len(entries) + 1]
        self._l2 = self._least_pivot = 0.0
        self._add_l2(objective.l2)
        self._diagonal[self._diagonal <= 0] = 1.0  # an entry with no curvature is then left about where it is

    @staticmethod
    def of(objective: Objective, hessian: Array, entries: Indices) -> "QuadraticModel":
        return (WithL1 if objective.l1 else _Smooth)(objective, hessian, entries)

    def minimum(
        self,
        objective: Objective,
        w: Array,
        loss_gradient: Array,
        start: Array,
        accuracy: float = 0.0,
        enough: float = 0.0,
    ) -> Minimum:
        """Of the model that has `loss_gradient` at w. Under l1 the search begins at `start`, and may miss the
        share `accuracy` of the gain, plus `enough`."""
        raise NotImplementedError

    def solve(self, vector: Array) -> Array:
        """H^-1 vector; under l1, on the non-zeros of the last minimum, with `vector` zero elsewhere."""
        raise NotImplementedError

    def _add_l2(self, l2: float) -> None:
        self._diagonal[: self._penalised] += l2 - self._l2
        self._l2 = l2

    def _is_stale(self, l2: float) -> bool:
        return abs(l2 - self._l2) > STALE_L2 * self._least_pivot


class _Smooth(QuadraticModel):
    _factor: Array | None = None

    def minimum(
        self,
        objective: Objective,
        w: Array,
        loss_gradient: Array,
        start: Array,
        accuracy: float = 0.0,
        enough: float = 0.0,
    ) -> Minimum:
        if self._factor is None or self._is_stale(objective.l2):
            self._add_l2(objective.l2)
            self._factorise()
        gradient = objective.regulariser.smooth_gradient(w, loss_gradient)
        uphill = self.solve(gradient)
        target = w - uphill
        at_target = target * -objective.l2
        at_target[self._penalised :] = 0.0
        return Minimum(target, at_target, 0.5 * uphill.dot(gradient))

    def solve(self, vector: Array) -> Array:
        self._meter.work += self._hessian.size
        return dpotrs(self._factor, vector, True)[0]

    def _factorise(self) -> None:
        self._meter.work += len(self._hessian) ** 3 / 6
        damping = LEAST_DAMPING
        factor, has_failed = dpotrf(self._hessian.T, True, False)
        while has_failed and damping < MOST_DAMPING:
            damping *= MORE_DAMPING
            self._diagonal *= 1 + damping
            factor, has_failed = dpotrf(self._hessian.T, True, False)
        pivots = factor.diagonal()
        self._factor, self._least_pivot = factor, pivots[pivots.argmin()] ** 2


class WithL1(QuadraticModel):
    def __init__(self, objective: Objective, hessian: Array, entries: Indices) -> None:
        super().__init__(objective, hessian, entries)
        arrays = active_set_arrays(hessian)
        _, self._factor, self._order, self._slots, self._used, _, self._room = arrays
        self._arrays = arrays
        self._forget_factor()

    def _forget_factor(self) -> None:
        self._slots.fill(-1)
        self._used[0] = 0

    def minimum(
        self,
        objective: Objective,
        w: Array,
        loss_gradient: Array,
        start: Array,
        accuracy: float = 0.0,
        enough: float = 0.0,
    ) -> Minimum:
        l1, l2, count = objective.regulariser
        if l2 != self._l2:
            self._least_pivot = self._factor.diagonal()[: self._used[0]].min(initial=1.0) ** 2
            if self._is_stale(l2):
                self._add_l2(l2)
                self._forget_factor()
        target, at_target = start.copy(), loss_gradient.copy()
        gain, violation, outside, keeps_signs, work = minimise(
            target, at_target, w, self.entries, self._arrays, l1, l2, count, accuracy, enough
        )
        self._meter.work += work
        return Minimum(target, at_target, gain, violation, outside, keeps_signs)

    def minima(self, objective: Objective, guesses: Guesses, enough: float) -> None:
        """`minimum` at several strengths."""
        ratio, count = objective.l1_ratio, objective.n_coefficients
        self._meter.work += minimise_each(tuple(guesses), self.entries, self._arrays, ratio, count, enough)

    def solve(self, vector: Array) -> Array:
        out = vector.copy()
        active_set.solve_on_support(
            self._factor, self._order, self._used[0], self.entries, out, self._room[3]
        )
        return out
