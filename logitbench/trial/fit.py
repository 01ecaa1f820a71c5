"""The trial of a single fit."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import ceil, inf
from typing import TYPE_CHECKING, Any

from logitbench.trial.clock import RUNNING, Monitor
from logitbench.trial.iterates import Replay, ScoredRun
from logitbench.trial.judge import Judge
from logitbench.trial.outcome import Limits, Outcome, Repeat, Work
from logitbench.trial.trial import MORE_STEPS, Contestant, Trial

if TYPE_CHECKING:
    from logitbench.contract import Solver
    from logitbench.optimum import Optimum
    from logitbench.problem import Array, Objective

KEEPS_STATE = "It keeps state between runs: a later run had a head start on the first."


class FitTrial(Trial):
    def __init__(
        self, contestant: Contestant, judge: Judge, limits: Limits, monitor: Monitor | None = None
    ) -> None:
        super().__init__(contestant, limits, monitor)
        self._judge, self._solver, self._options = judge, contestant.solver, contestant.options

    def replay(self, work: Work) -> Callable[[], Any]:
        return _replay(self.contestant, work)

    def gap(self, replayed: Any) -> float:
        return inf if replayed is None else self._judge.gap(self._judge.snapshot(replayed))

    def _follow(self, limits: Limits, activity: str, unreliable: Work | None = None) -> Outcome:
        objective = _fresh(self.contestant)
        min_steps = ceil(MORE_STEPS * unreliable.steps[-1]) if unreliable else 1
        with self._run(limits, activity) as clock:
            run = ScoredRun(objective, self._judge, limits, clock, self.monitor.record, min_steps)
            run.follow(self._solver, objective, self._options)
            return run.outcome()

    def _fit(self, level: float | None, limits: Limits, activity: str) -> Outcome:
        objective = _fresh(self.contestant)
        with self._run(limits, activity) as clock:
            answer = self.contestant.call(self._solver.prepare(objective, self._options), level, clock)
        w = self._judge.snapshot(answer.w)
        iterations = None if answer.iterations is None else int(answer.iterations)
        point = self._judge.score(w, clock.elapsed, iterations, objective.passes, level)
        return Outcome("max_iter", final=point, w=w)

    def _timed(self, work: Work) -> Repeat:
        with self._run(self.limits, RUNNING) as clock:
            if self.contestant.is_black_box:
                fit = self._solver.prepare(_fresh(self.contestant), self._options)
                answer = self.contestant.call(fit, work.level, clock)
                return Repeat([clock.elapsed], self.gap(answer.w), clock.busy_cores)
            replay = Replay(self._solver, _fresh(self.contestant), self._options, work.steps[-1])
            clock.start()
            w = replay.run()
        times = replay.times(clock) or [clock.elapsed]
        at_checkpoints = [times[min(step, len(times)) - 1] for step in work.steps]
        return Repeat(at_checkpoints, self.gap(w), clock.busy_cores)

    def _checked(self, warm_up: Outcome, found: Outcome) -> Outcome:
        if found.converged and self._keeps_state(warm_up, found):
            return Outcome("error", KEEPS_STATE)
        found.disproves = self._judge.is_disproved
        return found

    def _keeps_state(self, first: Outcome, found: Outcome) -> bool:
        """Whether the solver now starts better off than it did the first time."""
        common = list(zip(first.curve, found.curve, strict=False))
        if self.contestant.is_black_box or any(before.cost != after.cost for before, after in common):
            common = list(zip(first.curve, self.warm_up().curve, strict=False))
        target = self.limits.target_gap
        return any(
            (after.reaches(target) and not before.reaches(10 * target))
            or (after.cost == before.cost and (after.passes or inf) < (before.passes or 0))
            for before, after in common
        )


def _fresh(contestant: Contestant) -> Objective:
    return contestant.objective.fresh(start=contestant.objective.warm_start)


def _replay(contestant: Contestant, work: Work) -> Callable[[], Any]:
    contestant.forget()
    if not contestant.is_black_box:
        return Replay(contestant.solver, _fresh(contestant), contestant.options, work.steps[-1]).run
    fit = contestant.solver.prepare(_fresh(contestant), contestant.options)
    return lambda: fit(work.level).w


def search(
    solver: Solver, options: Mapping[str, Any], objective: Objective, optimum: Optimum, limits: Limits
) -> Outcome:
    """Warm `solver` up and find the steps, or the ladder's level, at which it first reaches the target.

    The solver's exceptions pass through, and its time is checked only between its steps or fits.
    """
    contestant = Contestant(solver, options, objective.fresh(layout=solver.layout))
    return FitTrial(contestant, Judge(objective.fresh(), optimum), limits).search()


def replay(
    solver: Solver, options: Mapping[str, Any], objective: Objective, found: Outcome
) -> Callable[[], Array]:
    """Set up the work that `search` found. The result does it and returns `w`; call it just once."""
    return _replay(Contestant(solver, options, objective.fresh(layout=solver.layout)), found.work)
