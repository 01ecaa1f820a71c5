"""Hands a suite's problems to a backend, and saves each row as it comes. Only this writes to the folder."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from logitbench.errors import InputError
from logitbench.results import CostGrid
from logitbench.results.format import Key
from logitbench.results.paths import ReferencePath
from logitbench.results.writing import ResultsWriter
from logitbench.runner.coordinator.backend import Backend, Ended, Lost, News
from logitbench.runner.coordinator.display import Display
from logitbench.runner.coordinator.inputs import Inputs
from logitbench.runner.coordinator.record import with_host
from logitbench.runner.messages import (
    Assignment,
    Began,
    Disproved,
    Finished,
    Measuring,
    Name,
    Problem,
    Saved,
    Settings,
)
from logitbench.tasks.spec import Arrays

MAX_LOSSES = 5  # of the host under one problem
RECORD_GROWTH = 1.1  # run.json is written whole, so not for every one of thousands of data sets


class Coordinator:
    def __init__(
        self,
        settings: Settings,
        backend: Backend,
        writer: ResultsWriter,
        run: dict[str, Any],
        inputs: Inputs,
        display: Display,
    ) -> None:
        self._settings, self._backend, self._writer = settings, backend, writer
        self._run, self._inputs, self._display = run, inputs, display
        self._running: dict[str, tuple[Assignment, Arrays]] = {}
        self._lost: list[tuple[Problem, Arrays]] = []
        self._losses: Counter[str] = Counter()
        self._saved: defaultdict[str, dict[Name, Saved]] = defaultdict(dict)
        self._counted: Counter[str] = Counter()
        for row in writer.rows():
            self._remember(row)

    def run(self) -> None:
        """Measure whatever is missing. However this ends, every row that has come in is saved."""
        labels = self._inputs.labels
        problems = {label: i for i, label in enumerate(dict.fromkeys([*self._saved, *labels]))}
        names = chain(*self._saved.values(), (entry.name for entry in self._settings.entries))
        solvers = {name: i for i, name in enumerate(dict.fromkeys(names))}

        def position(key: Key) -> tuple[int, int]:
            return problems[key[0]], solvers[key[1:]]

        try:
            with self._display.progress(len(labels) * len(self._settings.entries)):
                self._work_through(iter(self._inputs))
        except BaseException:
            self._backend.close()
            with suppress(OSError):  # the disk may be full, and the folder opens as it is
                while news := self._backend.news(wait=0):
                    if not isinstance(news[1], Ended):
                        self._hear(news)
                self._save_datasets()
                self._writer.finish(position)
            raise
        self._backend.close()
        self._save_datasets()
        self._writer.finish(position)

    def _work_through(self, pending: Iterator[tuple[Problem, Arrays]]) -> None:
        is_exhausted = False
        while self._running or self._lost or not is_exhausted:
            # Data is read only when there is room for it, so that reading never disturbs a lone timing.
            if (self._lost or not is_exhausted) and self._backend.has_room():
                if following := self._lost.pop() if self._lost else next(pending, None):
                    self._submit(*following)
                else:
                    is_exhausted = True
            elif news := self._backend.news():
                self._hear(news)
            elif not self._backend.jobs:
                self._display.update("waiting for a Dask worker")

    def _submit(self, problem: Problem, arrays: Arrays) -> None:
        label = problem.label
        assignment = Assignment(
            problem, self._settings, dict(self._saved[label]), is_retry=label in self._losses
        )
        self._running[label] = assignment, arrays
        if len(self._inputs.records) > RECORD_GROWTH * len(self._run["datasets"]):
            self._save_datasets()
        self._backend.submit(assignment, arrays)

    def _save_datasets(self) -> None:
        """Add those that have been read since the run began."""
        self._run = self._run | {"datasets": self._run["datasets"] | self._inputs.records}
        self._writer.save_run(self._run)

    def _hear(self, news: News) -> None:
        label, event = news
        match event:
            case Began():
                self._begin(label, event)
            case Measuring(activity):
                self._display.update(f"{label}: {activity}")
            case Finished(row, curve, output, arrays):
                self._writer.add(row, curve, output, arrays)
                self._remember(row)
                self._count(label, 1)
                if row["status"] == "converged" and arrays and label in self._inputs.meshes:
                    plane = self._inputs.meshes.pop(label).scored(arrays["coef"], arrays["intercept"])
                    self._writer.save_plane(label, plane)
            case CostGrid():
                self._writer.save_grid(label, event)
            case ReferencePath():
                names = self._inputs.coefficient_names(label, event.names)
                self._writer.save_path(label, event._replace(names=names))
            case Disproved(solver):
                self._writer.amend(label, {"certified": False})
                self._display.say(
                    f"{label}: {solver} reached a cost below the proven lower bound, so the problem is not "
                    "certified. Please report this."
                )
            case Ended(error):
                del self._running[label], self._saved[label]
                if error:
                    raise error
            case Lost():
                assignment, rows = self._running.pop(label)
                self._losses[label] += 1
                if self._losses[label] > MAX_LOSSES:
                    raise InputError(f"the cluster lost {MAX_LOSSES} workers while they ran {label}")
                self._lost.append((assignment.problem, rows))

    def _begin(self, label: str, began: Began) -> None:
        if began.stale:
            self._writer.supersede({(label, *name) for name in began.stale})
            for name in began.stale:
                del self._saved[label][name]
            self._display.superseded(label, began.stale, {entry.name for entry in self._settings.entries})
        self._count(label, len(self._settings.entries) - began.to_do - self._counted[label])
        run = with_host(self._run, began)
        if began.to_do and run != self._run:
            self._writer.save_run(run)
            self._run = run

    def _count(self, label: str, rows: int) -> None:
        self._counted[label] += rows
        self._display.update(finished=rows)

    def _remember(self, row: dict[str, Any]) -> None:
        saved = Saved(*(row.get(name, "") for name in Saved._fields))
        self._saved[row["problem"]][row["solver"], row["params"]] = saved
