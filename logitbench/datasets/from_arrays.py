"""A data set from rows that are numbers already: arrays, sparse matrices, LIBSVM and npz files."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from logitbench.datasets.arrays import Arrays, one_per_row
from logitbench.datasets.columns import NumberedNames, find_columns
from logitbench.datasets.dataset import Dataset
from logitbench.datasets.finishing import finished
from logitbench.datasets.labels import Labels, checked_weights
from logitbench.datasets.matrix import (
    checked_matrix,
    column_fills,
    count_gaps,
    filled,
    is_sparse,
    stored,
    with_columns,
)
from logitbench.datasets.recipe import Recipe
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.split import choose_rows
from logitbench.datasets.text import Spelling
from logitbench.errors import InputError
from logitbench.wording import counted


def from_arrays(train: Arrays, test: Arrays | None, spec: DatasetSpec, seed: int) -> Dataset:
    origin, notes = train.origin, list(train.notes)
    for key in ["categorical"] if train.has_chosen_columns else ["target", "weight", "categorical"]:
        if getattr(spec, key) not in (None, ()):
            raise InputError(f"{origin} is a matrix of numbers with its own labels, so it takes no {key}")
    X = checked_matrix(train.X, origin)
    X_other = checked_matrix(test.X, test.origin) if test else X
    if test and X_other.shape[1] != X.shape[1]:
        raise InputError(f"{test.origin} has {X_other.shape[1]:,} columns, but {origin} has {X.shape[1]:,}")
    names = NumberedNames(X.shape[1]) if train.names is None else [str(name) for name in train.names]
    if len(names) != X.shape[1]:
        raise InputError(
            f"{origin}: X has {X.shape[1]:,} columns, but there are {len(names):,} feature names"
        )

    labels = _labels(train, X.shape[0], spec)
    labels.require_classes()
    rows = choose_rows(labels, _labels(test, X_other.shape[0], spec) if test else None, spec, seed)
    if unlabelled := X.shape[0] + (X_other.shape[0] if test else 0) - len(rows.train) - len(rows.test):
        notes.append(f"Left out {counted(unlabelled, 'row')} with no label.")
    notes.append(rows.note)

    recipe = Recipe(sparse=spec.is_stored_sparse(by_default=is_sparse(X)), width=X.shape[1])
    if spec.columns or spec.drop:
        recipe.chosen = _chosen(names, spec, origin)
        notes.append(f"Kept {counted(len(recipe.chosen), 'column')} of {len(names):,}.")
        names = [names[j] for j in recipe.chosen]
    if spec.impute == "error":
        for matrix, source in ((X, train), (X_other, test or train)):
            filled(_take(matrix, None, recipe.chosen), None, source.origin)
    parts = [_take(X, rows.train, recipe.chosen)]
    if len(rows.test):
        parts.append(_take(X_other, rows.test, recipe.chosen))
    if gaps := sum(map(count_gaps, parts)):
        recipe.fills = column_fills(parts[0], parts[1:], spec.impute)
        parts = [filled(part, recipe.fills, origin) for part in parts]
        notes.append(
            f"Filled {counted(gaps, 'missing value')} with the training {spec.impute} of its column."
        )
    parts = [stored(part, recipe.sparse) for part in parts]

    dataset = Dataset(spec.title, parts[0], rows.y, labels.classes, names, notes=notes, recipe=recipe)
    dataset.sample_weight = _weights(train, X.shape[0], rows.train)
    if len(rows.test):
        dataset.X_test, dataset.y_test = parts[1], rows.y_test
        dataset.test_weight = _weights(test or train, X_other.shape[0], rows.test)
    return finished(dataset, spec, owns_arrays=spec.path is not None or len(rows.train) < X.shape[0])


def _take(X: Any, rows: np.ndarray | None, columns: np.ndarray | None) -> Any:
    X = with_columns(X, columns)
    return X if rows is None or len(rows) == X.shape[0] else X[rows]


def _chosen(names: Sequence[str], spec: DatasetSpec, origin: str) -> np.ndarray:
    wanted = np.array(find_columns(spec.columns, names, origin)) if spec.columns else np.arange(len(names))
    chosen = wanted[~np.isin(wanted, find_columns(spec.drop, names, origin))]
    if not len(chosen):
        raise InputError(f"{origin}: no column is left")
    return chosen


def _labels(source: Arrays, n_rows: int, spec: DatasetSpec) -> Labels:
    y, where = one_per_row(source.y, n_rows, "y", source.origin), source.where("label")
    if y.dtype.kind in "biuf":
        return Labels.of_numbers(y.astype(np.float64), where)
    if y.dtype.kind == "O":
        if all(value is None or isinstance(value, int | float) for value in y):
            return Labels.of_numbers(y.astype(np.float64), where)
        y = np.array(["" if value is None else str(value) for value in y])
    words, codes = np.unique(y.astype(str), return_inverse=True)
    return Labels.of_words(codes, words.tolist(), Spelling(spec.missing, spec.fold_case), where)


def _weights(source: Arrays, n_rows: int, rows: np.ndarray) -> np.ndarray | None:
    if source.weights is None:
        return None
    weights = one_per_row(source.weights, n_rows, "sample_weight", source.origin)
    if weights.dtype.kind not in "biuf":
        raise InputError(f"{source.origin}: sample_weight must hold numbers")
    return checked_weights(weights.astype(np.float64), rows, source.where("weight"))
