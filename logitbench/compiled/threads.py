"""Splits a kernel's range over the cores. Plain threads, unlike numba's, survive a fork and nested use."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

from threadpoolctl import ThreadpoolController

WORK_PER_THREAD = 300_000  # multiply-adds that repay the waking of a thread


@cache
def _libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "logitbench")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def thread_limit() -> int:
    """BLAS's current limit, which follows threadpoolctl and the environment, or else OMP_NUM_THREADS."""
    limits = [library.num_threads for library in _libraries()]
    return min(limits) if limits else int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)


def in_parts(work: float, count: int, function: Callable[..., Any], *arguments: Any) -> list[Any]:
    """The results of `function(*arguments, start, stop)` over parts of range(count), a thread for each."""
    parts = 1 if work < 2 * WORK_PER_THREAD else min(thread_limit(), int(work // WORK_PER_THREAD), count)
    if parts <= 1:
        return [function(*arguments, 0, count)]
    first, *rest = pairwise(count * part // parts for part in range(parts + 1))
    futures = [_pool().submit(function, *arguments, *bounds) for bounds in rest]
    return [function(*arguments, *first), *(future.result() for future in futures)]


def summed(work: float, count: int, function: Callable[..., Any], *arguments: Any) -> Any:
    """The sum of `in_parts`."""
    total, *rest = in_parts(work, count, function, *arguments)
    for part in rest:
        total += part
    return total
