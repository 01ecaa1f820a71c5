"""Splits a kernel's range over the cores. Plain threads, unlike numba's, survive a fork and nested use."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

from logitbench.kernels.simd import aligned

WORK_PER_THREAD = 300_000  # multiply-adds that repay the waking of a thread

_most_threads: ContextVar[int | None] = ContextVar("most_threads", default=None)


@cache
def threaded_blas() -> list[Any]:
    """A BLAS that was built without threads, such as Cyanure's, says nothing about the limit."""
    libraries = ThreadpoolController().select(user_api="blas").lib_controllers
    return [library for library in libraries if getattr(library, "threading_layer", None) != "disabled"]


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "logitbench")


class _Takeover:
    """Holds BLAS to one thread, and lends its limit to ours. Its idle threads spin on the cores we need."""

    def __init__(self) -> None:
        self._lock, self._holders = Lock(), 0
        self.limits: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            self._holders += 1
            if self._holders == 1:
                self.limits = [library.num_threads for library in threaded_blas()]
                for library in threaded_blas():
                    library.set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._give_back()

    def _give_back(self) -> None:
        for library, limit in zip(threaded_blas(), self.limits, strict=False):
            library.set_num_threads(limit)
        self.limits = []

    def after_fork(self) -> None:
        self._lock, self._holders = Lock(), 0
        if self.limits:
            self._give_back()


_takeover, _nothing = _Takeover(), nullcontext()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=_takeover.after_fork)


def own_threads(work: float) -> AbstractContextManager[None]:
    """Within it, products of about this much work are split over our threads and not BLAS's."""
    return _takeover if work >= 4 * WORK_PER_THREAD and thread_limit() > 1 else _nothing


@contextmanager
def at_most_threads(count: int) -> Iterator[None]:
    """Within it, the calling thread splits its work over no more than `count` threads."""
    token = _most_threads.set(count)
    try:
        with _takeover:
            yield
    finally:
        _most_threads.reset(token)


def blas_is_held() -> bool:
    return bool(_takeover.limits)


def thread_limit() -> int:
    """BLAS's limit, which follows threadpoolctl and the environment, or else OMP_NUM_THREADS."""
    limits = _takeover.limits or [library.num_threads for library in threaded_blas()]
    limit = min(limits) if limits else int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)
    return min(limit, _most_threads.get() or limit)


def in_parts(work: float, count: int, function: Callable[..., Any], *arguments: Any) -> list[Any]:
    """The results of `function(*arguments, start, stop)` over parts of range(count), a thread for each."""
    parts = 1 if work < 2 * WORK_PER_THREAD else min(thread_limit(), int(work // WORK_PER_THREAD), count)
    if parts <= 1:
        return [function(*arguments, 0, count)]
    first, *rest = pairwise(count * part // parts for part in range(parts + 1))
    futures = [_pool().submit(function, *arguments, *bounds) for bounds in rest]
    return [function(*arguments, *first), *(future.result() for future in futures)]


def add_in_parts(work: float, count: int, function: Callable[..., Any], out: Any, *arguments: Any) -> Any:
    """`in_parts` for a function that adds to its first argument. Each further thread adds to its own."""
    if work < 2 * WORK_PER_THREAD:
        function(out, *arguments, 0, count)
        return out

    def add_part(start: int, stop: int) -> Any:
        own = aligned(1, out.size, out.dtype, zeroed=True).reshape(out.shape) if start else out
        function(own, *arguments, start, stop)
        return own

    for part in in_parts(work, count, add_part)[1:]:
        out += part
    return out
