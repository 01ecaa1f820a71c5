"""`n_jobs`, and the threads over which the folds of a cross-validation are spread."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, nullcontext
from threading import Event
from typing import Any

from logitbench.kernels.threads import at_most_threads, thread_limit


def limited_threads(n_jobs: int | None) -> AbstractContextManager[Any]:
    """As in joblib, -1 is all the threads that may be used, and -2 all but one."""
    if n_jobs is None:
        return nullcontext()
    allowed = thread_limit()
    wanted = n_jobs if n_jobs > 0 else max(allowed + 1 + n_jobs, 1)
    return at_most_threads(wanted) if wanted < allowed else nullcontext()


def run_in_threads(function: Callable[[Any], None], items: Sequence[Any], threads: int, stop: Event) -> None:
    """The kernels release the GIL, so threads do run side by side.

    A thread cannot be interrupted. After Ctrl-C or an error, `stop` is set, and `function` should end soon.
    """
    if threads == 1:
        for item in items:
            function(item)
        return
    workers = min(threads, len(items))

    def run(item: Any) -> None:
        with at_most_threads(threads // workers):
            function(item)

    pool = ThreadPoolExecutor(workers, "logitbench-fold")
    try:
        for future in as_completed([pool.submit(run, item) for item in items]):
            future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
