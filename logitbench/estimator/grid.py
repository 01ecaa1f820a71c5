"""The strengths of a path."""

from __future__ import annotations

from math import inf
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from logitbench.errors import InputError
from logitbench.estimator.training import Training
from logitbench.optimum import default_alphas
from logitbench.problem import Array

SKLEARN_DECADES = 4  # on each side of C = 1, over which a whole number given as Cs is spread


class Grid(NamedTuple):
    """Values of C or of alpha, strongest first. The one that is given is the same in every fold."""

    values: Array
    is_C: bool

    def alphas(self, total_weight: float) -> Array:
        return other_scale(self.values, total_weight) if self.is_C else self.values

    def Cs(self, total_weight: float) -> Array:
        return self.values if self.is_C else other_scale(self.values, total_weight)


def other_scale(strengths: Array, total_weight: float) -> Array:
    """C from alpha, or alpha from C."""
    with np.errstate(divide="ignore"):
        return 1 / (strengths * total_weight)


def given_grid(alphas: Any, Cs: Any) -> Grid | None:
    if alphas is not None and Cs is not None:
        raise InputError("Give only one of alphas and Cs.")
    if alphas is not None:
        values = numbers("alphas", alphas)
        if not 0 <= values.min() <= values.max() < inf:
            raise InputError("Every value of alphas must be finite, and 0 or more.")
        return Grid(np.sort(values)[::-1].copy(), is_C=False)
    if Cs is None:
        return None
    if isinstance(Cs, Integral) and int(Cs) > 0:
        return Grid(np.logspace(-SKLEARN_DECADES, SKLEARN_DECADES, int(Cs)), is_C=True)
    values = numbers("Cs", Cs)
    if not values.min() > 0:
        raise InputError("Every value of Cs must be positive.")
    return Grid(np.sort(values), is_C=True)


def default_grid(training: Training, l1_ratio: float, n_alphas: int, min_ratio: float | None) -> Grid:
    """glmnet's values of alpha if there is an l1 term, and otherwise scikit-learn's values of C."""
    alphas = default_alphas(training.problems, l1_ratio, n_alphas, min_ratio)
    if l1_ratio:
        return Grid(alphas, is_C=False)
    return Grid(other_scale(alphas, training.objective.total_weight), is_C=True)


def numbers(name: str, given: Any) -> Array:
    message = f"{name} must be a list of one or more numbers, not {{!r}}."
    try:
        values = np.array(given, np.float64)
    except (TypeError, ValueError):
        raise InputError(message.format(given)) from None
    if values.ndim != 1 or not len(values):
        raise InputError(message.format(given))
    return values
