"""Checks of X. Arrays and DataFrames of plain numbers skip scikit-learn's checks, which take longer than a
whole small fit. No check here looks for values that are not finite."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

_ACCEPTED: dict[str, Any] = {
    "accept_sparse": ("csr", "csc"),
    "dtype": (np.float64, np.float32),
    "ensure_all_finite": False,
}
_NUMBERS = "biuf"  # kinds of dtype


def matrix(X: Any) -> Any:
    """X as an array, or a CSR or CSC matrix, of float64 or float32."""
    plain = _plain_matrix(X)
    return check_array(X, input_name="X", **_ACCEPTED) if plain is None else plain


def training_matrix(model: Any, X: Any) -> Any:
    """`matrix`, with the number and the names of the columns recorded on the model."""
    plain = _plain_matrix(X)
    if plain is None or not _has_plain_names(names := _column_names(X)):
        return validate_data(model, X, **_ACCEPTED)
    model.n_features_in_ = plain.shape[1]
    if names is None:
        vars(model).pop("feature_names_in_", None)
    else:
        model.feature_names_in_ = np.array(names, object)
    return plain


def new_matrix(model: Any, X: Any) -> Any:
    """`matrix`, which must have the columns that the model was fitted on."""
    plain = _plain_matrix(X)
    if plain is not None and plain.shape[1] == getattr(model, "n_features_in_", None):
        fitted_names = model.feature_names_in_.tolist() if hasattr(model, "feature_names_in_") else None
        if _column_names(X) == fitted_names:
            return plain
    return validate_data(model, X, reset=False, **_ACCEPTED)


def _plain_matrix(X: Any) -> Any:
    """None if X needs scikit-learn's checks."""
    if type(X) is pd.DataFrame:
        dtypes = set(X.dtypes.tolist())
        if X.empty or not all(isinstance(dtype, np.dtype) and dtype.kind in _NUMBERS for dtype in dtypes):
            return None
        return X.to_numpy(np.float32 if np.result_type(*dtypes) == np.float32 else np.float64)
    is_usual = type(X) is np.ndarray or (sparse.issparse(X) and X.format in _ACCEPTED["accept_sparse"])
    if not is_usual or X.ndim != 2 or 0 in X.shape or X.dtype.kind not in _NUMBERS:
        return None
    return X if X.dtype in _ACCEPTED["dtype"] else X.astype(np.float64)


def _column_names(X: Any) -> list[Any] | None:
    return X.columns.tolist() if type(X) is pd.DataFrame else None


def _has_plain_names(names: list[Any] | None) -> bool:
    return names is None or (all(type(name) is str for name in names) and len(set(names)) == len(names))
