"""The mean log loss as a function of the margins, which have a column for each output."""

from collections.abc import Iterator

import numpy as np

from logitbench.kernels import Array, Indices, kernel
from logitbench.kernels.elementary import exp_negative, x_log_x
from logitbench.kernels.pointwise import logistic, softmax_loss
from logitbench.kernels.threads import summed

ROUNDING = 1e-15  # how far outside [0, 1] a computed probability may lie and count as on the edge
SOFTMAX_BLOCK = 64
SWEEP_BLOCK = 24_000  # values of X that stay in the cache between two products


class Loss:
    """`weights` sum to 1. Residuals, the derivatives by the margins, carry them."""

    def __init__(self, y: Indices, weights: Array, n_classes: int) -> None:
        self.y, self.weights = y, weights
        self.for_kernels = y, weights, None if n_classes == 2 else n_classes

    def evaluate(self, margins: Array) -> tuple[float, Array, Array]:
        """The loss, the residuals, and the curvature in the form that the methods below take."""
        residuals, curvature = np.empty((2, *margins.shape))
        arguments = margins, *self.for_kernels, residuals, curvature
        return summed(2 * margins.size, len(margins), evaluate_rows, *arguments), residuals, curvature

    def entropy(self, residuals: Array) -> float:
        """The mean entropy of the probabilities with these residuals; -inf if they are no probabilities."""
        raise NotImplementedError

    def times(self, curvature: Array, change: Array) -> Array:
        """Each row's Hessian times that row's change of margins."""
        raise NotImplementedError

    def diagonal(self, curvature: Array) -> Array:
        """The diagonal of each row's Hessian."""
        raise NotImplementedError

    def pairs(self, curvature: Array) -> Iterator[Array]:
        """Row weights for each pair of classes k > l; a row's Hessian sums them times (e_k - e_l)^2."""
        raise NotImplementedError

    def class_margins(self, margins: Array) -> Array:
        """A margin for every class."""
        raise NotImplementedError

    def outputs(self, class_margins: Array) -> Array:
        """The inverse of `class_margins`, along the last axis."""
        raise NotImplementedError

    largest_curvature: float


@kernel
def _binary(
    margins: Array, y: Indices, weights: Array, residuals: Array, curvature: Array, start: int, stop: int
) -> float:
    z, r, h = margins.reshape(-1), residuals.reshape(-1), curvature.reshape(-1)
    total = 0.0
    for i in range(np.uint64(start), np.uint64(stop)):
        loss, first, second = logistic(z[i], y[i])
        total += weights[i] * loss
        r[i] = weights[i] * first
        h[i] = weights[i] * second
    return total


