"""The supervisor's handle on a worker process: it calls it, watches it, kills it and replaces it.

Process pools do not fit here. They cannot kill one task and keep its curve, and those built on
multiprocessing cannot start from a Dask worker or from a script with no `__main__` guard.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

import psutil

from logitbench.programs.connection import FOLDER_VARIABLE
from logitbench.runner.beacon import INTERRUPT, Beacon, Sighting
from logitbench.runner.host.guard import kill_tree
from logitbench.runner.messages import Place
from logitbench.trial.clock import OFF_CLOCK
from logitbench.trial.outcome import Checkpoint

GRACE = 0.75  # seconds past a limit in which a solver may still stop by itself
KILL_DELAY = 0.25  # seconds for an interrupted solver to return from native code
POLL = 0.1
POLLS_PER_CENSUS = 10  # finding a worker's children is expensive
OWN_WORK_LIMIT = 600.0  # seconds for the harness's own start-up and compilation, whatever the suite's limits
OUTPUT_KEPT = 32_000  # bytes from each end
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)


class Cancelled(Exception):
    """Nobody is waiting for this problem any more."""


class Failure(Exception):
    """A request that the worker did not complete."""

    def __init__(self, status: str, reason: str, details: str = "") -> None:
        super().__init__(reason)
        self.status, self.reason, self.details = status, reason, details
        self.points: list[Checkpoint] = []


class OutOfMemory(Failure):
    pass


class Overdue(Failure):
    def __init__(self, fate: str, sighting: Sighting) -> None:
        super().__init__("timeout", f"It was {fate} at its time limit while {sighting.activity}.")
        self.fate, self.sighting = fate, sighting


class Worker:
    def __init__(
        self, folder: Path, place: Place, variables: Mapping[str, str], tell_guard: Callable[[str], None]
    ) -> None:
        (folder / "temporary").mkdir(parents=True)
        self.memory_limit = float("inf")
        self.cancelled: Callable[[], bool] = bool
        self.peak_memory = 0  # in the latest call
        self._folder, self._place, self._variables, self._tell_guard = folder, place, variables, tell_guard
        self._beacon = Beacon.create(folder)
        self._log = (folder / "output").open("a+b", buffering=0)
        self._output_head = b""
        self._interrupted_at: Sighting | None = None  # in the latest call
        self._context: dict[str, tuple] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._start()

    def set_up(self, method: str, *arguments: Any) -> Any:
        """Make a request that every replacement of this process must be given too.

        It takes the place of its namesake, and of all that came after that.
        """
        self._context = dict(takewhile(lambda request: request[0] != method, self._context.items()))
        self._ensure_started()
        value = self._request(method, arguments, OWN_WORK_LIMIT)
        self._context[method] = arguments
        return value

    def call(self, method: str, *arguments: Any, within: float, grace: float = GRACE) -> Any:
        """Ask the `Bench`. It has `within` seconds until its own clock sets a limit.

        A solver that is `grace` seconds past its limit is interrupted, and killed if that does not stop it.
        """
        is_used = self._process is not None
        self._ensure_started()
        try:
            return self._request(method, arguments, within, grace)
        except OutOfMemory:
            if not is_used:
                raise
        # What earlier solvers leaked must not count against this one.
        return self.call(method, *arguments, within=within, grace=grace)

    def take_output(self) -> str:
        """What has been printed since this was last called, less the middle of a flood."""
        self._trim_output()
        self._log.seek(0)
        output, self._output_head = self._output_head + self._log.read(), b""
        if output:
            self._clear_log()
        return output.decode("utf-8", errors="replace")

    def close(self) -> None:
        self._kill()
        self._beacon.close()
        self._log.close()

    def _start(self) -> None:
        python, threads = self._place.python, str(self._place.threads)
        environment = {
            **os.environ,
            **self._variables,
            **dict.fromkeys(THREAD_VARIABLES, threads),
            # A program that is killed leaves its temporary files where the guard will clear them.
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._folder / "temporary")),
            "PYTHONIOENCODING": "utf-8:backslashreplace",
        }
        if python is None:  # another interpreter must import its own libraries, never ours
            environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
        command = [
            python or sys.executable,
            "-uP",
            "-m",
            "logitbench.runner.worker",
            str(self._folder),
            threads,
        ]
        self._beacon.sign(0)
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            start_new_session=True,
        )
        self._tell_guard(f"+{self._process.pid}")
        self._watched = psutil.Process(self._process.pid)
        self._replies: SimpleQueue[tuple | None] = SimpleQueue()
        threading.Thread(target=_relay, args=(self._process.stdout, self._replies), daemon=True).start()

    def _ensure_started(self) -> None:
        if self._process is not None and self._process.poll() is None:
            return
        self._kill()
        self._start()
        try:
            for method, arguments in self._context.items():
                self._request(method, arguments, OWN_WORK_LIMIT)
        except Failure:
            self._kill()
            raise

    def _kill(self) -> None:
        if self._process is None:
            return
        process, self._process = self._process, None
        kill_tree(process.pid)
        process.wait()
        self._tell_guard(f"-{process.pid}")
        assert process.stdin
        with suppress(OSError):
            process.stdin.close()

    def _request(self, method: str, arguments: tuple, within: float, grace: float = GRACE) -> Any:
        assert self._process and self._process.stdin
        if self.cancelled():
            raise Cancelled
        self._beacon.restart()
        self._beacon.allow(within, OFF_CLOCK)
        self.peak_memory, self._interrupted_at = 0, None
        with suppress(OSError):  # it is dead, as the wait will find
            pickle.dump((method, arguments), self._process.stdin)
            self._process.stdin.flush()
        try:
            value, error, peak, is_spoilt = self._wait(grace)
            self._note_memory(max(peak, self._memory()))
        except BaseException as failure:
            self._kill()
            if isinstance(failure, Failure):
                failure.points = self._beacon.points()
            raise
        seen = self._interrupted_at
        is_spoilt = is_spoilt or (seen is not None and self._has_stray_children())
        if is_spoilt:
            self._kill()
        if error:  # a library may have wrapped the interruption in an exception of its own
            fate = "killed" if is_spoilt else "interrupted"
            raised = Overdue(fate, seen) if seen else Failure("error", *error)
            raised.points = self._beacon.points()
            raise raised
        return value

    def _wait(self, grace: float) -> tuple:
        assert self._process
        children: list[psutil.Process] = []
        for polls in count(1):
            with suppress(Empty):
                if reply := self._replies.get(timeout=POLL):
                    return reply
                break
            if self._process.poll() is not None:  # a child of its own holds the pipe open
                break
            if self.cancelled():
                raise Cancelled
            self._enforce_limit(grace)
            if polls % POLLS_PER_CENSUS == 0:
                with suppress(psutil.Error):
                    children = self._watched.children(recursive=True)
            self._note_memory(self._memory() + sum(map(_private_memory, children)))
            self._trim_output()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=GRACE)
        raise Failure("crashed", _cause_of_death(self._process.returncode))

    def _enforce_limit(self, grace: float) -> None:
        seen = self._beacon.sighting()
        if seen.overdue > (grace + KILL_DELAY if seen.is_solving else GRACE):
            raise Overdue("killed", seen)
        if INTERRUPT and seen.is_solving and seen.overdue > grace:
            self._interrupted_at = seen
            with suppress(ProcessLookupError):
                os.kill(self._beacon.pid, INTERRUPT)

    def _has_stray_children(self) -> bool:
        """Whether the worker may have children at work. Solvers that are programs only wait their turn."""
        with suppress(psutil.Error):
            children = self._watched.children(recursive=True)
            return any(FOLDER_VARIABLE not in child.environ() for child in children)
        return True

    def _memory(self) -> int:
        with suppress(psutil.Error):
            if self._beacon.pid not in (0, self._watched.pid):
                self._watched = psutil.Process(self._beacon.pid)
            return self._watched.memory_info().rss
        return 0

    def _note_memory(self, held: int) -> None:
        self.peak_memory = max(self.peak_memory, held)
        if held > self.memory_limit:
            raise OutOfMemory(
                "crashed",
                f"It was killed on using {held / 1e9:.2f} GB of memory; memory_limit is "
                f"{self.memory_limit / 1e9:.2f} GB.",
            )

    def _trim_output(self) -> None:
        if os.fstat(self._log.fileno()).st_size <= 2 * OUTPUT_KEPT:
            return
        self._log.seek(0)
        self._output_head = self._output_head or self._log.read(OUTPUT_KEPT) + b"\n[...]\n"
        self._log.seek(-OUTPUT_KEPT, os.SEEK_END)
        tail = self._log.read(OUTPUT_KEPT)
        self._clear_log()
        self._log.write(tail)

    def _clear_log(self) -> None:
        self._log.seek(0)  # on Windows the worker writes at this position, not at the end
        self._log.truncate()


def _relay(pipe: IO[bytes], replies: "SimpleQueue[tuple | None]") -> None:
    """Read replies on a thread, since Windows cannot wait on a pipe with a timeout."""
    with pipe, suppress(Exception):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(None)


def _private_memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().uss
    return 0


def _cause_of_death(code: int | None) -> str:
    if code is None:
        return "It closed the worker's connection."
    if code >= 0:
        return f"Its process exited with status {code}."
    names = {member.value: member.name for member in signal.Signals}
    return f"Its process was killed by signal {names.get(-code, -code)}."
