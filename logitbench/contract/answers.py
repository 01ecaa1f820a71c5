"""What a solver gives back: one fit, a path, a cross-validation, or a refusal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from logitbench.problem import Array, Indices, Objective


class Refusal(Exception):
    """Raised by a solver that finds, once under way, that it cannot solve this problem: it is skipped."""


class Fit(NamedTuple):
    """What one fit of a black box gave. `seconds` is for a program; see `Solver.charged`."""

    w: Array
    iterations: int | None = None
    seconds: float | None = None


class PathFit(NamedTuple):
    """What one fit of a whole path gave, with a row for each strength in the order that they were given."""

    coefs: Any  # (strengths, outputs * features), output by output; an array or a SciPy sparse matrix
    intercepts: Any = None  # (strengths, outputs), or (strengths,) for two classes; None if there are none
    iterations: int | None = None
    seconds: float | None = None

    def iterates(self, objective: Objective) -> Sequence[Array]:
        """The flat `w` at each strength. Each is made when it is asked for, so a sparse path stays small."""
        from logitbench.contract.path_rows import PathRows  # NumPy is slow to import

        return PathRows(self.coefs, self.intercepts, objective)


class Fold(NamedTuple):
    """One split of the rows, and the strengths at which its training rows are fitted."""

    train: Indices
    test: Indices
    alphas: Array


class CrossValidation(NamedTuple):
    """What one whole cross-validation gave."""

    folds: Sequence[PathFit]  # the path on the training rows of each fold
    chosen: int  # the index of the strength with the lowest held-out log loss
    w: Array  # the fit on all rows at that strength
    iterations: int | None = None
    seconds: float | None = None
