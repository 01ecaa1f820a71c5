"""Compares the time that the harness charges r-glmnet with a stopwatch around the same call inside R.

    python benchmarks/r_stopwatch.py [--only short]

The stopwatch is a plain R script that fits in a loop, at the tolerance that the harness charges. It takes
turns with r-glmnet in one run, so that both meet the same noise. The command fails if the two medians differ
by more than 10%.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from stopwatches import stopwatch_entrant

import logitbench as lb
from logitbench.programs.environments import find_program

ALLOWED = 0.10
# Rows, columns, alpha, turns, and the fits in each of the stopwatch's loops, for fits of about 2 ms and 2 s.
SIZES = {"short": (1000, 30, 1e-2, 101, 9), "long": (10_000, 120, 1e-3, 7, 1)}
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
input <- file("stdin", "r")
while (length(readLines(input, 1))) {
  invisible(gc(full = FALSE))
  seconds <- replicate(as.integer(given[6]), {
    started <- unclass(Sys.time())
    if (is_old) fit(thresh = thresh) else fit()
    unclass(Sys.time()) - started
  })
  cat(median(seconds), "\\n")
  flush(stdout())
}
"""


def write_problem(folder, n, p):
    rng = np.random.default_rng(0)
    X = CORRELATION**0.5 * rng.normal(size=(n, 1)) + (1 - CORRELATION) ** 0.5 * rng.normal(size=(n, p))
    y = X @ rng.normal(0, 3 / p**0.5, p) + rng.logistic(size=n) > 0
    np.savez(folder / "problem.npz", X=X, y=y.astype(int))
    np.column_stack([X, y]).T.tofile(folder / "problem.bin")


def r_glmnets_row(folder, alpha, repeats, others=()):
    suite = {
        "datasets": {"path": str(folder / "problem.npz"), "test_size": 0},
        "penalties": {"penalty": "l1", "alpha": alpha},
        "solvers": [{"name": "r-glmnet", "method": "direct"}, *others],
        "timeout": 60,
        "repeats": repeats,
    }
    with TemporaryDirectory() as out:
        results = lb.run(suite, out=out, quiet=True)
        for _, row in results.table.iterrows():
            if row["status"] != "converged":
                sys.exit(f"{row['solver']}: {row['status']}. {row['reason']}")
        row = results.table.iloc[0]
        coef, intercept = results.model(row)
    return row, np.append(coef, intercept)


def loop_in_r(command, w):
    """A function that has R time one loop. R starts in the worker, so it has the worker's thread limit."""
    running = []

    def timed(objective):
        if not running:
            running.append(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            )
        print(file=running[0].stdin, flush=True)
        return float(running[0].stdout.readline()), w

    return timed


def agrees(size):
    n, p, alpha, turns, fits = SIZES[size]
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_problem(folder, n, p)
        script, diary = folder / "stopwatch.R", folder / "stopwatch"
        script.write_text(STOPWATCH)
        found, w = r_glmnets_row(folder, alpha, repeats=1)
        arguments = [script, folder / "problem.bin", n, p, alpha, found["level"], fits]
        watch = stopwatch_entrant(loop_in_r([find_program("Rscript"), *map(str, arguments)], w), diary)
        charged = r_glmnets_row(folder, alpha, turns, [watch])[0]["time"]
        watched = np.median(np.loadtxt(diary)[-turns:])
    ratio = charged / watched
    print(f"{size}: harness {charged:.4g} s, stopwatch {watched:.4g} s, ratio {ratio:.3f}")
    return abs(ratio - 1) <= ALLOWED


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=SIZES)
    only = parser.parse_args().only
    verdicts = [agrees(size) for size in ([only] if only else SIZES)]
    sys.exit(not all(verdicts))
