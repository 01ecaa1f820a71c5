"""Measures every solver on one problem, on this host and one at a time. Local and cluster runs share it."""

from collections import deque
from collections.abc import Callable, Sequence
from math import inf
from pathlib import Path
from typing import Any

from logitbench.errors import InputError
from logitbench.runner.host.crew import Crew
from logitbench.runner.host.entrant import Entrant
from logitbench.runner.host.machine import Host
from logitbench.runner.host.measurement import Measurement
from logitbench.runner.host.patience import Patience
from logitbench.runner.host.process import OWN_WORK_LIMIT, Failure, Worker
from logitbench.runner.host.rows import finished, known_columns, sentence
from logitbench.runner.host.signatures import Signatures
from logitbench.runner.messages import (
    Assignment,
    Attempt,
    Began,
    Disproved,
    Emit,
    Entry,
    Finished,
    Measuring,
    Place,
)
from logitbench.tasks.spec import Arrays

INTERLEAVED = 48  # entries whose repeats take turns; this bounds memory, and the work that a kill costs
MEMORY_SHARE = 0.8  # of the machine's, for all of its workers, unless the suite sets a limit


def supervise(
    assignment: Assignment, arrays: Arrays, host: Host, emit: Emit, cancelled: Callable[[], bool]
) -> None:
    with host.crew() as crew, host.data(assignment.problem.fingerprint, arrays) as data:
        supervisor = _Supervisor(assignment, crew, emit, host.jobs)
        supervisor.start_workers(host.name, cancelled)
        supervisor.measure(data, arrays.test is not None)


