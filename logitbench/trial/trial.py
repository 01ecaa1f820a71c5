"""One solver on one objective: the warm-up, the search for the work that reaches the target, and repeats."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil, inf
from time import perf_counter
from typing import TYPE_CHECKING, Any

from logitbench.trial.clock import RUNNING, WARMING_UP, Clock, Monitor
from logitbench.trial.iterates import ScoredRun
from logitbench.trial.judge import Judge
from logitbench.trial.ladder import LadderSearch
from logitbench.trial.outcome import Checkpoint, Limits, Outcome, Repeat

if TYPE_CHECKING:
    from logitbench.contract import Solver
    from logitbench.optimum import Optimum
    from logitbench.problem import Array, Objective

WARM_UP_STEPS = 3
COLD_SECONDS = 0.03  # a run shorter than this would show the cold caches that it began with
REHEARSAL_SECONDS, MAX_REHEARSALS = 0.005, 4  # a processor that has idled takes a few runs to reach its pace
DISTURBING = 0.1  # of the time limit; so much compiling leaves garbage and cold caches behind it
MORE_STEPS = 1.15  # asked of a solver whose repeat fell short
KEEPS_STATE = "It keeps state between runs: a later run had a head start on the first."


@dataclass
class Trial:
    """`objective` must be in the solver's layout. Each run gets a fresh copy of it."""

    solver: Solver
    options: Mapping[str, Any]
    objective: Objective
    judge: Judge
    limits: Limits = field(default_factory=Limits)
    monitor: Monitor = field(default_factory=Monitor)
    _clocks: list[Clock] = field(default_factory=list, init=False)

    def warm_up(self) -> Outcome:
        """A few steps, or the cheapest fit, to get imports and compilation over with."""
        limits = replace(self.limits, timeout=self.limits.warmup_timeout, max_iter=WARM_UP_STEPS)
        if self.solver.timing == "iterates":
            return self._scored_run(limits, WARMING_UP)
        point, w = self._fit(self.solver.ladder.first, limits, WARMING_UP)
        return Outcome("max_iter", final=point, w=w, curve=[point])

    def search(self, fits: Sequence[Checkpoint] = (), unreliable: Checkpoint | None = None) -> Outcome:
        """Warm up, and find the least work that reaches the target.

        `fits` are those of a black box's search that was cut short. `unreliable` is an earlier finding that
        a repeat did not bear out; this one will be dearer.
        """
        first = self.warm_up()
        self._clocks.clear()
        found = self._search(fits, unreliable)
        paused = sum(clock.paused for clock in self._clocks)
        if found.status == "timeout" and paused > DISTURBING * self.limits.timeout:
            found = self._search(fits, unreliable)
        if found.converged and self._keeps_state(first, found):
            return Outcome("error", KEEPS_STATE)
        return found

    def repeat(self, found: Checkpoint, checkpoints: Sequence[int] = ()) -> Repeat:
        """Time the work that led to `found`, with no scoring on the way."""
        if found.time < COLD_SECONDS:
            for _ in range(min(ceil(REHEARSAL_SECONDS / max(found.time, 1e-9)), MAX_REHEARSALS)):
                self._timed(found)
        times, w = self._timed(found)
        at_checkpoints = [times[min(step, len(times)) - 1] for step in checkpoints]
        return Repeat(
            at_checkpoints or times[-1:], inf if w is None else self.judge.gap(self.judge.snapshot(w))
        )

    def _search(self, fits: Sequence[Checkpoint], unreliable: Checkpoint | None) -> Outcome:
        self.monitor.restart()
        if self.solver.timing == "iterates":
            min_steps = ceil(MORE_STEPS * (unreliable.iteration or 0)) if unreliable else 1
            return self._scored_run(self.limits, RUNNING, min_steps)
        ladder = LadderSearch(
            self.solver.ladder, self.limits, list(fits), unreliable.level if unreliable else None
        )
        for fit in fits:
            self.monitor.record(fit)
        iterates = {}
        while (level := ladder.next_level()) is not None:
            point, iterates[level] = self._fit(level, self.limits, RUNNING)
            ladder.fits.append(point)
        found = ladder.outcome()
        if found.final and (level := found.final.level) is not None:
            found.w = iterates[level] if level in iterates else self._fit(level, self.limits, RUNNING)[1]
        return found

    def _clock(self, limits: Limits, activity: str) -> Clock:
        self._clocks.append(Clock(self.monitor, limits.timeout, limits.warmup_timeout, activity))
        return self._clocks[-1]

    def _scored_run(self, limits: Limits, activity: str, min_steps: int = 1) -> Outcome:
        objective = self.objective.fresh()
        with self._clock(limits, activity).ignoring_compilation() as clock:
            run = ScoredRun(objective, self.judge, limits, clock, self.monitor.record, min_steps)
            clock.start()
            run.follow(self.solver, objective, self.options)
            return run.outcome()

    def _fit(self, level: float, limits: Limits, activity: str) -> tuple[Checkpoint, Array]:
        objective = self.objective.fresh()
        self.monitor.fitting(level)
        with self._clock(limits, activity).ignoring_compilation() as clock:
            fit = self.solver.prepare(objective, self.options)
            clock.start()
            result = fit(level)
            time = clock.stop()
        w = self.judge.snapshot(result.w)
        iterations = None if result.iterations is None else int(result.iterations)
        point = self.judge.score(w, time, iterations, objective.passes, level)
        self.monitor.record(point)
        return point, w

    def _timed(self, found: Checkpoint) -> tuple[list[float], Array | None]:
        """The time at each step, and the last iterate."""
        stamps: list[float] = []
        with self._clock(self.limits, RUNNING).ignoring_compilation() as clock:
            work = _work(self.solver, self.options, self.objective.fresh(), found, stamps)
            clock.start()
            start = perf_counter()
            w = work()
            stamps = stamps or [perf_counter()]
        return [at - start - sum(length for began, length in clock.pauses if began < at) for at in stamps], w

    def _keeps_state(self, first: Outcome, found: Outcome) -> bool:
        """Whether the solver now starts better off than it did the first time."""
        again = found.curve
        common = list(zip(first.curve, again, strict=False))
        if self.solver.timing == "fit" or any(before.cost != after.cost for before, after in common):
            common = list(zip(first.curve, self.warm_up().curve, strict=False))
        target = self.limits.target_gap
        return any(
            (after.reaches(target) and not before.reaches(10 * target))
            or (after.cost == before.cost and (after.passes or inf) < (before.passes or 0))
            for before, after in common
        )


