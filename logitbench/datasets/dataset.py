"""A loaded data set. Unpickling one needs only numpy and, if it is sparse, scipy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np

from logitbench.datasets.features import ColumnReport
from logitbench.datasets.recipe import Recipe
from logitbench.errors import InputError


class NoTargetError(InputError):
    """A table's target is neither named nor evident. `columns` is what can be said without one."""

    columns: Sequence[ColumnReport] = ()
    notes: Sequence[str] = ()
    n_rows = 0


@dataclass(eq=False, repr=False)
class Dataset:
    """Training rows and perhaps test rows. `X` is a C-ordered array or a CSR array.

    It is float32 if the source was, and otherwise float64. `y` holds positions in `classes`.
    `notes` has a sentence for each decision that was made on the way.
    """

    name: str
    X: Any
    y: np.ndarray
    classes: list[Any]
    feature_names: Sequence[str]
    sample_weight: np.ndarray | None = None
    X_test: Any = None
    y_test: np.ndarray | None = None
    test_weight: np.ndarray | None = None
    notes: list[str] = field(default_factory=list)
    columns: list[ColumnReport] = field(default_factory=list)
    recipe: Recipe = field(default_factory=Recipe)

    def __repr__(self) -> str:
        n, p = self.X.shape
        return f"<Dataset {self.name}: {n:,} training rows, {p:,} features, {len(self.classes)} classes>"

    @cached_property
    def fingerprint(self) -> str:
        """A hash of every number that a fit or a score depends on."""
        digest = sha256()
        for item in (self.X, self.y, self.sample_weight, self.X_test, self.y_test, self.test_weight):
            digest.update(repr(getattr(item, "shape", None)).encode())
            if isinstance(item, np.ndarray):
                digest.update(np.ascontiguousarray(item).data)
            elif item is not None:
                for part in (item.data, item.indices, item.indptr):
                    digest.update(part.data)
        return digest.hexdigest()

    def encode(self, rows: Any) -> Any:
        """The design matrix of new rows, with the levels, medians and scales of the training rows.

        `rows` is a DataFrame if the data set came from a table, and otherwise an array or a sparse matrix.
        """
        return self.recipe.apply(rows)
