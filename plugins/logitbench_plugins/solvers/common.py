"""Names that the solvers' signatures share."""

from collections.abc import Iterator
from typing import Annotated, Any

from annotated_types import Gt

Iterates = Iterator[Any]
Count = Annotated[int, Gt(0)]
Rate = Annotated[float, Gt(0)]

SMOOTH = ("none", "l2")
LARGEST_SQUARE = 15_000  # parameters: a square matrix of them takes 1.8 GB


def too_many_for_a_matrix(parameters: int) -> str | None:
    """The refusal of a method that keeps a square matrix of its parameters."""
    if parameters <= LARGEST_SQUARE:
        return None
    return (
        f"It keeps a square matrix, and takes at most {LARGEST_SQUARE:,} parameters; this problem has "
        f"{parameters:,}. Try lbfgs or newton-cg."
    )
