"""Finds the work that takes one solver to the target, and has pytest-benchmark time exactly that."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache
from math import ceil
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_limits

from logitbench.contract import Refusal
from logitbench.datasets import load_dataset
from logitbench.optimum import Optimum, certify_optimum
from logitbench.problem import Array, Objective
from logitbench.pytest_plugin.cases import Case, Setting
from logitbench.runner.scoring import final_scores
from logitbench.trial import Limits, Outcome, replay, search

MOST_ROUNDS = 1000
LONGEST_YARDSTICK = 0.1  # seconds a round
DRIFT = 10  # in targets: how far short a timed round may end, as some libraries vary between calls


@dataclass(frozen=True)
class _Problem:
    """Each list has one member, or one for each class under one-vs-rest."""

    train: list[Objective]
    test: list[Objective]
    labels: tuple[Array, Array | None]
    optima: list[Optimum]


def measure(case: Case, benchmark: Any, config: pytest.Config) -> dict[str, Any]:
    __tracebackhide__ = True
    suite, registry = case.setting.suite, case.setting.registry
    problem = _problem(case.setting)
    solver, options = registry.solver(case.solver.name), case.solver.options
    if refusal := solver.refusal(problem.train[0], suite.memory_limit or psutil.virtual_memory().total):
        pytest.skip(refusal)
    parts = [part.fresh(layout=solver.layout) for part in problem.train]
    found = _search(case, parts, problem.optima)
    seconds = sum(outcome.time or 0.0 for outcome in found)
    paces = []

    def set_up() -> tuple[tuple[Any, ...], dict[str, Any]]:
        paces.append(_yardstick(min(seconds, LONGEST_YARDSTICK)))
        return ([replay(solver, options, *pair) for pair in zip(parts, found, strict=True)],), {}

    affordable = min(ceil(float(config.getoption("benchmark_max_time")) / (2 * seconds)), MOST_ROUNDS)
    rounds = max(affordable, suite.repeats, config.getoption("benchmark_min_rounds"))
    benchmark.group = benchmark.group or case.setting.problem.label
    with threadpool_limits(suite.threads):  # anew, as the search may have loaded another BLAS
        iterates = benchmark.pedantic(_solve, setup=set_up, rounds=rounds, warmup_rounds=1)

    for part, optimum, w in zip(problem.train, problem.optima, iterates, strict=True):
        if w is None or not optimum.gap(part.value(w)) <= DRIFT * suite.target_gap:
            benchmark.has_error = True  # keeps its times out of the JSON
            pytest.fail(f"{case.solver.label} converged once, but not when the work was repeated.", False)
    benchmark.extra_info.update(_extra_info(case, problem, found), yardstick=median(paces))
    return benchmark.extra_info


def _solve(parts: list[Callable[[], Array]]) -> list[Array]:
    return [work() for work in parts]


def _search(case: Case, parts: list[Objective], optima: list[Optimum]) -> list[Outcome]:
    suite, solver = case.setting.suite, case.setting.registry.solver(case.solver.name)
    limits = Limits(suite.target_gap, suite.timeout, suite.warmup_timeout, suite.max_iter)
    found = []
    for part, optimum in zip(parts, optima, strict=True):
        try:
            with threadpool_limits(suite.threads):
                outcome = search(solver, case.solver.options, part, optimum, limits)
        except Refusal as refusal:
            pytest.skip(str(refusal))
        if not outcome.converged:
            doubt = "" if optimum.is_certified(suite.target_gap) else " The optimum is not certified, though."
            pytest.fail(
                f"{case.solver.label} did not converge ({outcome.status}). {outcome.reason}{doubt}", False
            )
        found.append(outcome)
    return found


@lru_cache(maxsize=1)  # the cases of a problem run one after another
def _problem(setting: Setting) -> _Problem:
    spec, suite = setting.problem, setting.suite
    data = load_dataset(spec.dataset, setting.registry.datasets, spec.seed)
    n_classes = len(data.classes)
    if n_classes == 2 and spec.multiclass != suite.multiclass[0]:
        pytest.skip("With two classes, ovr is the same problem.")
    is_ovr = n_classes > 2 and spec.multiclass == "ovr"
    shared: dict[str, Any] = {"n_classes": n_classes, "fit_intercept": spec.fit_intercept, "seed": spec.seed}

    def parts(whole: Objective) -> list[Objective]:
        return whole.one_vs_rest() if is_ovr else [whole]

    whole = Objective(data.X, data.y, sample_weight=data.sample_weight, **shared)
    alpha, l1_ratio = whole.strength(**asdict(spec.penalty), ovr=is_ovr)
    train = parts(whole.fresh(alpha=alpha, l1_ratio=l1_ratio))
    test = []
    if data.y_test is not None:
        test = parts(Objective(data.X_test, data.y_test, sample_weight=data.test_weight, **shared))
    with threadpool_limits(suite.threads):
        optima = [
            certify_optimum(part.fresh(), target_gap=suite.target_gap, time_budget=suite.optimum_timeout)
            for part in train
        ]
    return _Problem(train, test, (data.y, data.y_test), optima)


def _extra_info(case: Case, problem: _Problem, found: list[Outcome]) -> dict[str, Any]:
    def total(field: str) -> Any:
        values = [getattr(outcome.final, field) for outcome in found]
        return None if None in values else sum(values)

    iterates = [outcome.w for outcome in found if outcome.w is not None]
    scores = final_scores(problem.train, problem.test, problem.labels, iterates, {})
    return {
        "problem": case.setting.problem.label,
        "solver": case.solver.name,
        "params": case.solver.params,
        "timing": case.setting.registry.solver(case.solver.name).timing,
        "iterations": total("iteration"),
        "passes": total("passes"),
        "cost": total("cost"),
        "accuracy": scores.get("test_accuracy", scores["train_accuracy"]),
        "optimum": sum(optimum.cost for optimum in problem.optima),
        "target_gap": case.setting.suite.target_gap,
        "threads": case.setting.suite.threads,
    }


def _yardstick(seconds: float) -> float:
    """The time of a fixed piece of work, done for as long as a solve so that it meets the same noise."""
    matrix, vector = np.full((100, 30), 0.01), np.ones(30)
    start, count = perf_counter(), 0
    while (elapsed := perf_counter() - start) < seconds or count < 10:
        np.tanh(matrix @ vector) @ matrix
        count += 1
    return elapsed / count
