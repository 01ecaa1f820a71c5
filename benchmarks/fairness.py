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

import logitbench as lb
from logitbench.registry import Registry
from logitbench.trial.trial import COLD_SECONDS, MAX_WARMING_RUNS

SIZES = {"small": (500, 20), "large": (20_000, 50)}
SOLVERS = ["gd", "lbfgs", "newton", "cd", "saga", "estimator", "sklearn-lbfgs", "liblinear"]
ALLOWED = 1.1
SWEEP = np.logspace(0, -12, 145)
ALPHA = 1e-3
TRIES = 3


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


Finding = tuple[str, Ratio, bool]  # what was compared, and whether that is fair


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
    """An entrant that, whenever it is prepared, times the work by itself and writes that in the diary."""

    def timed(objective: lb.Objective) -> tuple[float, Any]:
        run = work(solver, objective, steps, level)
        start = perf_counter()
        w = run()
        return perf_counter() - start, w

    def prepare(objective: lb.Objective) -> Callable[[float], lb.Fit]:
        seconds, w = timed(objective)
        for _ in range(MAX_WARMING_RUNS if seconds < COLD_SECONDS else 0):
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


def loosest_tolerance(solver: lb.Solver, problem: lb.Objective, row: Any) -> float:
    def reaches(tolerance: float) -> bool:
        cost = problem.value(work(solver, problem, 0, tolerance)())
        return (cost - row.lower_bound) / row.null_cost <= row.target_gap

    return next(filter(reaches, map(float, SWEEP[solver.ladder.first >= SWEEP])))


def copies(problem: lb.Objective, solver: lb.Solver, repeats: int) -> Iterator[Finding]:
    before, after = (replace(solver, name=f"{solver.name}-{place}") for place in ("before", "after"))
    table = harness(problem, [before, solver, after], repeats)
    row = table.loc[solver.name]
    for copy in (before, after):
        twin = table.loc[copy.name]
        ratio = Ratio(twin.time_low / row.time_low, twin.time / row.time)
        yield f"{copy.name} / original", ratio, row.final_cost == twin.final_cost and not ratio.is_off


def stopwatches(problem: lb.Objective, solver: lb.Solver, repeats: int) -> Iterator[Finding]:
    found = harness(problem, [solver], 1).loc[solver.name]
    levels = {"charged": found.level}
    if solver.timing == "fit" and solver.ladder.kind == "tolerance":
        levels["swept"] = loosest_tolerance(solver, problem, found)
    with tempfile.TemporaryDirectory() as folder:
        watches = [stopwatch(solver, found.iterations, levels[name], Path(folder, name)) for name in levels]
        row = harness(problem, [solver, *watches], repeats).loc[solver.name]
        times = {name: np.loadtxt(Path(folder, name))[-repeats:] for name in levels}
    charged = times["charged"]
    ratio = Ratio(row.time_low / charged.min(), row.time / np.median(charged))
    yield f"{solver.name}: harness / stopwatch ({1e3 * charged.min():.3g} ms)", ratio, not ratio.is_off
    if "swept" in times:
        ratio = Ratio(charged.min() / times["swept"].min(), np.median(charged / times["swept"]))
        yield f"{solver.name}: charged fit / swept fit", ratio, not ratio.is_high


def audit(problem: lb.Objective, solver: lb.Solver, repeats: int) -> Iterator[Finding]:
    for check in (copies, stopwatches):
        for doublings in range(TRIES):
            findings = list(check(problem, solver, repeats * 2**doublings))
            if all(is_fair for _, _, is_fair in findings):
                break
        yield from findings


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
    unfair = 0
    for size in arguments.sizes:
        print("{} x {}".format(*SIZES[size]))
        for solver in solvers:
            for what, ratio, is_fair in audit(make_problem(*SIZES[size]), solver, arguments.repeats):
                figures = f"fastest {ratio.fastest:5.3f}, median {ratio.median:5.3f}"
                print(f"  {what:<60}{figures}{'' if is_fair else '  UNFAIR'}", flush=True)
                unfair += 0 if is_fair else 1
    sys.exit(f"{unfair} unfair" if unfair else 0)


if __name__ == "__main__":
    main()
