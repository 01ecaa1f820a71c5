"""A plugin file of solvers, most of which misbehave. A fault that kills waits until after the warm-up."""

import ctypes
import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import logitbench as lb


def descend(objective, rate=1.0):
    w = objective.zeros()
    while True:
        w = w - rate * objective.gradient(w)
        yield w


def five_steps(objective):
    return itertools.islice(descend(objective, 0.1), 5)


@lb.solver("descent", penalties=("none", "l2"))
def descent(objective, *, rate: float = 1.0):
    yield from descend(objective, rate)


@lb.solver("diarist")
def diarist(objective, *, diary: str, mark: str):
    """Notes each of its runs."""
    with open(diary, "a", encoding="utf-8") as file:
        file.write(mark)
    yield from descend(objective)


@lb.solver("shuffler")
def shuffler(objective):
    w = objective.zeros()
    while True:
        w = w - objective.rng.uniform(0.2, 1.5) * objective.gradient(w)
        yield w


@lb.solver("by-columns", layout="columns")
def by_columns(objective):
    X = objective.X
    assert X.format == "csc" if objective.is_sparse else X.flags.f_contiguous
    yield from descend(objective)


@lb.refit_solver("box", lb.Ladder("iterations", 1, 4096))
def box(objective, *, hangs_from: int = 10**6):
    def fit(steps):
        if steps >= hangs_from:
            time.sleep(600)
        return lb.Fit(next(itertools.islice(descend(objective), int(steps) - 1, None)), steps)

    return fit


@lb.solver("gate")
def gate(objective, *, folder: str):
    """Under a strong penalty, says which process it is in and then waits until the gate is opened."""
    if objective.alpha > 0.4 and not Path(folder, "open").exists():
        Path(folder, "draft").write_text(str(os.getpid()), encoding="utf-8")
        Path(folder, "draft").replace(Path(folder, "pid"))
        time.sleep(600)
    yield from descend(objective)


@lb.solver("faulty")
def faulty(objective, *, fault: str):
    if fault == "zeros":
        yield from itertools.repeat(objective.zeros())
    elif fault == "slow-start":
        yield from itertools.repeat(objective.zeros(), 5)
    elif fault == "chatty":
        print("from Python")
        os.write(1, b"from C \xff\n" + b"." * 200_000)
        assert sys.stdin.read() == ""
    elif fault == "scales":
        X = objective.X
        X *= 2
    elif fault == "unlocks":
        objective.X.setflags(write=True)
        objective.X[:] = 0
    elif fault == "rebinds":
        objective.alpha = objective.l2 = 0.5
    elif fault == "threads":
        import scipy.linalg  # noqa: F401 - it brings a BLAS of its own
        import threadpoolctl

        assert {pool["num_threads"] for pool in threadpoolctl.threadpool_info()} == {1}
    elif fault == "imports":
        assert not {"pandas", "matplotlib", "sklearn"} & set(sys.modules)
    else:
        yield from five_steps(objective)
        yield _FAULTS[fault]()
    yield from descend(objective)


def _hang_holding_the_interpreter():
    print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
    sum(range(10**15))


def _eat_memory():
    meals = []
    for _ in range(40):
        meals.append(np.ones(10**7))
        time.sleep(0.005)
    raise AssertionError("nothing stopped it")


_FAULTS = {
    "raises": lambda: 1 / 0,
    "exits": sys.exit,
    "shape": lambda: np.zeros(2),
    "nan": lambda: np.full(6, np.nan),
    "aborts": os.abort,
    "segfault": lambda: ctypes.memset(8, 1, 1),
    "os-exit": lambda: os._exit(0),
    "hangs": _hang_holding_the_interpreter,
    "eats": _eat_memory,
}


@lb.hookimpl
def logitbench_solvers():
    return [descent, diarist, shuffler, by_columns, box, gate, faulty]
