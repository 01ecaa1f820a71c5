"""Measures every solver on one problem, on this host and one at a time. Local and cluster runs share it."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from logitbench.errors import InputError
from logitbench.results.curves import Curve
from logitbench.results.format import FAULTS
from logitbench.runner.host.machine import Host
from logitbench.runner.host.measurement import Measurement
from logitbench.runner.host.process import OWN_WORK_LIMIT, Failure, Worker
from logitbench.runner.host.rows import row_and_curve, sentence
from logitbench.runner.messages import (
    Arrays,
    Assignment,
    Began,
    Emit,
    Entry,
    Finished,
    Inventory,
    Measuring,
    Name,
)
from logitbench.runner.provenance import digest

INTERLEAVED = 48  # entries whose repeats take turns; this bounds memory, and the work that a kill costs
MEMORY_SHARE = 0.8  # of the machine's, for all of its workers, unless the suite sets a limit


def supervise(
    assignment: Assignment, arrays: Arrays, host: Host, emit: Emit, cancelled: Callable[[], bool]
) -> None:
    with host.worker() as worker, host.data(assignment.problem.fingerprint, arrays) as data:
        worker.cancelled, worker.memory_limit = cancelled, float("inf")
        solvers = list(dict.fromkeys(entry.solver for entry in assignment.settings.entries))
        try:
            inventory = worker.set_up("load_plugins", assignment.settings.plugins, solvers)
        except Failure as failure:
            output = worker.take_output()
            raise InputError(
                f"a worker on {host.name} could not start: {failure.reason}\n{output}".strip()
            ) from None
        worker.take_output()
        _Supervisor(assignment, inventory, worker, emit, host.jobs).measure(data, arrays.test is not None)


class _Supervisor:
    def __init__(
        self, assignment: Assignment, inventory: Inventory, worker: Worker, emit: Emit, jobs: int
    ) -> None:
        self._jobs = jobs
        self._assignment, self._inventory, self._worker, self._emit = assignment, inventory, worker, emit
        self._problem, self._settings = problem, settings = assignment.problem, assignment.settings
        self._optimum: dict[str, Any] = {}
        self._paths: set[tuple[float, float]] = set()
        self._accuracy_column = "train_accuracy"
        # A row's signature has two halves: what all rows of a problem must share, and what is its own.
        self._shared_signature = digest(
            problem.fingerprint,
            sorted(problem.strength.items()),
            (problem.fit_intercept, problem.multiclass, problem.seed),
            (settings.limits.target_gap, settings.threads),
        )

    def measure(self, data: Path, has_test_rows: bool) -> None:
        stale, entries = self._plan()
        self._emit(Began(stale, len(entries), self._inventory, self._jobs))
        if not entries:
            return
        if has_test_rows:
            self._accuracy_column = "test_accuracy"
        memory = self._inventory.machine["memory"]
        self._worker.memory_limit = self._settings.memory_limit or MEMORY_SHARE * memory / self._jobs
        try:
            self._certify(data)
        except Failure as failure:
            output = self._worker.take_output() + failure.details
            for entry in entries:
                self._finish_in_error(entry, f"The reference solve failed. {failure.reason}", output)
            return
        for start in range(0, len(entries), INTERLEAVED):
            self._measure(entries[start : start + INTERLEAVED])
        problem = self._problem
        if problem.n_classes == 2 and problem.n_features + problem.fit_intercept == 2:
            self._emit(self._worker.call("grid", list(self._paths), within=OWN_WORK_LIMIT))

    def _plan(self) -> tuple[list[Name], list[Entry]]:
        """Which saved rows no longer stand, and which entries are then missing."""
        assignment, entries = self._assignment, self._settings.entries
        wanted = {entry.name: self._signature(entry) for entry in entries}
        standing = {
            name: row
            for name, row in assignment.saved.items()
            if row.signature.startswith(self._shared_signature)
            and (name not in wanted or (row.signature == wanted[name] and row.status not in FAULTS))
        }
        is_foreign = any(
            row.hardware != self._inventory.machine["hardware"]
            or (assignment.is_retry and row.host != self._inventory.host)
            for row in standing.values()
        )
        if is_foreign and wanted.keys() - standing.keys():  # never rank one machine's times against another's
            standing = {}
        return [name for name in assignment.saved if name not in standing], [
            e for e in entries if e.name not in standing
        ]

    def _signature(self, entry: Entry) -> str:
        settings, inventory = self._settings, self._inventory
        code = (inventory.core_digest, inventory.digests.get(entry.solver))
        limits = (astuple(settings.limits), settings.optimum_timeout, settings.repeats, settings.memory_limit)
        return f"{self._shared_signature}-{digest(entry.name, code, limits)}"

    def _certify(self, data: Path) -> None:
        self._emit(Measuring("the optimum"))
        self._worker.set_up("open_problem", self._problem, data, [])
        arguments = (self._settings.limits.target_gap, self._settings.optimum_timeout, OWN_WORK_LIMIT)
        self._optimum, optima = self._worker.call("certify", *arguments, within=OWN_WORK_LIMIT)
        self._worker.set_up("open_problem", self._problem, data, optima)
        self._worker.take_output()

    def _measure(self, entries: Sequence[Entry]) -> None:
        """Search with each entry; then let those that converged take turns until each has its repeats."""
        waiting: deque[Measurement] = deque()
        for entry in entries:
            if entry.solver not in self._inventory.digests:
                lack = f"Host {self._inventory.host} lacks the plugin that has this solver; install it there."
                self._finish_in_error(entry, " ".join([lack, *self._inventory.faults]))
                continue
            self._emit(Measuring(entry.solver))
            ladder = self._inventory.ladders[entry.solver]
            measurement = Measurement(entry, ladder, self._problem.parts, self._settings, self._worker)
            measurement.search()
            self._requeue_or_finish(measurement, waiting)
        self._emit(Measuring("repeats"))
        while waiting:
            measurement = waiting.popleft()
            measurement.repeat()
            self._requeue_or_finish(measurement, waiting)

    def _requeue_or_finish(self, measurement: Measurement, waiting: deque[Measurement]) -> None:
        if measurement.wants_repeat:
            waiting.append(measurement)
            return
        measurement.score()
        row, curve = row_and_curve(measurement, self._optimum)
        if "accuracy" in curve:  # a killed run leaves no model to score, but its curve knows this much
            row.setdefault(self._accuracy_column, curve["accuracy"][-1])
        if measurement.converged and "w0" in curve:  # a path that oscillates would blow the frame up
            self._paths.update(zip(curve["w0"], curve["w1"], strict=True))  # type: ignore[arg-type]
        self._finish(measurement.entry, row, curve, measurement.output)

    def _finish_in_error(self, entry: Entry, reason: str, output: str = "") -> None:
        self._finish(entry, {"status": "error", "reason": sentence(reason), "repeats": 0}, {}, output)

    def _finish(self, entry: Entry, measured: dict[str, Any], curve: Curve, output: str) -> None:
        problem, settings = self._problem, self._settings
        row = {
            "problem": problem.label,
            "dataset": problem.dataset,
            "n_samples": problem.n_samples,
            "n_features": problem.n_features,
            "n_classes": problem.n_classes,
            "penalty": problem.strength["penalty"],
            "multiclass": problem.multiclass,
            "fit_intercept": problem.fit_intercept,
            "seed": problem.seed,
            "solver": entry.solver,
            "params": entry.params,
            "timing": entry.timing,
            "target_gap": settings.limits.target_gap,
            "timeout": settings.limits.timeout,
            "threads": settings.threads,
            "jobs": self._jobs,
            "host": self._inventory.host,
            "hardware": self._inventory.machine["hardware"],
            "signature": self._signature(entry),
            "certified": False,
            **self._optimum,
            **measured,
        }
        self._emit(Finished(row, curve, output))
