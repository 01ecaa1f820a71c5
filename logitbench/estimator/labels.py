"""Labels as class numbers, and the weights of rows and classes."""

from __future__ import annotations

from math import inf
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, column_or_1d, compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from logitbench.errors import InputError
from logitbench.problem import Array, Indices

SMALL_LABELS = 4096  # whole numbers within this range are counted, not sorted


def encode(y: Any) -> tuple[Any, Indices]:
    """The classes in order, and each row's place among them."""
    if y is None:
        raise InputError("A classifier requires y to be passed, but the target y is None.")
    classes, codes = _hash_text(y) or _count_numbers(y) or _sort_labels(y)
    if len(classes) < 2:
        raise InputError(f"y has only one class, {classes[0]}; a classifier needs at least two.")
    return classes, codes


def _hash_text(y: Any) -> tuple[Any, Indices] | None:
    """Sorting every row's string would take longer than the fit, so only the distinct ones are sorted."""
    if isinstance(y, list) and y and isinstance(y[0], str):
        column, dtype = np.array(y, object), "U"
    elif isinstance(y, (np.ndarray, pd.Series, pd.Categorical)) and y.ndim == 1 and y.dtype.kind in "OU":
        column, dtype = y, y.dtype.kind
    else:
        return None
    codes, distinct = pd.factorize(column)
    if (codes < 0).any():
        raise InputError(f"y contains NaN or another missing label, first in row {codes.argmin()}.")
    labels = distinct.tolist()
    if not labels or not all(isinstance(label, str) for label in labels):
        return None
    classes, places = np.unique(np.array(labels, dtype), return_inverse=True)
    return classes, places.astype(np.int32)[codes]


def _count_numbers(y: Any) -> tuple[Any, Indices] | None:
    y = np.asarray(y)
    if y.ndim != 1 or not len(y) or y.dtype.kind not in "biuf":
        return None
    low, high = y[y.argmin()].item(), y[y.argmax()].item()
    if not -SMALL_LABELS < low <= high < SMALL_LABELS:
        return None
    codes = y.astype(np.int32)
    if y.dtype.kind == "f" and (codes != y).any():
        return None
    if low:
        codes -= int(low)
    if high - low == 1:
        return np.array([low, high], y.dtype), codes
    is_present = np.bincount(codes) > 0
    return (np.flatnonzero(is_present) + int(low)).astype(y.dtype), (np.cumsum(is_present) - 1)[codes]


def _sort_labels(y: Any) -> tuple[Any, Indices]:
    y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
    check_classification_targets(y)
    return np.unique(y, return_inverse=True)


def sample_weights(sample_weight: Any, n_rows: int) -> Array | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, Real):
        return np.full(n_rows, float(sample_weight))
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has the shape {weights.shape}, not {(n_rows,)}.")
    return weights


def row_weights(sample_weight: Array | None, class_weight: Any, classes: Any, codes: Indices) -> Array | None:
    """Each row's own weight times that of its class."""
    if sample_weight is None and class_weight is None:
        return None
    weights = np.ones(len(codes)) if sample_weight is None else _checked(sample_weight)
    if class_weight is not None:
        totals = np.bincount(codes, weights, len(classes)).astype(np.float64)
        weights = weights * _checked(_class_weights(class_weight, classes, totals))[codes]
    if np.count_nonzero(np.bincount(codes, weights)) < 2:
        raise InputError("The weights are zero for all classes, or all but one class; two are needed.")
    return weights


def _class_weights(class_weight: Any, classes: Any, totals: Array) -> Array:
    if class_weight == "balanced":
        return np.divide(totals.mean(), totals, out=np.zeros(len(totals)), where=totals > 0)
    return compute_class_weight(dict(class_weight), classes=classes, y=classes)


def _checked(weights: Array) -> Array:
    if not 0 <= weights.min() <= weights.max() < inf:
        raise InputError("Sample and class weights must be finite and not negative.")
    return weights
