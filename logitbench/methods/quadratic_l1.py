"""Minimises g'd + d'Hd/2 + l1 |w + d|_1 for an explicit H: the step of a proximal Newton method.

Coordinate descent finds the signs, and Newton's method on the non-zeros ends what it would crawl on.
"""

import numpy as np

from logitbench.kernels import Array, kernel
from logitbench.kernels.pointwise import soft_threshold
from logitbench.kernels.vectors import add
from logitbench.methods.cholesky import factorise, remove, solve

MAX_ROUNDS = 30


@kernel
def l1_step(
    hessian: Array, gradient: Array, w: Array, l1: float, count: int, damping: float, accuracy: float
) -> Array:
    """Only the first `count` entries are penalised. `accuracy` is the share of the gain it may miss."""
    step, slopes = np.zeros(len(w)), gradient.copy()
    total = 0.0
    for _ in range(MAX_ROUNDS):
        gain, sweeps = 0.0, 2 + len(w) // 25  # about what a factorisation costs
        for sweep in range(sweeps):
            gain, previous = _sweep(hessian, slopes, w, step, l1, count, damping), gain
            total += gain
            # If gains fall geometrically, gain^2 / (previous - gain) is still to come.
            is_done = sweep > 0 and gain * gain <= accuracy * total * (previous - gain)
            if not gain > 1e-6 * accuracy * total or (is_done and gain <= accuracy * total):
                return step
        total += _newton_on_support(hessian, slopes, w, step, l1, count, damping)
    return step


@kernel
def _sweep(
    hessian: Array, slopes: Array, w: Array, step: Array, l1: float, count: int, damping: float
) -> float:
    gain = 0.0
    for j in range(len(w) - 1, -1, -1):  # intercepts first
        curvature, value = hessian[j, j] * (1.0 + damping), w[j] + step[j]
        if curvature > 0.0:
            threshold = l1 if j < count else 0.0
            target = soft_threshold(curvature * value - slopes[j], threshold)
            # Written as a change, which keeps its digits when it is tiny beside w.
            change = -(slopes[j] + threshold * np.sign(target)) / curvature if target else -value
            if change:
                step[j] = step[j] + change if target else -w[j]
                add(slopes, change, hessian[j])
                gain += 0.5 * curvature * change * change
    return gain


@kernel
def _newton_on_support(
    hessian: Array, slopes: Array, w: Array, step: Array, l1: float, count: int, damping: float
) -> float:
    """Head for the minimum with the present signs; each entry that reaches zero on the way stays there."""
    support, values, downhill = np.empty(len(w), np.intp), np.empty(len(w)), np.empty(len(w))
    size = 0
    for j in range(len(w)):
        if j >= count or w[j] + step[j] != 0.0:
            support[size], values[size] = j, (w[j] + step[j] if j < count else 0.0)
            downhill[size] = -slopes[j] - l1 * np.sign(values[size])
            size += 1
    factor, moves = factorise(hessian, support[:size], damping), np.zeros(size)
    gain, blocker = 0.0, 0
    while blocker >= 0:
        newton = solve(factor, downhill[:size])
        length, blocker = 1.0, -1
        for a in range(size):
            if values[a] * newton[a] < 0.0 and -(values[a] + moves[a]) / newton[a] < length:
                length, blocker = max(-(values[a] + moves[a]) / newton[a], 0.0), a
        for a in range(size):
            gain += length * (1.0 - 0.5 * length) * newton[a] * downhill[a]
            moves[a] += length * newton[a]
            downhill[a] *= 1.0 - length
        if blocker >= 0:
            remove(factor, blocker)
            moves[blocker], downhill[blocker] = -values[blocker], 0.0
    for a in range(size):
        j = support[a]
        step[j] = -w[j] if j < count and moves[a] == -values[a] else step[j] + moves[a]
        add(slopes, moves[a], hessian[j])
    return gain
