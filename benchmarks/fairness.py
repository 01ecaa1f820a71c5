"""Audits the harness's times, on an otherwise idle machine. Exits with 1 if it finds any to be unfair.

1. A solver and a renamed copy of it must tie, whichever comes first.
2. A time must be within 10% of a plain stopwatch around the same work.
3. A black box must be charged no more than the cheapest fit that a fine sweep of tolerances finds.

Each side is judged by its fastest repeat, which a busy neighbour disturbs least.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import logitbench as lb
from logitbench.registry import Registry

SIZES = {"small": (500, 20), "large": (20_000, 50)}
SOLVERS = ["gd", "lbfgs", "newton", "cd", "saga", "estimator", "sklearn-lbfgs", "liblinear"]
ALLOWED = 1.1
SWEEP = np.logspace(0, -12, 145)
ALPHA = 1e-3
Finding = tuple[str, float, bool]  # what was compared, the ratio, and whether that is fair


def make_problem(n: int, p: int) -> lb.Objective:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1))
    return lb.Objective(X, X[:, 0] - X[:, 1] + rng.logistic(size=n) > 0, alpha=ALPHA)


def harness(problem: lb.Objective, solvers: list[lb.Solver], repeats: int) -> Any:
    suite = {
        "datasets": {"X": problem.X, "y": problem.y, "test_size": 0},
        "penalties": {"penalty": "l2", "alpha": ALPHA},
        "repeats": repeats,
    }
    with tempfile.TemporaryDirectory() as folder:
        table = lb.run(suite, solvers=solvers, out=folder, quiet=True).table
    return table.set_index("solver")


def work(solver: lb.Solver, problem: lb.Objective, steps: float, level: float) -> Callable[[], Any]:
    objective = problem.fresh(layout=solver.layout)
    if solver.timing == "fit":
        return partial(solver(objective), level)
    return lambda: next(islice(solver(objective), int(steps) - 1, None))


def stopwatch(set_up: list[Callable[[], Callable[[], Any]]], repeats: int) -> list[float]:
    """The least time of each piece of work. They take turns, and each is rehearsed in its turn."""
    times: list[list[float]] = [[] for _ in set_up]
    for _ in range(repeats):
        for prepare, taken in zip(set_up, times, strict=True):
            for _ in range(4):
                prepare()()
            run = prepare()
            start = perf_counter()
            run()
            taken.append(perf_counter() - start)
    return [min(taken) for taken in times]


def loosest_tolerance(solver: lb.Solver, problem: lb.Objective, row: Any) -> float:
    def reaches(tolerance: float) -> bool:
        cost = problem.value(work(solver, problem, 0, tolerance)().w)
        return (cost - row.lower_bound) / row.null_cost <= row.target_gap

    return next(filter(reaches, map(float, SWEEP[solver.ladder.first >= SWEEP])))


def audit(problem: lb.Objective, solvers: list[lb.Solver], repeats: int) -> Iterator[Finding]:
    copies = [replace(solver, name=f"{solver.name}-copy") for solver in solvers]
    for order, entrants in (("last", solvers + copies), ("first", copies + solvers)):
        table = harness(problem, entrants, repeats)
        for solver, copy in zip(solvers, copies, strict=True):
            row, twin = table.loc[solver.name], table.loc[copy.name]
            overlap = row.time_low <= twin.time_high and twin.time_low <= row.time_high
            same = row.status == twin.status == "converged" and row.final_cost == twin.final_cost
            ratio = twin.time_low / row.time_low
            yield f"{solver.name}: copy {order} / original", ratio, same and overlap and is_close(ratio)

    for solver in solvers:
        row = harness(problem, [solver], repeats).loc[solver.name]  # just before, as a machine's pace drifts
        pieces = [partial(work, solver, problem, row.iterations, row.level)]
        if sweeps := solver.timing == "fit" and solver.ladder.kind == "tolerance":
            pieces.append(partial(work, solver, problem, 0, loosest_tolerance(solver, problem, row)))
        pieces[0]()()  # loads its libraries, which the limit must reach
        with threadpool_limits(1):
            times = stopwatch(pieces, repeats)
        ratio = row.time_low / times[0]
        yield f"{solver.name}: harness / stopwatch ({1e3 * times[0]:.3g} ms)", ratio, is_close(ratio)
        if sweeps:
            yield (
                f"{solver.name}: charged fit / swept fit",
                times[0] / times[1],
                times[0] < ALLOWED * times[1],
            )


def is_close(ratio: float) -> bool:
    return abs(ratio - 1) <= ALLOWED - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--solvers", nargs="+", default=SOLVERS)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--repeats", type=int, default=21)
    arguments = parser.parse_args()
    solvers = [solver for solver in map(Registry().solver, arguments.solvers) if not solver.not_installed()]
    unfair = 0
    for size in arguments.sizes:
        print("{} x {}".format(*SIZES[size]))
        for what, ratio, is_fair in audit(make_problem(*SIZES[size]), solvers, arguments.repeats):
            print(f"  {what:<60}{ratio:6.3f}{'' if is_fair else '  UNFAIR'}", flush=True)
            unfair += not is_fair
    sys.exit(f"{unfair} unfair" if unfair else 0)


if __name__ == "__main__":
    main()
