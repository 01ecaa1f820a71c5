"""The folds of a cross-validation, and the choice of a strength from their held-out losses."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from logitbench.problem import Array, Indices


def stratified_folds(y: Indices, weights: Array, count: int, seed: int) -> list[tuple[Indices, Indices]]:
    """The training and held-out rows of each fold. Each class is shuffled and dealt out in turn."""
    shuffled = np.random.default_rng(seed).permutation(len(y))
    # Rows of no weight are dealt last, so that those that count are spread evenly.
    order = shuffled[np.lexsort((y[shuffled], weights[shuffled] == 0))]
    fold_of = np.empty(len(y), np.intp)
    fold_of[order] = np.arange(len(y)) % count
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count)]


def best_point(losses: Array) -> int:
    """The strength with the lowest mean loss. `losses` has a row for each fold."""
    return int(losses.mean(axis=0).argmin())


def one_se_point(losses: Array) -> int:
    """The strongest penalty whose mean loss is within one standard error of the best."""
    best, means = best_point(losses), losses.mean(axis=0)
    with np.errstate(invalid="ignore"):  # a diverged fit has an infinite loss
        standard_error = losses[:, best].std(ddof=1) / np.sqrt(len(losses))
    return int((means <= means[best] + standard_error).argmax())
