"""Kernels that minimise a quadratic model with its penalty, on the `entries` of w that the model covers."""

from typing import NamedTuple

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, hot_kernel, inlined
from logitbench.kernels.blas import lapack_arguments
from logitbench.kernels.pointwise import sign, soft_threshold
from logitbench.methods import active_set
from logitbench.methods.cholesky import solve_smooth

SPARE_SLOTS = 16  # for entries that come back after they were removed from the factor

ActiveSet = tuple[Array, Array, Indices, Indices, Indices, Indices, Array]


class Guesses(NamedTuple):
    """Each array has a row for each strength."""

    alphas: Array
    ws: Array
    loss_gradients: Array  # at `ws`
    starts: Array  # of the search for the minima, which take their place


def active_set_arrays(hessian: Array) -> ActiveSet:
    """The first arguments of `active_set.descend`, with the factor's still to be set."""
    room = len(hessian) + SPARE_SLOTS
    order, slots, used = np.empty(room, np.intp), np.empty(room, np.intp), np.empty(1, np.intp)
    return hessian, np.empty((room, room)), order, slots, used, lapack_arguments(), np.empty((6, room))


@inlined
def minimise(
    target: Array,
    gradient: Array,
    w: Array,
    entries: Indices,
    arrays: ActiveSet,
    l1: float,
    l2: float,
    count: int,
    accuracy: float,
    enough: float,
) -> tuple[float, float, float, bool, float]:
    """`target` holds the start and `gradient` the loss's gradient at w. Both become those at the minimum.

    Returns the rest of a `quadratic.Minimum`, and the work done.
    """
    hessian, factor, order, slots, used, scalars, room = arrays
    penalised, work = len(entries) - (len(w) - count), 0.0
    _gather(room, entries, w, gradient, target, l2, penalised)
    if l1 > 0.0:
        work = active_set.descend(
            hessian, factor, order, slots, used, scalars, room, l1, penalised, accuracy, enough
        )
    else:
        solve_smooth(hessian, factor, entries, used, scalars, room)
    gain, violation, outside, keeps_signs = _scatter(target, gradient, room, entries, w, l1, l2, count)
    return gain, violation, outside, keeps_signs, work


@hot_kernel
def minimise_each(
    guesses: tuple[Array, ...],
    entries: Indices,
    arrays: ActiveSet,
    l1_ratio: float,
    count: int,
    enough: float,
) -> float:
    """`minimise` for each row of `Guesses`, as a plain tuple, which numba takes sooner. Returns the work."""
    alphas, ws, gradients, targets = guesses
    work = 0.0
    for at, alpha in enumerate(alphas):
        l1, l2 = alpha * l1_ratio, alpha * (1.0 - l1_ratio)
        work += minimise(targets[at], gradients[at], ws[at], entries, arrays, l1, l2, count, 0.0, enough)[4]
    return work


@bare_kernel
def _gather(
    room: Array, entries: Indices, w: Array, loss_gradient: Array, start: Array, l2: float, penalised: int
) -> None:
    """Lay the problem out as `active_set.descend` takes it."""
    for a in range(len(entries)):
        j = entries[a]
        room[0, a] = loss_gradient[j] + (l2 * w[j] if a < penalised else 0.0)
        room[4, a], room[5, a] = start[j], w[j]


@bare_kernel
def _scatter(
    target: Array, gradient: Array, room: Array, entries: Indices, w: Array, l1: float, l2: float, count: int
) -> tuple[float, float, float, bool]:
    """Write the answer over the start and the loss's gradient at w. Returns the rest of the answer."""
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
