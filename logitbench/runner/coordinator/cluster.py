"""Runs problems on Dask workers: each gets one at a time, and supervises it as a local run would."""

from __future__ import annotations

import pickle
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any
from uuid import uuid4

from logitbench.errors import InputError
from logitbench.runner.coordinator.backend import WAIT, Ended, Lost, News
from logitbench.runner.host.machine import Host
from logitbench.runner.host.process import Cancelled
from logitbench.runner.host.supervisor import supervise
from logitbench.runner.messages import Assignment, Event, Finished
from logitbench.tasks.spec import Arrays

try:
    import distributed
    from distributed.comm import get_address_host
except ImportError:
    raise InputError("a cluster needs Dask: pip install distributed") from None

CONNECT_SECONDS = 10
POLL = 0.05  # seconds between looks at the queue
IDLE_SECONDS = 60.0  # after which a Dask worker lets go of the processes of a run that never said goodbye


@dataclass
class _Attempt:
    label: str
    address: str
    future: Any
    rows: Any  # holding this keeps the data on the worker
    has_started: bool = False


class ClusterBackend:
    def __init__(self, scheduler: str | distributed.Client) -> None:
        self._owns_client = isinstance(scheduler, str)
        self._client = _connect(scheduler) if isinstance(scheduler, str) else scheduler
        self._queue = distributed.Queue(f"logitbench-{uuid4().hex}", client=self._client)
        self._attempts: dict[str, _Attempt] = {}
        self._inbox: deque[bytes] = deque()
        self._addresses: list[str] = []
        self._counted_at = -WAIT
        self._is_closed = False

    @property
    def jobs(self) -> int:
        return len(self._addresses)

    def has_room(self) -> bool:
        if monotonic() - self._counted_at >= WAIT:
            self._addresses, self._counted_at = list(self._client.nthreads()), monotonic()
        # With no worker at all, one waiting assignment is what makes an adaptive cluster start some.
        return bool(self._free_addresses()) or not self._attempts

    def submit(self, assignment: Assignment, arrays: Arrays) -> None:
        key = f"logitbench-{uuid4().hex}"
        addresses = self._free_addresses()[:1]
        rows: Any = _Sealed(arrays)
        with suppress(KeyError, OSError):  # the worker has just died, so the rows go with the assignment
            rows = self._client.scatter(rows, workers=addresses, hash=False) if addresses else rows
        future = self._client.submit(
            _run_on_worker,
            pickle.dumps(assignment),
            rows,
            self._queue.name,
            key,
            key=key,
            workers=addresses or None,
            allow_other_workers=bool(addresses),
        )
        self._attempts[key] = _Attempt(assignment.problem.label, "".join(addresses), future, rows)

    def news(self, wait: float = WAIT) -> News | None:
        if self._is_closed:
            return None
        # Looked at before the queue: an assignment's last event is in the queue by the time that it is done.
        done = next((key for key, attempt in self._attempts.items() if attempt.future.done()), None)
        if not self._inbox:  # a `get` that waits would log a traceback on the scheduler at each time-out
            self._inbox.extend(self._queue.get(batch=True))
        if self._inbox:
            key, event = pickle.loads(self._inbox.popleft())
            return self._heard(key, event) if key in self._attempts else None
        if done is None:
            sleep(min(wait, POLL))
            return None
        attempt = self._attempts.pop(done)
        self._counted_at = -WAIT
        error = attempt.future.exception() if attempt.future.status == "error" else None
        if isinstance(error, ImportError):
            return attempt.label, Ended(
                InputError(f"a Dask worker lacks logitbench or a part of it: {error}")
            )
        is_lost = error is None or isinstance(error, distributed.KilledWorker | Cancelled)
        return attempt.label, Lost() if is_lost else Ended(error)

    def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        with suppress(OSError, RuntimeError):  # the scheduler may be gone
            self._client.cancel([attempt.future for attempt in self._attempts.values()])
            self._client.run(_end_run, self._queue.name, on_error="ignore")
            self._queue.close()
        if self._owns_client:
            self._client.close()

    def _free_addresses(self) -> list[str]:
        busy = {attempt.address for attempt in self._attempts.values()}
        return [address for address in self._addresses if address not in busy]

    def _heard(self, key: str, event: Event | Ended | _Started) -> News | None:
        attempt = self._attempts[key]
        if isinstance(event, _Started):
            if attempt.has_started:
                # Dask has run it again by itself, knowing nothing of the rows that were saved meanwhile.
                self._attempts.pop(key).future.cancel()
                return attempt.label, Lost()
            attempt.has_started, attempt.address = True, event.address
            return None
        if isinstance(event, Ended):
            del self._attempts[key]
        if isinstance(event, Finished) and event.row["reason"].startswith("Not installed"):
            # The machine that runs the command may well have it.
            event.row["reason"] += f" (on host {event.row['host']})"
        return attempt.label, event


def _connect(address: str) -> distributed.Client:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None


@dataclass
class _Started:
    address: str


@dataclass(repr=False)
class _Sealed:
    """Dask takes tuples apart, so the rows travel in this."""

    arrays: Arrays


@dataclass
class _Lodger:
    """A run's processes on one Dask worker, kept from one problem to the next."""

    host: Host
    eviction: threading.Timer | None = None
    is_over: threading.Event = field(default_factory=threading.Event)


_lodgers: dict[str, _Lodger] = {}
_one_at_a_time = threading.Lock()  # however many threads the Dask worker has


def _run_on_worker(pickled: bytes, rows: _Sealed, run: str, key: str) -> None:
    assignment: Assignment = pickle.loads(pickled)
    dask_worker, client = distributed.get_worker(), distributed.get_client()
    queue = distributed.Queue(run, client=client)

    def emit(event: Event | Ended | _Started) -> None:
        queue.put(pickle.dumps((key, event)))

    with _one_at_a_time:
        if run not in _lodgers:
            _lodgers[run] = _Lodger(Host(assignment.settings))
        lodger = _lodgers[run]
        if lodger.eviction:
            lodger.eviction.cancel()

        def cancelled() -> bool:
            state = dask_worker.state.tasks.get(key)
            return lodger.is_over.is_set() or state is None or state.state == "cancelled"

        machines = [get_address_host(address) for address in client.nthreads()]
        lodger.host.jobs = max(machines.count(get_address_host(dask_worker.address)), 1)
        try:
            emit(_Started(dask_worker.address))
            supervise(assignment, rows.arrays, lodger.host, emit, cancelled)
            emit(Ended())
        finally:
            queue.close()  # the scheduler keeps a queue until each of its users has let go
            lodger.eviction = threading.Timer(IDLE_SECONDS, _evict, [run])
            lodger.eviction.daemon = True
            lodger.eviction.start()


def _end_run(run: str) -> None:
    if lodger := _lodgers.get(run):
        lodger.is_over.set()
        threading.Thread(target=_evict, args=[run], daemon=True).start()  # this is on Dask's event loop


def _evict(run: str) -> None:
    with _one_at_a_time:
        if lodger := _lodgers.pop(run, None):
            lodger.host.close()
