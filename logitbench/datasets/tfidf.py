"""tf-idf for counts, as scikit-learn's TfidfTransformer computes it by default."""

from typing import Any

import numpy as np

from logitbench.datasets.matrix import stored
from logitbench.errors import InputError


def inverse_frequencies(counts: Any) -> np.ndarray:
    """idf = 1 + log((1 + rows) / (1 + rows that use the column))."""
    n_rows, width = counts.shape
    uses = np.bincount(stored(counts, sparse=True).indices, minlength=width)
    return 1 + np.log((1 + n_rows) / (1 + uses))


def weighted(counts: Any, idf: np.ndarray) -> Any:
    """A new sparse matrix of each count times its column's idf, with every row scaled to unit length."""
    X = stored(counts, sparse=True).copy()
    if (X.data < 0).any():
        raise InputError(f"`tfidf` needs counts, but the data has the negative value {X.data.min():g}")
    X.data *= idf[X.indices]
    X.data /= np.repeat(np.sqrt(X.power(2).sum(axis=1)), np.diff(X.indptr))
    return X
