"""A fitted path."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from logitbench.problem import Array, Indices


@dataclass(frozen=True, eq=False, repr=False)
class LogitPath:
    """The fitted model at each of A strengths, strongest first. K is 1 for two classes.

    Attributes
    ----------
    alphas, Cs : arrays of shape (A,)
        The strengths, on both scales.
    coefs : array of shape (A, K, p)
        It is built when it is first read. For a large path, use `coef(index)` or `flat_coefs`.
    flat_coefs : array of shape (A, K * p)
        The coefficients as they are stored: a CSR array if there is an l1 term.
    intercepts : array of shape (A, K)
    gaps : array of shape (A,)
        The proven bound on each point's gap.
    n_iter, n_nonzero : arrays of shape (A,)
        The iterations that each point took, and the number of its coefficients that are not zero.
    classes, l1_ratio
    separated_rows : int
        The rows that a point with no penalty separates. If there are any, that point has no optimum.
    """

    alphas: Array
    Cs: Array
    flat_coefs: Any
    intercepts: Array
    gaps: Array
    n_iter: Indices
    classes: Any
    l1_ratio: float
    separated_rows: int

    @cached_property
    def coefs(self) -> Array:
        return as_array(self.flat_coefs).reshape(len(self), self.n_outputs, self.n_features)

    def coef(self, index: int) -> Array:
        """A copy of the coefficients at one strength, of shape (K, p)."""
        index, flat = range(len(self))[index], self.flat_coefs
        if not sparse.issparse(flat):
            return flat[index].reshape(self.n_outputs, -1).copy()
        row, stored = np.zeros(flat.shape[1]), slice(flat.indptr[index], flat.indptr[index + 1])
        row[flat.indices[stored]] = flat.data[stored]
        return row.reshape(self.n_outputs, -1)

    @property
    def n_nonzero(self) -> Indices:
        return (self.flat_coefs != 0).sum(axis=1)

    @property
    def n_outputs(self) -> int:
        return self.intercepts.shape[1]

    @property
    def n_features(self) -> int:
        return self.flat_coefs.shape[1] // self.n_outputs

    def __len__(self) -> int:
        return len(self.alphas)

    def __repr__(self) -> str:
        return (
            f"<LogitPath of {len(self)} strengths, alpha from {self.alphas[0]:.3g} to {self.alphas[-1]:.3g}, "
            f"l1_ratio={self.l1_ratio:g}, largest gap {self.gaps.max():.1e}>"
        )

    def __getstate__(self) -> dict[str, Any]:
        """Without the dense `coefs`."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def as_array(matrix: Any) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
