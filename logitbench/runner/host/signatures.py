"""Which of a problem's saved rows still stand. A row's signature digests all that its time depends on."""

from collections.abc import Mapping
from dataclasses import astuple

from logitbench.results.format import FAULTS
from logitbench.runner.messages import Assignment, Entry, Inventory, Name, Place
from logitbench.runner.provenance import digest


class Signatures:
    """A signature has two halves: what all rows of a problem must share, and what is the row's own."""

    def __init__(self, assignment: Assignment, inventories: Mapping[Place, Inventory], home: Place) -> None:
        self._assignment, self._inventories, self._home = assignment, inventories, home
        settings, spec = assignment.settings, assignment.problem.spec
        shared: list[object] = [
            assignment.problem.fingerprint,
            sorted(spec.penalty.strength.items()),
            (spec.fit_intercept, spec.multiclass, spec.seed),
            (settings.limits.target_gap, settings.threads),
        ]
        if spec.penalty.path or spec.start:
            shared.append((spec.penalty.path, spec.penalty.folds, spec.start))
        self._shared = digest(*shared)

    def of(self, entry: Entry) -> str:
        settings, inventory = self._assignment.settings, self._inventories[entry.place]
        facts = inventory.solvers.get((entry.solver, entry.env))
        code = (inventory.core_digest, facts and facts.digest)
        limits = (
            astuple(settings.limits),
            settings.optimum_timeout,
            settings.memory_limit,
            settings.stop_behind,
        )
        runs = (settings.repeats, settings.solver_seeds)
        return f"{self._shared}-{digest(entry.name, entry.label, code, limits, runs)}"

    def plan(self) -> tuple[list[Name], list[Entry]]:
        """The saved rows that no longer stand, and the entries that are then missing."""
        saved, entries = self._assignment.saved, self._assignment.settings.entries
        here, planned = self._inventories[self._home], {entry.name: entry for entry in entries}
        standing = {
            name: row
            for name, row in saved.items()
            if row.signature.startswith(self._shared)
            and (
                name not in planned or (row.signature == self.of(planned[name]) and row.status not in FAULTS)
            )
        }
        is_foreign = any(
            row.hardware != here.machine["hardware"] or (self._assignment.is_retry and row.host != here.host)
            for row in standing.values()
        )
        if (
            is_foreign and planned.keys() - standing.keys()
        ):  # never rank one machine's times against another's
            standing = {}
        stale = [name for name in saved if name not in standing]
        return stale, [entry for entry in entries if entry.name not in standing]
