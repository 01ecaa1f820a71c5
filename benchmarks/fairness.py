"""Audits the harness's times, on an otherwise idle machine. Exits with 1 if it finds any to be unfair.

1. A solver and a renamed copy of it must tie, whichever comes first.
2. A time must be within 10% of a plain stopwatch around the same work.
3. A black box must be charged no more than the cheapest fit that a fine sweep of tolerances finds.

The two sides of each comparison take turns in one worker, so they meet the same noise. A miss counts only
if both the fastest and the median times show it, and still do with twice and four times the repeats.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from stopwatches import stopwatch_entrant

import logitbench as lb
from logitbench.registry import Registry
from logitbench.runner.host.supervisor import INTERLEAVED
from logitbench.trial.trial import COLD_SECONDS, MAX_WARMING_RUNS

SIZES = {"small": (500, 20), "large": (20_000, 50)}
SOLVERS = ["gd", "lbfgs", "newton", "cd", "saga", "estimator", "sklearn-lbfgs", "liblinear"]
ALLOWED = 1.1
SWEEP = np.logspace(0, -12, 145)
ALPHA = 1e-3
TRIES = 3
MOST_SOLVERS = INTERLEAVED // 5  # each enters with two copies and up to two stopwatches


class Ratio(NamedTuple):
    """Of two sets of times."""

    fastest: float
    median: float

    @property
    def is_high(self) -> bool:
        return min(self) > ALLOWED

    @property
    def is_off(self) -> bool:
        return self.is_high or max(self) < 1 / ALLOWED


class Finding(NamedTuple):
    compared: str
    ratio: Ratio
    is_fair: bool


def make_problem(n: int, p: int) -> lb.Objective:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1))
    return lb.Objective(X, X[:, 0] - X[:, 1] + rng.logistic(size=n) > 0, alpha=ALPHA)


def harness(problem: lb.Objective, solvers: list[lb.Solver], repeats: int) -> Any:
    suite = {
        "datasets": {"X": problem.X, "y": problem.y, "test_size": 0},
        "penalties": {"penalty": "l2", "alpha": ALPHA},
        "solvers": {"name": solvers, "dtype": "float64"},
        "repeats": repeats,
    }
    with tempfile.TemporaryDirectory() as folder:
        table = lb.run(suite, out=folder, quiet=True).table
    assert set(table["status"]) == {"converged"}, table[["solver", "reason"]]
    return table.set_index("solver")


def in_one_setup(solver: lb.Solver) -> lb.Solver:
    return replace(solver, name=f"{solver.name}-plain", methods=None, storages=("dense",))


def work(solver: lb.Solver, problem: lb.Objective, steps: float, level: float) -> Callable[[], Any]:
    """Returns w."""
    objective = problem.fresh(layout=solver.layout)
    if solver.timing == "fit":
        fit = solver.prepare(objective, {})
        return lambda: fit(level).w
    return lambda: next(islice(solver(objective), int(steps) - 1, None))


def stopwatch(solver: lb.Solver, steps: float, level: float, diary: Path) -> lb.Solver:
    def timed(objective: lb.Objective) -> tuple[float, Any]:
        run = work(solver, objective, steps, level)
        start = perf_counter()
        w = run()
        return perf_counter() - start, w

    def timed_when_warm(objective: lb.Objective) -> tuple[float, Any]:
        seconds, w = timed(objective)
        for _ in range(MAX_WARMING_RUNS if seconds < COLD_SECONDS else 0):
            seconds, w = timed(objective)
        return seconds, w

    return stopwatch_entrant(timed_when_warm, diary)


def loosest_tolerance(solver: lb.Solver, problem: lb.Objective, row: Any) -> float:
    def reaches(tolerance: float) -> bool:
        cost = problem.value(work(solver, problem, 0, tolerance)())
        return (cost - row.lower_bound) / row.null_cost <= row.target_gap

    return next(filter(reaches, map(float, SWEEP[solver.ladder.first >= SWEEP])))


class Audit:
    """The entrants that check one solver, and what their times show."""

    def __init__(self, problem: lb.Objective, solver: lb.Solver, found: Any, folder: Path) -> None:
        """`found` is the solver's row in an earlier run."""
        levels = {"charged": found.level}
        if solver.timing == "fit" and solver.ladder.kind == "tolerance":
            levels["swept"] = loosest_tolerance(solver, problem, found)
        self._name = solver.name
        self._diaries = {kind: folder / f"{solver.name}-{kind}" for kind in levels}
        before, after = (replace(solver, name=f"{solver.name}-{place}") for place in ("before", "after"))
        watches = [stopwatch(solver, found.iterations, levels[kind], self._diaries[kind]) for kind in levels]
        self.entrants = [before, solver, after, *watches]

    def findings(self, table: Any, repeats: int) -> Iterator[Finding]:
        name, row = self._name, table.loc[self._name]
        for copy in (f"{name}-before", f"{name}-after"):
            twin = table.loc[copy]
            ratio = Ratio(twin.time_low / row.time_low, twin.time / row.time)
            yield Finding(f"{copy} / original", ratio, row.final_cost == twin.final_cost and not ratio.is_off)
        times = {kind: np.loadtxt(diary)[-repeats:] for kind, diary in self._diaries.items()}
        charged = times["charged"]
        ratio = Ratio(row.time_low / charged.min(), row.time / np.median(charged))
        yield Finding(f"{name}: harness / stopwatch ({1e3 * charged.min():.3g} ms)", ratio, not ratio.is_off)
        if "swept" in times:
            ratio = Ratio(charged.min() / times["swept"].min(), np.median(charged / times["swept"]))
            yield Finding(f"{name}: charged fit / swept fit", ratio, not ratio.is_high)


def audit_all(problem: lb.Objective, solvers: list[lb.Solver], repeats: int) -> Iterator[Finding]:
    """The solvers share each run. Those with a miss are run again."""
    first = harness(problem, solvers, 1)
    with tempfile.TemporaryDirectory() as folder:
        pending = [Audit(problem, solver, first.loc[solver.name], Path(folder)) for solver in solvers]
        for tries_left in reversed(range(TRIES)):
            table = harness(problem, [entrant for audit in pending for entrant in audit.entrants], repeats)
            missed = []
            for audit in pending:
                findings = list(audit.findings(table, repeats))
                if tries_left and not all(finding.is_fair for finding in findings):
                    missed.append(audit)
                else:
                    yield from findings
            if not missed:
                return
            pending, repeats = missed, 2 * repeats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--solvers", nargs="+", default=SOLVERS)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--repeats", type=int, default=21)
    arguments = parser.parse_args()
    solvers = [
        in_one_setup(solver)
        for solver in map(Registry().solver, arguments.solvers)
        if not solver.not_installed()
    ]
    if len(solvers) > MOST_SOLVERS:
        parser.error(f"at most {MOST_SOLVERS} solvers can take turns in one run")
    unfair = 0
    for size in arguments.sizes:
        print("{} x {}".format(*SIZES[size]))
        for compared, ratio, is_fair in audit_all(make_problem(*SIZES[size]), solvers, arguments.repeats):
            figures = f"fastest {ratio.fastest:5.3f}, median {ratio.median:5.3f}"
            print(f"  {compared:<60}{figures}{'' if is_fair else '  UNFAIR'}", flush=True)
            unfair += 0 if is_fair else 1
    sys.exit(f"{unfair} unfair" if unfair else 0)


if __name__ == "__main__":
    main()