@kernel
def binary_sweep(
    X: Array, w: Array, b: float, y: Indices, weights: Array, out: Array, start: int, stop: int
) -> Array:
    """Fills `out` with margins, residuals and curvature; returns X'r and then the loss. Reads X once."""
    sums = np.zeros(len(w) + 1)
    rows = max(SWEEP_BLOCK // len(w), 4)
    margins, residuals, curvature = out[0], out[1], out[2]
    z, r = margins.reshape(-1), residuals.reshape(-1)
    part = np.empty(len(w))
    for first in range(start, stop, rows):
        last = min(first + rows, stop)
        block = np.asarray(X[first:last], np.float64)
        np.dot(block, w, z[first:last])
        for i in range(np.uint64(first), np.uint64(last)):
            z[i] += b
        sums[-1] += _binary(margins, y, weights, residuals, curvature, first, last)
        np.dot(r[first:last], block, part)
        for j in range(len(w)):
            sums[j] += part[j]
    return sums


@kernel
def _binary_entropy(residuals: Array, y: Indices, weights: Array) -> float:
    r = residuals.reshape(-1)
    total, outside = 0.0, 0
    for i in range(len(r)):
        wrong = (1.0 - 2.0 * y[i]) * r[i] / max(weights[i], 1e-300)
        outside += not ((wrong >= -ROUNDING) & (wrong <= 1.0 + ROUNDING))
        total -= weights[i] * (x_log_x(max(wrong, 0.0)) + x_log_x(max(1.0 - wrong, 0.0)))
    return -np.inf if outside else total


class BinaryLoss(Loss):
    """One output. The curvature is weight * p(1 - p)."""

    largest_curvature = 0.25

    def entropy(self, residuals: Array) -> float:
        return _binary_entropy(residuals, self.y, self.weights)

    def times(self, curvature: Array, change: Array) -> Array:
        return curvature * change

    def diagonal(self, curvature: Array) -> Array:
        return curvature

    def pairs(self, curvature: Array) -> Iterator[Array]:
        yield curvature[:, 0]

    def class_margins(self, margins: Array) -> Array:
        return np.hstack([np.zeros_like(margins), margins])

    def outputs(self, class_margins: Array) -> Array:
        return class_margins[..., 1:] - class_margins[..., :1]


@kernel
def _softmax(
    margins: Array, y: Indices, weights: Array, residuals: Array, probabilities: Array, start: int, stop: int
) -> float:
    """Turns a block of rows on its side, so that each loop runs over rows and vectorises."""
    classes, total = margins.shape[1], 0.0
    odds, scratch = np.empty((classes, SOFTMAX_BLOCK)), np.empty((4, SOFTMAX_BLOCK))
    largest, own, others, behind = scratch[0], scratch[1], scratch[2], scratch[3]
    for first in range(np.uint64(start), np.uint64(stop), np.uint64(SOFTMAX_BLOCK)):
        count = np.uint64(min(SOFTMAX_BLOCK, stop - int(np.intp(first))))
        for b in range(count):
            largest[b], others[b] = -np.inf, 0.0
        for k in range(classes):
            for b in range(count):
                odds[k, b] = margin = margins[first + b, k]
                largest[b] = margin if margin > largest[b] else largest[b]
        for k in range(classes):
            for b in range(count):
                odds[k, b] = exp_negative(odds[k, b] - largest[b])
        # The label is kept apart: its residual is minus the others' sum, where p - 1 would round to 0.
        for b in range(count):
            label = np.uint32(y[first + b])
            own[b], behind[b] = odds[label, b], largest[b] - margins[first + b, label]
            odds[label, b] = 0.0
        for k in range(classes):
            for b in range(count):
                others[b] += odds[k, b]
        part = 0.0
        for b in range(count):
            part += weights[first + b] * softmax_loss(own[b], others[b], behind[b])
            largest[b] = 1.0 / (own[b] + others[b])
        total += part
        for b in range(count):
            i, label, scale = first + b, np.uint32(y[first + b]), largest[b]
            for k in range(classes):
                probabilities[i, k] = probability = odds[k, b] * scale
                residuals[i, k] = weights[i] * probability
            probabilities[i, label], residuals[i, label] = own[b] * scale, -weights[i] * others[b] * scale
    return total


@kernel
def _softmax_times(probabilities: Array, weights: Array, change: Array) -> Array:
    out = np.empty_like(change)
    for i in range(len(change)):
        mean = 0.0
        for k in range(change.shape[1]):
            mean += probabilities[i, k] * change[i, k]
        for k in range(change.shape[1]):
            out[i, k] = weights[i] * probabilities[i, k] * (change[i, k] - mean)
    return out


@kernel
def _softmax_entropy(residuals: Array, y: Indices, weights: Array) -> float:
    total, outside = 0.0, 0
    for i in range(len(residuals)):
        scale, row = 1.0 / max(weights[i], 1e-300), 0.0
        for k in range(residuals.shape[1]):
            probability = residuals[i, k] * scale + (k == y[i])
            outside += not probability >= -ROUNDING
            row -= x_log_x(max(probability, 0.0))
        total += weights[i] * row
    return -np.inf if outside else total


class SoftmaxLoss(Loss):
    """An output for each class. The curvature is the probabilities; a row's Hessian is diag(p) - pp'."""

    largest_curvature = 0.5

    def entropy(self, residuals: Array) -> float:
        return _softmax_entropy(residuals, self.y, self.weights)

    def times(self, curvature: Array, change: Array) -> Array:
        return _softmax_times(curvature, self.weights, change)

    def diagonal(self, curvature: Array) -> Array:
        return self.weights[:, None] * curvature * (1.0 - curvature)

    def pairs(self, curvature: Array) -> Iterator[Array]:
        by_class = np.ascontiguousarray(curvature.T)
        for k, probabilities in enumerate(by_class):
            weighted = self.weights * probabilities
            yield from (weighted * other for other in by_class[:k])

    def class_margins(self, margins: Array) -> Array:
        return margins

    def outputs(self, class_margins: Array) -> Array:
        return class_margins


@kernel
def evaluate_rows(
    margins: Array,
    y: Indices,
    weights: Array,
    classes: int | None,
    residuals: Array,
    curvature: Array,
    start: int,
    stop: int,
) -> float:
    """`Loss.evaluate` for kernels. `classes` is None for the binary loss; only the one in use compiles."""
    if classes is None:
        return _binary(margins, y, weights, residuals, curvature, start, stop)
    return _softmax(margins, y, weights, residuals, curvature, start, stop)


@kernel
def second_derivative(curvature: Array, weights: Array, classes: int | None, change: Array) -> float:
    """Of the loss, along a change of margins."""
    if classes is None:
        h, z, total = curvature.reshape(-1), change.reshape(-1), 0.0
        for i in range(len(z)):
            total += h[i] * z[i] * z[i]
        return total
    total = 0.0
    for i in range(len(change)):
        mean = spread = 0.0
        for k in range(change.shape[1]):
            mean += curvature[i, k] * change[i, k]
        for k in range(change.shape[1]):
            spread += curvature[i, k] * (change[i, k] - mean) ** 2
        total += weights[i] * spread
    return total


def loss_for(y: Indices, weights: Array, n_classes: int) -> Loss:
    return (BinaryLoss if n_classes == 2 else SoftmaxLoss)(y, weights, n_classes)
