"""Checks the time that a program reports against the round trip of the request."""

from contextlib import suppress
from pathlib import Path

from logitbench.programs.errors import ProgramError

LATENCY = 2.5e-4  # seconds for a request and its answer to cross the pipes and be parsed
LEEWAY = 0.05  # the share of a round trip that a program may leave out of its own time

# A report is doubted if it is longer than the round trip, or far shorter.
LEAST_SHARE, RESOLUTION = 0.75, 1e-3
# A busy machine delays some answers. A clock is wrong once the doubts, with none cleared, reach either limit.
MOST_DOUBTS, MOST_UNEXPLAINED = 30, 1.0


def seconds_queued(pid: int) -> float:
    """How long this thread and the program have waited for a processor so far. Only Linux tells."""
    with suppress(OSError):
        statistics = (Path("/proc", who, "schedstat").read_bytes() for who in ("thread-self", str(pid)))
        return sum(int(line.split()[1]) for line in statistics) / 1e9
    return 0.0


class ClockCheck:
    def __init__(self) -> None:
        self.doubts = 0  # in a row
        self._unexplained = 0.0

    def charge(self, reported: float, round_trip: float, queued: float = 0.0) -> float:
        """The program's own time, but never much less than the round trip and never more.

        `queued` is the part of the round trip that other processes took, which is not held against it.
        """
        busy = round_trip - queued
        if 0 < reported <= round_trip + RESOLUTION and reported >= LEAST_SHARE * busy - 2 * LATENCY:
            self.doubts, self._unexplained = 0, 0.0
        else:
            self.doubts += 1
            self._unexplained += max(busy - reported, reported - round_trip, 0.0)
        is_impossible = not 0 <= reported < round_trip + MOST_UNEXPLAINED
        if is_impossible or self.doubts >= MOST_DOUBTS or self._unexplained > MOST_UNEXPLAINED:
            raise ProgramError(
                f"the program's clock is wrong: it reported {reported:.3g} s for a request "
                f"that took {round_trip:.3g} s"
            )
        return min(max(reported, (1 - LEEWAY) * busy - LATENCY), round_trip)
