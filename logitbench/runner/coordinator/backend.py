"""Where problems run. The coordinator sees only this interface; `LocalBackend` is this machine."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple, Protocol

from logitbench.runner.host.machine import Host
from logitbench.runner.host.supervisor import supervise
from logitbench.runner.messages import Assignment, Event, Settings
from logitbench.tasks.spec import Arrays

WAIT = 0.25  # seconds


class Ended(NamedTuple):
    """The last that is heard of an assignment."""

    error: BaseException | None = None


class Lost(NamedTuple):
    """The assignment's host died; it may be submitted again."""


News = tuple[str, Event | Ended | Lost]  # with the label of its problem


class Backend(Protocol):
    @property
    def jobs(self) -> int:
        """How many problems can run at once, just now."""

    def has_room(self) -> bool: ...

    def submit(self, assignment: Assignment, arrays: Arrays) -> None: ...

    def news(self, wait: float = WAIT) -> News | None: ...

    def close(self) -> None:
        """Stop whatever is running. News that has already come can still be read."""


class LocalBackend:
    def __init__(self, jobs: int, settings: Settings) -> None:
        self.jobs = jobs
        self._host = Host(settings, self.jobs)
        self._supervisors = ThreadPoolExecutor(self.jobs)
        self._news: SimpleQueue[News] = SimpleQueue()
        self._closed = threading.Event()
        self._running = 0

    def has_room(self) -> bool:
        return self._running < self.jobs

    def submit(self, assignment: Assignment, arrays: Arrays) -> None:
        def emit(event: Event | Ended) -> None:
            self._news.put((assignment.problem.label, event))

        def report_end(future: Future) -> None:
            emit(Ended(future.exception()))

        self._running += 1
        future = self._supervisors.submit(
            supervise, assignment, arrays, self._host, emit, self._closed.is_set
        )
        future.add_done_callback(report_end)

    def news(self, wait: float = WAIT) -> News | None:
        with suppress(Empty):
            news = self._news.get(timeout=wait)
            if isinstance(news[1], Ended):
                self._running -= 1
            return news
        return None

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._supervisors.shutdown()
            self._host.close()
