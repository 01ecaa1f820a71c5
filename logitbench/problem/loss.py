"""The weighted mean log loss as a function of the margins z.

Its derivatives by the margins are the residuals: weight * (probability - 1 for the label, else 0). They hold
the probabilities, so everything else about the loss at a point follows from them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from math import ceil, log
from typing import Any

import numpy as np

from logitbench.errors import InputError
from logitbench.kernels import Array, Indices
from logitbench.kernels.threads import WORK_PER_THREAD, in_parts
from logitbench.kernels.vectors import coarse_and_fine
from logitbench.problem import binary, softmax
from logitbench.problem.design import Design, read_only

SUM_ROUNDING = 4e-15  # of a sum of entropies
TINY = 1e-36  # stands in for a weight of zero in a divisor
LEAST_SHARE = 1e-30  # stands in for a class with no weight, whose intercept would be -inf


class Loss:
    """`weights` sum to 1."""

    largest_curvature: float
    _kernels: Any

    def __init__(self, y: Indices, weights: Array, n_classes: int) -> None:
        self.y, self.weights, self.n_classes = y, weights, n_classes

    @staticmethod
    def checked(y: Any, sample_weight: Any, n_classes: int | None, n: int) -> tuple[Loss, Array | None]:
        """The loss on n rows, and the sample weights as an array."""
        y = read_only(np.ascontiguousarray(y, np.int32))
        if y.shape != (n,):
            raise InputError("y must hold a label for each row of X")
        n_classes = n_classes or max(int(y.max()) + 1, 2)
        unsigned = y.view(np.uint32)  # in which a negative label is huge
        if unsigned[unsigned.argmax()] >= n_classes:  # kernels index with the labels unchecked
            raise InputError(f"y must hold labels from 0 to {n_classes - 1}")
        given = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        if given is not None and given.shape != y.shape:
            raise InputError("sample_weight must hold a weight for each row of X")
        weights = np.full(n, 1 / n) if given is None else given / given.sum()
        return (BinaryLoss if n_classes == 2 else SoftmaxLoss)(y, weights, n_classes), given

    def block(self, start: int, stop: int) -> Loss:
        """What a range of the rows adds to this loss."""
        if stop - start == len(self.y):
            return self
        return type(self)(self.y[start:stop], self.weights[start:stop], self.n_classes)

    @cached_property
    def _inverse_weights(self) -> Array:
        return 1 / np.maximum(self.weights, TINY)

    @cached_property
    def class_shares(self) -> Array:
        if self.n_classes == 2:
            return np.array(binary.class_sums(self.y, self.weights))
        coarse, fine = coarse_and_fine(self.weights)
        return np.bincount(self.y, coarse, self.n_classes) + np.bincount(self.y, fine, self.n_classes)

    @cached_property
    def prior_margins(self) -> Array:
        """Those of the best model that sees no columns."""
        return self.outputs(np.log(np.maximum(self.class_shares, LEAST_SHARE)))

    @cached_property
    def prior_entropy(self) -> float:
        """That model's loss."""
        return -sum(share * log(share) for share in self.class_shares.tolist() if share > 0)

    def null_correlations(self, design: Design, fit_intercept: bool) -> Array:
        """residuals @ X at that model, or at w = 0 if there is no intercept."""
        raise NotImplementedError

    def evaluate(self, z: Array, residuals: Array) -> float:
        """The loss. Fills `residuals`, which for more than two classes may be `z` itself."""
        if z.size < WORK_PER_THREAD / 2:
            return self._kernels.evaluate(z, self.y, self.weights, residuals, 0, len(self.y))
        return sum(
            in_parts(4 * z.size, len(self.y), self._kernels.evaluate, z, self.y, self.weights, residuals)
        )

    def along(self, residuals: Array, change: Array) -> tuple[float, float, float]:
        """The slope along a change of margins, the second derivative, and the size of the slope's terms."""
        return self._kernels.along(residuals, self.y, self.weights, change)

    def entropies(self, residuals: Array, shares: Array) -> Array:
        """For each of a stack of residuals, the mean entropy of the probabilities that they stand for, once
        the wrong classes' are scaled by that member's `shares`. It is -inf if they are no probabilities.

        It is rounded down, since lower bounds are made of it.
        """
        # One running sum would gain error with every row. NumPy adds the blocks' sums pairwise.
        blocks = np.zeros((len(residuals), ceil(len(self.y) / self._kernels.BLOCK)))
        in_parts(
            2 * residuals.size,
            blocks.shape[1],
            self._kernels.entropies,
            blocks,
            residuals,
            self.y,
            self.weights,
            shares,
        )
        return np.add.reduce(blocks, axis=1) * (1 - SUM_ROUNDING)

    def curvatures(self, residuals: Array) -> Array:
        """The diagonal of each row's Hessian: weight * p(1 - p), in which |residual| = weight * (p or
        1 - p)."""
        sizes = np.abs(residuals)
        others = sizes * self._inverse_weights.astype(residuals.dtype, copy=False)
        np.subtract(1.0, others, others)
        return np.multiply(sizes, np.abs(others, others), sizes)

    def hessian_operator(self, residuals: Array) -> Callable[[Array], Array]:
        """Multiplies each row's change of margins by that row's Hessian."""
        raise NotImplementedError

    def pairs(self, residuals: Array) -> Iterator[tuple[int, int, Array]]:
        """Outputs k > l, with a weight for each row. A row's Hessian sums weight * (e_k - e_l)(e_k - e_l)'.

        l is -1 for the first of two classes, whose margin is always zero.
        """
        raise NotImplementedError

    def class_margins(self, z: Array) -> Array:
        """A margin for every class."""
        raise NotImplementedError

    def outputs(self, class_margins: Array) -> Array:
        """The inverse of `class_margins`."""
        raise NotImplementedError


