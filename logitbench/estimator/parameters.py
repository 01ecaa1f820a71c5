"""The estimators' parameters: which values are valid, and what the ones shared with scikit-learn mean."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from logitbench.contract import PENALTIES
from logitbench.errors import InputError, unknown_name

SKLEARN_SOLVERS = ("lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga")
FOLLOWS_L1_RATIO = ("auto", "deprecated")  # the second is what scikit-learn's get_params() gives
DEFAULT_L1_RATIO = 0.5  # of "elasticnet"
# The abstract classes come last because they are slow to test.
_NUMBER, _WHOLE, _BOOLEAN = (float, int, Real), (int, Integral), (bool, np.bool_)


def _is_number(value: Any) -> bool:
    return isinstance(value, _NUMBER)


def _is_whole(value: Any) -> bool:
    return isinstance(value, _WHOLE)


def _is_flag(value: Any) -> bool:
    return isinstance(value, _BOOLEAN)


def _is_class_weight(value: Any) -> bool:
    return isinstance(value, Mapping) or (isinstance(value, str) and value == "balanced")


_Rule = tuple[Callable[[Any], bool], str]
_FLAG: _Rule = (_is_flag, "True or False")
_REQUIRED: dict[str, _Rule] = {
    "tol": (lambda value: _is_number(value) and value >= 0, "a number, 0 or more"),
    "intercept_scaling": (lambda value: _is_number(value) and value > 0, "a positive number"),
    "verbose": (lambda value: (_is_whole(value) or _is_flag(value)) and value >= 0, "an integer, 0 or more"),
    "fit_intercept": _FLAG,
    "warm_start": _FLAG,
    "dual": _FLAG,
    "refit": _FLAG,
}
_OPTIONAL: dict[str, _Rule] = {
    "alpha": (lambda value: _is_number(value) and 0 <= value < inf, "a number, 0 or more"),
    "C": (lambda value: _is_number(value) and value > 0, "a positive number"),
    "alpha_ratio": (lambda value: _is_number(value) and 0 < value < inf, "a positive number"),
    "l1_ratio": (lambda value: _is_number(value) and 0 <= value <= 1, "a number from 0 to 1"),
    "min_ratio": (lambda value: _is_number(value) and 0 < value < 1, "a number between 0 and 1"),
    "n_alphas": (lambda value: _is_whole(value) and value > 0, "a positive integer"),
    "max_iter": (lambda value: _is_whole(value) and value >= 0, "an integer, 0 or more"),
    "n_jobs": (lambda value: _is_whole(value) and value != 0, "an integer other than 0"),
    "class_weight": (_is_class_weight, "a dict or 'balanced'"),
}
_CHOICES = {"multiclass": ("multinomial", "ovr"), "rule": ("best", "1se")}


def check_values(parameters: Mapping[str, Any]) -> None:
    """Check each parameter that has a rule here, on its own."""
    for name, (is_valid, wanted) in _OPTIONAL.items():
        if (value := parameters.get(name)) is not None and not is_valid(value):
            raise InputError(f"{name} must be {wanted}, not {value!r}.")
    for name, (is_valid, wanted) in _REQUIRED.items():
        if name in parameters and not is_valid(parameters[name]):
            raise InputError(f"{name} must be {wanted}, not {parameters[name]!r}.")
    for name, choices in _CHOICES.items():
        if name in parameters and parameters[name] not in choices:
            raise InputError(unknown_name(name, parameters[name], choices))


def check_intercept_scaling(model: Any) -> None:
    """scikit-learn reads it with one solver only."""
    if model.intercept_scaling != 1 and model.solver == "liblinear" and model.fit_intercept:
        raise InputError(
            f"intercept_scaling={model.intercept_scaling} sets how much liblinear penalises the intercept, "
            "and logitbench never penalises it. Leave intercept_scaling out. For a penalised intercept, add "
            "a column of that value to X and pass fit_intercept=False."
        )


def l1_share(penalty: str | None, l1_ratio: float | None) -> float | None:
    """The share of the penalty that is l1, or None if there is no penalty."""
    if penalty in FOLLOWS_L1_RATIO:
        return float(l1_ratio or 0.0)
    if penalty is None or penalty == "none":
        return None
    if penalty not in PENALTIES:
        raise InputError(unknown_name("penalty", penalty, PENALTIES))
    if penalty == "elasticnet":
        return DEFAULT_L1_RATIO if l1_ratio is None else float(l1_ratio)
    share = 1.0 if penalty == "l1" else 0.0
    if l1_ratio == 0 and share:  # what scikit-learn's get_params() gives for penalty="l1"
        warnings.warn("Inconsistent values: penalty=l1 with l1_ratio=0.0. The penalty is l1.", stacklevel=4)
    elif l1_ratio is not None and l1_ratio != share:
        raise InputError(f"l1_ratio={l1_ratio} contradicts penalty={penalty!r}; use penalty='elasticnet'.")
    return share


def penalty_in_effect(penalty: Any, l1_ratio: Any) -> Any:
    """The name of the penalty that the two come to. Either may still be invalid."""
    if not isinstance(penalty, str) or penalty not in (*FOLLOWS_L1_RATIO, "elasticnet"):
        return penalty
    if _is_number(l1_ratio) and l1_ratio == 1:
        return "l1"
    has_l1_term = _is_number(l1_ratio) and l1_ratio > 0
    return "elasticnet" if has_l1_term or penalty == "elasticnet" else "l2"


def seed(random_state: Any) -> int:
    if random_state is None or (_is_whole(random_state) and int(random_state) >= 0):
        return int(random_state or 0)
    return int(check_random_state(random_state).randint(2**31))
