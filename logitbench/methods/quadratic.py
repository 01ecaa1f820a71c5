"""The loss's quadratic model, with its Hessian H as a matrix, and its minimum with the penalty added."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from logitbench.kernels import Array, Indices, bare_kernel
from logitbench.kernels.blas import lapack_arguments
from logitbench.kernels.pointwise import sign, soft_threshold
from logitbench.methods import active_set
from logitbench.methods.cholesky import LEAST_DAMPING, MORE_DAMPING, MOST_DAMPING
from logitbench.problem import Objective

SPARE_SLOTS = 16  # for entries that come back after they were removed from the factor
STALE_L2 = 0.1  # of the least pivot: so small a change in the l2 term is not worth a new factor


ActiveSet = tuple[Array, Array, Indices, Indices, Indices, Indices, Array]


def active_set_arrays(hessian: Array) -> ActiveSet:
    """The first arguments of `active_set.descend`, with the factor's still to be set."""
    room = len(hessian) + SPARE_SLOTS
    order, slots, used = np.empty(room, np.intp), np.empty(room, np.intp), np.empty(1, np.intp)
    return hessian, np.empty((room, room)), order, slots, used, lapack_arguments(), np.empty((6, room))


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
        return (_WithL1 if objective.l1 else _Smooth)(objective, hessian, entries)

    def minimum(
        self, objective: Objective, w: Array, loss_gradient: Array, start: Array, accuracy: float = 0.0
    ) -> Minimum:
        """Of the model that has `loss_gradient` at w. Under l1 the search begins at `start`, and may miss the
        share `accuracy` of the gain."""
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
        self, objective: Objective, w: Array, loss_gradient: Array, start: Array, accuracy: float = 0.0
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


class _WithL1(QuadraticModel):
    def __init__(self, objective: Objective, hessian: Array, entries: Indices) -> None:
        super().__init__(objective, hessian, entries)
        arrays = active_set_arrays(hessian)
        _, self._factor, self._order, self._slots, self._used, _, self._room = arrays
        self._descend = partial(active_set.descend, *arrays)
        self._forget_factor()

    def _forget_factor(self) -> None:
        self._slots.fill(-1)
        self._used[0] = 0

    def minimum(
        self, objective: Objective, w: Array, loss_gradient: Array, start: Array, accuracy: float = 0.0
    ) -> Minimum:
        l1, l2, count = objective.regulariser
        if l2 != self._l2:
            self._least_pivot = self._factor.diagonal()[: self._used[0]].min(initial=1.0) ** 2
            if self._is_stale(l2):
                self._add_l2(l2)
                self._forget_factor()
        target, at_target = start.copy(), loss_gradient.copy()
        gather(self._room, self.entries, w, loss_gradient, start, l2, self._penalised)
        self._meter.work += self._descend(l1, self._penalised, accuracy)
        gain, violation, outside, keeps_signs = scatter(
            target, at_target, self._room, self.entries, w, l1, l2, count
        )
        return Minimum(target, at_target, gain, violation, outside, keeps_signs)

    def solve(self, vector: Array) -> Array:
        out = vector.copy()
        active_set.solve_on_support(
            self._factor, self._order, self._used[0], self.entries, out, self._room[3]
        )
        return out


@bare_kernel
def gather(
    room: Array, entries: Indices, w: Array, loss_gradient: Array, start: Array, l2: float, penalised: int
) -> None:
    """Lay the problem out as `active_set.descend` takes it."""
    for a in range(len(entries)):
        j = entries[a]
        room[0, a] = loss_gradient[j] + (l2 * w[j] if a < penalised else 0.0)
        room[4, a], room[5, a] = start[j], w[j]


@bare_kernel
def scatter(
    target: Array, gradient: Array, room: Array, entries: Indices, w: Array, l1: float, l2: float, count: int
) -> tuple[float, float, float, bool]:
    """Write the answer over the start and the loss's gradient at w. Returns the rest of a `Minimum`."""
    gain, violation, outside = 0.0, 0.0, -np.inf
    keeps_signs, a = True, 0
    for j in range(len(w)):
        own_l1, own_l2 = (l1, l2) if j < count else (0.0, 0.0)
        if a < len(entries) and entries[a] == j:
            x, slope = room[4, a], room[0, a]
            keeps_signs &= j >= count or sign(x) == sign(w[j])
            # The mean of the slopes at both ends gives a quadratic's change exactly.
            gain -= 0.5 * (gradient[j] + own_l2 * w[j] + slope) * (x - w[j]) + own_l1 * (abs(x) - abs(w[j]))
            left = abs(slope + own_l1 * sign(x) if x != 0.0 else soft_threshold(slope, own_l1))
            violation = left if left > violation else violation
            target[j], gradient[j] = x, slope - own_l2 * x
            a += 1
        else:
            left = abs(gradient[j]) - l1 if target[j] == 0.0 else np.inf
            outside = left if left > outside else outside
    return gain, violation, outside, keeps_signs
