"""What the parts of `auto` yield."""

from collections.abc import Generator
from typing import NamedTuple

from logitbench.kernels import Array
from logitbench.problem import Point


class Iterate(NamedTuple):
    at: Point | Array  # a bare w if its margins are not known
    steps: int = 1  # since the last one

    @property
    def w(self) -> Array:
        return self.at.w if isinstance(self.at, Point) else self.at


# A method ends when it stops gaining or has become the dearer choice, and returns where it got to.
Method = Generator[Iterate, None, Point]
