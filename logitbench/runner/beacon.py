"""How a worker shows its progress without waking anybody, in files that outlast its death."""

import mmap
import os
import pickle
import signal
import struct
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from logitbench.trial.clock import ACTIVITIES, RUNNING, WARMING_UP, Monitor
from logitbench.trial.outcome import Checkpoint

_DEADLINE, _ACTIVITY, _LEVEL, _PID = range(4)
INTERRUPT = getattr(signal, "SIGUSR1", None)  # Windows has none, so there an overdue worker is always killed


class Interrupted(BaseException):
    """Ends an overdue run and spares its worker. No `except Exception` in a solver can swallow it."""


class Sighting(NamedTuple):
    overdue: float  # seconds past what the worker was allowed
    activity: str
    level: float

    @property
    def is_solving(self) -> bool:
        return self.activity in (RUNNING, WARMING_UP)


class Beacon(Monitor):
    """The worker writes and its supervisor reads. They share `monotonic`, which is the system's."""

    def __init__(self, folder: Path) -> None:
        with (folder / "beacon").open("r+b") as file:
            self._memory = mmap.mmap(file.fileno(), 0)
        self._slots = memoryview(self._memory).cast("d")
        self._points_file = folder / "points"
        self._points = self._points_file.open("ab", buffering=0)

    @classmethod
    def create(cls, folder: Path) -> "Beacon":
        (folder / "beacon").write_bytes(struct.pack("4d", 0, 0, 0, 0))
        return cls(folder)

    def sign(self, pid: int | None = None) -> None:
        """Say which process does the work. The one that was started may be only a launcher."""
        self._slots[_PID] = os.getpid() if pid is None else pid

    def accept_interruptions(self) -> None:
        """From now on, INTERRUPT raises in this process, unless the overdue run has ended meanwhile."""

        def interrupt(*_: object) -> None:
            seen = self.sighting()
            if seen.is_solving and seen.overdue > 0:
                raise Interrupted

        if INTERRUPT:
            signal.signal(INTERRUPT, interrupt)

    @property
    def pid(self) -> int:
        return int(self._slots[_PID])

    def allow(self, seconds: float, activity: str) -> None:
        self._slots[_DEADLINE] = monotonic() + seconds
        self._slots[_ACTIVITY] = ACTIVITIES.index(activity)

    def fitting(self, level: float) -> None:
        self._slots[_LEVEL] = level

    def record(self, point: Checkpoint) -> None:
        self._points.write(pickle.dumps(tuple(point)))

    def restart(self) -> None:
        self._points.truncate(0)

    def sighting(self) -> Sighting:
        deadline, activity, level, _ = self._slots
        return Sighting(monotonic() - deadline, ACTIVITIES[int(activity)], level)

    def points(self) -> list[Checkpoint]:
        points = []
        with self._points_file.open("rb") as file, suppress(EOFError, pickle.UnpicklingError):
            while True:
                points.append(Checkpoint(*pickle.load(file)))
        return points

    def close(self) -> None:
        self._slots.release()
        self._memory.close()
        self._points.close()
