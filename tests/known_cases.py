"""Problems whose optimum is known from other libraries, and inputs on which those libraries go wrong."""

import numpy as np
from sklearn.datasets import load_breast_cancer, load_wine

from problems import base_data, standardised

CANCER, WINE, (X, Y) = standardised(load_breast_cancer), standardised(load_wine), base_data()
L2, L1, NET = ({"alpha": 0.01, "l1_ratio": ratio} for ratio in (0.0, 1.0, 0.5))
RARE = np.arange(200) < 4
BASE_OPTIMUM = 0.572091310198

# X, y, settings, F*, and the precision to which F* is known
KNOWN = {
    "l2": (*CANCER, L2, 0.099591375485, 1e-12),
    "l1": (*CANCER, L1, 0.159307380458, 1e-12),
    "elastic net": (*CANCER, NET, 0.135404408175, 1e-12),
    "l2, no intercept": (*CANCER, L2 | {"fit_intercept": False}, 0.102416565756, 1e-12),
    "l1, no intercept": (*CANCER, L1 | {"fit_intercept": False}, 0.164246371694, 1e-12),
    "weights": (
        *CANCER,
        L2 | {"sample_weight": np.random.default_rng(0).integers(1, 5, 569)},
        0.100626621067,
        1e-12,
    ),
    "no penalty": (CANCER[0][:, :5], CANCER[1], {}, 0.148702264388, 1e-12),
    "multinomial l2": (*WINE, L2, 0.091819730524, 1e-12),
    "multinomial elastic net": (*WINE, NET, 0.135361123807, 1e-12),
    "base": (X, Y, L2, BASE_OPTIMUM, 1e-12),
    "offset": (X + 1e4, Y, L2, BASE_OPTIMUM, 2e-12),
    "one huge column": (X * [1e7, 1, 1, 1, 1], Y, L2, 0.5701, 5e-5),
    "offset, l1": (X + 3, Y, L1 | {"alpha": 0.02}, 0.60284, 5e-6),
    "rare, all zero": (X, RARE, L1 | {"alpha": 1.0}, -0.02 * np.log(0.02) - 0.98 * np.log(0.98), 1e-12),
}

# With no penalty, each of these has the same optimum as X.
SAME_SPAN = {
    "tiny": X * 1e-5,
    "offset": X + 1e4,
    "duplicate": np.c_[X, X[:, 0]],
    "constant": np.c_[X, np.full(200, 0.3)],
    "zero": np.c_[X, np.zeros(200)],
}

# X, y, the kind of separation, and the rows separated
SEPARATED = {
    "a threshold": (X, X[:, 0] > 0, "complete", 200),
    "breast cancer": (*CANCER, "complete", 569),
    "wide": (np.random.default_rng(1).normal(size=(20, 100)), Y[:20], "complete", 20),
    "three classes": (X, np.digitize(X[:, 0], [-0.5, 0.5]), "complete", 200),
    "a leaking column": (np.c_[X, Y & (np.arange(200) < 30)], Y, "quasi", Y[:30].sum()),
    "one leaking row": (np.c_[X, np.arange(200) == 7], Y, "quasi", 1),
    "one class apart": (X, np.where(X[:, 2] > 1, 2, Y), "quasi", 200),
}
