"""A stopwatch that runs only for the solver, and tells a monitor how long it may."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter, process_time
from typing import Any

from logitbench.trial import imports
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
        """The points so far were a warm-up."""


RUNNING, WARMING_UP, COMPILING, OFF_CLOCK = ACTIVITIES = (
    "running",
    "warming up",
    "compiling or importing",
    "being set up",
)

# The system adds up the time of other threads only at each tick of its scheduler.
PROCESSOR_TICK = 0.016


class Clock:
    """Adds up the time between each `start` and `stop`, less first imports and numba's compilation."""

    def __init__(
        self, monitor: Monitor, limit: float, off_clock_limit: float, activity: str = RUNNING
    ) -> None:
        self.elapsed = 0.0
        self.pauses: list[tuple[float, float]] = []  # when each began, and how long it took
        self._monitor, self._activity = monitor, activity
        self._limit, self._off_clock_limit = limit, off_clock_limit
        self._started: float | None = None
        self._paused_since = 0.0
        self._depth = 0
        self._processor_began = self._processor_time = self._wall_time = 0.0

    def start(self) -> None:
        self._monitor.allow(self._limit - self.elapsed, self._activity)
        self._processor_began = process_time()
        self._started = perf_counter()

    def stop(self) -> float:
        now = perf_counter()
        if self._started is not None:
            self.elapsed += now - self._started
            self._wall_time += now - self._started
            self._processor_time += process_time() - self._processor_began
        self._started = None
        self._monitor.allow(self._off_clock_limit, OFF_CLOCK)
        return self.elapsed

    @property
    def paused(self) -> float:
        return sum(length for _, length in self.pauses)

    @property
    def busy_cores(self) -> float | None:
        """This process's processor time for each second on the clock."""
        is_known = self._wall_time > PROCESSOR_TICK and not self.pauses
        return self._processor_time / self._wall_time if is_known else None

    @contextmanager
    def ignoring_compilation(self) -> Iterator["Clock"]:
        from numba.core import event

        event.Listener.register(Clock)  # not a base class, so that only a process that solves imports numba
        listener: Any = self
        event.register("numba:compiler_lock", listener)
        imports.listeners.append(self)
        try:
            self.stop()
            yield self
        finally:
            imports.listeners.remove(self)
            event.unregister("numba:compiler_lock", listener)
            self.stop()

    def notify(self, event: Any) -> None:
        """Called by numba as it takes and gives back its compiler lock."""
        if event.is_start:
            self.pause()
        else:
            self.resume()

    def pause(self) -> None:
        self._depth += 1  # imports and compilations nest
        if self._depth == 1 and self._started is not None:
            self._paused_since = perf_counter()
            self._monitor.allow(self._off_clock_limit - self.paused, COMPILING)

    def resume(self, is_free: bool = True) -> None:
        self._depth -= 1
        if self._depth or self._started is None:
            return
        now = perf_counter()
        if is_free:
            since = max(self._paused_since, self._started)  # another thread may have begun it earlier
            self.pauses.append((since, now - since))
            self._started += now - since
        self._monitor.allow(self._limit - self.elapsed - (now - self._started), self._activity)
