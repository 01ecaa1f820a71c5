"""The worker process: answers pickled requests by calling a `Bench`, and undoes what solvers leave behind."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from logitbench.trial.imports import watching_imports


def main(folder: Path, threads: int) -> None:
    requests, replies = _take_pipes()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.enable()
    gc.disable()  # imports make many objects and no garbage

    import numpy as np

    from logitbench.runner.worker.bench import Bench

    bench, pools = Bench(folder), _ThreadPools(threads)
    while True:
        gc.freeze()  # or else some solver would pay for a collection that walks every imported module
        gc.enable()
        try:
            method, arguments = pickle.load(requests)
        except EOFError:
            os._exit(0)
        pools.pin()
        with suppress(OSError), open("/proc/self/clear_refs", "wb", buffering=0) as control:
            control.write(b"5")  # Linux forgets its peak; elsewhere a lower one is seen only by polling
        peak, helpers = _peak_memory(), threading.active_count()
        value, failure = None, None
        try:
            with warnings.catch_warnings(), np.errstate():
                value = getattr(bench, method)(*arguments)
        except BaseException as error:
            failure = (f"{type(error).__name__}: {error}", traceback.format_exc())
        is_spoilt = threading.active_count() > helpers and _is_busy()
        new_peak = _peak_memory()
        gc.collect()
        pickle.dump((value, failure, new_peak if new_peak > peak else 0, is_spoilt), replies)
        replies.flush()


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the two pipes from solvers: they read nothing, and what they print goes to the log."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


class _ThreadPools:
    """The environment limits each pool as it loads; this takes back a limit that a solver has changed."""

    def __init__(self, threads: int) -> None:
        self._threads, self._modules = threads, 0
        self._pools: list[Any] = []

    def pin(self) -> None:
        from threadpoolctl import ThreadpoolController

        if len(sys.modules) != self._modules:
            self._pools = ThreadpoolController().lib_controllers
            self._modules = len(sys.modules)
        for pool in self._pools:
            if pool.num_threads != self._threads:
                pool.set_num_threads(self._threads)


def _peak_memory() -> int:
    """The most that this process has held, in bytes."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _is_busy() -> bool:
    """Whether other threads are at work, and so would slow the next solver."""
    before = time.process_time()
    time.sleep(0.05)
    return time.process_time() - before > 0.005


if __name__ == "__main__":
    with watching_imports():
        main(Path(sys.argv[1]), int(sys.argv[2]))
