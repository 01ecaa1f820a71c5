"""A stopwatch that runs only for the solver, and tells a monitor how long it may."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from logitbench.trial.outcome import Checkpoint


class Monitor:
    """Hears what a trial is doing. Only another process can stop native code, so this one does nothing."""

    def allow(self, seconds: float, activity: str) -> None:
        """What starts now should be over within `seconds`."""

    def fitting(self, level: float) -> None:
        """A black box is about to be fitted at this level."""

    def record(self, point: Checkpoint) -> None:
        """One more point of the curve."""

    def restart(self) -> None:
        """The points so far were a rehearsal."""


RUNNING, WARMING_UP, COMPILING, OFF_CLOCK = ACTIVITIES = (
    "running",
    "warming up",
    "compiling",
    "being set up",
)


class Clock:
    """Adds up the time between each `start` and `stop`, less what numba spends on its kernels."""

    def __init__(
        self, monitor: Monitor, limit: float, off_clock_limit: float, activity: str = RUNNING
    ) -> None:
        self.elapsed = 0.0
        self.pauses: list[tuple[float, float]] = []  # when each compilation began, and how long it took
        self._monitor, self._activity = monitor, activity
        self._limit, self._off_clock_limit = limit, off_clock_limit
        self._started: float | None = None
        self._compiling_since = 0.0
        self._depth = 0

    def start(self) -> None:
        self._monitor.allow(self._limit - self.elapsed, self._activity)
        self._started = perf_counter()

    def stop(self) -> float:
        now = perf_counter()
        if self._started is not None:
            self.elapsed += now - self._started
        self._started = None
        self._monitor.allow(self._off_clock_limit, OFF_CLOCK)
        return self.elapsed

    @contextmanager
    def ignoring_compilation(self) -> Iterator["Clock"]:
        from numba.core import event

        event.Listener.register(Clock)  # not a base class, so that only a process that solves imports numba
        listener: Any = self
        event.register("numba:compiler_lock", listener)
        try:
            self.stop()
            yield self
        finally:
            event.unregister("numba:compiler_lock", listener)
            self.stop()

    def notify(self, event: Any) -> None:
        """Called by numba as it takes and gives back its compiler lock, which it does recursively."""
        self._depth += 1 if event.is_start else -1
        if self._started is None or self._depth != int(event.is_start):
            return
        now = perf_counter()
        if event.is_start:
            self._compiling_since = now
            self._monitor.allow(self._off_clock_limit - sum(length for _, length in self.pauses), COMPILING)
        else:
            self.pauses.append((self._compiling_since, now - self._compiling_since))
            self._started += now - self._compiling_since
            self._monitor.allow(self._limit - self.elapsed - (now - self._started), self._activity)
