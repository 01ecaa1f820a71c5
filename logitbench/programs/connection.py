"""A running program, and the messages that pass to and from it. Each program is started once and kept."""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from logitbench.contract import Refusal
from logitbench.programs.errors import ProgramError
from logitbench.programs.timing import ClockCheck, seconds_queued

FOLDER_VARIABLE = "LOGITBENCH_FOLDER"
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "JULIA_NUM_THREADS",
)
MARK = b"@lb "  # begins each answer, so that whatever else the program prints can go to the log
LONGEST_LINE = 2**16
EXIT_SECONDS = 1.0  # for a program to tidy up, once its input has ended


class Timed(NamedTuple):
    seconds: float  # to charge
    counts: tuple[float, ...]  # of its work, as far as it has reported any
    undisturbed: float  # the round trip, less what other processes took of it


class Connection:
    def __init__(self, command: Sequence[str], threads: int) -> None:
        self._temporary = TemporaryDirectory(prefix="logitbench-", ignore_cleanup_errors=True)
        self.folder, self.threads = Path(self._temporary.name), threads
        self.version: str | None = None  # known once it has greeted us
        self.loaded: object = None  # the job whose problem it holds
        self.clock = ClockCheck()
        self.first_times: dict[
            tuple[int, float | None], float
        ] = {}  # by the problem's checksum and the level
        limits = dict.fromkeys(THREAD_VARIABLES, str(threads))
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **limits, FOLDER_VARIABLE: str(self.folder)},
            )
        except OSError as error:
            self._temporary.cleanup()
            raise ProgramError(f"the program could not be started: {error}") from None

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self, timeout: float | None = None) -> None:
        if self.version is not None:
            return
        alarm = threading.Timer(timeout or 0, self._kill)
        if timeout:
            alarm.start()
        try:
            with self._killed_on_failure():
                self.version = self._answer(None, ("ready",))[1]
        finally:
            alarm.cancel()

    def ask(self, request: str, settings: Mapping[str, str] | None = None) -> str:
        """Send the settings and a request that is off the clock, and return what follows the "ok"."""
        lines = [f"set {name} {value}" for name, value in (settings or {}).items()]
        with self._killed_on_failure():
            self._send([*lines, request])
            return self._answer(request, ("ok",))[1]

    def timed(self, request: str, may_end: bool = False) -> Timed | None:
        """Send a request that is on the clock. None if the program has no more steps."""
        expected = ("done", "end") if may_end else ("done",)
        with self._killed_on_failure():
            queued = seconds_queued(self._process.pid)
            sent = perf_counter()
            self._send([request])
            word, rest = self._answer(request, expected)
            round_trip = perf_counter() - sent
            queued = max(seconds_queued(self._process.pid) - queued, 0.0)
            if word == "end":
                return None
            try:
                seconds, *counts = map(float, rest.split())
            except ValueError:
                raise ProgramError(f"the program answered 'done {rest}'; expected 'done SECONDS'") from None
            if not all(0 <= count < inf for count in counts):
                raise ProgramError(
                    f"the program answered 'done {rest}'; its counts must be finite, from 0 up"
                )
            charged = self.clock.charge(seconds, round_trip, queued)
            return Timed(charged, tuple(counts), max(round_trip - queued, 0.0))

    def close(self, patience: float = EXIT_SECONDS) -> None:
        assert self._process.stdin and self._process.stdout
        descendants = _descendants(self._process.pid) if self.is_running else []
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self._kill(descendants)
        self._process.wait()
        self._process.stdout.close()
        self._temporary.cleanup()

    def _kill(self, descendants: list | None = None) -> None:
        import psutil

        for process in _descendants(self._process.pid) if descendants is None else descendants:
            with suppress(psutil.Error):
                process.kill()
        self._process.kill()

    @contextmanager
    def _killed_on_failure(self) -> Iterator[None]:
        """After anything but a refusal, the program and we may no longer agree on whose turn it is."""
        try:
            yield
        except BaseException as error:
            if self.version is None or not isinstance(error, Refusal):
                self.close(patience=0)
            raise

    def _send(self, lines: Sequence[str]) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it has died, as its answer will show
            self._process.stdin.write("".join(f"{line}\n" for line in lines).encode())
            self._process.stdin.flush()

    def _answer(self, request: str | None, expected: Sequence[str]) -> tuple[str, str]:
        """`request` is None for the program's greeting."""
        assert self._process.stdout
        while line := self._process.stdout.readline(LONGEST_LINE):
            noise, mark, message = line.partition(MARK)
            if noise:
                sys.stderr.write(noise.decode(errors="replace"))
            if not mark:
                continue
            word, _, rest = message.decode(errors="replace").strip().partition(" ")
            if word in expected:
                return word, rest
            if word == "skip":
                raise Refusal(rest)
            if word == "error":
                raise ProgramError(rest)
            said = f"answered {request!r}" if request else "began"
            raise ProgramError(f"the program {said} with {word!r}; expected {expected[0]!r}")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(EXIT_SECONDS)
        awaited = f"answered {request!r}" if request else "was ready"
        raise ProgramError(f"the program {_fate(self._process.returncode)} before it {awaited}")


def _descendants(pid: int) -> list:
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(pid).children(recursive=True)
    return []


def _fate(code: int | None) -> str:
    if code is None:
        return "closed its output"
    return f"exited with status {code}" if code >= 0 else f"was killed by signal {-code}"


_running: dict[tuple[str, ...], Connection] = {}


def connect(command: Sequence[str], threads: int, timeout: float | None = None) -> Connection:
    """The running program, which is started if need be. `timeout` limits its start-up."""
    key = tuple(command)
    if key in _running and not (_running[key].is_running and _running[key].threads == threads):
        _running.pop(key).close()
    if key not in _running:
        _running[key] = Connection(command, threads)
    _running[key].wait_until_ready(timeout)
    return _running[key]


@atexit.register
def stop_all() -> None:
    """End every program that this process has started. Each starts again when it is next needed."""
    while _running:
        _running.popitem()[1].close()
