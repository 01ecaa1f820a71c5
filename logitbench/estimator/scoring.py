"""Scores a fold's path on its test rows: by a formula where there is one, else by the user's scorer."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from inspect import signature
from threading import Lock
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils import _safe_indexing

from logitbench.errors import InputError, unknown_name
from logitbench.estimator.path_result import LogitPath
from logitbench.estimator.scores import FOR_ANY_CLASSES, FOR_TWO_CLASSES, Formula, HeldOut
from logitbench.estimator.training import Training
from logitbench.problem import Array, Indices

BLOCK_VALUES = 2_000_000  # margins or coefficients that are held at a time, unless one strength has more

PathScorer = Callable[[LogitPath, Indices], Array]
ModelMaker = Callable[[LogitPath, int], Any]


def path_scorer(scoring: Any, given_X: Any, X: Any, training: Training, model_at: ModelMaker) -> PathScorer:
    """A function of a path and test rows, which gives a score for each strength."""
    formulas = FOR_TWO_CLASSES if len(training.classes) == 2 else FOR_ANY_CLASSES
    scoring = scoring or "accuracy"
    if isinstance(scoring, str) and scoring in formulas:
        return _ByFormula(formulas[scoring], X, training)
    if isinstance(scoring, str) and scoring not in get_scorer_names():
        raise InputError(unknown_name("scoring", scoring, get_scorer_names()))
    if not (isinstance(scoring, str) or callable(scoring)):
        raise InputError(f"scoring must be the name of one score, or a scorer, not {scoring!r}.")
    return _ByScorer(get_scorer(scoring), given_X if hasattr(given_X, "columns") else X, training, model_at)


@dataclass(frozen=True)
class _ByFormula:
    formula: Formula
    X: Any
    training: Training

    def __call__(self, path: LogitPath, rows: Indices) -> Array:
        training = self.training
        weights = np.ones(len(rows)) if training.sample_weight is None else training.sample_weight[rows]
        if not weights.any():
            return np.full(len(path), np.nan)
        y, shares = training.objective.y[rows], weights / weights.sum()
        blocks = _margin_blocks(path, self.X, rows)
        return np.concatenate([self.formula(HeldOut(block, y, shares, training.is_ovr)) for block in blocks])


def _margin_blocks(path: LogitPath, X: Any, rows: Indices) -> Iterator[Array]:
    """The margins of these rows, of shape (strengths, outputs, rows), a block of strengths at a time."""
    coefs, outputs = path.flat_coefs, path.n_outputs
    if sparse.issparse(coefs):
        columns, coefs = _used_columns(coefs, path.n_features)
        X = X[rows][:, columns] if sparse.issparse(X) else X[np.ix_(rows, columns)]
    else:
        X = X[rows]
    step = max(BLOCK_VALUES // (outputs * max(X.shape)), 1)
    for first in range(0, len(path), step):
        intercepts = path.intercepts[first : first + step]
        block = coefs if step >= len(path) else coefs[first : first + step]
        block = block.toarray() if sparse.issparse(block) else block
        block = block.reshape(intercepts.size, X.shape[1]).astype(X.dtype, copy=False)
        margins = np.ascontiguousarray(block @ X.T, np.float64).reshape(len(intercepts), outputs, len(rows))
        margins += intercepts[:, :, None]
        yield margins


def _used_columns(coefs: Any, n_features: int) -> tuple[Indices, Any]:
    """The columns of X that have a coefficient anywhere on a sparse path, and the path on those alone."""
    outputs, columns = np.divmod(coefs.indices, n_features)
    is_used = np.zeros(n_features, bool)
    is_used[columns] = True
    used = np.flatnonzero(is_used)
    positions = outputs * len(used) + (np.cumsum(is_used) - 1)[columns]
    shape = coefs.shape[0], coefs.shape[1] // n_features * len(used)
    return used, sparse.csr_array((coefs.data, positions, coefs.indptr), shape=shape)


class _ByScorer:
    def __init__(self, scorer: Any, X: Any, training: Training, model_at: ModelMaker) -> None:
        self._scorer, self._X, self._training, self._model_at = scorer, X, training, model_at
        self._weights = training.sample_weight
        self._lock = Lock()  # the user's scorer need not be safe in threads
        if self._weights is not None and not _takes_weights(scorer):
            self._weights = None
            message = f"The scorer {scorer!r} takes no sample_weight, so the scores are not weighted."
            warnings.warn(message, stacklevel=4)

    def __call__(self, path: LogitPath, rows: Indices) -> Array:
        y = self._training.classes[self._training.objective.y[rows]]
        weights = {} if self._weights is None else {"sample_weight": self._weights[rows]}
        with self._lock:
            X = _safe_indexing(self._X, rows)
            scores = [
                self._scorer(self._model_at(path, index), X, y, **weights) for index in range(len(path))
            ]
        return np.array(scores, np.float64)


def _takes_weights(scorer: Any) -> bool:
    """A scorer from `make_scorer` always has the argument, so it is its metric that decides."""
    return "sample_weight" in signature(getattr(scorer, "_score_func", scorer)).parameters
