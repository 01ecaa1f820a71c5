"""What the two classifiers share: everything that follows from `coef_` and `intercept_`."""

from __future__ import annotations

from inspect import signature
from math import isfinite
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.validation import check_is_fitted

from logitbench.estimator import inputs
from logitbench.estimator.parameters import penalty_in_effect
from logitbench.problem import Array

FEW_CLASSES = 16  # up to here, NumPy sums over the classes faster if each is stored as one column


class LinearModel(ClassifierMixin, BaseEstimator):
    coef_: Any
    intercept_: Array
    classes_: Any
    _is_ovr = False

    @property
    def penalty(self) -> Any:
        """The penalty in effect, while `get_params` has it as it was given.

        SelectFromModel keeps every non-zero coefficient only if it reads "l1" here.
        """
        return penalty_in_effect(self._given_penalty, self._l1_ratio_in_effect())

    @penalty.setter
    def penalty(self, penalty: Any) -> None:
        self.__dict__["penalty"] = penalty

    @property
    def _given_penalty(self) -> Any:
        return self.__dict__["penalty"]

    def _l1_ratio_in_effect(self) -> Any:
        raise NotImplementedError

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | {"penalty": self._given_penalty}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Parameters that were added after the model was pickled take their defaults."""
        defaults = {name: parameter.default for name, parameter in signature(type(self)).parameters.items()}
        super().__setstate__(defaults | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def decision_function(self, X: Any) -> Array:
        """The margins: shape (n,) for two classes, else (n, n_classes). They are float32 if X is."""
        self._check_fitted()
        X = inputs.new_matrix(self, X)
        with np.errstate(invalid="ignore", over="ignore"):  # the check below names the cause
            margins = X @ self._dense_coef().astype(X.dtype, copy=False).T
            is_finite = isfinite(margins.sum())
        if not is_finite:
            assert_all_finite(X, input_name="X", estimator_name=type(self).__name__)
        margins += np.asarray(self.intercept_, margins.dtype)
        return margins[:, 0] if margins.shape[1] == 1 else margins

    def predict(self, X: Any) -> Any:
        margins = self.decision_function(X)
        return self.classes_[(margins > 0).astype(np.intp) if margins.ndim == 1 else margins.argmax(axis=1)]

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, in the order of `classes_`. It is float32 if X is."""
        margins = self.decision_function(X)
        if margins.ndim == 1:
            both = _for_both_classes(margins)
            return expit(both, out=both)
        if margins.shape[1] <= FEW_CLASSES:
            margins = np.asfortranarray(margins)
        return np.ascontiguousarray(to_probabilities(margins, self._is_ovr))

    def predict_log_proba(self, X: Any) -> Array:
        margins = self.decision_function(X)
        if margins.ndim == 1:
            return log_softmax(_for_both_classes(margins / 2), axis=1)
        return log_softmax(log_expit(margins) if self._is_ovr else margins, axis=1)

    def to_sklearn(self) -> Any:
        """A fitted `LogisticRegression` with the same predictions, which needs no logitbench to load.

        A one-vs-rest model becomes a `OneVsRestClassifier` of them.
        """
        from logitbench.estimator.export import as_sklearn  # sklearn.linear_model is slow to import

        self._check_fitted()
        return as_sklearn(self, self._dense_coef(), self._is_ovr)

    def _check_fitted(self) -> None:
        if not hasattr(self, "coef_"):
            check_is_fitted(self, "coef_")

    def _dense_coef(self) -> Array:
        return self.coef_.toarray() if sparse.issparse(self.coef_) else np.asarray(self.coef_)


def _for_both_classes(margins: Array) -> Array:
    both = np.empty((len(margins), 2), margins.dtype)
    np.negative(margins, out=both[:, 0])
    both[:, 1] = margins
    return both


def to_probabilities(margins: Array, is_ovr: bool) -> Array:
    """Overwrite margins, whose second axis holds three or more classes, with the probabilities."""
    if is_ovr:
        log_expit(margins, out=margins)
    margins -= margins.max(axis=1, keepdims=True)
    np.exp(margins, out=margins)
    margins /= margins.sum(axis=1, keepdims=True)
    return margins
