"""The folds of a cross-validation."""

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
