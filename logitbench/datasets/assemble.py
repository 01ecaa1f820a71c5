"""The steps that tables and matrices share: choosing rows and columns, and scaling."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from logitbench.datasets.dataset import Dataset
from logitbench.datasets.labels import Labels, split
from logitbench.datasets.matrix import moments
from logitbench.datasets.spec import Column, DatasetSpec
from logitbench.datasets.text import name_key
from logitbench.errors import InputError, unknown_name
from logitbench.wording import counted, quoted


@dataclass(frozen=True)
class NumberedNames(Sequence[str]):
    """x1, x2, ... without the memory that millions of strings would take."""

    width: int

    def __len__(self) -> int:
        return self.width

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        numbers = range(1, self.width + 1)[at]
        return f"x{numbers}" if isinstance(numbers, int) else [f"x{number}" for number in numbers]


def find_column(column: Column, names: Sequence[str], origin: str) -> int:
    """The position of a column given by name or by number. A name wins over a number."""
    if isinstance(column, str):
        key = name_key(column)
        found = [j for j, name in enumerate(names) if name == column]
        found = found or [j for j, name in enumerate(names) if name_key(name) == key]
        if len(found) > 1:
            raise InputError(
                f"{origin}: columns {found[0] + 1} and {found[1] + 1} are both called {quoted(column)}; "
                "give the column's number"
            )
        if found:
            return found[0]
        if not key.removeprefix("-").isdecimal():
            raise InputError(f"{origin}: {unknown_name('column', column, names[:10_000])}")
    if not 1 <= abs(number := int(column)) <= len(names):
        raise InputError(
            f"{origin}: there is no column {number}; they go from 1 to {len(names)}, and -1 is the last"
        )
    return number - 1 if number > 0 else len(names) + number


def find_columns(columns: Iterable[Column], names: Sequence[str], origin: str) -> list[int]:
    return list(dict.fromkeys(find_column(column, names, origin) for column in columns))


@dataclass(frozen=True)
class Rows:
    """Which rows train and which test. With a test file, `test` counts in that file."""

    train: np.ndarray
    test: np.ndarray
    y: np.ndarray
    y_test: np.ndarray | None
    note: str


def choose_rows(labels: Labels, test_labels: Labels | None, spec: DatasetSpec, seed: int) -> Rows:
    if test_labels is None:
        train, test = split(labels, spec.test_size, seed)
        test_codes = labels.codes
        held = f"{counted(len(test), 'test row')} of {len(train) + len(test):,}"
        note = f"Held out {held}, stratified, with seed {seed}."
    else:
        test_codes = test_labels.recoded(labels)
        train, test = (labels.codes >= 0).nonzero()[0], (test_codes >= 0).nonzero()[0]
        note = f"Took {counted(len(test), 'test row')} from the test file."
    if not len(test):
        return Rows(train, test, labels.codes[train], None, "Every row is a training row.")
    return Rows(train, test, labels.codes[train], test_codes[test], note)


def finished(dataset: Dataset, spec: DatasetSpec, *, owns_arrays: bool) -> Dataset:
    """Check the weights against the classes, then standardise and scale."""
    if dataset.sample_weight is not None:
        totals = np.bincount(dataset.y, dataset.sample_weight)
        if np.count_nonzero(totals) < len(totals):
            raise InputError(
                f"{spec.path or spec.title}: every training row of the class "
                f"{quoted(dataset.classes[totals.argmin()])} has weight 0, which leaves "
                f"{'one class' if len(totals) == 2 else 'it empty'}"
            )
    recipe = dataset.recipe
    divisor: Any = 1.0
    if spec.standardize:
        mean, deviation = moments(dataset.X)
        recipe.centre = None if recipe.sparse else mean
        divisor = np.where(deviation > 0, deviation, 1.0)
        dataset.notes.append(
            "Scaled each column to deviation 1 without centring, so that the matrix stays sparse."
            if recipe.sparse
            else "Standardised each column to mean 0 and deviation 1."
        )
        if constant := int((deviation == 0).sum()):
            dataset.notes.append(f"Left {counted(constant, 'constant column')} unscaled.")
    if spec.scale != 1:
        dataset.notes.append(f"Multiplied every value by {spec.scale:g}.")
    if spec.standardize or spec.scale != 1:
        recipe.divisor = divisor / spec.scale
        try:
            with np.errstate(over="raise", divide="raise"):
                dataset.X = recipe.rescale(dataset.X, in_place=owns_arrays)
                if dataset.X_test is not None:
                    dataset.X_test = recipe.rescale(dataset.X_test, in_place=owns_arrays)
        except FloatingPointError:
            raise InputError(f"{spec.path or spec.title}: scaling makes a value infinite") from None
    return dataset
