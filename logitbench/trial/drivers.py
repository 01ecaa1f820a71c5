"""The ways to take a solver along a path: its own, a refit at each strength, or a warm start at each."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from copy import deepcopy
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from logitbench.contract import Refusal
from logitbench.problem import Array, Objective
from logitbench.tasks.path import Leg
from logitbench.tasks.path_costs import Points
from logitbench.trial.clock import Clock
from logitbench.trial.iterates import Replay, ScoredRun
from logitbench.trial.judge import Judge, checked_copy
from logitbench.trial.outcome import Limits, total
from logitbench.trial.path_judge import PathJudge, on_leg
from logitbench.trial.trial import MORE_STEPS, Contestant

OWN_CV, REFITTED, WARM_STARTED = "own cross-validation", "refitted", "warm-started"


class Abandoned(Exception):
    """The job cannot be finished."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason


class Solved(NamedTuple):
    """One leg as the solver did it. A library's own path has no figures for each point."""

    points: Points
    iterations: int | None = None
    passes: float | None = None
    time_by_point: Sequence[float] = ()
    iterations_by_point: Sequence[int | None] = ()


class Driver(ABC):
    """Does the legs of one run, on one clock."""

    method: str

    def __init__(self, contestant: Contestant, limits: Limits, clock: Clock) -> None:
        self._contestant, self._limits, self._clock = contestant, limits, clock
        self._solver, self._options = contestant.solver, contestant.options

    @abstractmethod
    def _solve_point(self, objective: Objective) -> tuple[Array, int | None]:
        """The solver's w and its count of iterations."""

    def path(self, leg: Leg) -> Solved:
        return self.point_by_point(leg, self._contestant.objective.warm_start)

    def point_by_point(self, leg: Leg, start: Array | None) -> Solved:
        return self._along(self._rows(leg), leg, start)

    def last_fit(self, whole: Leg, point: int, start: Array) -> Solved:
        """The end of a cross-validation: all rows at the chosen strength. `start` is a fold's w there."""
        return self.point_by_point(whole.at(point), start)

    def own_cross_validation(
        self, legs: Sequence[Leg], alphas: Array
    ) -> tuple[list[Solved], int, Solved] | None:
        """The folds, the chosen point and the final fit, if the solver does the whole job itself."""
        return None

    def _rows(self, leg: Leg) -> Objective:
        return on_leg(self._contestant.objective, leg, self._solver.layout)

    def _along(self, rows: Objective, leg: Leg, start: Array | None) -> Solved:
        pieces, times, iterations, passes = [], [], [], []
        for alpha in leg.alphas.tolist():
            self._refuse_overrun()
            objective, before = rows.fresh(alpha=alpha, start=start), self._clock.elapsed
            w, steps = self._solve_point(objective)
            pieces.append(Points.of_iterate(objective, w))
            times.append(self._clock.elapsed - before)
            iterations.append(steps)
            passes.append(objective.passes)
            start = w if self.method == WARM_STARTED else self._contestant.objective.warm_start
        return Solved(Points.joined(pieces), total(iterations), total(passes), times, iterations)

    def _refuse_overrun(self) -> None:
        if self._clock.elapsed > self._limits.timeout:
            raise Abandoned("timeout", f"It did not finish within {self._limits.timeout:.3g} s.")


