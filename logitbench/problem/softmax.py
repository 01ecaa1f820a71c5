"""Kernels of the loss with more than two classes: log(sum of exp(z)) - z of the label.

Each works on a block of rows at a time, so that its inner loops run over rows and vectorise.
"""

import numpy as np

from logitbench.kernels import Array, Indices, index, kernel
from logitbench.kernels.elementary import exp_negative, x_log_x
from logitbench.kernels.pointwise import softmax_loss

BLOCK = 128
SINGLE_FLOOR = 1e-25  # a smaller residual would make slow, subnormal products in single precision


@kernel
def evaluate(z: Array, y: Indices, weights: Array, residuals: Array, start: int, stop: int) -> float:
    """residuals = weights * (softmax(z) - one-hot y). Returns weights @ losses."""
    classes, total = len(z), 0.0
    odds, scratch = np.empty((classes, BLOCK)), np.empty((4, BLOCK))
    largest, own, others, behind = scratch[0], scratch[1], scratch[2], scratch[3]
    floor = SINGLE_FLOOR if residuals.itemsize == 4 else 0.0
    for top in range(start, stop, BLOCK):
        first, count = index(top), index(min(BLOCK, stop - top))
        for b in range(count):
            largest[b], others[b] = -np.inf, 0.0
        for k in range(classes):
            for b in range(count):
                largest[b] = z[k, first + b] if z[k, first + b] > largest[b] else largest[b]
        for k in range(classes):
            for b in range(count):
                odds[k, b] = exp_negative(z[k, first + b] - largest[b])
        # The label is kept apart: its residual is minus the others' sum, where p - 1 would round to 0.
        for b in range(count):
            label = index(y[first + b])
            own[b], behind[b] = odds[label, b], largest[b] - z[label, first + b]
            odds[label, b] = 0.0
        for k in range(classes):
            for b in range(count):
                others[b] += odds[k, b]
        part, scales = 0.0, largest
        for b in range(count):
            part += weights[first + b] * softmax_loss(own[b], others[b], behind[b])
            scales[b] = weights[first + b] / (own[b] + others[b])
        total += part
        for k in range(classes):
            for b in range(count):
                residual = odds[k, b] * scales[b]
                residuals[k, first + b] = 0.0 if residual < floor else residual
        for b in range(count):
            residuals[index(y[first + b]), first + b] = -others[b] * scales[b]
    return total


@kernel
def along(residuals: Array, y: Indices, weights: Array, change: Array) -> tuple[float, float, float]:
    """The sums of r u, of weight * (the variance of u under p) and of |r u|, for the residuals r and the
    change u. Each row's u is taken relative to its label's, so only the wrong classes have terms."""
    slope = second = terms = 0.0
    scratch = np.empty((2, BLOCK))
    own, means = scratch[0], scratch[1]
    for top in range(0, len(y), BLOCK):
        first, count = index(top), index(min(BLOCK, len(y) - top))
        for b in range(count):
            own[b], means[b] = change[index(y[first + b]), first + b], 0.0
        for k in range(len(change)):
            for b in range(count):
                u = change[k, first + b] - own[b]
                term = residuals[k, first + b] * u
                means[b] += term
                second += term * u
                terms += abs(term)
        for b in range(count):
            slope += means[b]
            second -= means[b] * means[b] / (weights[first + b] + 1e-300)
    return slope, abs(second), terms


@kernel
def entropies(
    out: Array, residuals: Array, y: Indices, weights: Array, shares: Array, start: int, stop: int
) -> None:
    """-weights @ sum of q log q, where the label has whatever probability the wrong classes leave.

    `out` gets one sum for each block of rows, from the block `start` to `stop`.
    """
    scratch = np.empty((2, BLOCK))
    inverses, left = scratch[0], scratch[1]
    for member in range(len(out)):
        for top in range(start * BLOCK, stop * BLOCK, BLOCK):
            first, count = index(top), index(min(BLOCK, len(y) - top))
            for b in range(count):
                inverses[b], left[b] = 1.0 / (weights[first + b] + 1e-300), 1.0
            part = 0.0
            for k in range(residuals.shape[1]):
                share = shares[member, k]
                for b in range(count):
                    wrong = (
                        0.0 if y[first + b] == k else share * residuals[member, k, first + b] * inverses[b]
                    )
                    left[b] -= wrong
                    part -= weights[first + b] * x_log_x(wrong) if wrong >= 0.0 else np.inf
            for b in range(count):
                part -= weights[first + b] * x_log_x(left[b]) if left[b] >= -1e-15 else np.inf
            out[member, top // BLOCK] = part
