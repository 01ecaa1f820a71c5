"""The folds of a cross-validation, from anything that scikit-learn takes as `cv`."""

from __future__ import annotations

import warnings
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv

from logitbench.errors import InputError
from logitbench.estimator.training import Training
from logitbench.problem import Indices

DEFAULT_FOLDS = 5


class Fold(NamedTuple):
    train: Indices
    test: Indices


def make_folds(cv: Any, X: Any, training: Training, groups: Any) -> list[Fold]:
    splitter, codes = _splitter(cv, groups), training.objective.y
    # scikit-learn's splitters sort the labels several times, which is slow for text. Others may read them.
    y = codes if type(splitter).__module__.startswith("sklearn.") else training.classes[codes]
    splits = splitter.split(X, y) if groups is None else splitter.split(X, y, groups)
    every_row = np.arange(len(codes))
    folds = [Fold(_numbered(train, every_row), _numbered(test, every_row)) for train, test in splits]
    if not folds:
        raise InputError("cv gave no folds. If it is a generator, an earlier fit has used it up.")
    _check_classes(folds, training)
    return folds


def _numbered(rows: Any, every_row: Indices) -> Indices:
    """Row numbers that the kernels can trust, from a mask or from positions that may be negative."""
    try:
        return every_row[np.asarray(rows)] if len(rows) else every_row[:0]
    except IndexError as error:
        raise InputError(f"cv must give pairs of training rows and test rows of X: {error}.") from None


def _splitter(cv: Any, groups: Any) -> Any:
    cv = DEFAULT_FOLDS if cv is None else cv
    if isinstance(cv, Integral):
        return StratifiedKFold(cv) if groups is None else StratifiedGroupKFold(cv)
    return check_cv(cv)


def _check_classes(folds: list[Fold], training: Training) -> None:
    is_in_data = training.class_totals(None) > 0
    is_missed = np.zeros_like(is_in_data)
    for number, fold in enumerate(folds, start=1):
        is_in_fold = training.class_totals(fold.train) > 0
        if not len(fold.test):
            raise InputError(f"Fold {number} of {len(folds)} has no test rows.")
        if np.count_nonzero(is_in_fold) < 2:
            raise InputError(
                f"The training rows of fold {number} of {len(folds)} lack "
                f"{_named(training.classes[is_in_data & ~is_in_fold])}, which leaves fewer than two classes. "
                "Use stratified folds, and at least two rows of each class."
            )
        is_missed |= is_in_data & ~is_in_fold
    if is_missed.any():
        warnings.warn(
            f"The training rows of some folds lack {_named(training.classes[is_missed])}. "
            "Those folds are fitted to their other classes, and give an unseen one the probability 0.",
            stacklevel=4,
        )


def _named(classes: Any) -> str:
    return ("the class " if len(classes) == 1 else "the classes ") + ", ".join(map(repr, classes.tolist()))
