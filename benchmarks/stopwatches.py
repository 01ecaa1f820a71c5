"""Enters a stopwatch in a run, so that it takes turns with the solver whose time it checks."""

import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import cloudpickle

import logitbench as lb
from logitbench.trial.trial import COLD_SECONDS

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # a worker cannot import this file


def stopwatch_entrant(timed: Callable[[lb.Objective], tuple[float, Any]], diary: Path) -> lb.Solver:
    """In each turn it calls `timed`, which gives seconds and w, and adds the seconds to the diary."""

    def prepare(objective: lb.Objective) -> Callable[[float], lb.Fit]:
        seconds, w = timed(objective)
        with diary.open("a", encoding="utf-8") as file:
            print(seconds, file=file)

        def fit(_: float) -> lb.Fit:
            end = perf_counter() + COLD_SECONDS  # so that the harness prepares it only once in each turn
            while perf_counter() < end:
                pass
            return lb.Fit(w)

        return fit

    return lb.refit_solver(diary.name, lb.Ladder("iterations", 1, 1))(prepare)
