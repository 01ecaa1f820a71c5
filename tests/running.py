"""Runs of small suites, for the runner's tests."""

import json
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil

import logitbench as lb
from logitbench.registry import Registry
from logitbench.runner.coordinator.display import Display
from logitbench.runner.coordinator.session import Session
from logitbench.suite import load_suite

PLUGIN = Path(__file__).parent / "runner" / "solvers.py"
RIVALS = PLUGIN.with_name("rivals.py")
SMALL = {"name": "synthetic", "n_samples": 200, "n_features": 5}
WORK = ["problem", "solver", "status", "iterations", "passes", "final_cost"]


def suite(solvers, **keys):
    penalties = {"penalty": "l2", "alpha": 0.1}
    return {"datasets": SMALL, "penalties": penalties, "solvers": solvers, "repeats": 2, **keys}


def gated_suite(folder):
    """Its third problem waits at the gate."""
    solvers = ["descent", "shuffler", "box", {"name": "gate", "folder": str(folder)}]
    return suite(solvers, penalties={"penalty": "l2", "alpha": [0.1, 0.2, 0.5, 0.3]})


def measure(written, plugins=(PLUGIN,), say=print, **session):
    """`lb.run`, less the drawing."""
    registry = Registry(plugins)
    return lb.load(Session(registry, Display(say, False), **session).run(load_suite(written, registry)))


def start_command(written, folder, *options):
    file = folder / "suite.json"
    file.write_text(json.dumps(written), encoding="utf-8")
    command = [sys.executable, "-m", "logitbench", "run", file, "--plugin", PLUGIN, *options]
    # A shell starts a background job with Ctrl-C ignored, and a child would inherit that.
    heeds_ctrl_c = None if sys.platform == "win32" else partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(
        command, preexec_fn=heeds_ctrl_c, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def process_at_gate(folder):
    wait_until((folder / "pid").exists)
    return psutil.Process(int((folder / "pid").read_text(encoding="utf-8")))


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
