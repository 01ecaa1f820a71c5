"""What a trial is given, and what it finds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from logitbench.problem import Array

ROUNDING_ALLOWANCE = 1.001  # in targets; threads may add up in another order when the work is repeated


@dataclass(frozen=True)
class Limits:
    target_gap: float = 1e-6
    timeout: float = 10.0
    warmup_timeout: float = 120.0
    max_iter: int | None = None
    give_up: float = inf  # seconds, for a black box's fit that is still far from the target
    first_run_timeout: float = inf  # seconds on the clock, for the warm-up of a solver that needs no long one

    @property
    def warm_up_limit(self) -> float:
        return min(self.warmup_timeout, self.first_run_timeout)

    def accepts_repeat(self, gap: float) -> bool:
        return gap <= self.target_gap * ROUNDING_ALLOWANCE


class Checkpoint(NamedTuple):
    """A scored iterate, or one whole fit of a black box. A fit that was cut short has no cost."""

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


class PathRecord(NamedTuple):
    """How a run went at each strength. Work is summed over the folds, and the gap is the worst fold's."""

    method: str  # how the solver was taken along the path, in words
    point: int  # the strength of its final model
    time: Array
    iterations: Array
    gap: Array
    nonzeros: Array
    changed_features: Array
    validation: Array  # the held-out log loss: (folds, strengths)


class Work(NamedTuple):
    """Enough to do again exactly what a search found."""

    time: float
    level: float | None = None
    steps: tuple[int, ...] = ()  # the iterations of a fit's checkpoints, or those of each fit on a path
    point: int | None = None  # the strength of a path's final model


@dataclass
class Outcome:
    """How a search ended. If it converged, `final` is the least work that reaches the target."""

    status: str
    reason: str = ""
    final: Checkpoint | None = None
    w: Array | None = None  # the model at `final`
    curve: list[Checkpoint] = field(default_factory=list)
    time: float | None = None  # of `final`, or to the stop, in the scored run; repeats give better times
    steps: tuple[int, ...] = ()  # as in `Work`
    path: PathRecord | None = None
    disproves: bool = False  # whether one of its costs was below the proven lower bound

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @property
    def point(self) -> int | None:
        return self.path.point if self.path else None

    @property
    def work(self) -> Work:
        assert self.final, "the search found nothing to repeat"
        return Work(self.final.time, self.final.level, self.steps, self.point)


class Repeat(NamedTuple):
    """The time at each checkpoint (for a whole fit or path, just one), and where the repeat ended."""

    times: list[float]
    gap: float
    busy_cores: float | None = None


def total(values: Iterable[Any]) -> Any:
    """The sum, or None if any of them is not known."""
    known = list(values)
    return None if None in known else sum(known)
