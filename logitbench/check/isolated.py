"""Runs the check in a child process, which a solver can hang or crash without taking the command along."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from logitbench.check.checker import Findings, check
from logitbench.errors import InputError
from logitbench.registry import Registry

START_UP_SECONDS = 120.0


def check_isolated(registry: Registry, name: str, options: Mapping[str, Any], timeout: float) -> Findings:
    """`timeout` is the longest that any one case may take."""
    with TemporaryDirectory(prefix="logitbench-", ignore_cleanup_errors=True) as scratch:
        work = partial(_work, scratch, registry.files, registry.disabled, name, options)
        return _supervised(work, name, timeout)


def _supervised(work: Callable[[Connection], None], name: str, timeout: float) -> Findings:
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=work, args=(sender,))
    child.start()
    sender.close()
    findings = Findings(name)
    try:
        while receiver.poll(timeout if findings.current else START_UP_SECONDS):
            is_final, message = receiver.recv()
            if isinstance(message, InputError):
                raise message
            findings = message
            if is_final:
                return findings
        fault = f"hangs: one small problem took over {timeout:g} s"
    except (EOFError, BrokenPipeError):
        child.join(timeout)
        fault = f"crashes its process, with exit status {child.exitcode}"
    finally:
        _kill_with_descendants(child.pid)
        child.join()
    if findings.current is None:
        raise InputError(f"solver {name!r} could not be loaded in a new process")
    findings.add(fault, findings.current)
    return findings


def _kill_with_descendants(pid: int | None) -> None:
    with suppress(psutil.Error):
        child = psutil.Process(pid)
        for process in [*child.children(recursive=True), child]:
            with suppress(psutil.Error):
                process.kill()


def _work(
    scratch: str,
    files: list[Path],
    disabled: set[str],
    name: str,
    options: Mapping[str, Any],
    sender: Connection,
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    os.environ["TMPDIR"] = scratch  # a killed solver cannot remove its own temporary files
    threadpool_limits(1)
    try:
        solver = Registry(files, disabled).solver(name)
        sender.send((True, check(solver, options, lambda findings: sender.send((False, findings)))))
    except InputError as error:
        sender.send((True, error))
