"""Names that the solvers' signatures share."""

from collections.abc import Iterator
from typing import Annotated, Any

from annotated_types import Gt

Iterates = Iterator[Any]
Count = Annotated[int, Gt(0)]
Rate = Annotated[float, Gt(0)]

SMOOTH = ("none", "l2")