class BinaryLoss(Loss):
    """One output: the log odds of the second class."""

    largest_curvature, _kernels = 0.25, binary

    def null_correlations(self, design: Design, fit_intercept: bool) -> Array:
        probability = self.class_shares[1] if fit_intercept else 0.5
        return design.transposed_times((self.weights * (probability - self.y))[None])

    def hessian_operator(self, residuals: Array) -> Callable[[Array], Array]:
        return self.curvatures(residuals).__mul__

    def pairs(self, residuals: Array) -> Iterator[tuple[int, int, Array]]:
        yield 0, -1, self.curvatures(residuals)[0]

    def class_margins(self, z: Array) -> Array:
        return np.vstack([np.zeros_like(z), z])

    def outputs(self, class_margins: Array) -> Array:
        return class_margins[1:] - class_margins[:1]


class SoftmaxLoss(Loss):
    """An output for each class. A row's Hessian is weight * (diag(p) - pp')."""

    largest_curvature, _kernels = 0.5, softmax

    def null_correlations(self, design: Design, fit_intercept: bool) -> Array:
        sums = design.group_sums(self.y, self.weights, self.n_classes)
        probabilities = self.class_shares[:, None] if fit_intercept else 1 / self.n_classes
        return probabilities * sums.sum(axis=0) - sums

    def probabilities(self, residuals: Array) -> Array:
        out = residuals * self._inverse_weights.astype(residuals.dtype, copy=False)
        out[self.y, np.arange(len(self.y))] += 1.0
        return np.maximum(out, 0.0, out=out)

    def hessian_operator(self, residuals: Array) -> Callable[[Array], Array]:
        probabilities = self.probabilities(residuals)
        weighted, rows = (
            probabilities * self.weights.astype(residuals.dtype, copy=False),
            np.arange(len(self.y)),
        )
        likeliest = probabilities.argmax(axis=0)

        def times(change: Array) -> Array:
            change = change - change[likeliest, rows]  # or else a probability near 1 would cost the digits
            change -= np.einsum("ki,ki->i", probabilities, change)
            return np.multiply(change, weighted, out=change)

        return times

    def pairs(self, residuals: Array) -> Iterator[tuple[int, int, Array]]:
        probabilities = self.probabilities(residuals)
        for high in range(1, self.n_classes):
            weighted = self.weights * probabilities[high]
            yield from ((high, low, weighted * probabilities[low]) for low in range(high))

    def class_margins(self, z: Array) -> Array:
        return z

    def outputs(self, class_margins: Array) -> Array:
        return class_margins
