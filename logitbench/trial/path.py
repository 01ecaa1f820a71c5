"""The trial of a path or a cross-validation: one job, timed whole and judged at its worst point."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

import numpy as np

from logitbench.problem import Array
from logitbench.tasks.selection import chosen_point
from logitbench.trial.clock import RUNNING, WARMING_UP, Clock, Monitor
from logitbench.trial.drivers import (
    Abandoned,
    BlackBoxDriver,
    Driver,
    ReplayingDriver,
    ScoringDriver,
    Solved,
)
from logitbench.trial.outcome import Checkpoint, Limits, Outcome, PathRecord, Repeat, Work, total
from logitbench.trial.path_judge import PathJudge, Scores
from logitbench.trial.trial import WARM_UP_STEPS, Contestant, Trial

WARM_UP_POINTS = 3


class Job(NamedTuple):
    """All that one run solved."""

    paths: list[Solved]  # on each fold, or else on all rows
    point: int  # the strength of the final model
    final_fit: Solved | None = None  # of a cross-validation
    scores: list[Scores] | None = None  # of the paths, if it took them to choose the point


class PathTrial(Trial):
    def __init__(
        self, contestant: Contestant, judge: PathJudge, limits: Limits, monitor: Monitor | None = None
    ) -> None:
        super().__init__(contestant, limits, monitor)
        self._judge, self._reference = judge, judge.reference

    def warm_up(self) -> Outcome:
        """The start of one path."""
        limits = replace(self.limits, timeout=self.limits.warm_up_limit, max_iter=WARM_UP_STEPS)
        solver = self.contestant.solver
        with self._run(limits, WARMING_UP) as clock, suppress(Abandoned):
            driver: Driver = BlackBoxDriver(self.contestant, limits, clock, solver.ladder.first)
            if solver.timing == "iterates":
                driver = ScoringDriver(self.contestant, limits, clock, self._judge, ())
            driver.path(self._reference.whole.only(slice(WARM_UP_POINTS)))
        return Outcome("max_iter")

    def replay(self, work: Work) -> Callable[[], Any]:
        """The time of the result also has the cutting of folds, and the preparation of each fit."""
        self.contestant.forget()
        limits = replace(self.limits, timeout=inf)
        driver = self._repeating(work, limits, Clock(self.monitor, inf, inf))
        return lambda: self._job(driver, work.point)

    def gap(self, replayed: Job) -> float:
        return max(float(scores.gaps.max()) for scores in self._scores(replayed))

    def _fit(self, level: float | None, limits: Limits, activity: str) -> Outcome:
        with self._run(limits, activity) as clock:
            driver = BlackBoxDriver(self.contestant, limits, clock, level)
            try:
                job = self._job(driver)
            except Abandoned as end:
                return Outcome(end.status, final=Checkpoint(clock.elapsed, level=level))
        found = self._outcome(job, driver.method, clock.elapsed)
        assert found.final
        return replace(found, final=found.final._replace(level=level))

    def _follow(self, limits: Limits, activity: str, unreliable: Work | None = None) -> Outcome:
        with self._run(limits, activity) as clock:
            too_few = unreliable.steps if unreliable else ()
            driver = ScoringDriver(self.contestant, limits, clock, self._judge, too_few)
            try:
                job = self._job(driver)
            except Abandoned as end:
                return Outcome(end.status, end.reason, time=clock.elapsed)
        found = self._outcome(job, driver.method, clock.elapsed)
        status, reason = driver.shortfall or ("converged", "")
        return replace(found, status=status, reason=reason, steps=tuple(driver.steps))

    def _timed(self, work: Work) -> Repeat:
        with self._run(self.limits, RUNNING) as clock:
            try:
                job = self._job(self._repeating(work, replace(self.limits, timeout=inf), clock), work.point)
            except Abandoned:
                return Repeat([clock.elapsed], inf)
        return Repeat([clock.elapsed], self.gap(job), clock.busy_cores)

    def _checked(self, warm_up: Outcome, found: Outcome) -> Outcome:
        return replace(found, disproves=self._judge.is_disproved)

    def _repeating(self, work: Work, limits: Limits, clock: Clock) -> Driver:
        if self.contestant.is_black_box:
            return BlackBoxDriver(self.contestant, limits, clock, work.level)
        return ReplayingDriver(self.contestant, limits, clock, work.steps)

    def _job(self, driver: Driver, point: int | None = None) -> Job:
        """`point` is the strength that an earlier run of this cross-validation chose."""
        whole, folds = self._reference.whole, self._reference.folds
        if not folds:
            return Job([driver.path(whole)], len(whole.alphas) - 1)
        if own := driver.own_cross_validation(folds, whole.alphas):
            paths, point, final_fit = own
            return Job(paths, point, final_fit)
        paths, scores = [driver.path(fold) for fold in folds], None
        if point is None:
            scores = self._path_scores(paths)
            point = chosen_point(np.array([fold.validation for fold in scores]))
        start = paths[-1].points.w(self.contestant.objective, point)
        return Job(paths, point, driver.last_fit(whole, point, start), scores)

    def _path_scores(self, paths: Sequence[Solved]) -> list[Scores]:
        pairs = zip(self._reference.legs, paths, strict=True)
        return [self._judge.score(leg, path.points) for leg, path in pairs]

    def _scores(self, job: Job) -> list[Scores]:
        """Of each path, and then of the final fit if there is one."""
        scores = job.scores or self._path_scores(job.paths)
        if job.final_fit is None:
            return scores
        return [*scores, self._judge.score(self._reference.whole.at(job.point), job.final_fit.points)]

    def _outcome(self, job: Job, method: str, time: float) -> Outcome:
        scores = self._scores(job)
        of_paths = scores[: len(job.paths)]
        gaps = np.max([path.gaps for path in of_paths], axis=0)
        gaps[job.point] = max(gaps[job.point], scores[-1].gaps[0 if job.final_fit else job.point])
        solved = [*job.paths, job.final_fit] if job.final_fit else job.paths
        final = Checkpoint(
            time,
            total(leg.iterations for leg in solved),
            total(leg.passes for leg in solved),
            cost=float(np.mean([path.costs for path in of_paths])) if gaps.max() < inf else inf,
            gap=float(gaps.max()),
        )
        count = len(gaps)
        record = PathRecord(
            method,
            job.point,
            time=_by_point(job, [leg.time_by_point for leg in solved], count),
            iterations=_by_point(job, [leg.iterations_by_point for leg in solved], count),
            gap=gaps,
            nonzeros=np.mean([path.points.nonzeros for path in job.paths], axis=0),
            changed_features=(
                np.full(count, np.nan) if job.final_fit else self._judge.changed_features(job.paths[0].points)
            ),
            validation=np.array([path.validation for path in of_paths] if job.final_fit else []).reshape(
                -1, count
            ),
        )
        w = self._judge.uncentred(solved[-1].points).w(self._judge.objective, -1)
        return Outcome("converged", final=final, w=w, curve=[final], time=time, path=record)


def _by_point(job: Job, values: Sequence[Sequence[float | None]], count: int) -> Array:
    """The sum over the folds at each strength, with the final fit's at its own. NaN where it is not known."""
    if not values[0]:
        return np.full(count, np.nan)
    summed = np.array(values[: len(job.paths)], float).sum(axis=0)
    if job.final_fit:
        summed[job.point] += np.array(values[-1], float)[0]
    return summed
