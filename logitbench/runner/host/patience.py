"""How long a run may take when a suite sets `stop_behind`."""

from math import inf

from logitbench.runner.messages import Entry

LEAST_PATIENCE = 0.25  # seconds; no run is stopped as hopeless sooner
GIVE_UP_SHARE = 0.4  # of its allowance, after which a black box that is far from the target is stopped
LEAST_FACTOR = 3.0  # with its GIVE_UP_SHARE, this still lets a run show that it is the fastest
FIRST_LOOK = 0.1  # of the time limit, for a run that has nobody to be behind yet
LOOK_GROWTH = 3.5  # from one look to the next; the third has the whole time limit


class Patience:
    """A peer is held only against other peers, so the fastest of them is always measured."""

    def __init__(self, factor: float | None, timeout: float) -> None:
        self._factor, self._timeout = factor, timeout
        self._best_times: dict[bool, float] = {}  # of the peers, and of all other solvers

    def allowance(self, entry: Entry) -> float:
        """Seconds, past which a run is far behind."""
        return inf if self._factor is None else max(self._factor * self._best(entry), LEAST_PATIENCE)

    def least_allowance(self, entry: Entry) -> float:
        """A run that was stopped with less than this must be tried again."""
        return inf if self._factor is None else LEAST_FACTOR * self._best(entry)

    def first_allowance(self, entry: Entry) -> float:
        """A slow solver that comes early is put off until the quick ones have set a time to beat."""
        if self._factor is None or entry.uses_defaults:
            return inf
        allowance = self.allowance(entry)
        return allowance if allowance < inf else max(FIRST_LOOK * self._timeout, LEAST_PATIENCE)

    def next_allowance(self, entry: Entry, last: float) -> float:
        """Until there is a time to beat, all get longer by turns, so that a quick one sets it."""
        allowance = self.allowance(entry)
        return allowance if allowance < inf else LOOK_GROWTH * last

    def _best(self, entry: Entry) -> float:
        return self._best_times.get(entry.role == "peer", inf)

    def note(self, entry: Entry, time: float) -> None:
        """A run has reached the target."""
        if not entry.uses_defaults:
            is_peer = entry.role == "peer"
            self._best_times[is_peer] = min(self._best_times.get(is_peer, inf), time)
