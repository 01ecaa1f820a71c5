"""The mean of a difference over problems, and its 95% interval."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

DRAWS = 2000
_TAILS = (0.025, 0.975)


def cluster_means(values: NDArray, clusters: NDArray) -> NDArray:
    """The mean of each row within each cluster, so that more seeds give a problem no more weight."""
    sizes = np.bincount(clusters)
    sums = np.array([np.bincount(clusters, weights=row) for row in values])
    return sums[:, sizes > 0] / sizes[sizes > 0]


def interval_of_difference(ours: NDArray, theirs: NDArray) -> tuple[float, float]:
    """The interval of the mean of ours - theirs. Each has the rows fastest, median and slowest repeat.

    A draw resamples the columns, and takes each side's value from any of its three rows. So for a single
    column the interval holds 0 just when the two ranges overlap.
    """
    differences = (ours[:, None] - theirs[None, :]).ravel()
    means = differences[_resamples(len(differences), ours.shape[1])].mean(axis=1)
    low, high = np.quantile(means, _TAILS)
    return float(low), float(high)


@lru_cache(maxsize=8)
def _resamples(population: int, size: int) -> NDArray:
    return np.random.default_rng(0).integers(population, size=(DRAWS, size))
