"""What a reader gives for rows that are numbers already, as in LIBSVM and npz files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from logitbench.datasets.labels import Where
from logitbench.errors import InputError
from logitbench.wording import counted


@dataclass
class Arrays:
    origin: str
    X: Any
    y: Any
    weights: Any = None
    names: Sequence[str] | None = None
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    notes: list[str] = field(default_factory=list)
    has_chosen_columns: bool = False  # the reader has already acted on the spec's target and weight
    dropped: Sequence[Any] = ()  # the entries of the spec's `drop` that it has acted on too
    is_exact: bool = False  # the file stores the labels, so they are taken letter for letter

    def where(self, what: str) -> Where:
        return lambda row: self.origin if row is None else f"{self.origin}, {self.place(row)}, {what}"


def one_per_row(values: Any, n_rows: int, what: str, origin: str) -> np.ndarray:
    vector = np.asarray(values)
    if vector.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(f"{origin}: X has {counted(n_rows, 'row')}, but {what} has the shape {vector.shape}")
    return vector.reshape(-1)
