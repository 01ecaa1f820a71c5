"""One entry's way to its row: a search on each part of the problem, and then its repeats."""

from dataclasses import replace
from math import inf
from typing import Any

from logitbench.contract import Ladder
from logitbench.runner.host.process import OWN_WORK_LIMIT, Failure, Worker
from logitbench.runner.messages import Entry, Settings
from logitbench.trial import Checkpoint, Outcome
from logitbench.trial.clock import RUNNING
from logitbench.trial.ladder import MAX_KILLS, LadderSearch

MAX_SEARCHES = 6  # of a solver whose repeats keep falling short
ROUNDING_ALLOWANCE = 1.001  # threads may add up in another order
_ENDS_THE_ROW = ("skipped", "error", "crashed", "diverged")


class Measurement:
    def __init__(self, entry: Entry, ladder: Ladder, parts: int, settings: Settings, worker: Worker) -> None:
        self.entry, self.parts = entry, parts
        self.outcomes: dict[int, Outcome] = {}  # by part
        self.repeats: list[list[list[float]]] = []  # times by repeat, part and checkpoint
        self.scores: dict[str, float | None] = {}
        self.output = ""
        self.peak_memory = 0
        self._ladder, self._settings, self._worker = ladder, settings, worker
        self._limits = settings.limits
        self._searches = 1
        self._was_killed = False

    @property
    def converged(self) -> bool:
        return sum(outcome.converged for outcome in self.outcomes.values()) == self.parts

    @property
    def wants_repeat(self) -> bool:
        return self.converged and len(self.repeats) < self._settings.repeats

    def search(self) -> None:
        """The parts share one time limit: each has an even share, and then what the others have left over."""
        timeout = self._limits.timeout
        for part in range(self.parts):
            self.outcomes[part] = self._search(part, timeout / self.parts)
            if self._was_killed or self.outcomes[part].status in _ENDS_THE_ROW:
                return
        slow = [part for part, outcome in self.outcomes.items() if outcome.status == "timeout"]
        while 0 < len(slow) < self.parts:
            left = timeout - sum(found.time or 0 for part, found in self.outcomes.items() if part not in slow)
            part = slow.pop()
            self.outcomes[part] = self._search(part, max(left - len(slow) * timeout / self.parts, 0))
            if not self.outcomes[part].converged:
                return

    def repeat(self) -> None:
        """Time every part once. One that ends short of the target voids all repeats, and is charged more."""
        times = []
        for part, found in self.outcomes.items():
            steps = [point.iteration for point in found.curve if point.level is None]
            try:
                timed = self._call("repeat", self.entry, part, self._limits, found.final, steps)
            except Failure as failure:
                ended = self._failed(failure, self._limits.timeout)
                self.outcomes[part] = Outcome(ended.status, f"In a repeat: {ended.reason}", time=ended.time)
                return
            self._worker.take_output()  # the search's is enough
            if not timed.gap <= self._limits.target_gap * ROUNDING_ALLOWANCE:
                self._fell_short(part, timed.gap)
                return
            times.append(timed.times)
        self.repeats.append(times)

    def score(self) -> None:
        """Fill in the model's accuracy and the like, if there is a whole model."""
        iterates = [found.w for found in self.outcomes.values() if found.final and found.final.cost != inf]
        if sum(w is not None for w in iterates) == self.parts:
            try:
                self.scores = self._worker.call("score", iterates, within=OWN_WORK_LIMIT)
            except Failure as failure:
                self.output += f"The model could not be scored. {failure.reason}\n{failure.details}"
            self.output += self._worker.take_output()

    def _fell_short(self, part: int, gap: float) -> None:
        self.repeats.clear()
        self._searches += 1
        if self._searches <= MAX_SEARCHES * self.parts:
            self.outcomes[part] = self._search(part, self._limits.timeout, self.outcomes[part].final)
            return
        reason = f"It reached the target, but its repeats did not: the last ended at a gap of {gap:.2g}."
        self.outcomes[part] = Outcome("stalled", reason, time=self.outcomes[part].time)

    def _search(self, part: int, timeout: float, unreliable: Checkpoint | None = None) -> Outcome:
        limits = replace(self._limits, timeout=timeout)
        fits: list[Checkpoint] = []
        for _ in range(MAX_KILLS + 1):
            arguments = (self.entry, part, limits, self._worker.memory_limit, fits, unreliable)
            try:
                found = self._call("search", *arguments, slack=self._limits.timeout - timeout)
                self.output += self._worker.take_output()
                self._was_killed = False
                return found
            except Failure as failure:
                found, seen = self._failed(failure, timeout), failure.sighting
            if not (seen and seen.activity == RUNNING and self.entry.timing == "fit"):
                break
            # One fit was killed. A cheaper one may still reach the target in time.
            level = int(seen.level) if self._ladder.kind == "iterations" else seen.level
            fits = [
                *found.curve,
                *(fit for fit in fits if fit.cost is None),
                Checkpoint(found.time or 0, level=level),
            ]
            fits = list(dict.fromkeys(fits))
            ladder = LadderSearch(self._ladder, limits, fits, unreliable.level if unreliable else None)
            found = ladder.outcome()
            if not found.converged and ladder.next_level() is None:
                break
        return found

    def _call(self, method: str, *arguments: object, slack: float = 0.0) -> Any:
        try:
            return self._worker.call(method, *arguments, within=self._limits.warmup_timeout, slack=slack)
        finally:
            self.peak_memory = max(self.peak_memory, self._worker.peak_memory)

    def _failed(self, failure: Failure, timeout: float) -> Outcome:
        """The outcome of a run that was cut short, with its curve so far."""
        self.output += self._worker.take_output() + (failure.details or failure.reason + "\n")
        self._was_killed = True
        curve = [point for point in failure.points if point.cost is not None]
        found = Outcome(failure.status, failure.reason, curve[-1] if curve else None, None, curve)
        if seen := failure.sighting:
            key = "timeout" if seen.activity == RUNNING else "warmup_timeout"
            found.reason = (
                f"It was killed while {seen.activity}, past its {key} of {getattr(self._limits, key):.3g} s."
            )
            found.time = seen.overdue + (timeout if seen.activity == RUNNING else self._limits.warmup_timeout)
        return found
