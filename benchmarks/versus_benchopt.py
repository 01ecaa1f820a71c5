"""One race of scikit-learn's solvers, as a whole command in logitbench and in benchopt.

Both read the same LIBSVM file and use one thread: l2, C=1, no intercept, five repeats, and each solver in
float64, on sparse data, with its primal method. benchopt keeps its default settings and draws no plots;
logitbench also certifies the optimum and writes its report.

A second time is for logitbench as it runs by default, when it also searches each solver's precisions,
storages and methods. benchopt is given no such search, so the goal applies to the first.

This installs nothing. Give it a `benchopt` from an environment of its own, with the same scikit-learn.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import pandas as pd

import logitbench as lb
from logitbench.runner.host.process import THREAD_VARIABLES

WANTED = 5.0
OBJECTIVE = """
import numpy as np
from benchopt import BaseObjective

class Objective(BaseObjective):
    name = "logistic"

    def set_data(self, X, y):
        self.X, self.y = X, y

    def get_objective(self):
        return dict(X=self.X, y=self.y)

    def get_one_result(self):
        return dict(w=np.zeros(self.X.shape[1]))

    def evaluate_result(self, w):
        return np.logaddexp(0, -self.y * (self.X @ w)).sum() + w @ w / 2
"""
DATASET = """
import numpy as np
from benchopt import BaseDataset
from sklearn.datasets import load_svmlight_file

class Dataset(BaseDataset):
    name = "data"

    def get_data(self):
        X, y = load_svmlight_file({path!r})
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
        return dict(X=X, y=np.where(y == y.max(), 1.0, -1.0))
"""
SOLVER = """
import warnings
from benchopt import BaseSolver
from sklearn.linear_model import LogisticRegression

class Solver(BaseSolver):
    name = "sklearn"
    parameters = dict(solver={solvers!r})

    def set_objective(self, X, y):
        warnings.simplefilter("ignore")
        self.X, self.y = X, y
        self.model = LogisticRegression(fit_intercept=False, solver=self.solver, tol=1e-12, random_state=0)

    def run(self, iterations):
        self.model.max_iter = iterations
        self.model.fit(self.X, self.y)

    def get_result(self):
        return dict(w=self.model.coef_.ravel())
"""


def in_one_setup(name: str) -> dict[str, str]:
    """The entry that does just what the benchopt solver does."""
    choice = {"method": "primal"} if name == "sklearn-liblinear" else {"dtype": "float64"}
    return {"name": name, "storage": "sparse", **choice}


def seconds(command: list[str], folder: Path) -> float:
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, "1")
    start = perf_counter()
    subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
    return perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchopt", type=os.path.abspath, help="the path of the benchopt command")
    parser.add_argument("data", type=os.path.abspath, help="a LIBSVM file with two classes, such as a9a.bz2")
    parser.add_argument("--solvers", nargs="+", default=["lbfgs", "newton-cg", "liblinear", "saga"])
    arguments = parser.parse_args()
    suite = {
        "datasets": {"path": arguments.data, "test_size": 0},
        "penalties": {"penalty": "l2", "C": 1},
        "fit_intercept": False,
        "solvers": [f"sklearn-{solver}" for solver in arguments.solvers],
    }
    files = {
        "searching.json": json.dumps(suite),
        "suite.json": json.dumps(suite | {"solvers": [in_one_setup(name) for name in suite["solvers"]]}),
        "benchmark/objective.py": OBJECTIVE,
        "benchmark/datasets/data.py": DATASET.format(path=arguments.data),
        "benchmark/solvers/scikit.py": SOLVER.format(solvers=arguments.solvers),
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "logitbench", "run"]
        seconds(
            [*command, "suite.json", "--solver", suite["solvers"][0]], folder
        )  # kernels compile once per install
        ours = seconds([*command, "suite.json", "--out", "out"], folder)
        searching = seconds([*command, "searching.json"], folder)
        theirs = seconds([arguments.benchopt, "run", "benchmark", "-r", "5", "--no-plot"], folder)
        table = lb.load(folder / "out").table
        curves = pd.read_parquet(next(folder.glob("benchmark/outputs/*.parquet")))

    # Neither command may be quick for having done less than the job.
    problem = table.iloc[0]
    gaps = (curves["objective_value"] / problem.n_samples - problem.lower_bound) / problem.null_cost
    reached = (
        curves[gaps.between(-1e-12, problem.target_gap)].groupby(["solver_name", "idx_rep"])["time"].min()
    )
    print("Seconds to the target in logitbench:", table[["solver", "status", "time"]].to_string(), sep="\n")
    print("and in benchopt:", reached.groupby("solver_name").median().to_string(header=False), sep="\n")
    assert (table["status"] == "converged").all(), "a solver did not converge"
    print(
        f"Whole commands: logitbench {ours:.1f} s, benchopt {theirs:.1f} s: {theirs / ours:.2f} times sooner"
    )
    print(f"With the search of set-ups: {searching:.1f} s, {theirs / searching:.2f} times sooner")
    sys.exit(theirs / ours < WANTED)


if __name__ == "__main__":
    main()
