"""What a trial is given, and what it finds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from logitbench.problem import Array


@dataclass(frozen=True)
class Limits:
    target_gap: float = 1e-6
    timeout: float = 10.0
    warmup_timeout: float = 120.0
    max_iter: int | None = None


class Checkpoint(NamedTuple):
    """A scored iterate, or one whole fit of a black box. A fit that was killed has no cost."""

    time: float
    iteration: int | None = None
    passes: float | None = None
    cost: float | None = None
    gap: float | None = None
    accuracy: float | None = None
    level: float | None = None  # the black box's tolerance or iteration count
    w0: float | None = None  # the iterate itself, if it has just two parameters
    w1: float | None = None

    def reaches(self, target_gap: float) -> bool:
        return self.gap is not None and self.gap <= target_gap


@dataclass
class Outcome:
    """How a search ended. If it converged, `final` is the least work that reaches the target."""

    status: str
    reason: str = ""
    final: Checkpoint | None = None
    w: Array | None = None  # the iterate at `final`
    curve: list[Checkpoint] = field(default_factory=list)
    time: float | None = None  # to the target or the stop, in the scored run; repeats give better times

    @property
    def converged(self) -> bool:
        return self.status == "converged"


class Repeat(NamedTuple):
    """One timed repeat: the time at each checkpoint (for a black box, just the one), and where it ended."""

    times: list[float]
    gap: float
