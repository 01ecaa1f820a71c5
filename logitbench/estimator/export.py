"""A fitted model as scikit-learn's own classes."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import LabelBinarizer

from logitbench.problem import Array


def as_sklearn(model: Any, coef: Array, is_ovr: bool) -> Any:
    if not is_ovr:
        exported = _fitted(model, coef, model.intercept_, model.classes_)
        return exported.set_params(class_weight=model.class_weight)
    exported = OneVsRestClassifier(_unfitted(model))
    exported.estimators_ = [
        _fitted(model, coef[[k]], model.intercept_[[k]], np.arange(2)) for k in range(len(coef))
    ]
    exported.label_binarizer_ = LabelBinarizer(sparse_output=True).fit(model.classes_)
    exported.classes_ = model.classes_.copy()
    _copy_columns(model, exported)
    return exported


def _unfitted(model: Any) -> Any:
    return LogisticRegression(
        C=model.C_,
        l1_ratio=model.l1_ratio_,
        fit_intercept=model.fit_intercept,
        solver="saga" if model.l1_ratio_ else "lbfgs",
    )


def _fitted(model: Any, coef: Array, intercept: Array, classes: Any) -> Any:
    exported = _unfitted(model)
    exported.coef_, exported.intercept_, exported.classes_ = coef.copy(), intercept.copy(), classes.copy()
    exported.n_iter_ = np.array([model.n_iter_.max()], np.int32)
    _copy_columns(model, exported)
    return exported


def _copy_columns(model: Any, exported: Any) -> None:
    exported.n_features_in_ = model.n_features_in_
    if hasattr(model, "feature_names_in_"):
        exported.feature_names_in_ = model.feature_names_in_.copy()
