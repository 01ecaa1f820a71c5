"""The estimator's input checks. Arrays that are already in the right form skip scikit-learn's, which
take longer than a whole small fit."""

from __future__ import annotations

from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_random_state, compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from logitbench.contract import PENALTIES
from logitbench.errors import InputError, unknown_name
from logitbench.problem import Array, Indices

_ACCEPTED: dict[str, Any] = {
    "accept_sparse": ("csr", "csc"),
    "dtype": (np.float64, np.float32),
    "ensure_all_finite": False,
}
_MULTICLASS = ("multinomial", "ovr")
_RANGES = (
    ("alpha", lambda value: 0 <= value < inf, "a number, 0 or more"),
    ("C", lambda value: value > 0, "a positive number"),
    ("alpha_ratio", lambda value: 0 < value < inf, "a positive number"),
    ("l1_ratio", lambda value: 0 <= value <= 1, "a number from 0 to 1"),
    ("max_iter", lambda value: value > 0 and isinstance(value, Integral), "a positive integer"),
    ("tol", lambda value: value >= 0, "a number, 0 or more"),
)
SMALL_LABELS = 4096  # labels within this range are counted, not sorted


def check_parameters(model: Any) -> None:
    penalty = model.penalty or "none"
    if penalty not in PENALTIES:
        raise InputError(unknown_name("penalty", penalty, PENALTIES))
    if model.multiclass not in _MULTICLASS:
        raise InputError(unknown_name("multiclass", model.multiclass, _MULTICLASS))
    for name, is_valid, wanted in _RANGES:
        value = getattr(model, name)
        if (value is not None or name == "tol") and not (
            isinstance(value, (float, Real)) and is_valid(value)
        ):
            raise InputError(f"{name} must be {wanted}, not {value!r}.")
    for name in ("fit_intercept", "warm_start"):
        if not isinstance(getattr(model, name), (bool, np.bool_)):
            raise InputError(f"{name} must be True or False, not {getattr(model, name)!r}.")
    if (model.alpha is not None) + (model.C is not None) + (model.alpha_ratio is not None) > 1:
        raise InputError("Give only one of alpha, C and alpha_ratio.")
    if penalty in ("l1", "l2") and model.l1_ratio not in (None, penalty == "l1"):
        raise InputError(
            f"l1_ratio={model.l1_ratio} contradicts penalty={penalty!r}; use penalty='elasticnet'."
        )
    if model.alpha_ratio is not None and (penalty == "l2" or model.l1_ratio == 0):
        raise InputError("alpha_ratio needs an l1 term: no l2 penalty makes every coefficient zero.")


def _is_plain(X: Any) -> bool:
    is_usual = type(X) is np.ndarray or (sparse.issparse(X) and X.format in _ACCEPTED["accept_sparse"])
    return is_usual and X.ndim == 2 and X.dtype.char in "df" and 0 not in X.shape


def training_data(model: Any, X: Any, y: Any) -> tuple[Any, Any]:
    """X may still hold values that are not finite."""
    if _is_plain(X) and type(y) is np.ndarray and y.shape == X.shape[:1]:
        model.n_features_in_ = X.shape[1]
        vars(model).pop("feature_names_in_", None)
        return X, y
    return validate_data(model, X, y, **_ACCEPTED)


def new_data(model: Any, X: Any) -> Any:
    if _is_plain(X) and X.shape[1] == model.n_features_in_ and not hasattr(model, "feature_names_in_"):
        return X
    return validate_data(model, X, reset=False, **_ACCEPTED)


def encode(y: Any) -> tuple[Any, Indices]:
    """The classes in order, and each row's place among them."""
    classes, codes = _count_labels(y) or _sort_labels(y)
    if len(classes) < 2:
        raise InputError(f"y has only one class, {classes[0]}; a classifier needs at least two.")
    return classes, codes


def _count_labels(y: Any) -> tuple[Any, Indices] | None:
    if y.dtype.kind not in "biuf":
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
    check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
    return np.unique(y, return_inverse=True)


def row_weights(sample_weight: Any, class_weight: Any, classes: Any, codes: Indices) -> Array | None:
    if sample_weight is None and class_weight is None:
        return None
    weights = np.ones(len(codes))
    if isinstance(sample_weight, Real):
        weights *= float(sample_weight)
    elif sample_weight is not None:
        weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
        if weights.shape != codes.shape:
            raise InputError(f"sample_weight has the shape {weights.shape}, not {codes.shape}.")
    if class_weight is not None:
        with np.errstate(divide="ignore"):  # "balanced" divides by the weight of a class, which may be zero
            by_class = compute_class_weight(
                class_weight, classes=classes, y=classes[codes], sample_weight=weights
            )
        weights = weights * np.where(weights != 0, by_class[codes], 0.0)
    if not ((weights >= 0) & (weights < inf)).all():
        raise InputError("Sample and class weights must be finite and not negative.")
    if np.count_nonzero(np.bincount(codes, weights)) < 2:
        raise InputError("The weights are zero for all classes, or all but one class; two are needed.")
    return weights


def seed(random_state: Any) -> int:
    if random_state is None or (isinstance(random_state, (int, Integral)) and int(random_state) >= 0):
        return int(random_state or 0)
    return int(check_random_state(random_state).randint(2**31))
