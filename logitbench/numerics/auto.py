"""Chooses a method by what it would cost on this problem."""

from collections.abc import Iterator
from typing import NamedTuple

from logitbench.compiled import Array
from logitbench.numerics.line_search import line_search
from logitbench.numerics.newton import newton_step
from logitbench.objective import Objective, Point


class Iterate(NamedTuple):
    at: Point | Array
    steps: int = 1

    @property
    def w(self) -> Array:
        return self.at.w if isinstance(self.at, Point) else self.at


def fastest_iterates(objective: Objective, width: float = 0.0) -> Iterator[Iterate]:
    point = objective.first_point
    while True:
        point, length = line_search(objective, point, newton_step(objective, point, 2000))
        yield Iterate(point)
        if not length:
            return