def _work(
    solver: Solver, options: Mapping[str, Any], objective: Objective, found: Checkpoint, stamps: list[float]
) -> Callable[[], Any]:
    """The timed work, set up. It notes in `stamps` when each iterate came, and returns the last."""
    if found.level is not None:
        fit = partial(solver.prepare(objective, options), found.level)
        return lambda: fit().w
    steps, last = found.iteration, None

    def visit(w: Array) -> bool:
        nonlocal last
        stamps.append(perf_counter())
        last = w
        return len(stamps) == steps

    def work() -> Any:
        solver.stream(objective, options, visit)
        return last

    return work


def search(
    solver: Solver, options: Mapping[str, Any], objective: Objective, optimum: Optimum, limits: Limits
) -> Outcome:
    """Warm `solver` up and find the steps, or the ladder's level, at which it first reaches the target.

    The solver's exceptions pass through, and its time is checked only between its steps or fits.
    """
    laid_out = objective.fresh(layout=solver.layout)
    return Trial(solver, options, laid_out, Judge(objective.fresh(), optimum), limits).search()


def replay(
    solver: Solver, options: Mapping[str, Any], objective: Objective, found: Outcome
) -> Callable[[], Array]:
    """Set up the work that `search` found. The result does it and returns `w`; call it just once."""
    assert found.final, "the search found nothing to replay"
    return _work(solver, options, objective.fresh(layout=solver.layout), found.final, [])
