"""The last steps, which tables and matrices share: class weights, tf-idf, polynomial terms and scaling."""

import numpy as np

from logitbench.datasets.dataset import Dataset
from logitbench.datasets.polynomial import term_names
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.text import Spelling
from logitbench.datasets.tfidf import inverse_frequencies
from logitbench.errors import InputError
from logitbench.wording import listed, quoted


def finished(dataset: Dataset, spec: DatasetSpec, *, owns_arrays: bool) -> Dataset:
    """`owns_arrays` says that the matrices are no one else's, and may be changed in place."""
    try:
        _require_weight_in_each_class(dataset)
        if spec.class_weight is not None:
            _weigh_classes(dataset, spec)
        with np.errstate(over="raise", divide="raise"):
            _transform(dataset, spec, owns_arrays)
    except FloatingPointError:
        raise InputError(f"{spec.path or spec.title}: scaling or a power makes a value infinite") from None
    except InputError as error:
        raise InputError(f"{spec.path or spec.title}: {error}") from None
    return dataset


def _require_weight_in_each_class(dataset: Dataset) -> None:
    totals = np.bincount(dataset.y, dataset.sample_weight)
    if not totals.all():
        raise InputError(
            f"every training row of the class {quoted(dataset.classes[totals.argmin()])} has weight 0, "
            f"which leaves {'one class' if len(totals) == 2 else 'it empty'}"
        )


def _weigh_classes(dataset: Dataset, spec: DatasetSpec) -> None:
    """Multiply each training row's weight by that of its class, as scikit-learn does."""
    if isinstance(spec.class_weight, dict):
        by_class = np.ones(len(dataset.classes))
        for name, weight in spec.class_weight.items():
            by_class[_find_class(name, dataset.classes)] = weight
    else:
        totals = np.bincount(dataset.y, dataset.sample_weight)
        by_class = totals.mean() / totals
    by_row = by_class[dataset.y]
    dataset.sample_weight = by_row if dataset.sample_weight is None else by_row * dataset.sample_weight
    shown = [
        f"{quoted(name)} by {weight:.4g}" for name, weight in zip(dataset.classes, by_class, strict=True)
    ]
    dataset.notes.append(f"Weighted the training rows of each class: {listed(shown)}.")


def _find_class(name: str, classes: list[object]) -> int:
    names = [str(label) for label in classes]
    if name in names:
        return names.index(name)
    key, *keys = Spelling(missing=()).keys([name, *names])
    if keys.count(key) != 1:
        raise InputError(
            f"`class_weight` names {quoted(name)}, but the classes are {listed([quoted(c) for c in classes])}"
        )
    return keys.index(key)


def _transform(dataset: Dataset, spec: DatasetSpec, owns_arrays: bool) -> None:
    recipe, notes = dataset.recipe, dataset.notes
    if spec.tfidf:
        recipe.idf = inverse_frequencies(dataset.X)
        notes.append("Weighted the counts by tf-idf, and scaled each row to unit length.")
    if spec.polynomial > 1:
        recipe.degree = spec.polynomial
        dataset.feature_names = term_names(dataset.feature_names, recipe.degree)
        notes.append(
            f"Took all {len(dataset.feature_names):,} polynomial terms up to degree {recipe.degree}."
        )
    X = recipe.transformed(dataset.X)
    if spec.standardize:
        notes += recipe.learn_to_standardize(X)
    if spec.scale != 1:
        recipe.divisor = (1.0 if recipe.divisor is None else recipe.divisor) / spec.scale
        notes.append(f"Multiplied every value by {spec.scale:g}.")
    dataset.X = recipe.rescaled(X, in_place=owns_arrays or X is not dataset.X)
    if dataset.X_test is not None:
        dataset.X_test = recipe.finish(dataset.X_test, in_place=owns_arrays)
