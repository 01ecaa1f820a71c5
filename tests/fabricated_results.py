"""Results with chosen times and outcomes, so that a report's figures can be checked by hand."""

from pathlib import Path

import numpy as np
import pandas as pd

from logitbench.report import Report
from logitbench.results import KEY, CostGrid, Plane
from logitbench.results.format import COLUMNS, CURVE_VALUES
from logitbench.results.writing import ResultsWriter

PEERS = ("sklearn-lbfgs", "glum", "scipy-bfgs")
HOST = {"cpu": "A CPU", "cores": 2, "memory": 2**33, "platform": "Any", "blas": "openblas", "hardware": "one"}


def row(problem, solver, time=np.nan, status="converged", spread=0.02, **changes):
    """A run whose gap falls from 0.5 to its last value, by equal factors in equal times."""
    gap = {"converged": 5e-7, "skipped": np.nan, "error": np.nan}.get(status, 5e-4)
    usual = {
        **{name: "" if kind is str else np.nan for name, kind in COLUMNS.items()},
        "problem": problem,
        "dataset": problem,
        "n_samples": 400,
        "n_features": 30,
        "n_classes": 2,
        "penalty": "l2",
        "alpha": 0.01,
        "l1_ratio": 0.0,
        "multiclass": "",
        "fit_intercept": True,
        "seed": 0,
        "solver": solver,
        "params": "",
        "status": status,
        "gap": gap,
        "final_cost": 0.1 + gap,
        "timing": "fit" if solver in ("estimator", "sklearn-lbfgs", "glum") else "iterates",
        "reason": "" if status == "converged" else f"The reason for {status}.",
        "time": time,
        "time_low": time * (1 - spread),
        "time_high": time * (1 + spread),
        "repeats": 5,
        "optimum": 0.1,
        "null_cost": 1.0,
        "optimum_error": 1e-14,
        "certified": True,
        "separation": "none",
        "target_gap": 1e-6,
        "timeout": 10.0,
        "threads": 1,
        "jobs": 1,
        "host": "here",
        "hardware": "one",
        "signature": "",
        "log": "",
        "task": "fit",
        "role": "peer" if solver in PEERS else "ours" if solver == "estimator" else "other",
        "options": changes.get("params", ""),
        "solver_seeds": 1,
        "stopped_early": False,
    }
    if not np.isnan(gap):
        usual |= {
            "iterations": 20,
            "passes": 40,
            "train_accuracy": 0.98,
            "test_accuracy": 0.96,
            "nonzeros": 30,
        }
    return usual | changes


def at_defaults(problem, solver, time, gap=5e-7, **changes):
    status = "converged" if gap <= 1e-6 else "stalled"
    return row(
        problem,
        solver,
        time,
        status,
        gap=gap,
        timing="default",
        params="defaults=true",
        options="",
        **changes,
    )


def curve(run, points):
    if np.isnan(run["gap"]):
        return {}
    done = np.arange(1, points + 1) / points
    gaps = 0.5 * (run["gap"] / 0.5) ** done
    columns = {name: run[name] * done for name in ("time", "time_low", "time_high", "passes")}
    columns |= {
        "iteration": run["iterations"] * done,
        "gap": gaps,
        "cost": 0.1 + gaps,
        "accuracy": 0.96 - gaps / 2,
    }
    return {name: values.tolist() for name, values in columns.items()}


def run_record(rows, defaults=None, fingerprint="abc", **more):
    return {
        "suite": {"name": "made-up", "warmup_timeout": 120},
        "suite_yaml": "name: made-up\n",
        "started": "2025-01-01T00:00:00Z",
        "datasets": {run["dataset"]: {"fingerprint": fingerprint, "notes": ["A note."]} for run in rows},
        "packages": {"numpy": "2.1.0"},
        "hosts": {"here": HOST},
        "solvers": {
            run["solver"]: {
                "defaults": defaults or {},
                "plugin": "peers" if run["solver"] in PEERS else "builtin",
            }
            for run in rows
        },
    } | more


def made_up(rows, points=6, folder=Path("made-up"), **about):
    """A report held in memory. A row's "curve" stands in for the usual one."""
    checkpoints = [
        (*(run[name] for name in KEY), *values)
        for run in rows
        if (own := run.get("curve") or curve(run, points))
        for values in zip(*(own.get(name, [np.nan] * len(own["gap"])) for name in CURVE_VALUES), strict=True)
    ]
    curves = pd.DataFrame(checkpoints, columns=[*KEY, *CURVE_VALUES]).astype(
        dict.fromkeys(CURVE_VALUES, float)
    )
    return Report(folder, pd.DataFrame(rows, columns=list(COLUMNS)), curves, run_record(rows, **about))


def saved(rows, folder, **about):
    """The same as a results folder."""
    folder.mkdir()
    writer = ResultsWriter(folder, run_record(rows, **about))
    for run in rows:
        writer.add(run, run.get("curve") or curve(run, 6))
    writer.finish(lambda key: 0)
    return folder


def lesson():
    """The lasso on the loss (w0 - 1)^2 + (w1 - 2)^2, whose optimum shrinks each of 1 and 2 by alpha / 2."""
    x, y = np.linspace(-2, 3, 51), np.linspace(-2, 4, 61)
    optima = {1.0: (0.5, 1.5), 3.0: (0.0, 0.5)}
    steps = {"time": [1, 2], "iteration": [1, 2], "gap": [0.1, 1e-7], "cost": [0.2, 0.1]}
    shared = {"dataset": "d", "penalty": "l1", "l1_ratio": 1.0, "fit_intercept": False}
    report = made_up(
        [
            row(f"d {alpha}", "gd", 2, alpha=alpha, curve=steps | {"w0": [1, w0], "w1": [1, w1]}, **shared)
            for alpha, (w0, w1) in optima.items()
        ]
    )
    w0, w1 = np.meshgrid(x, y)
    for alpha, optimum in optima.items():
        cost = (w0 - 1) ** 2 + (w1 - 2) ** 2 + alpha * (np.abs(w0) + np.abs(w1))
        report.cost_grids[f"d {alpha}"] = CostGrid(x, y, cost, np.array(optimum))
        scores = optimum[0] * w0[None] + optimum[1] * w1[None]
        points = np.array([[-1.0, -1.0], [1.0, 1.0]])
        report.planes[f"d {alpha}"] = Plane(x, y, scores, points, np.array([0, 1]), ["no", "yes"], ["u", "v"])
    return report
