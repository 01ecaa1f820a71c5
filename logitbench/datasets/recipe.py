"""All that was learnt from the training rows, and its application to any rows."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from logitbench.datasets import polynomial, tfidf
from logitbench.datasets.features import Feature
from logitbench.datasets.matrix import checked_matrix, filled, moments, rescaled, stored, with_columns
from logitbench.datasets.text import Spelling
from logitbench.errors import InputError
from logitbench.wording import counted

if TYPE_CHECKING:
    from logitbench.datasets.tables.table import Table

NEW_ROWS = "the new rows"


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
    # Either is then weighted by tf-idf, expanded to a polynomial, shifted and divided, in that order.
    idf: np.ndarray | None = None
    degree: int = 1
    centre: np.ndarray | None = None
    divisor: np.ndarray | float | None = None

    @property
    def n_columns(self) -> int:
        """The columns that there are before any polynomial terms are added."""
        if self.features:
            return sum(feature.width for feature in self.features)
        return self.width if self.chosen is None else len(self.chosen)

    def apply(self, rows: Any) -> Any:
        if self.features:
            from logitbench.datasets.tables.frames import table_of_new_rows

            return self.apply_to_table(table_of_new_rows(rows, [f.name for f in self.features], NEW_ROWS))
        X = checked_matrix(rows, NEW_ROWS)
        if X.shape[1] != self.width:
            raise InputError(f"{NEW_ROWS} have {X.shape[1]:,} columns, not {self.width:,}")
        return self.finish(stored(filled(with_columns(X, self.chosen), self.fills, NEW_ROWS), self.sparse))

    def apply_to_table(self, table: "Table") -> Any:
        from logitbench.datasets.tables.encoding import encode_new_rows

        X = encode_new_rows(table, self.features, self.spelling, sparse=self.sparse)
        return self.finish(X, in_place=True)

    def finish(self, X: Any, *, in_place: bool = False) -> Any:
        """The design matrix, given the `n_columns` plain columns."""
        transformed = self.transformed(X)
        return self.rescaled(transformed, in_place=in_place or transformed is not X)

    def transformed(self, X: Any) -> Any:
        if self.idf is not None:
            X = stored(tfidf.weighted(X, self.idf), self.sparse)
        if self.degree > 1:
            X = stored(polynomial.expanded(X, self.degree), self.sparse)
        return X

    def rescaled(self, X: Any, *, in_place: bool) -> Any:
        if self.divisor is None:
            return X
        return rescaled(X if in_place else X.copy(), self.centre, self.divisor)

    def learn_to_standardize(self, X: Any) -> list[str]:
        """Take the centre and the divisor from the training matrix. Returns notes on what was done."""
        mean, deviation = moments(X)
        self.centre = None if self.sparse else mean
        self.divisor = np.where(deviation > 0, deviation, 1.0)
        notes = [
            "Scaled each column to deviation 1 without centring, so that the matrix stays sparse."
            if self.sparse
            else "Standardised each column to mean 0 and deviation 1."
        ]
        if constant := int(np.count_nonzero(deviation == 0)):
            notes.append(f"Left {counted(constant, 'constant column')} unscaled.")
        return notes
