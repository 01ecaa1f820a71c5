"""One attempt, which is an entry with a set-up and a seed: a search on each part, and then its repeats."""

from dataclasses import replace
from math import inf
from statistics import median
from typing import Any

from logitbench.contract import Ladder
from logitbench.runner.host.patience import GIVE_UP_SHARE
from logitbench.runner.host.process import GRACE, OWN_WORK_LIMIT, Failure, Overdue, Worker
from logitbench.runner.messages import Attempt, Scored, Settings
from logitbench.trial.clock import RUNNING, WARMING_UP
from logitbench.trial.ladder import FAR, MAX_KILLS, LadderSearch
from logitbench.trial.outcome import Checkpoint, Limits, Outcome, Repeat, Work

MAX_SEARCHES = 6  # of a solver whose repeats keep falling short
COLD_START = 1.0  # seconds that a first run may need beyond the time limit, if it has no long warm-up
OVERRUN_SHARE = 0.25  # of a shortened limit; a fit that ends so soon after it still guides the search
PROGRAM_GRACE = 0.5  # seconds; a program also has to hand over its answer, and is slow to start again
WORST_FIRST = ("crashed", "error", "skipped", "diverged", "timeout", "max_iter", "stalled", "converged")
_ENDS_THE_ROW = ("diverged", "error", "crashed", "skipped")  # the most informative first