class _Supervisor:
    def __init__(self, assignment: Assignment, crew: Crew, emit: Emit, jobs: int) -> None:
        self._assignment, self._crew, self._emit, self._jobs = assignment, crew, emit, jobs
        self._problem, self._settings = assignment.problem, assignment.settings
        self._home = Place(self._settings.threads)  # where the optimum is found
        self._inventories = crew.inventories
        self._signatures = Signatures(assignment, self._inventories, self._home)
        self._optimum: dict[str, Any] = {}
        self._alphas: Any = None  # of a path
        self._trajectories: set[tuple[float, float]] = set()
        self._patience = Patience(self._settings.stop_behind, self._settings.limits.timeout)
        self._accuracy_column = "train_accuracy"

    def start_workers(self, host: str, cancelled: Callable[[], bool]) -> None:
        solvers: dict[Place, dict[tuple[str, str], None]] = {self._home: {}}
        for entry in self._settings.entries:
            solvers.setdefault(entry.place, {})[entry.solver, entry.env] = None
        workers = {place: self._crew.worker(place) for place in solvers}  # so that they import side by side
        for place, worker in workers.items():
            worker.cancelled, worker.memory_limit = cancelled, inf
            try:
                worker.set_up("load_plugins", self._settings.plugins, list(solvers[place]))
                if place not in self._inventories:
                    self._inventories[place] = worker.call("inventory", within=OWN_WORK_LIMIT)
            except Failure as failure:
                advice = (
                    f" Is this version of logitbench installed for {place.python}?" if place.python else ""
                )
                message = (
                    f"a worker on {host} could not start: {failure.reason}{advice}\n{worker.take_output()}"
                )
                raise InputError(message.strip()) from None
            worker.take_output()

    def measure(self, data: Path, has_test_rows: bool) -> None:
        stale, entries = self._signatures.plan()
        home = self._inventories[self._home]
        packages = {e.env: self._inventories[e.place].packages for e in entries if e.place.python}
        self._emit(Began(stale, len(entries), home, packages, self._jobs))
        if not entries:
            return
        if has_test_rows:
            self._accuracy_column = "test_accuracy"
        for place in self._inventories:
            share = MEMORY_SHARE * home.machine["memory"] / self._jobs
            self._crew.worker(place).memory_limit = self._settings.memory_limit or share
        worker = self._crew.worker(self._home)
        try:
            self._certify(worker, data, {entry.place for entry in entries})
        except Failure as failure:
            output = worker.take_output() + failure.details
            for entry in entries:
                self._finish_unmeasured(
                    entry, "error", f"The reference solve failed. {failure.reason}", output
                )
            return
        spec = self._problem.spec
        if spec.penalty.path:
            path = worker.call("reference_path", within=OWN_WORK_LIMIT)
            self._alphas = path.alphas
            self._emit(path)
        for start in range(0, len(entries), INTERLEAVED):
            self._measure(entries[start : start + INTERLEAVED])
        parameters = self._problem.n_features + 1 if spec.fit_intercept else self._problem.n_features
        if spec.n_classes == 2 and parameters == 2 and not spec.penalty.path:
            self._emit(worker.call("grid", list(self._trajectories), within=OWN_WORK_LIMIT))

    def _certify(self, worker: Worker, data: Path, places: set[Place]) -> None:
        self._emit(Measuring("the optimum"))
        settings, spec = self._settings, self._problem.spec
        worker.set_up("open_problem", spec, data, None)
        self._optimum, references = worker.call(
            "certify",
            settings.limits.target_gap,
            settings.optimum_timeout,
            OWN_WORK_LIMIT,
            within=OWN_WORK_LIMIT,
        )
        for place in places | {self._home}:
            self._crew.worker(place).set_up("open_problem", spec, data, references)
            self._crew.worker(place).take_output()

    def _measure(self, entries: Sequence[Entry]) -> None:
        """Search with each entry; then let those that converged take turns until each has its repeats."""
        waiting: deque[Entrant] = deque()
        put_off = []
        for entry in entries:
            if entrant := self._enter(entry):
                self._search(entrant, self._patience.first_allowance(entry))
                if self._deserves_longer(entrant):
                    put_off.append(entrant)
                else:
                    self._requeue_or_finish(entrant, waiting)
        turns = deque(sorted(put_off, key=lambda entrant: entrant.typical.gap))
        while turns:
            entrant = turns.popleft()
            if self._deserves_longer(entrant):
                self._search(entrant, self._patience.next_allowance(entrant.entry, entrant.allowance))
                turns.append(entrant)
            else:
                self._requeue_or_finish(entrant, waiting)
        self._emit(Measuring("repeats"))
        while waiting:
            entrant = waiting.popleft()
            entrant.repeat()
            self._requeue_or_finish(entrant, waiting)

    def _enter(self, entry: Entry) -> Entrant | None:
        """None if the entry cannot run; its row then says why."""
        inventory, worker = self._inventories[entry.place], self._crew.worker(entry.place)
        facts = inventory.solvers.get((entry.solver, entry.env))
        if facts is None:
            where = f"The environment {entry.env}" if entry.place.python else f"Host {inventory.host}"
            lack = f"{where} lacks the plugin that has this solver; install it there."
            self._finish_unmeasured(entry, "error", " ".join([lack, *inventory.faults]))
            return None
        try:
            setups = worker.call(
                "setups", entry, within=self._settings.limits.warmup_timeout + OWN_WORK_LIMIT
            )
        except Failure as failure:
            self._finish_unmeasured(
                entry, failure.status, failure.reason, worker.take_output() + failure.details
            )
            return None
        if isinstance(setups, str):
            self._finish_unmeasured(entry, "skipped", setups)
            return None

        def measurement(attempt: Attempt) -> Measurement:
            return Measurement(attempt, facts.ladder, self._problem.spec.parts, self._settings, worker)

        return Entrant(entry, setups, self._settings.solver_seeds, measurement)

    def _search(self, entrant: Entrant, allowance: float) -> None:
        self._emit(Measuring(entrant.entry.solver))
        entrant.search(allowance if allowance < self._settings.limits.timeout else inf)
        if entrant.typical.converged:
            self._patience.note(entrant.entry, entrant.typical.time)

    def _deserves_longer(self, entrant: Entrant) -> bool:
        due = min(self._patience.least_allowance(entrant.entry), self._settings.limits.timeout)
        return (
            entrant.allowance < due
            and any(found.status == "timeout" for found in entrant.tried)
            and not entrant.typical.converged
        )

    def _requeue_or_finish(self, entrant: Entrant, waiting: deque[Entrant]) -> None:
        if self._optimum["certified"] and any(measured.disproves for measured in entrant.tried):
            self._optimum["certified"] = False
            self._emit(Disproved(entrant.entry.solver))
        typical = entrant.typical
        is_far_behind = entrant.has_a_repeat and typical.time > self._patience.allowance(entrant.entry)
        if entrant.wants_repeat and not is_far_behind:
            waiting.append(entrant)
            return
        result = finished(entrant, self._columns(entrant.entry), self._alphas)
        curve = result.curve
        if "accuracy" in curve:  # a killed run leaves no model to score, but its curve knows this much
            result.row.setdefault(self._accuracy_column, curve["accuracy"][-1])
        if typical.converged and "w0" in curve:  # a path that oscillates would blow the frame up
            self._trajectories.update(zip(curve["w0"], curve["w1"], strict=True))  # type: ignore[arg-type]
        self._emit(result)

    def _finish_unmeasured(self, entry: Entry, status: str, reason: str, output: str = "") -> None:
        row = self._columns(entry) | {"status": status, "reason": sentence(reason), "repeats": 0}
        self._emit(Finished(row, {}, output))

    def _columns(self, entry: Entry) -> dict[str, Any]:
        known = known_columns(self._assignment, entry, self._inventories[entry.place])
        return known | {"jobs": self._jobs, "signature": self._signatures.of(entry), **self._optimum}
