"""All that was learnt from the training rows, and its application to any rows."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from logitbench.datasets.matrix import checked_matrix, filled, rescaled, stored
from logitbench.datasets.text import Spelling
from logitbench.errors import InputError


@dataclass(frozen=True)
class Feature:
    """A column of a table that goes into the matrix."""

    name: str
    kind: str  # "number", "date" or "category"
    fill: float | None = None  # stands in for a missing number
    levels: dict[str, str] = field(default_factory=dict)  # a category's folded values, and their spellings

    @property
    def width(self) -> int:
        return len(self.levels) if self.kind == "category" else 1

    @property
    def names(self) -> list[str]:
        if self.kind != "category":
            return [self.name]
        return [f"{self.name}={level}" for level in self.levels.values()]


@dataclass
class Recipe:
    sparse: bool = False
    # A table has features.
    features: list[Feature] = field(default_factory=list)
    spelling: Spelling = field(default_factory=Spelling)
    # A matrix has a width, perhaps a choice of columns, and fills where any row had a gap.
    width: int = 0
    chosen: np.ndarray | None = None
    fills: np.ndarray | None = None
    # Either is then shifted and divided.
    centre: np.ndarray | None = None
    divisor: np.ndarray | float | None = None

    def apply(self, rows: Any) -> Any:
        if self.features:
            from logitbench.datasets.tables.encoding import encode_frame

            return self.rescale(encode_frame(rows, self), in_place=True)
        X = checked_matrix(rows, "the new rows")
        if X.shape[1] != self.width:
            raise InputError(f"the new rows have {X.shape[1]:,} columns, not {self.width:,}")
        X = X if self.chosen is None else X[:, self.chosen]
        return self.rescale(stored(filled(X, self.fills, "the new rows"), self.sparse), in_place=False)

    def rescale(self, X: Any, *, in_place: bool) -> Any:
        if self.divisor is None:
            return X
        return rescaled(X if in_place else X.copy(), self.centre, self.divisor)
