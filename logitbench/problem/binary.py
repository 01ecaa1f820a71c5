"""Kernels of the loss with two classes: log(1 + exp(-z)) for the label 1, and log(1 + exp(z)) for 0."""

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, index
from logitbench.kernels.elementary import x_log_x
from logitbench.kernels.pointwise import logistic
from logitbench.kernels.vectors import coarse_and_fine

BLOCK = 256  # rows


@bare_kernel
def class_sums(y: Indices, weights: Array) -> tuple[float, float]:
    """The sum of the weights in each class, to the last digit."""
    first = first_rest = second = second_rest = 0.0
    for i in range(len(y)):
        coarse, fine = coarse_and_fine(weights[i])
        first, first_rest = first + (0.0 if y[i] else coarse), first_rest + (0.0 if y[i] else fine)
        second, second_rest = second + (coarse if y[i] else 0.0), second_rest + (fine if y[i] else 0.0)
    return first + first_rest, second + second_rest


@bare_kernel
def evaluate(z: Array, y: Indices, weights: Array, residuals: Array, start: int, stop: int) -> float:
    """residuals = weights * (sigmoid(z) - y). Returns weights @ losses."""
    total = 0.0
    for i in range(index(start), index(stop)):
        loss, slope = logistic(z[0, i], y[i])
        total += weights[i] * loss
        residuals[0, i] = weights[i] * slope
    return total


@bare_kernel
def along(residuals: Array, y: Indices, weights: Array, change: Array) -> tuple[float, float, float]:
    """The sums of r u, of weight p(1 - p) u^2 and of |r u|, for the residuals r and the change u."""
    slope = second = terms = 0.0
    for i in range(len(y)):
        size, u = abs(residuals[0, i]), change[0, i]
        slope += residuals[0, i] * u
        second += size * abs(1.0 - size / (weights[i] + 1e-300)) * u * u
        terms += size * abs(u)
    return slope, second, terms


@bare_kernel
def entropies(
    out: Array, residuals: Array, y: Indices, weights: Array, shares: Array, start: int, stop: int
) -> None:
    """-weights @ (q log q + (1 - q) log(1 - q)), where q is the probability of the wrong class.

    `out` gets one sum for each block of rows, from the block `start` to `stop`.
    """
    for b in range(len(out)):
        of_first, of_second = shares[b, 0], shares[b, 1]
        for top in range(start * BLOCK, stop * BLOCK, BLOCK):
            total, lowest = 0.0, 0.0
            for i in range(index(top), index(top + BLOCK if top + BLOCK < len(y) else len(y))):
                wrong = (-of_first if y[i] else of_second) * residuals[b, 0, i] / (weights[i] + 1e-300)
                lowest += 0.0 if (wrong >= 0.0) & (wrong <= 1.0 + 1e-15) else -np.inf
                total -= weights[i] * (x_log_x(wrong) + x_log_x(1.0 - wrong))
            out[b, top // BLOCK] = total + lowest
