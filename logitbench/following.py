"""Follows a solver's iterates, and looks at some of them. What to look for is up to a subclass."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logitbench.contract import Solver
    from logitbench.problem import Objective


class Follower(ABC):
    """Looks at steps that are `spacing` times further on each time, at `last_step`, and at the final one."""

    def __init__(self, spacing: float, last_step: int | None = None) -> None:
        self.steps = 0
        self._spacing, self._last_step = spacing, last_step
        self._looked_at = 0

    @abstractmethod
    def take(self, iterate: Any) -> None:
        """Called with every iterate, which the solver may go on to change."""

    @abstractmethod
    def look(self) -> bool:
        """Judge the iterate that was taken last, and say whether to stop the solver."""

    def is_due(self) -> bool:
        return self.steps >= int(self._looked_at * self._spacing) or self.steps == self._last_step

    def visit(self, iterate: Any) -> bool:
        self.steps += 1
        self.take(iterate)
        if not self.is_due():
            return False
        self._looked_at = self.steps
        return self.look() or self.steps == self._last_step

    def follow(self, solver: Solver, objective: Objective, options: Mapping[str, Any]) -> None:
        solver.stream(objective, options, self.visit)
        self.ended()

    def ended(self) -> None:
        """The solver has returned. If it did so by itself, its last iterate is its answer."""
        if self._looked_at != self.steps:
            self._looked_at = self.steps
            self.look()
