"""Run a race again with only the two fastest peers of each problem, and more repeats.

The whole race spends most of its time on peers that time out. This takes minutes, and prints the table of
docs/performance.md.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import logitbench as lb
from logitbench.registry import Registry
from logitbench.suite import load_suite


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the results of `make race`")
    parser.add_argument("--repeats", type=int, default=11)
    arguments = parser.parse_args()
    race, ratios = lb.load(arguments.folder), []
    peers = race.table.query("solver != 'estimator' and status == 'converged'").sort_values("time")
    print("| data | penalty | ours, ms | fastest peer | its ms | ratio |\n|---|---|--:|---|--:|--:|")
    for problem in load_suite(race.run["suite"], Registry()).problems():
        suite = {
            "datasets": problem.dataset.model_dump(exclude_unset=True, exclude={"options"})
            | problem.dataset.options,
            "penalties": {key: value for key, value in vars(problem.penalty).items() if value},
            "solvers": ["estimator", *peers["solver"][peers["problem"] == problem.label][:2]],
            "repeats": arguments.repeats,
        }
        with tempfile.TemporaryDirectory() as scratch:
            table = lb.run(suite, out=Path(scratch, "out"), quiet=True).table.set_index("solver")
        times = table["time"][table["status"] == "converged"]
        ours, others = times["estimator"], times.drop("estimator")
        peer, theirs = (
            (others.idxmin(), others.min()) if len(others) else ("none in time", race.run["suite"]["timeout"])
        )
        ratios.append(theirs / ours)
        cells = (
            problem.dataset.label,
            problem.penalty.penalty,
            f"{1e3 * ours:.3g}",
            peer,
            f"{1e3 * theirs:.4g}",
        )
        print("|", " | ".join(cells), f"| {ratios[-1]:.1f} |", flush=True)
    print(f"\nGeometric mean {np.exp(np.log(ratios).mean()):.2f}; least {min(ratios):.1f}.")


if __name__ == "__main__":
    main()
