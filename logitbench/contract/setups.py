"""The ways in which one solver can be set up for one problem. The harness finds the quickest."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logitbench.problem import Objective

DTYPES = ("float64", "float32")
STORAGES = ("sparse", "dense", "centred")

DENSE_FROM = 0.05  # with a smaller share of non-zeros, a dense copy is never the quicker
SPARSE_UP_TO = 0.35  # and with a larger share, a sparse copy never is
LARGEST_DENSE_COPY = 2e9  # bytes
OFF_CENTRE = 0.1  # a column's mean matters once it is this share of its root mean square


@dataclass(frozen=True)
class Setup:
    """A field is None where the solver offers no choice.

    The harness makes the `storage`; "centred" is dense, less the mean of each column. The solver is told
    `dtype` and `method`, as keywords. With `ends_along_path`, the last fit of a cross-validation follows the
    solver's own path down to the chosen strength, and is not a single fit from zero.
    """

    dtype: str | None = None
    storage: str | None = None
    method: str | None = None
    ends_along_path: bool = False

    @property
    def words(self) -> str:
        """For the `setup` column, such as "float32, dense, dual"."""
        storage = "dense, centred" if self.storage == "centred" else self.storage
        ending = "last fit along the path" if self.ends_along_path else None
        return ", ".join(word for word in (self.dtype, storage, self.method, ending) if word)

    def options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The solver's keywords: the options of the suite, and this set-up's."""
        chosen = {"dtype": self.dtype, "method": self.method}
        return {**given, **{name: value for name, value in chosen.items() if value}}


def storages_worth_trying(objective: Objective, accepted: tuple[str, ...]) -> list[str]:
    """Those of `accepted` that could be quickest, the present one first. Any solver takes dense data."""
    X = objective.fresh().X  # to read the solver's own X would void its count of passes
    cells = objective.n_samples * objective.n_features
    if objective.is_sparse:
        found = ["sparse"] if "sparse" in accepted else []
        is_small = 8 * cells <= LARGEST_DENSE_COPY
        if is_small and (X.nnz >= DENSE_FROM * cells or not found):
            if "centred" in accepted and _gains_by_centring(objective, X):
                found.append("centred")
            elif "dense" in accepted:
                found.append("dense")
    else:
        found = ["dense"]
        if "centred" in accepted and 8 * cells <= LARGEST_DENSE_COPY and _gains_by_centring(objective, X):
            found.append("centred")
        if "sparse" in accepted and (X != 0).sum() <= SPARSE_UP_TO * cells:
            found.append("sparse")
    return found or ["sparse"]  # too large to make dense, which `Solver.refusal` or its memory will tell


def _gains_by_centring(objective: Objective, X: Any) -> bool:
    import numpy as np

    if not objective.fit_intercept:  # the intercept is what absorbs the shift
        return False
    squares = X.power(2).sum(axis=0) if objective.is_sparse else np.einsum("ij,ij->j", X, X)
    return bool((np.abs(X.mean(axis=0)) > OFF_CENTRE * np.sqrt(squares / objective.n_samples)).any())
