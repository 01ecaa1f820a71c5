"""The two ways to run a solver that streams its iterates: scored, to find its work, and timed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import inf
from statistics import median
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from logitbench.contract import Fit
from logitbench.following import Follower
from logitbench.trial.outcome import Checkpoint, Limits, Outcome

if TYPE_CHECKING:
    from logitbench.contract import Solver
    from logitbench.problem import Array, Objective
    from logitbench.trial.clock import Clock
    from logitbench.trial.judge import Judge

SPACING = 1.02  # between checkpoints, in iterations
LONG_STRETCH = 500  # iterations; no run is called stalled sooner
ROUNDING = 1e-14  # a relative change in the cost below this is none


class Taken(NamedTuple):
    w: Array
    time: float
    passes: float | None


class ScoredRun(Follower):
    """Stops the clock at every iterate, scores some of them, and decides when the run is over."""

    def __init__(
        self,
        objective: Objective,
        judge: Judge,
        limits: Limits,
        clock: Clock,
        record: Callable[[Checkpoint], None],
        min_steps: int = 1,
    ) -> None:
        super().__init__(SPACING, limits.max_iter)
        self._objective, self._judge, self._limits, self._clock = objective, judge, limits, clock
        self._record, self._min_steps = record, min_steps
        self._curve: list[Checkpoint] = []
        self._stall = Stall()
        self._began = 0.0
        self._latest: Taken | None = None
        self._verdict: tuple[str, str] | None = None

    def follow(self, solver: Solver, objective: Objective, options: Mapping[str, Any]) -> None:
        stream = solver.prepare_stream(objective, options)
        self._began = self._clock.elapsed
        self._clock.start()
        stream(self.visit)
        self.ended()

    def visit(self, iterate: Any) -> bool:
        self._clock.stop()
        if isinstance(iterate, Fit):  # from a program, whose own clock has been checked
            self._clock.elapsed, iterate = self._began + (iterate.seconds or 0.0), iterate.w
        if super().visit(iterate):
            return True
        self._clock.start()
        return False

    def take(self, iterate: Any) -> None:
        w = self._judge.snapshot(iterate)
        self._latest = Taken(w, self._clock.elapsed, self._objective.passes)

    def is_due(self) -> bool:
        return super().is_due() or self._clock.elapsed > self._limits.timeout

    def look(self) -> bool:
        assert self._latest
        point = self._judge.score(self._latest.w, self._latest.time, self.steps, self._latest.passes)
        self._curve.append(point)
        self._record(point)
        self._verdict = self._verdict_on(point)
        return self._verdict is not None

    def ended(self) -> None:
        self._clock.stop()
        super().ended()

    def outcome(self) -> Outcome:
        """Call this once the solver has ended or been stopped."""
        time = self._clock.elapsed
        if self._latest is None:
            return Outcome("stalled", "It ended without giving an iterate.", time=time)
        final = self._curve[-1]
        ended = f"It ended by itself at iteration {self.steps:,}, short of the target."
        status, reason = self._verdict or ("stalled", ended)
        steps = tuple(point.iteration or 0 for point in self._curve)
        time = final.time if self._verdict else time
        return Outcome(status, reason, final, self._latest.w, self._curve, time, steps)

    def _verdict_on(self, point: Checkpoint) -> tuple[str, str] | None:
        limits, steps = self._limits, self.steps
        assert point.cost is not None
        if point.cost == inf:
            return "diverged", f"Iterate {steps:,} or its cost is not finite."
        if point.time > limits.timeout:
            return "timeout", f"It did not reach the target within {limits.timeout:.3g} s."
        if point.reaches(limits.target_gap) and steps >= self._min_steps:
            return "converged", ""
        if steps == limits.max_iter:
            return "max_iter", f"It did not reach the target within {steps:,} iterations."
        if since := self._stall.since(steps, point.cost):
            return "stalled", f"It gained nothing from iteration {since:,} to {steps:,}."
        return None


class Stall:
    """Tells a run that has stopped gaining from one that is slow or noisy, by iteration counts alone."""

    def __init__(self) -> None:
        self._history: list[tuple[int, float]] = []
        self._best, self._best_at = inf, 0
        self._plateau, self._plateau_at = inf, 0

    def since(self, step: int, cost: float) -> int | None:
        """Take the cost at one more checkpoint; if the run has stalled, say at which iteration."""
        self._history.append((step, cost))
        if cost < self._best * (1 - ROUNDING):
            self._best, self._best_at = cost, step
        if abs(cost - self._plateau) > ROUNDING * cost:
            self._plateau, self._plateau_at = cost, step
        if step - self._plateau_at >= max(LONG_STRETCH, self._plateau_at):
            return self._plateau_at
        # A cost that still moves gets far longer, and may be on its way down from an early jump.
        if step - self._best_at >= max(2 * LONG_STRETCH, 10 * self._best_at):
            earlier = median(value for at, value in self._history if step / 4 < at <= step / 2)
            if median(value for at, value in self._history if at > step / 2) >= earlier * (1 - ROUNDING):
                return self._best_at
        return None


class Replay:
    """Stops a solver after a number of steps, and notes when each came. It scores nothing."""

    def __init__(self, solver: Solver, objective: Objective, options: Mapping[str, Any], steps: int) -> None:
        self._stream, self._steps = solver.prepare_stream(objective, options, steps), steps
        self._stamps: list[float] = []
        self._began = 0.0
        self._shown: Any = None
        self._own_times: list[float] = []

    def run(self) -> Array | None:
        """Returns the last iterate."""
        self._began = perf_counter()
        self._stream(self._visit)
        return self._shown

    def times(self, clock: Clock) -> list[float]:
        """The time to each step, less the clock's pauses."""
        return self._own_times or [
            at - self._began - sum(length for began, length in clock.pauses if self._began <= began < at)
            for at in self._stamps
        ]

    def _visit(self, iterate: Any) -> bool:
        self._stamps.append(perf_counter())
        if type(iterate) is Fit:
            self._own_times.append(iterate.seconds or 0.0)
            iterate = iterate.w
        self._shown = iterate
        return len(self._stamps) == self._steps
