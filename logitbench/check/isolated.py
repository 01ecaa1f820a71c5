"""Runs the check in a child process, which a solver can hang or crash without taking the command along."""

import multiprocessing
import signal
from collections.abc import Mapping
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from logitbench.check.checker import Findings, check
from logitbench.errors import InputError
from logitbench.registry import Registry

START_UP_SECONDS = 120.0


def check_isolated(registry: Registry, name: str, options: Mapping[str, Any], timeout: float) -> Findings:
    """`timeout` is the longest that any one case may take."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_work, args=(sender, registry.files, registry.disabled, name, options))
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
        child.kill()
        child.join()
    if findings.current is None:
        raise InputError(f"solver {name!r} could not be loaded in a new process")
    findings.add(fault, findings.current)
    return findings


def _work(
    sender: Connection, files: list[Path], disabled: set[str], name: str, options: Mapping[str, Any]
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threadpool_limits(1)
    try:
        solver = Registry(files, disabled).solver(name)
        sender.send((True, check(solver, options, lambda findings: sender.send((False, findings)))))
    except InputError as error:
        sender.send((True, error))
