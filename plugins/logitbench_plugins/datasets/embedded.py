"""A seeded generator of data like a neural network's embeddings, on which people fit linear probes.

A row is a common offset, plus its class's centre, plus noise. The constants were chosen to imitate the
sentences of BANKING77 as embedded by all-MiniLM-L6-v2: their spectrum, the accuracy of a probe, and the
iterations that L-BFGS takes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import logitbench as lb
from logitbench_plugins.datasets.limits import require, require_room

if TYPE_CHECKING:
    from numpy import ndarray
    from numpy.random import Generator

# The shares of a row's squared length.
_OFFSET, _CENTRE, _NOISE = 0.18, 0.46, 0.36
# The variance along the i-th axis is proportional to (i + knee) ** -power.
_CENTRE_KNEE, _CENTRE_POWER = 14, 2.4
_NOISE_KNEE, _NOISE_POWER = 8, 1.1
_NOISE_TAPER = 2  # the noise falls by a further exp(-2) from the first axis to the last
_CLASSES_PER_CLUSTER = 4
_SHARED_BY_CLUSTER = 0.85  # of the variance of a class's centre
_PULL = 0.18  # how far a row typically lies towards the centre of another class of its cluster
_SIZE_RATIO = 5  # of the largest class to the smallest
_BLOCK = 1 << 20  # numbers made at once


@lb.dataset("embeddings")
def embeddings(
    *,
    n_samples: int = 10_000,
    n_features: int = 384,
    n_classes: int = 77,
    unit_length: bool = True,
    difficulty: float = 1.0,
    seed: int = 0,
) -> lb.Data:
    """Like a neural network's embeddings: dense float32 rows, and many classes in confusable clusters.

    `difficulty` multiplies the spread of each class. Without `unit_length`, the entries have a size of about
    1 and the rows differ in length.
    """
    import numpy as np

    require(n_classes >= 2, "n_classes must be at least 2")
    require(n_samples >= n_classes, "n_samples must be at least n_classes")
    require(n_features >= 2, "n_features must be at least 2")
    require(0 < difficulty <= 100, "difficulty must be above 0 and at most 100")
    require_room(4 * n_samples * n_features + 48 * n_samples + 40 * n_features * (n_features + n_classes))
    rng = np.random.default_rng(seed)
    axes = np.linalg.qr(rng.standard_normal((n_features, n_features)))[0]
    spread = _deviations(n_features, _NOISE_KNEE, _NOISE_POWER, _NOISE_TAPER) * difficulty * _NOISE**0.5
    noise_axes = (spread[:, None] * axes).astype(np.float32)
    centres = (_centres(rng, n_classes, n_features) @ axes).astype(np.float32)
    y = _labels(rng, n_samples, n_classes)
    rivals = _rivals(rng, y, n_classes)
    pulls = np.abs(rng.normal(0, _PULL * difficulty, (n_samples, 1))).clip(max=1).astype(np.float32)

    X = np.empty((n_samples, n_features), np.float32)
    step = max(1, _BLOCK // n_features)
    for start in range(0, n_samples, step):
        rows = slice(start, start + step)
        block = X[rows]
        np.matmul(rng.standard_normal(block.shape, np.float32), noise_axes, out=block)
        block += (1 - pulls[rows]) * centres[y[rows]] + pulls[rows] * centres[rivals[rows]]
        if unit_length:
            block /= np.linalg.norm(block, axis=1, keepdims=True)
        else:
            block *= n_features**0.5
    return lb.Data(X, y)


def _deviations(n_axes: int, knee: float, power: float, taper: float = 0) -> ndarray:
    """A decaying spectrum, whose variances sum to 1."""
    import numpy as np

    variances = (np.arange(n_axes) + knee) ** -power * np.exp(-taper * np.linspace(0, 1, n_axes))
    return np.sqrt(variances / variances.sum())


def _centres(rng: Generator, n_classes: int, n_axes: int) -> ndarray:
    """Each class's centre, with the offset. Neighbouring classes form a cluster, and share a part of it."""
    import numpy as np

    shared, own = rng.standard_normal((2, n_classes, n_axes))
    cluster = np.arange(n_classes) // _CLASSES_PER_CLUSTER
    centres = _SHARED_BY_CLUSTER**0.5 * shared[cluster] + (1 - _SHARED_BY_CLUSTER) ** 0.5 * own
    offset = rng.standard_normal(n_axes)
    offset *= _OFFSET**0.5 / np.linalg.norm(offset)
    return offset + centres * _deviations(n_axes, _CENTRE_KNEE, _CENTRE_POWER) * _CENTRE**0.5


def _labels(rng: Generator, n_samples: int, n_classes: int) -> ndarray:
    """Classes of uneven sizes, none of them empty, in random order."""
    import numpy as np

    shares = rng.uniform(1, _SIZE_RATIO, n_classes)
    ends = np.round((n_samples - n_classes) * shares.cumsum() / shares.sum()).astype(int)
    return rng.permutation(np.repeat(np.arange(n_classes), 1 + np.diff(ends, prepend=0)))


def _rivals(rng: Generator, y: ndarray, n_classes: int) -> ndarray:
    """For each row, a class of the same cluster."""
    first = y - y % _CLASSES_PER_CLUSTER
    return rng.integers(first, (first + _CLASSES_PER_CLUSTER).clip(max=n_classes))
