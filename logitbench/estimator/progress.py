"""What a fit prints while it runs. All of it goes to standard error, a line at a time, so it suits a log."""

from __future__ import annotations

import sys
from functools import cache
from threading import Lock
from time import perf_counter
from typing import Any

from numba.core import event

LINES_FOR_A_PATH = 10
SECONDS_BETWEEN_ITERATIONS = 1.0


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class PointCounter:
    """Prints a line for each tenth of the points of a path. Any thread may call it."""

    def __init__(self, name: str, total: int) -> None:
        self._name, self._total = name, total
        self._done, self._began, self._lock = 0, perf_counter(), Lock()

    def __call__(self, more: int) -> None:
        with self._lock:
            lines_before = self._lines_due()
            self._done += more
            if self._lines_due() > lines_before:
                seconds = perf_counter() - self._began
                say(f"{self._name}: {self._done:,} of {self._total:,} fits done in {seconds:.2f} s")

    def _lines_due(self) -> int:
        return LINES_FOR_A_PATH * self._done // self._total


class IterationLog:
    """Prints the first iteration of a fit, then about one a second, and then the outcome."""

    def __init__(self, name: str) -> None:
        self._name, self._began = name, perf_counter()
        self._next_line = self._began

    def __call__(self, steps: int, cost: float) -> None:
        if (now := perf_counter()) >= self._next_line:
            self._next_line = now + SECONDS_BETWEEN_ITERATIONS
            say(f"{self._name}: iteration {steps:,}, cost {cost:.10g}")

    def finish(self, steps: int, gap: float) -> None:
        seconds = perf_counter() - self._began
        say(f"{self._name}: the gap is at most {gap:.1e} after {steps:,} iterations and {seconds:.2f} s")


class _CompilationNotice(event.Listener):
    """numba sends this event only for a kernel that is not in its cache."""

    has_spoken = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("logitbench") and not self.has_spoken:
            self.has_spoken = True
            say(
                "logitbench is compiling its kernels for this kind of data. They are cached for later runs; "
                "`logitbench compile` does this ahead of time."
            )

    def on_end(self, compilation: Any) -> None:
        pass


@cache
def announce_compilation() -> None:
    """From now on, say once if a wait is numba's compilation, but only on a terminal."""
    if sys.stderr is not None and sys.stderr.isatty():
        event.register("numba:compile", _CompilationNotice())
