"""The levels at which a black box is fitted."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Literal

from logitbench.errors import InputError, unknown_name

LADDER_KINDS = ("tolerance", "iterations")


@dataclass(frozen=True)
class Ladder:
    """The settings at which a black box is refitted, from the loosest, `first`, to the tightest, `last`."""

    kind: Literal["tolerance", "iterations"] = "tolerance"
    first: float = 1e-1
    last: float = 1e-14

    def __post_init__(self) -> None:
        if self.kind not in LADDER_KINDS:
            raise InputError(unknown_name("kind of ladder", self.kind, LADDER_KINDS))
        low, high = (self.last, self.first) if self.kind == "tolerance" else (self.first, self.last)
        if not 0 < low <= high < inf:
            raise InputError(f"{self}: tolerances must fall, iteration counts rise, and both be positive")

    def rungs(self) -> Iterator[float]:
        """Tolerances fall tenfold a rung; iteration counts double."""
        level = self.first
        while level > self.last if self.kind == "tolerance" else level < self.last:
            yield level
            level = float(f"{level / 10:.6g}") if self.kind == "tolerance" else 2 * level
        yield self.last
