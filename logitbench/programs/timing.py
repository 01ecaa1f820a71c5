"""Checks the time that a program reports against the round trip of the request."""

from logitbench.programs.errors import ProgramError

LATENCY = 2.5e-4  # seconds for a request and its answer to cross the pipes and be parsed
LEEWAY = 0.05  # the share of a round trip that a program may leave out of its own time

# A report is doubted if it is longer than the round trip, or far shorter.
LEAST_SHARE, RESOLUTION = 0.75, 1e-3
# A busy machine delays some answers. A clock is wrong once the doubts, with none cleared, reach either limit.
MOST_DOUBTS, MOST_UNEXPLAINED = 30, 1.0


class ClockCheck:
    def __init__(self) -> None:
        self.doubts = 0  # in a row
        self._unexplained = 0.0

    def charge(self, reported: float, round_trip: float) -> float:
        """The program's own time, but never much less than the round trip and never more."""
        if 0 < reported <= round_trip + RESOLUTION and reported >= LEAST_SHARE * round_trip - 2 * LATENCY:
            self.doubts, self._unexplained = 0, 0.0
        else:
            self.doubts += 1
            self._unexplained += abs(round_trip - reported)
        is_impossible = not 0 <= reported < round_trip + MOST_UNEXPLAINED
        if is_impossible or self.doubts >= MOST_DOUBTS or self._unexplained > MOST_UNEXPLAINED:
            raise ProgramError(
                f"the program's clock is wrong: it reported {reported:.3g} s for a request "
                f"that took {round_trip:.3g} s"
            )
        return min(max(reported, (1 - LEEWAY) * round_trip - LATENCY), round_trip)
