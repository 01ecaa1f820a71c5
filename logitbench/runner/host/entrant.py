"""One entry's way to its row: the choice of its quickest set-up, its other seeds, and its repeats."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import inf
from statistics import median
from time import monotonic

from logitbench.contract import Setup
from logitbench.runner.host.measurement import Measurement
from logitbench.runner.host.patience import GIVE_UP_SHARE
from logitbench.runner.messages import Attempt, Entry

BEHIND = 2.5  # times the best so far, at which a set-up is dropped; its twin in float32 may be twice as quick
LEAST_ALLOWANCE = 0.02  # seconds; a single time that is shorter may be mostly noise
FULL_CHANCES = 2  # storages and methods that a black box may fall behind in before the rest get less time
CLOSE = 2.0  # set-ups within this factor of the best are timed again before one is chosen
PLAY_OFF_ROUNDS = 3
OUT_OF_PLAY = 1.4  # times the leader's median; a set-up that was never quicker than this leaves the play-off
SURE_SECONDS = 0.3  # one time of so long a run is good enough to choose by
CLEAR_GAIN = 1.03  # by less than this, the plainer set-up is kept

Measure = Callable[[Attempt], Measurement]


class Entrant:
    def __init__(self, entry: Entry, setups: Sequence[Setup], seeds: int, measure: Measure) -> None:
        self.entry = entry
        self.draws: list[Measurement] = []  # of the chosen set-up, one for each seed
        self.tried: list[Measurement] = []
        self.search_time = 0.0
        self.allowance = inf
        self._setups, self._seeds, self._measure = list(setups), seeds, measure

    @property
    def wants_repeat(self) -> bool:
        return any(draw.wants_repeat for draw in self.draws)

    @property
    def has_a_repeat(self) -> bool:
        return all(draw.repeats for draw in self.draws if draw.is_timed)

    @property
    def typical(self) -> Measurement:
        """The draw with the median time; of an even number, the slower of the middle two."""
        return sorted(self.draws, key=Measurement.rank)[len(self.draws) // 2]

    def search(self, allowance: float) -> None:
        """No run may take more than `allowance` seconds."""
        began, self.allowance = monotonic(), allowance
        self.draws = [self._quickest_setup()]
        self._draw_other_seeds()
        self.search_time += monotonic() - began

    def repeat(self) -> None:
        first = self.draws[0]
        had_converged = first.converged
        for draw in self.draws:
            if draw.wants_repeat:
                draw.repeat()
        if had_converged and not first.converged and len(self._setups) > 1:  # this set-up is not reliable
            self._setups.remove(first.attempt.setup)
            self.search(self.allowance)

    def _quickest_setup(self) -> Measurement:
        searched: dict[Setup, Measurement] = {}
        best = inf
        for setup in self._setups:
            double = searched.get(replace(setup, dtype="float64"))
            if double and double.is_out_of_reach:  # further off than float32 could make up for
                continue
            earlier = [*searched.values(), *self.tried]
            twin = _twin(setup, earlier) if self._seeds == 1 else None  # seeds are compared by whole searches
            timeout = max(BEHIND * best, LEAST_ALLOWANCE) if best < inf else self._chance(searched)
            measured = self._measure(Attempt(self.entry, setup))
            if any(found.overran_warm_up for found in earlier):
                measured.long_warm_up = False  # it has had one warmup_timeout, and gets no second
            searched[setup] = measured
            measured.search(timeout, self.allowance, twin)
            if measured.converged:
                best = min(best, measured.time)
        self.tried += searched.values()
        close = [found for found in searched.values() if found.converged and found.time <= CLOSE * best]
        if winner := _play_off(close):
            return winner
        unreliable = [found for found in close if not found.converged]
        if 0 < len(unreliable) < len(self._setups):  # the others were dropped for being behind these
            for found in unreliable:
                self._setups.remove(found.attempt.setup)
            return self._quickest_setup()
        return min(searched.values(), key=Measurement.rank)

    def _chance(self, searched: Mapping[Setup, Measurement]) -> float:
        """The time limit of the next set-up, while none has converged. Even the least is enough to win in."""
        behind = {
            (setup.storage, setup.method) for setup, found in searched.items() if found.status == "timeout"
        }
        if self.entry.timing == "fit" and len(behind) >= FULL_CHANCES:
            return GIVE_UP_SHARE * self.allowance
        return self.allowance

    def _draw_other_seeds(self) -> None:
        first = self.draws[0]
        for draw in range(1, 1 if first.is_over else self._seeds):
            measured = self._measure(first.attempt._replace(draw=draw))
            measured.search(inf, self.allowance)
            self.tried.append(measured)
            if draw == 1 and measured.went_as(first):  # it makes no use of the seed
                return
            self.draws.append(measured)


def _twin(setup: Setup, earlier: Sequence[Measurement]) -> Measurement | None:
    """A search that shows at which level to start: one that converged, or else one that ran out of time."""
    twins = [found for found in earlier if _are_twins(found.attempt.setup, setup)]
    if converged := [found for found in twins if found.converged]:
        return converged[0]
    for found in twins:
        other = found.attempt.setup
        # A level at which the twin fell short must be one at which this set-up falls short too.
        is_as_exact = other.dtype != "float32" and other.ends_along_path == setup.ends_along_path
        if found.status == "timeout" and is_as_exact:
            return found
    return None


def _are_twins(one: Setup, other: Setup) -> bool:
    """Whether the two take the same steps but for rounding, and so need the same tolerance."""
    return one.method == other.method and (one.storage == "centred") == (other.storage == "centred")


def _still_in_play(contenders: list[Measurement]) -> list[Measurement]:
    reliable = [found for found in contenders if found.converged]
    leading = min((found.time for found in reliable), default=inf)
    return [found for found in reliable if found.quickest_time <= OUT_OF_PLAY * leading]


def _play_off(contenders: list[Measurement]) -> Measurement | None:
    """The quickest. These times only choose it: its row has repeats of its own, free of the winner's luck."""
    if len(contenders) > 1 and min(found.time for found in contenders) < SURE_SECONDS:
        for _ in range(PLAY_OFF_ROUNDS):
            for found in contenders:
                if found.converged:
                    found.repeat()
            contenders = _still_in_play(contenders)
            if len(contenders) < 2:
                break
    times = {found: median(found.totals or [found.time]) for found in contenders if found.converged}
    for found, time in times.items():
        if time <= CLEAR_GAIN * min(times.values()):
            found.repeats.clear()
            return found
    return None
