"""Small fits that between them call the estimators' kernels, so that numba compiles and caches them."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from logitbench.estimator.classifier import LogitClassifier
from logitbench.estimator.cross_validation import LogitClassifierCV
from logitbench.estimator.path import logit_path


def _with_wide_indices(X: Any) -> Any:
    matrix = sparse.csr_array(X)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


# The kinds of fit. numba compiles a kernel anew for each dtype and layout, and the shape decides which
# method runs. When a new kernel is reached only by some other kind of data, add that kind here.
STORAGES: dict[str, Callable[[Any], Any]] = {
    "dense": np.ascontiguousarray,
    "dense by columns": np.asfortranarray,  # as from a DataFrame
    "float32": lambda X: np.ascontiguousarray(X, np.float32),
    "float32 by columns": lambda X: np.asfortranarray(X, np.float32),
    "sparse": sparse.csr_array,
    "sparse by columns": sparse.csc_array,
    "sparse with 64-bit indices": _with_wide_indices,  # as from load_svmlight_file
}
CLASSES = (2, 3, 20)
SHAPES = ((120, 6), (8000, 70), (80, 1500), (1200, 600))
PENALTIES = ("l2", "l1", "elasticnet")

SPARSE_DENSITY = 0.1
SHORT_PATH: dict[str, Any] = {"n_alphas": 6, "min_ratio": 0.2}
LOOSE_PATH: dict[str, Any] = {"n_alphas": 20, "min_ratio": 0.5, "tol": 1e-2}  # steps over strengths


class Kind(NamedTuple):
    storage: str
    n_classes: int

    def __str__(self) -> str:
        return f"{self.storage}, {self.n_classes} classes"


def kinds() -> list[Kind]:
    return [Kind(storage, n_classes) for storage, n_classes in product(STORAGES, CLASSES)]


def warm_up(kind: Kind) -> None:
    """A fit, a path and a cross-validation, for each shape and penalty."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for shape in SHAPES:
            X, y = _data(kind, shape)
            for penalty in PENALTIES:
                strength: dict[str, Any] = {"C": 1.0} if penalty == "l2" else {"alpha_ratio": 0.2}
                LogitClassifier(penalty, **strength).fit(X, y)
                logit_path(X, y, penalty, **SHORT_PATH)
                logit_path(X, y, penalty, **LOOSE_PATH)
                LogitClassifierCV(penalty, cv=2, **SHORT_PATH).fit(X, y)
        LogitClassifier("none").fit(*_data(kind, SHAPES[0]))


def _data(kind: Kind, shape: tuple[int, int]) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), np.arange(shape[0]) % kind.n_classes
    X[np.arange(len(y)), y % shape[1]] += 1.0
    if kind.storage.startswith("sparse"):
        X[rng.random(shape) > SPARSE_DENSITY] = 0.0
    return STORAGES[kind.storage](X), y
