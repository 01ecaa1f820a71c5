"""Reads a `PathFit` as a sequence of flat iterates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

if TYPE_CHECKING:
    from logitbench.problem import Objective


class PathRows(Sequence[Any]):
    def __init__(self, coefs: Any, intercepts: Any, objective: Objective) -> None:
        self._objective = objective
        self._coefs: Any = sparse.csr_array(coefs) if sparse.issparse(coefs) else np.asarray(coefs)
        shape = self._coefs.shape
        if len(shape) < 2 or np.prod(shape[1:]) != objective.n_coefficients:
            raise ValueError(
                f"the path's coefficients have the shape {shape}; "
                f"expected a row of {objective.n_coefficients} for each strength"
            )
        expected = (len(self), objective.n_outputs)
        if not objective.fit_intercept:
            intercepts = np.zeros(expected)
        if intercepts is None or np.size(intercepts) != np.prod(expected):
            raise ValueError(
                f"the path's intercepts have the shape {np.shape(intercepts)}; expected {expected}"
            )
        self._intercepts = np.reshape(intercepts, expected)

    def __len__(self) -> int:
        return int(self._coefs.shape[0])

    def __getitem__(self, index: Any) -> Any:
        intercept = self._intercepts[index]
        coef = self._coefs[[index]].toarray() if sparse.issparse(self._coefs) else self._coefs[index]
        return self._objective.pack(coef, intercept)
