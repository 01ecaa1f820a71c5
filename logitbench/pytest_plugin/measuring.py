"""Finds the work that takes one solver to the target, and has pytest-benchmark time exactly that."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from math import ceil
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from logitbench.contract import Refusal, Setup
from logitbench.datasets import load_dataset
from logitbench.pytest_plugin.cases import Case, Setting
from logitbench.registry import Registry
from logitbench.tasks.build import build_task
from logitbench.tasks.checks import refuse_misfit
from logitbench.tasks.spec import Arrays
from logitbench.tasks.task import Task
from logitbench.trial import Outcome, Trial
from logitbench.trial.entering import contestant_for, setups_of, stored, trial_for
from logitbench.trial.forgetting import FirstState
from logitbench.trial.outcome import Limits, total

MOST_ROUNDS = 1000
LONGEST_YARDSTICK = 0.1  # seconds a round


def measure(case: Case, benchmark: Any, config: pytest.Config) -> dict[str, Any]:
    __tracebackhide__ = True
    suite, spec = case.setting.suite, case.solver
    threads = spec.threads or suite.threads
    if spec.env:
        pytest.skip(f"pytest runs every case in its own environment, so it cannot use {spec.env}.")
    task = _task(case.setting)
    try:
        setup, trials = _trials(case, task)
        with threadpool_limits(threads):
            found = [_search(case, task, trial) for trial in trials]
    except Refusal as refusal:
        pytest.skip(str(refusal))
    seconds = sum(outcome.time or 0.0 for outcome in found)
    paces = []

    def set_up() -> tuple[tuple[Any, ...], dict[str, Any]]:
        paces.append(_yardstick(min(seconds, LONGEST_YARDSTICK)))
        return ([trial.replay(outcome.work) for trial, outcome in zip(trials, found, strict=True)],), {}

    affordable = min(ceil(float(config.getoption("benchmark_max_time")) / (2 * seconds)), MOST_ROUNDS)
    rounds = max(affordable, suite.repeats, config.getoption("benchmark_min_rounds"))
    benchmark.group = benchmark.group or case.setting.problem.label
    with threadpool_limits(threads):  # anew, as the search may have loaded another BLAS
        replayed = benchmark.pedantic(_solve, setup=set_up, rounds=rounds, warmup_rounds=1)

    for trial, result in zip(trials, replayed, strict=True):
        if not (spec.defaults or trial.limits.accepts_repeat(trial.gap(result))):
            benchmark.has_error = True  # keeps its times out of the JSON
            pytest.fail(f"{spec.label} converged once, but not when the work was repeated.", False)
    benchmark.extra_info.update(
        _extra_info(case, task, found),
        setup=setup.words,
        threads=_limit_held(threads),
        yardstick=median(paces),
    )
    return benchmark.extra_info


def _solve(parts: list[Callable[[], Any]]) -> list[Any]:
    return [work() for work in parts]


def _trials(case: Case, task: Task[Any]) -> tuple[Setup, list[Trial]]:
    """One for each part, with the solver's plainest set-up: a choice by speed could differ between runs."""
    suite, registry, spec = case.setting.suite, case.setting.registry, case.solver
    solver = registry.solver(spec.name)
    setup = setups_of(solver, spec.options, task, spec.dtype, spec.storage, spec.defaults)[0]
    data = stored(task.parts[0], setup.storage, solver.layout)
    limits = Limits(suite.target_gap, suite.timeout, suite.warmup_timeout, suite.max_iter)
    options, forget = setup.options(spec.options), _first_state(registry, spec.name).restore
    trials = []
    for part in range(len(task.parts)):
        contestant = contestant_for(
            task, part, solver, options, data, uses_defaults=spec.defaults, forget=forget
        )
        memory_limit = suite.memory_limit or psutil.virtual_memory().total
        if refusal := solver.refusal(contestant.objective, memory_limit):
            raise Refusal(refusal)
        trials.append(trial_for(task, part, contestant, limits))
    return setup, trials


@cache
def _first_state(registry: Registry, solver: str) -> FirstState:
    return FirstState(registry.solver(solver))


def _search(case: Case, task: Task[Any], trial: Trial) -> Outcome:
    __tracebackhide__ = True
    found = trial.search()
    if found.converged or (case.solver.defaults and found.status == "stalled"):
        return found
    is_certified = task.is_certified(trial.limits.target_gap) and not found.disproves
    doubt = "" if is_certified else " The optimum is not certified, though."
    pytest.fail(f"{case.solver.label} did not converge ({found.status}). {found.reason}{doubt}", False)


@lru_cache(maxsize=1)  # the cases of a problem run one after another
def _task(setting: Setting) -> Task[Any]:
    problem, suite = setting.problem, setting.suite
    data = load_dataset(problem.dataset, setting.registry.datasets, problem.seed)
    spec, arrays = problem.task(len(data.classes)), Arrays.of(data)
    if spec.multiclass == "binary" and problem.multiclass != suite.multiclass[0]:
        pytest.skip("With two classes, ovr is the same problem.")
    refuse_misfit(spec, arrays.train)
    task = build_task(spec, arrays)
    with threadpool_limits(suite.threads):
        task.certify(suite.target_gap, suite.optimum_timeout)
    return task


def _extra_info(case: Case, task: Task[Any], found: list[Outcome]) -> dict[str, Any]:
    finals = [outcome.final for outcome in found if outcome.final]
    iterates = [outcome.w for outcome in found if outcome.w is not None]
    scores = task.scores(iterates, [outcome.point for outcome in found], {})
    solver, target_gap = case.setting.registry.solver(case.solver.name), case.setting.suite.target_gap
    return {
        "problem": case.setting.problem.label,
        "task": task.spec.penalty.task,
        "solver": solver.name,
        "params": case.solver.params,
        "version": solver.installed_version() or "",
        "timing": "default" if case.solver.defaults else solver.timing,
        "iterations": total(final.iteration for final in finals),
        "passes": total(final.passes for final in finals),
        "cost": total(final.cost for final in finals),
        "accuracy": scores.get("test_accuracy", scores["train_accuracy"]),
        "optimum": task.columns(target_gap)["optimum"],
        "target_gap": target_gap,
    }


def _limit_held(threads: int) -> int:
    """A BLAS that threadpoolctl cannot see, such as Apple's Accelerate, heeds only its own variable."""
    if any(pool["user_api"] == "blas" for pool in threadpool_info()):
        return threads
    return int(os.environ.get("VECLIB_MAXIMUM_THREADS") or os.cpu_count() or 1)


def _yardstick(seconds: float) -> float:
    """The time of a fixed piece of work, done for as long as a solve so that it meets the same noise."""
    matrix, vector = np.full((100, 30), 0.01), np.ones(30)
    start, count = perf_counter(), 0
    while (elapsed := perf_counter() - start) < seconds or count < 10:
        np.tanh(matrix @ vector) @ matrix
        count += 1
    return elapsed / count
