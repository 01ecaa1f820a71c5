"""Which rows train and which test."""

import math
from dataclasses import dataclass

import numpy as np

from logitbench.datasets.labels import Labels
from logitbench.datasets.spec import DatasetSpec
from logitbench.errors import InputError
from logitbench.wording import counted, quoted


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
        train, test = _stratified(labels, spec.test_size, seed)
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


def _stratified(labels: Labels, test_size: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The training rows and the test rows, each in their first order. Rows with no label are in neither."""
    counts = labels.counts
    shares = test_size * counts
    held = np.floor(shares).astype(int)
    # The rows left over by rounding down go to the largest remainders, but never take a class's only row
    # unless the most of it is due.
    takers = [
        k
        for k in np.argsort(held - shares, kind="stable")
        if counts[k] - shares[k] < 0.5 or held[k] + 1 < counts[k]
    ]
    held[takers[: math.ceil(round(shares.sum(), 6)) - held.sum()]] += 1
    if (held == counts).any():
        k = int((held == counts).argmax())
        raise InputError(
            f"{labels.where(None)}: test_size {test_size:g} leaves no training row of the class "
            f"{quoted(labels.classes[k])}, which has {counted(counts[k], 'row')}; lower test_size"
        )
    is_test = np.zeros(len(labels.codes), dtype=bool)
    rng = np.random.default_rng(seed)
    for k in held.nonzero()[0]:
        is_test[rng.choice((labels.codes == k).nonzero()[0], held[k], replace=False)] = True
    return ((labels.codes >= 0) & ~is_test).nonzero()[0], is_test.nonzero()[0]
