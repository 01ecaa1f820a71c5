"""The Hessian of a problem with many classes, as a product and as a diagonal stand-in.

Both give each class its own centre: the mean of the rows that it has curvature on. That one direction holds
most of a class's curvature, and taking it out is worth more than any scaling of the columns.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from logitbench.auto.class_pairs import ClassPairs
from logitbench.auto.drift import drift
from logitbench.auto.sampling import leverages, rows_are_alike
from logitbench.kernels import Array
from logitbench.methods.diagonal import Diagonal, centred_moments
from logitbench.problem import Objective

# The pairs of each row, so that a product costs about a tenth of a gradient.
CLASSES_A_PAIR, LEAST_PAIRS, MOST_PAIRS = 24, 1.8, 8.0
PAIRS_AN_ENTRY = 5  # more than this for each entry of w would make the Hessian little better
THRESHOLD_ROWS = 200
HARMLESS = 0.03  # of l2: a pair with less curvature than this need not be kept
INTERCEPT_DAMPING = 1e-3  # for a class whose few pairs were not drawn
SPARSE_TRUST = 0.3  # under l2; see `diagonal.TRUST`
STALE = 0.3  # a drift of the curvature that is worth a new diagonal
NOISE = 1e-5  # of a mean square in single precision


class Curvature(NamedTuple):
    times: Callable[[Array], Array]  # the loss's Hessian times a vector
    diagonal: Diagonal


class SampledClasses:
    """For dense data: from a sample of the pairs of a row and a class."""

    def __init__(self, objective: Objective) -> None:
        n, classes, weights = objective.n_samples, objective.n_classes, objective.loss.weights
        self.variances = centred_moments(objective, weights)[1]
        importance = (
            weights if rows_are_alike(objective) else weights * leverages(objective, weights / classes)
        )
        self._importance = np.maximum(importance / importance.mean(), 1e-30)
        a_row = min(max(classes / CLASSES_A_PAIR, LEAST_PAIRS), MOST_PAIRS)
        self._budget = min(a_row * n, max(PAIRS_AN_ENTRY * objective.size, 0.5 * n))
        self._draws = 0

    def refine(self) -> None:
        """The steps have been poor."""
        self._budget *= 1.5

    def at(self, objective: Objective, residuals: Array, l2: float) -> Curvature:
        self._draws += 1
        thresholds = self._threshold(objective, residuals, l2) / self._importance
        room = min(int(2 * self._budget) + 2 * objective.n_samples, residuals.size)
        pairs = ClassPairs(objective, residuals, thresholds, room, self._draws)
        sums, totals = pairs.diagonal_sums(residuals.dtype)
        damping = INTERCEPT_DAMPING * totals.sum() * np.maximum(objective.loss.class_shares, 1e-6) + 1e-30
        totals += damping

        def times(vector: Array) -> Array:
            product = pairs.times(vector)
            if objective.fit_intercept:
                product[objective.n_coefficients :] += damping * vector[objective.n_coefficients :]
            return product

        means = _means(objective, sums, totals)
        return Curvature(times, Diagonal(means, self.variances[None], totals, 1 / totals, l2))

    def _threshold(self, objective: Objective, residuals: Array, l2: float) -> float:
        """The one that draws about the budget of pairs, as judged on a few rows."""
        n = objective.n_samples
        rows = np.arange(0, n, 1 + n // THRESHOLD_ROWS)
        sizes = np.abs(residuals.take(rows, axis=1)) / np.maximum(objective.loss.weights[rows], 1e-300)
        curvatures = sizes * np.maximum(1 - sizes, 0) * self._importance[rows]
        budget = self._budget * len(rows) / n
        threshold = float(curvatures.sum()) / budget + 1e-30
        for _ in range(3):
            threshold *= max(float(np.minimum(curvatures, threshold).sum()) / threshold / budget, 0.1)
        return max(threshold, HARMLESS * l2 * n / (float(self.variances.sum()) + 1e-300))


class AllClasses:
    """For sparse data, where a sample would miss the rare columns' curvature: the Hessian itself."""

    def __init__(self, objective: Objective) -> None:
        self.variances = centred_moments(objective, objective.loss.weights)[1]
        self._squares = objective.design.cut(objective.design.matrix.power(2))
        self._diagonal: Diagonal | None = None
        self._built_at = np.empty((0, 0))

    def refine(self) -> None:
        pass

    def at(self, objective: Objective, residuals: Array, l2: float) -> Curvature:
        of_rows, design = objective.loss.hessian_operator(residuals), objective.design

        def times(vector: Array) -> Array:
            change = of_rows(design.times(*objective.split(vector)))
            return objective.pull_back(change, vector.dtype)

        is_other = residuals.dtype != self._built_at.dtype
        if self._diagonal is None or is_other or drift(objective, self._built_at, residuals) > STALE:
            self._diagonal, self._built_at = self._diagonal_at(objective, residuals), residuals.copy()
        self._diagonal.l2 = l2
        return Curvature(times, self._diagonal)

    def _diagonal_at(self, objective: Objective, residuals: Array) -> Diagonal:
        curvatures, design = objective.loss.curvatures(residuals), objective.design
        totals = np.add.reduce(curvatures, 1, np.float64) + 1e-30
        means = _means(objective, design.transposed_times(curvatures), totals)
        variances = self._squares.transposed_times(curvatures)
        variances *= ((1 + NOISE) / totals)[:, None].astype(residuals.dtype)
        variances -= means * means
        trust = 1.0 if objective.l1 else SPARSE_TRUST
        return Diagonal(means, variances, trust * totals, 1 / totals, 0.0)


def _means(objective: Objective, sums: Array, totals: Array) -> Array:
    shares: Any = 1 / totals if objective.fit_intercept else np.zeros(len(totals))
    sums *= shares[:, None].astype(sums.dtype)
    return sums