class BlackBoxDriver(Driver):
    """Every fit is at one level of the ladder."""

    method = REFITTED

    def __init__(self, contestant: Contestant, limits: Limits, clock: Clock, level: float | None) -> None:
        super().__init__(contestant, limits, clock)
        self._level = level

    def path(self, leg: Leg) -> Solved:
        self._refuse_overrun()
        rows = self._rows(leg)
        fit = self._solver.prepare_path(rows, leg.alphas.copy(), self._options)
        if fit is None:
            self._refuse_ending_along_path("It has no path of its own for this problem.")
            return self._along(rows, leg, self._contestant.objective.warm_start)
        self.method = self._solver.path_kind
        answer = self._contestant.call(fit, self._level, self._clock)
        points = Points.of(rows, answer.coefs, answer.intercepts, len(leg.alphas))
        return Solved(points, _count(answer.iterations), rows.passes)

    def last_fit(self, whole: Leg, point: int, start: Array) -> Solved:
        if not self._contestant.ends_along_path:
            return self.point_by_point(whole.at(point), self._contestant.objective.warm_start)
        path = self.path(whole.only(slice(point + 1)))
        return path._replace(points=path.points.at(point))

    def own_cross_validation(
        self, legs: Sequence[Leg], alphas: Array
    ) -> tuple[list[Solved], int, Solved] | None:
        rows = self._contestant.objective.fresh()
        folds = [deepcopy(leg.fold) for leg in legs if leg.fold]
        fit = self._solver.prepare_cv(rows, alphas.copy(), folds, self._options)
        if fit is None:
            return None
        self._refuse_ending_along_path("Its own cross-validation makes the last fit.")
        self.method = OWN_CV
        answer = self._contestant.call(fit, self._level, self._clock)
        if len(answer.folds) != len(folds) or not 0 <= answer.chosen < len(alphas):
            raise ValueError(
                f"the cross-validation has {len(answer.folds)} folds and chose strength {answer.chosen}; "
                f"expected {len(folds)} folds and an index below {len(alphas)}"
            )
        paths = [
            Solved(Points.of(rows, path.coefs, path.intercepts, len(alphas)), iterations=0, passes=0.0)
            for path in answer.folds
        ]
        final = Points.of_iterate(rows, checked_copy(answer.w, rows.size))
        return paths, int(answer.chosen), Solved(final, _count(answer.iterations), rows.passes)

    def _solve_point(self, objective: Objective) -> tuple[Array, int | None]:
        answer = self._contestant.call(
            self._solver.prepare(objective, self._options), self._level, self._clock
        )
        return checked_copy(answer.w, objective.size), _count(answer.iterations)

    def _refuse_ending_along_path(self, reason: str) -> None:
        """That set-up would only repeat the plain one."""
        if self._contestant.ends_along_path:
            raise Refusal(reason)


class ScoringDriver(Driver):
    """Stops each fit at the first iterate that reaches the target, and starts the next fit there."""

    method = WARM_STARTED

    def __init__(
        self, contestant: Contestant, limits: Limits, clock: Clock, judge: PathJudge, too_few: Sequence[int]
    ) -> None:
        """`too_few` are the steps of each fit in an earlier search, which a repeat did not bear out."""
        super().__init__(contestant, limits, clock)
        self.steps: list[int] = []
        self.shortfall: tuple[str, str] | None = None  # the status and reason of the first fit to end short
        self._judge, self._too_few = judge, iter(too_few)
        self._judges: Iterator[Judge] = iter(())

    def point_by_point(self, leg: Leg, start: Array | None) -> Solved:
        self._judges = self._judge.at_each_point(leg)
        return super().point_by_point(leg, start)

    def _solve_point(self, objective: Objective) -> tuple[Array, int | None]:
        judge, min_steps = next(self._judges), ceil(MORE_STEPS * next(self._too_few, 0))
        run = ScoredRun(objective, judge, self._limits, self._clock, lambda point: None, min_steps)
        run.follow(self._solver, objective, self._options)
        found = run.outcome()
        reason = f"At alpha={objective.alpha:.3g}, after {len(self.steps):,} earlier fits: {found.reason}"
        if found.w is None or found.status in ("timeout", "diverged"):
            raise Abandoned(found.status, reason)
        if not found.converged:
            self.shortfall = self.shortfall or (found.status, reason)
        self.steps.append(run.steps)
        return judge.as_given(found.w), run.steps


class ReplayingDriver(Driver):
    """Takes the steps that a `ScoringDriver` found."""

    method = WARM_STARTED

    def __init__(self, contestant: Contestant, limits: Limits, clock: Clock, steps: Sequence[int]) -> None:
        super().__init__(contestant, limits, clock)
        self._steps = iter(steps)

    def _solve_point(self, objective: Objective) -> tuple[Array, int | None]:
        steps, before = next(self._steps), self._clock.elapsed
        replay = Replay(self._solver, objective, self._options, steps)
        self._clock.start()
        w = replay.run()
        self._clock.stop()
        if w is None:
            raise Abandoned("stalled", "It ended without giving an iterate.")
        self._clock.elapsed = before + replay.times(self._clock)[-1]
        return checked_copy(w, objective.size), steps


def _count(iterations: Any) -> int | None:
    return None if iterations is None else int(np.sum(iterations))
