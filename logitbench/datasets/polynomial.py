"""Polynomial terms, in the order of scikit-learn's PolynomialFeatures, without its constant column."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np

from logitbench.datasets.matrix import require_room, stored
from logitbench.errors import InputError

MAX_TERMS = 100_000


def terms(n_columns: int, degree: int) -> list[tuple[int, ...]]:
    """For each term, the columns whose product it is. The plain columns come first."""
    if (count := comb(n_columns + degree, degree) - 1) > MAX_TERMS:
        raise InputError(
            f"a polynomial of degree {degree} in {n_columns:,} columns has {count:,} terms, and the limit is "
            f"{MAX_TERMS:,}; lower `polynomial`, or choose fewer `columns`"
        )
    return [
        term
        for size in range(1, degree + 1)
        for term in combinations_with_replacement(range(n_columns), size)
    ]


def term_names(names: Sequence[str], degree: int) -> list[str]:
    return [
        " ".join(names[j] if power == 1 else f"{names[j]}^{power}" for j, power in Counter(term).items())
        for term in terms(len(names), degree)
    ]


def expanded(X: Any, degree: int) -> np.ndarray:
    """A dense matrix with a column for each term."""
    position = {term: at for at, term in enumerate(terms(X.shape[1], degree))}
    require_room(X.shape[0], len(position))
    X = stored(X, sparse=False)
    products = np.empty((X.shape[0], len(position)), X.dtype)
    for term, at in position.items():
        last = X[:, term[-1]]
        products[:, at] = last if len(term) == 1 else products[:, position[term[:-1]]] * last
    return products
