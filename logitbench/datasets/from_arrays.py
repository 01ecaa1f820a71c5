"""A data set from rows that are numbers already: arrays, sparse matrices, LIBSVM and npz files."""

from typing import Any

import numpy as np

from logitbench.datasets.arrays import Arrays, one_per_row
from logitbench.datasets.columns import NumberedNames, find_columns
from logitbench.datasets.dataset import Dataset
from logitbench.datasets.finishing import finished
from logitbench.datasets.labels import Labels, checked_weights, unlabelled_notes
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

# Hashed features have huge indices, and a solver holds several numbers for each column, used or not.
_WIDE = 1_000_000  # columns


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
    labels.require_classes(spec.max_classes)
    test_labels = _labels(test, X_other.shape[0], spec) if test else None
    rows = choose_rows(labels, test_labels, spec, seed)
    found = [labels] if test_labels is None else [labels, test_labels]
    notes += unlabelled_notes(sum(int(np.count_nonzero(each.codes < 0)) for each in found), found)
    notes += labels.spelling_notes("the labels")
    notes.append(rows.note)

    recipe = Recipe(sparse=spec.is_stored_sparse(by_default=is_sparse(X)), width=X.shape[1])
    drop = [column for column in spec.drop if column not in train.dropped]
    if spec.columns:
        recipe.chosen = np.array(find_columns(spec.columns, names, origin))
    elif spec.path and is_sparse(X) and X.shape[1] > max(_WIDE, X.nnz) and X.nnz:
        recipe.chosen = np.unique(X.indices)
        notes.append("Left out the columns that hold no value, which are most of them.")
    if drop:
        wanted = np.arange(len(names)) if recipe.chosen is None else recipe.chosen
        recipe.chosen = wanted[~np.isin(wanted, find_columns(drop, names, origin))]
    if recipe.chosen is not None:
        if not len(recipe.chosen):
            raise InputError(f"{origin}: no column is left")
        notes.append(f"Kept {counted(len(recipe.chosen), 'column')} of {len(names):,}.")
        names = [names[j] for j in recipe.chosen.tolist()]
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


def _labels(source: Arrays, n_rows: int, spec: DatasetSpec) -> Labels:
    y, where = one_per_row(source.y, n_rows, "y", source.origin), source.where("label")
    if y.dtype.kind in "biuf":
        return Labels.of_numbers(y.astype(np.float64), where)
    if y.dtype.kind == "O":
        if all(value is None or isinstance(value, int | float) for value in y):
            return Labels.of_numbers(y.astype(np.float64), where)
        y = np.array(["" if value is None else str(value) for value in y])
    words, codes = np.unique(y.astype(str), return_inverse=True)
    return Labels.of_words(
        codes, words.tolist(), Spelling(spec.missing, spec.fold_case, is_exact=source.is_exact), where
    )


def _weights(source: Arrays, n_rows: int, rows: np.ndarray) -> np.ndarray | None:
    if source.weights is None:
        return None
    weights = one_per_row(source.weights, n_rows, "sample_weight", source.origin)
    if weights.dtype.kind not in "biuf":
        raise InputError(f"{source.origin}: sample_weight must hold numbers")
    return checked_weights(weights.astype(np.float64), rows, source.where("weight"))
