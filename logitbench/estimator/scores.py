"""Common scores, for all the strengths of a path at once. Each equals scikit-learn's scorer of its name."""

from __future__ import annotations

from collections.abc import Callable
from math import log
from typing import NamedTuple

import numpy as np

from logitbench.estimator.linear_model import to_probabilities
from logitbench.kernels import kernel
from logitbench.kernels.pointwise import logistic
from logitbench.problem import Array, Indices

SMALLEST_PROBABILITY = float(np.finfo(np.float64).eps)  # where scikit-learn's log loss clips
LARGEST_LOSS = -log(SMALLEST_PROBABILITY)


class HeldOut(NamedTuple):
    """Predictions for test rows. A score may overwrite the margins."""

    margins: Array  # (strengths, outputs, rows)
    y: Indices
    shares: Array  # each row's share of the weight
    is_ovr: bool

    @property
    def is_binary(self) -> bool:
        return self.margins.shape[1] == 1

    def is_right(self) -> Array:
        return (self.margins[:, 0] > 0 if self.is_binary else self.margins.argmax(axis=1)) == self.y

    def of_true_class(self, values: Array) -> Array:
        return values[:, self.y, np.arange(len(self.y))]


def neg_log_loss(rows: HeldOut) -> Array:
    if rows.is_binary:
        losses = np.empty(len(rows.margins))
        _binary_log_losses(rows.margins, rows.y, rows.shares, losses)
        return -losses
    probabilities = rows.of_true_class(to_probabilities(rows.margins, rows.is_ovr))
    return np.log(np.maximum(probabilities, SMALLEST_PROBABILITY)) @ rows.shares


@kernel
def _binary_log_losses(margins: Array, y: Indices, shares: Array, out: Array) -> None:
    """out[a] = sum over rows i of shares[i] * min(log loss of margins[a, 0, i], LARGEST_LOSS)"""
    for a in range(len(out)):
        total = 0.0
        for i in range(len(y)):
            loss = logistic(margins[a, 0, i], y[i])[0]
            total += shares[i] * (LARGEST_LOSS if loss > LARGEST_LOSS else loss)
        out[a] = total


def neg_brier_score(rows: HeldOut) -> Array:
    if rows.is_binary:
        probabilities = 0.5 + 0.5 * np.tanh(0.5 * rows.margins[:, 0])
        return -np.square(probabilities - rows.y) @ rows.shares
    errors = to_probabilities(rows.margins, rows.is_ovr)
    errors[:, rows.y, np.arange(len(rows.y))] -= 1.0
    return -np.square(errors, out=errors).sum(axis=1) @ rows.shares


def accuracy(rows: HeldOut) -> Array:
    return rows.is_right() @ rows.shares


def balanced_accuracy(rows: HeldOut) -> Array:
    """The mean recall of the classes that the rows have."""
    totals = np.bincount(rows.y, rows.shares)
    of_class = np.divide(rows.shares, totals[rows.y], out=np.zeros(len(rows.y)), where=rows.shares > 0)
    return rows.is_right() @ of_class / np.count_nonzero(totals)


def roc_auc(rows: HeldOut) -> Array:
    """The chance that a positive row has a larger margin than a negative one, a tie counting as half."""
    positive_rows, negative_rows = np.flatnonzero(rows.y == 1), np.flatnonzero(rows.y == 0)
    positive_shares, negative_shares = rows.shares[positive_rows], rows.shares[negative_rows]
    pairs = positive_shares.sum() * negative_shares.sum()
    areas = np.full(len(rows.margins), np.nan)
    if not pairs:
        return areas
    for index, margins in enumerate(rows.margins[:, 0]):
        positives, of_positives = _in_order(margins[positive_rows], positive_shares)
        negatives, of_negatives = _in_order(margins[negative_rows], negative_shares)
        below = np.concatenate([[0.0], of_negatives.cumsum()])
        beaten = below[negatives.searchsorted(positives, "left")]
        beaten_or_tied = below[negatives.searchsorted(positives, "right")]
        areas[index] = (beaten + beaten_or_tied) @ of_positives / (2 * pairs)
    return areas


def _in_order(margins: Array, shares: Array) -> tuple[Array, Array]:
    order = margins.argsort()
    return margins[order], shares[order]


Formula = Callable[[HeldOut], Array]
FOR_ANY_CLASSES: dict[str, Formula] = {
    "neg_log_loss": neg_log_loss,
    "neg_brier_score": neg_brier_score,
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
}
FOR_TWO_CLASSES: dict[str, Formula] = FOR_ANY_CLASSES | {"roc_auc": roc_auc}
