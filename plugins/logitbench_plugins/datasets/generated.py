"""Seeded generators. Labels are drawn from a true logistic model, so the classes overlap."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import logitbench as lb
from logitbench_plugins.datasets.limits import require, require_room

if TYPE_CHECKING:
    from numpy import ndarray
    from numpy.random import Generator

_SIGNAL = 2.0  # the deviation of the true log-odds: about four rows in five can be classified
_BLOCK = 1 << 20  # numbers made at once


@lb.dataset("synthetic")
def synthetic(
    *,
    n_samples: int = 1000,
    n_features: int = 20,
    density: float = 1.0,
    correlation: float = 0.0,
    imbalance: float = 1.0,
    n_classes: int = 2,
    scale_ratio: float = 1.0,
    seed: int = 0,
) -> lb.Data:
    """Gaussian columns, dense or sparse, with AR(1) correlation.

    Columns i and j have correlation `correlation ** |i - j|`. Below `density` 1, each entry is kept with that
    probability, and the correlation holds among those kept. `imbalance` is how many times commoner the
    first class is than the last. The columns' deviations rise geometrically from 1 to `scale_ratio`.
    """
    import numpy as np

    require(n_classes >= 2, "n_classes must be at least 2")
    require(n_samples >= n_classes, "n_samples must be at least n_classes")
    require(n_features >= 1, "n_features must be at least 1")
    require(0 < density <= 1, "density must be above 0 and at most 1")
    require(-1 < correlation < 1, "correlation must be between -1 and 1")
    require(imbalance >= 1, "imbalance is the ratio of the largest class to the smallest, so at least 1")
    require(scale_ratio >= 1, "scale_ratio must be at least 1")
    require_room(n_samples * (n_features * (8 if density == 1 else 12 * density) + 24 * n_classes))
    rng = np.random.default_rng(seed)
    if density == 1:
        X: Any = _dense(rng, n_samples, n_features, correlation)
    else:
        X = _sparse(rng, n_samples, n_features, density, correlation)
    shares = imbalance ** -np.linspace(0, 1, n_classes)
    y, scales = _labels(rng, X, shares / shares.sum()), np.geomspace(1, scale_ratio, n_features)
    if density == 1:
        X *= scales
    else:
        X.data *= scales[X.indices]
    return lb.Data(X, y)


@lb.dataset("clicks")
def clicks(
    *,
    n_samples: int = 100_000,
    n_fields: int = 20,
    n_features: int = 100_000,
    exponent: float = 1.1,
    click_rate: float = 0.05,
    n_classes: int = 2,
    seed: int = 0,
) -> lb.Data:
    """Like a click log: one-hot fields whose levels follow Zipf's law, and few positives.

    The fields share `n_features` levels, and their sizes span three orders of magnitude. A field's k-th level
    has probability proportional to `k ** -exponent`. With more than two classes, `click_rate` has no effect,
    and the k-th class has a share proportional to 1 / k.
    """
    import numpy as np
    from scipy.sparse import csr_array

    require(n_classes >= 2, "n_classes must be at least 2")
    require(n_samples >= n_classes, "n_samples must be at least n_classes")
    require(1 <= n_fields <= n_features / 2, "n_fields must be from 1 to half of n_features")
    require(exponent >= 0, "exponent must be at least 0")
    require(0 < click_rate < 1, "click_rate must be between 0 and 1")
    require_room(n_samples * (12 * n_fields + 24 * n_classes) + 32 * n_features)
    rng = np.random.default_rng(seed)
    growth = np.geomspace(1, 1000, n_fields).cumsum()
    ends = 2 * np.arange(1, n_fields + 1) + np.round((n_features - 2 * n_fields) * growth / growth[-1])
    index = _index_type(max(n_samples * n_fields, n_features))
    levels = np.empty((n_samples, n_fields), dtype=index)
    for field, (start, end) in enumerate(zip([0, *ends[:-1]], ends, strict=True)):
        odds = np.arange(1.0, end - start + 1) ** -exponent
        levels[:, field] = int(start) + rng.choice(len(odds), n_samples, p=odds / odds.sum())
    starts = np.arange(n_samples + 1, dtype=index) * n_fields
    X = csr_array((np.ones(levels.size), levels.ravel(), starts), shape=(n_samples, n_features))
    if n_classes == 2:
        return lb.Data(X, _labels(rng, X, np.array([1 - click_rate, click_rate])))
    shares = 1 / np.arange(1, n_classes + 1)
    return lb.Data(X, _labels(rng, X, shares / shares.sum()))


def _index_type(largest: float) -> str:
    return "int32" if largest < 2**31 else "int64"


def _dense(rng: Generator, n: int, p: int, correlation: float) -> ndarray:
    import numpy as np

    X = np.empty((n, p))
    step = max(64, _BLOCK // p)
    for start in range(0, n, step):
        columns = rng.standard_normal((p, min(step, n - start)))
        if correlation:
            columns[1:] *= (1 - correlation**2) ** 0.5
            for j in range(1, p):
                columns[j] += correlation * columns[j - 1]
        X[start : start + step] = columns.T
    return X


def _sparse(rng: Generator, n: int, p: int, density: float, correlation: float) -> Any:
    import numpy as np
    from scipy.sparse import csr_array

    room = int(n * p * density + 10 * (n * p * density) ** 0.5 + 100)  # ten deviations over the mean
    index = _index_type(max(room, p))
    values, columns, starts = np.empty(room), np.empty(room, index), np.zeros(n + 1, index)
    step = max(1, int(_BLOCK / (p * density)))
    for first in range(0, n, step):
        height = min(step, n - first)
        rows, kept = np.divmod(_bernoulli_positions(rng, height * p, density), p)
        lengths = np.bincount(rows, minlength=height)
        block = slice(starts[first], starts[first] + len(kept))
        starts[first + 1 : first + height + 1] = block.start + lengths.cumsum()
        columns[block], values[block] = kept, rng.standard_normal(len(kept))
        if correlation:  # the chain is Markov, so each kept entry depends only on the one kept before it
            for k in range(1, lengths.max()):
                at = starts[first : first + height][lengths > k] + k
                carried = correlation ** (columns[at] - columns[at - 1])
                values[at] = carried * values[at - 1] + np.sqrt(1 - carried**2) * values[at]
    return csr_array((values[: starts[-1]], columns[: starts[-1]], starts), shape=(n, p))


def _bernoulli_positions(rng: Generator, size: int, probability: float) -> ndarray:
    """The successes among `size` trials, from the gaps between them."""
    expected = size * probability
    gaps = rng.geometric(probability, int(expected + 10 * expected**0.5 + 100)).clip(max=size + 1)
    positions = gaps.cumsum() - 1
    return positions[positions < size]


def _labels(rng: Generator, X: Any, shares: ndarray) -> ndarray:
    """Draws from a softmax model of `X`, whose intercepts are tuned to give each class its share."""
    import numpy as np

    n, k = X.shape[0], len(shares)
    scores = np.zeros((n, k))
    for column in range(1 if k == 2 else 0, k):
        score = X @ rng.standard_normal(X.shape[1])
        scores[:, column] = (score - score.mean()) * (_SIGNAL / (score.std() or 1))
    odds, prior = np.exp(scores[:20_000].clip(-30, 30)), shares.copy()
    for _ in range(30):
        prior *= shares / (prior * (odds.T @ (1 / (odds @ prior))) / len(odds))
    scores += np.log(prior)
    scores += rng.gumbel(size=(n, k))  # the largest of these is a draw from the softmax
    y = scores.argmax(axis=1)
    require(len(np.unique(y)) == k, f"a class has none of the {n:,} rows; raise n_samples")
    return y
