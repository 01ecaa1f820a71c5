"""What every trial does: the warm-up, the search for the work that reaches the target, and repeats."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import ceil, inf
from random import randint, random
from typing import TYPE_CHECKING, Any, TypeVar

from logitbench.trial.clock import RUNNING, WARMING_UP, Clock, Monitor
from logitbench.trial.ladder import LadderSearch
from logitbench.trial.outcome import Checkpoint, Limits, Outcome, Repeat, Work

if TYPE_CHECKING:
    from logitbench.contract import CrossValidation, Fit, PathFit, Solver
    from logitbench.problem import Array, Objective

Answer = TypeVar("Answer", bound="Fit | PathFit | CrossValidation")

WARM_UP_STEPS = 3
COLD_SECONDS = 0.03  # a run shorter than this would show the cold caches that it began with
WARMING_SECONDS, MAX_WARMING_RUNS = 0.005, 4  # a processor that has idled takes a few runs to reach its pace
DISTURBING = 0.1  # of the time limit; so much compiling leaves garbage and cold caches behind it
MORE_STEPS = 1.15  # asked of a solver whose repeat fell short
# A black box is probed for a cache if a repeat is this much quicker than its search, or this brief.
RECALL_GAIN, RECALL_SECONDS = 5.0, 0.002
RECALL_PROBES = 3  # each must show the gain, so that noise cannot


class KeepsState(Exception):
    """The solver has a cache that the harness cannot empty."""


@dataclass(frozen=True)
class Contestant:
    """A solver as it is set up for one part of a task."""

    solver: Solver
    options: Mapping[str, Any]
    objective: Objective  # in the solver's layout and storage; each run gets a fresh copy
    offset: Array | None = None  # what has been subtracted from every row of X
    uses_defaults: bool = False  # it runs once, with its own tolerance and limits
    forget: Callable[[], object] = bool  # empties whatever caches an earlier run has filled
    ends_along_path: bool = False  # as in `Setup`

    @property
    def is_black_box(self) -> bool:
        return self.uses_defaults or self.solver.timing == "fit"

    def call(self, fit: Callable[[float | None], Answer], level: float | None, clock: Clock) -> Answer:
        """Call a prepared black box, and add its time to the clock."""
        before = clock.elapsed
        clock.start()
        answer = fit(level)
        elapsed = clock.stop() - before
        clock.elapsed = before + self.solver.charged(fit, elapsed)
        return answer


class Trial(ABC):
    def __init__(self, contestant: Contestant, limits: Limits, monitor: Monitor | None = None) -> None:
        self.contestant, self.limits, self.monitor = contestant, limits, monitor or Monitor()
        self._paused = 0.0

    @abstractmethod
    def _fit(self, level: float | None, limits: Limits, activity: str) -> Outcome:
        """One scored run of a black box. Only `final`, `w` and `path` are read."""

    @abstractmethod
    def _follow(self, limits: Limits, activity: str, unreliable: Work | None = None) -> Outcome:
        """One scored run of a solver that shows its iterates."""

    @abstractmethod
    def _timed(self, work: Work) -> Repeat: ...

    @abstractmethod
    def replay(self, work: Work) -> Callable[[], Any]:
        """Set `work` up for someone else to time. The result does it; call that just once."""

    @abstractmethod
    def gap(self, replayed: Any) -> float:
        """The gap of what a replay returned."""

    def warm_up(self) -> Outcome:
        """A few steps, or the loosest fit, to get imports and compilation over with."""
        limits = replace(self.limits, timeout=self.limits.warm_up_limit, max_iter=WARM_UP_STEPS)
        if self.contestant.solver.timing == "iterates":
            return self._follow(limits, WARMING_UP)
        return self._recorded_fit(self.contestant.solver.ladder.first, limits, WARMING_UP)

    def search(
        self, fits: Sequence[Checkpoint] = (), unreliable: Work | None = None, twin: Checkpoint | None = None
    ) -> Outcome:
        """Warm up, and find the least work that reaches the target.

        `fits` are those of a black box's search that was cut short. `unreliable` is an earlier finding that
        a repeat did not bear out; this one will be more expensive. `twin` is as in `LadderSearch`.
        """
        first = self.warm_up()
        self._paused = 0.0
        found = self._search(fits, unreliable, twin)
        if found.status == "timeout" and self._paused > DISTURBING * self.limits.timeout:
            found = self._search(fits, unreliable, twin)
        return self._checked(first, found)

    def repeat(self, work: Work) -> Repeat:
        """Time the work, with no scoring on the clock."""
        if work.time < COLD_SECONDS:
            for _ in range(min(ceil(WARMING_SECONDS / max(work.time, 1e-9)), MAX_WARMING_RUNS)):
                self._timed(work)
        timed = self._timed(work)
        is_suspect = timed.times[-1] < max(work.time / RECALL_GAIN, RECALL_SECONDS)
        if work.level is not None and is_suspect and self._recalls_answers(work.level):
            raise KeepsState(
                "a fit is many times quicker when it is repeated, so it must be cached somewhere"
            )
        return timed

    def _recalls_answers(self, level: float) -> bool:
        """Whether fits at new levels are always far slower the first time, which shows a cache."""
        for _ in range(RECALL_PROBES):
            if self.contestant.solver.ladder.kind == "tolerance":
                unseen = level * (1 - 1e-6 * random())
            else:
                unseen = randint(1, int(level))  # a higher count might overrun the time limit
            first, second = (self._fit(unseen, self.limits, RUNNING).final for _ in range(2))
            assert first and second
            if first.time <= RECALL_GAIN * second.time:
                return False
        return True

    @abstractmethod
    def _checked(self, warm_up: Outcome, found: Outcome) -> Outcome:
        """`found`, with whatever the search has shown about the solver or the lower bound."""

    def _search(
        self, fits: Sequence[Checkpoint], unreliable: Work | None, twin: Checkpoint | None
    ) -> Outcome:
        self.monitor.restart()
        if self.contestant.uses_defaults:
            return self._as_it_ships()
        if self.contestant.is_black_box:
            after = unreliable.level if unreliable else None
            return self._climb(
                LadderSearch(self.contestant.solver.ladder, self.limits, list(fits), after, twin)
            )
        return self._follow(self.limits, RUNNING, unreliable)

    def _as_it_ships(self) -> Outcome:
        fitted = self._recorded_fit(None, self.limits, RUNNING)
        point = fitted.final
        assert point
        if point.cost is None or point.time > self.limits.timeout:
            status, reason = "timeout", f"With its defaults it took over {self.limits.timeout:.3g} s."
        elif point.cost == inf:
            status, reason = "diverged", "With its defaults its fit is not finite."
        elif point.reaches(self.limits.target_gap):
            status, reason = "converged", ""
        else:
            status, reason = "stalled", f"With its defaults it stops at a gap of {point.gap:.2g}."
        if point.cost is None:
            return Outcome(status, reason, time=point.time)
        return replace(fitted, status=status, reason=reason, time=point.time)

    def _climb(self, ladder: LadderSearch) -> Outcome:
        for fit in ladder.fits:
            self.monitor.record(fit)
        fitted: dict[float, Outcome] = {}
        while (level := ladder.next_level()) is not None:
            try:
                fitted[level] = self._recorded_fit(level, self.limits, RUNNING)
            except Exception:
                if not ladder.is_before_first(level):
                    raise
                fitted[level] = Outcome("error", final=Checkpoint(0.0, cost=inf, gap=inf, level=level))
            ladder.fits.append(fitted[level].final)  # type: ignore[arg-type]
        found = ladder.outcome()
        if found.final and (level := found.final.level) is not None:
            charged = fitted.get(level) or self._fit(level, self.limits, RUNNING)
            found.w, found.path = charged.w, charged.path
        return found

    def _recorded_fit(self, level: float | None, limits: Limits, activity: str) -> Outcome:
        self.monitor.fitting(level or 0.0)
        fitted = self._fit(level, limits, activity)
        assert fitted.final
        self.monitor.record(fitted.final)
        fitted.curve = [fitted.final]
        return fitted

    @contextmanager
    def _run(self, limits: Limits, activity: str) -> Iterator[Clock]:
        """The clock for one run of the solver, which starts with no memory of any other."""
        self.contestant.forget()
        clock = Clock(self.monitor, limits.timeout, limits.warmup_timeout, activity)
        with clock.ignoring_compilation():
            yield clock
        self._paused += clock.paused