class Measurement:
    def __init__(
        self, attempt: Attempt, ladder: Ladder, parts: int, settings: Settings, worker: Worker
    ) -> None:
        self.attempt, self.parts = attempt, parts
        self.outcomes: dict[int, Outcome] = {}  # by part
        self.repeats: list[list[Repeat]] = []  # by repeat and part
        self.output = ""
        self.peak_memory = 0
        self.disproves = False
        self.overran_warm_up = False
        self.long_warm_up = attempt.entry.long_warm_up
        self._ladder, self._settings, self._worker = ladder, settings, worker
        self._limits = settings.limits
        self._timeout = self._limits.timeout  # for all parts together
        self._twins: dict[int, Checkpoint | None] = {}
        self._give_up = inf
        self._searches = 1
        self._was_cut_short = False

    @property
    def status(self) -> str:
        return min((outcome.status for outcome in self.outcomes.values()), key=WORST_FIRST.index)

    @property
    def converged(self) -> bool:
        return len(self.outcomes) == self.parts and self.status == "converged"

    @property
    def is_over(self) -> bool:
        """Whether it ended in a way that more time would not mend."""
        return self.status in _ENDS_THE_ROW

    @property
    def is_timed(self) -> bool:
        """A library's defaults are timed wherever they stop."""
        has_every_fit = sum(found.final is not None for found in self.outcomes.values()) == self.parts
        stopped_by_itself = self.attempt.entry.uses_defaults and self.status == "stalled"
        return self.converged or (stopped_by_itself and has_every_fit)

    @property
    def wants_repeat(self) -> bool:
        return self.is_timed and len(self.repeats) < self._settings.repeats

    @property
    def totals(self) -> list[float]:
        """The time of each repeat."""
        return [sum(part.times[-1] for part in repeat) for repeat in self.repeats]

    @property
    def time(self) -> float:
        """The median repeat's, or before any repeat the search's."""
        return median(self.totals or [self._searched_time])

    @property
    def quickest_time(self) -> float:
        return min([*self.totals, self._searched_time])

    @property
    def _searched_time(self) -> float:
        return sum(outcome.time or 0.0 for outcome in self.outcomes.values())

    @property
    def gap(self) -> float:
        gaps = [outcome.final.gap if outcome.final else None for outcome in self.outcomes.values()]
        return max(inf if gap is None else gap for gap in gaps)

    def rank(self) -> tuple[int, float]:
        """Sorts those that are timed first, by time; then those that ended short, by gap; then the rest."""
        if self.is_timed:
            return 0, self.time
        return (2, _ENDS_THE_ROW.index(self.status)) if self.is_over else (1, self.gap)

    @property
    def is_out_of_reach(self) -> bool:
        return self.status == "timeout" and self.gap > FAR * self._limits.target_gap

    def went_as(self, other: "Measurement") -> bool:
        """Whether the two had the same costs, as far as both went."""
        return all(
            (own.iteration, own.cost) == (others.iteration, others.cost)
            for part in self.outcomes.keys() & other.outcomes.keys()
            for own, others in zip(self.outcomes[part].curve, other.outcomes[part].curve, strict=False)
            if own.level == others.level and self._timeout > max(own.time, others.time)
        )

    def search(self, timeout: float, allowance: float, twin: "Measurement | None" = None) -> None:
        """The parts share one time limit: each has an even share, and then what the others have left over.

        `allowance` is the time past which the run is far behind other solvers.
        `twin` has been searched with the same arithmetic, in another precision or storage.
        """
        self._twins = {part: found.final for part, found in twin.outcomes.items()} if twin else {}
        self._timeout = timeout = min(timeout, allowance, self._limits.timeout)
        self._give_up = GIVE_UP_SHARE * allowance if allowance < self._limits.timeout else inf
        for part in range(self.parts):
            self.outcomes[part] = self._search(part, timeout / self.parts)
            if self._was_cut_short or self.is_over:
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
        timed: list[Repeat] = []
        for part, found in self.outcomes.items():
            try:
                # The search did this work in time, so a busy moment must not cost the row.
                grace = GRACE + found.work.time
                timed.append(self._call("repeat", self.attempt, part, self._limits, found.work, grace=grace))
            except Failure as failure:
                ended = self._failed(failure, self._limits)
                self.outcomes[part] = Outcome(ended.status, f"In a repeat: {ended.reason}", time=ended.time)
                self.repeats.clear()
                return
            self._worker.take_output()  # the search's is enough
            if not (self.attempt.entry.uses_defaults or self._limits.accepts_repeat(timed[-1].gap)):
                self._fell_short(part, timed[-1].gap)
                return
        self.repeats.append(timed)

    def score(self) -> Scored | None:
        """The model with its accuracy and the like, if there is a whole model."""
        finished = [found for found in self.outcomes.values() if found.w is not None and found.final]
        if len(finished) < self.parts or self.gap == inf:
            return None
        iterates, points = [found.w for found in finished], [found.point for found in finished]
        try:
            return self._worker.call("score", iterates, points, within=OWN_WORK_LIMIT)
        except Failure as failure:
            self.output += f"The model could not be scored. {failure.reason}\n{failure.details}"
            return None
        finally:
            self.output += self._worker.take_output()

    def _fell_short(self, part: int, gap: float) -> None:
        self.repeats.clear()
        self._searches += 1
        if self._searches <= MAX_SEARCHES * self.parts:
            self.outcomes[part] = self._search(part, self._limits.timeout, self.outcomes[part].work)
            return
        reason = f"It reached the target, but its repeats did not: the last ended at a gap of {gap:.2g}."
        self.outcomes[part] = Outcome("stalled", reason, time=self.outcomes[part].time)

    def _search(self, part: int, timeout: float, unreliable: Work | None = None) -> Outcome:
        limits = replace(self._limits, timeout=timeout, give_up=inf if unreliable else self._give_up)
        if not self.long_warm_up:
            limits = replace(limits, first_run_timeout=self._timeout + COLD_START)
        fits: list[Checkpoint] = []
        twin = None if unreliable else self._twins.get(part)
        for _ in range(MAX_KILLS + 1):
            try:
                found = self._call(
                    "search",
                    self.attempt,
                    part,
                    limits,
                    self._worker.memory_limit,
                    fits,
                    unreliable,
                    twin,
                    grace=self._grace(timeout),
                )
                self.output += self._worker.take_output()
                self._was_cut_short = False
                self.disproves |= found.disproves
                return found
            except Failure as failure:
                found = self._failed(failure, limits)
                seen = failure.sighting if isinstance(failure, Overdue) else None
            if not (seen and seen.activity == RUNNING and self.attempt.entry.timing == "fit"):
                break
            # One fit was cut short. A cheaper one may still reach the target in time.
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

    def _grace(self, timeout: float) -> float:
        """How long a part may overrun its `timeout`. It may always use the time of all parts."""
        of_other_parts = max(self._timeout - timeout, 0)
        if self._timeout == self._limits.timeout:
            return of_other_parts + GRACE
        if self.attempt.entry.is_program:  # the checks of its clock can take a second fit
            return of_other_parts + self._timeout + PROGRAM_GRACE
        if self.attempt.entry.timing == "fit":
            return of_other_parts + OVERRUN_SHARE * self._timeout
        return of_other_parts + GRACE  # it stops by itself after its step

    def _call(self, method: str, *arguments: object, grace: float) -> Any:
        try:
            return self._worker.call(method, *arguments, within=self._limits.warmup_timeout, grace=grace)
        finally:
            self.peak_memory = max(self.peak_memory, self._worker.peak_memory)

    def _failed(self, failure: Failure, limits: Limits) -> Outcome:
        """The outcome of a run that was cut short, with its curve so far."""
        self.output += self._worker.take_output() + (failure.details or failure.reason + "\n")
        self._was_cut_short = True
        curve = [point for point in failure.points if point.cost is not None]
        found = Outcome(failure.status, failure.reason, curve[-1] if curve else None, None, curve)
        if isinstance(failure, Overdue):
            seen, key, limit = failure.sighting, "warmup_timeout", limits.warmup_timeout
            if seen.activity == RUNNING:
                key, limit = "timeout", limits.timeout
            elif seen.activity == WARMING_UP and limits.first_run_timeout < limit:
                key, limit = "limit", limits.first_run_timeout
            self.overran_warm_up |= seen.activity == WARMING_UP
            found.reason = f"It was {failure.fate} while {seen.activity}, past its {key} of {limit:.3g} s."
            found.time = seen.overdue + limit
        return found
