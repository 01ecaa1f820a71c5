"""Runs a program's job in the ways that the harness runs a solver, and puts the answers in its terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import accumulate, islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from scipy import sparse

from logitbench.contract import CrossValidation, Fit, PathFit
from logitbench.contract.solvers import Level, Visit
from logitbench.programs.errors import ProgramError

if TYPE_CHECKING:
    from logitbench.problem import Array, Objective
    from logitbench.programs.job import Job

Answer = TypeVar("Answer", Fit, PathFit, CrossValidation)


class Call(Generic[Answer]):
    """A black box that is ready to fit at any level."""

    def __init__(self, job: Job, read: Callable[[Job], Answer]) -> None:
        self._job = job
        self._read: Callable[[Job], Answer] = read
        self._level: Level = None
        self._seconds = 0.0

    def __call__(self, level: Level) -> Answer:
        timed = self._job.fit(level)
        self._level, self._seconds = level, timed.seconds
        if len(timed.counts) > 1:
            self._job.objective.count_passes(timed.counts[1])
        iterations = int(timed.counts[0]) if timed.counts else None
        return self._read(self._job)._replace(iterations=iterations, seconds=timed.seconds)

    def seconds_when_warm(self) -> float:
        """Of the latest fit."""
        return self._job.seconds_when_warm(self._level, self._seconds)


def read_fit(job: Job) -> Fit:
    return Fit(_latest_w(job))


def read_path(job: Job) -> PathFit:
    return _as_path(job.fetch()[0], job.objective)


def read_cross_validation(job: Job) -> CrossValidation:
    assert job.alphas is not None
    length = len(job.alphas)
    iterates, chosen = job.fetch()
    if not chosen.isdecimal() or int(chosen) >= length:
        raise ProgramError(f"the program answered 'ok {chosen}'; expected the chosen strength's index")
    final = iterates.shape[0] - 1
    paths = [_as_path(iterates[first : first + length], job.objective) for first in range(0, final, length)]
    return CrossValidation(paths, int(chosen), _dense_row(iterates, final))


def stream(job: Job, visit: Visit) -> None:
    for seconds in accumulate(_step_times(job)):
        if visit(Fit(_latest_w(job), seconds=seconds)):
            return


def replay(job: Job, steps: int, visit: Visit) -> None:
    """Show the last iterate with the time of each step. Writing the others would cool the caches."""
    times = list(accumulate(islice(_step_times(job), steps)))
    if times:
        w = _latest_w(job)
        for seconds in times:
            visit(Fit(w, seconds=seconds))


def _step_times(job: Job) -> Iterator[float]:
    program = job.load()
    while timed := program.timed("step", may_end=True):
        if timed.counts:
            job.objective.count_passes(timed.counts[0])
        yield timed.seconds


def _latest_w(job: Job) -> Array:
    return _dense_row(job.fetch()[0], 0)


def _dense_row(iterates: Any, index: int) -> Array:
    return iterates[[index]].toarray()[0] if sparse.issparse(iterates) else iterates[index]


def _as_path(iterates: Any, objective: Objective) -> PathFit:
    """The coefficients stay sparse if they were."""
    coefs, intercepts = iterates[:, : objective.n_coefficients], iterates[:, objective.n_coefficients :]
    return PathFit(coefs, intercepts.toarray() if sparse.issparse(intercepts) else intercepts)
