"""Compares the time that the harness charges r-glmnet with a stopwatch around the same call inside R.

    python benchmarks/r_stopwatch.py [--rounds 3] [--only short]

Each round is a whole run of the harness, and then a plain R script that fits at the tolerance that the run
charged. The command fails if the medians of the two differ by more than 10%.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import logitbench as lb
from logitbench.programs.connection import THREAD_VARIABLES
from logitbench.programs.environments import find_program

ALLOWED = 0.10
# Rows, columns, alpha and repeats, for fits of about 2 ms and 2 s.
SIZES = {"short": (1000, 30, 1e-2, 41), "long": (6000, 120, 1e-3, 3)}
CORRELATION = 0.6

STOPWATCH = """
given <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(glmnet))
n <- as.integer(given[2]); p <- as.integer(given[3]); alpha <- as.numeric(given[4])
numbers <- matrix(readBin(given[1], "double", n * (p + 1)), n)
X <- numbers[, 1:p]; colnames(X) <- paste0("V", 1:p)
y <- cbind(a = 1 - numbers[, p + 1], b = numbers[, p + 1])
thresh <- as.numeric(given[5])
fit <- function(...) glmnet(X, y, family = "binomial", lambda = alpha, standardize = FALSE, ...)
is_old <- packageVersion("glmnet") < "5.0"
if (!is_old) glmnet.control(thresh = thresh)
seconds <- replicate(2 + as.integer(given[6]), {
  invisible(gc(full = FALSE))
  started <- unclass(Sys.time())
  if (is_old) fit(thresh = thresh) else fit()
  unclass(Sys.time()) - started
})
cat(median(seconds[-(1:2)]))
"""


def write_problem(folder, n, p):
    rng = np.random.default_rng(0)
    X = CORRELATION**0.5 * rng.normal(size=(n, 1)) + (1 - CORRELATION) ** 0.5 * rng.normal(size=(n, p))
    y = X @ rng.normal(0, 3 / p**0.5, p) + rng.logistic(size=n) > 0
    np.savez(folder / "problem.npz", X=X, y=y.astype(int))
    np.column_stack([X, y]).T.tofile(folder / "problem.bin")


def by_the_harness(folder, name, alpha, repeats):
    """The time that it charges, and the tolerance of that fit."""
    suite = {
        "datasets": {"path": str(folder / "problem.npz"), "test_size": 0},
        "penalties": {"penalty": "l1", "alpha": alpha},
        "solvers": {"name": "r-glmnet", "method": "direct"},
        "timeout": 60,
        "repeats": repeats,
    }
    results = lb.run(suite, out=folder / name)
    row = results.table.iloc[0]
    if row["status"] != "converged":
        sys.exit(f"r-glmnet: {row['status']}. {row['reason']}")
    return row["time"], row["level"]


def by_the_stopwatch(folder, arguments):
    (folder / "stopwatch.R").write_text(STOPWATCH)
    command = [find_program("Rscript"), folder / "stopwatch.R", folder / "problem.bin", *map(str, arguments)]
    return float(subprocess.check_output(command, env=os.environ | dict.fromkeys(THREAD_VARIABLES, "1")))


def agrees(size, rounds):
    n, p, alpha, repeats = SIZES[size]
    charged, watched = [], []
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_problem(folder, n, p)
        for index in range(rounds):
            seconds, tolerance = by_the_harness(folder, f"run-{index}", alpha, repeats)
            charged.append(seconds)
            watched.append(by_the_stopwatch(folder, [n, p, alpha, tolerance, repeats]))
    ratio = median(charged) / median(watched)
    print(f"{size}: harness {median(charged):.4g} s, stopwatch {median(watched):.4g} s, ratio {ratio:.3f}")
    return abs(ratio - 1) <= ALLOWED


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=SIZES)
    arguments = parser.parse_args()
    verdicts = [agrees(size, arguments.rounds) for size in ([arguments.only] if arguments.only else SIZES)]
    sys.exit(not all(verdicts))
