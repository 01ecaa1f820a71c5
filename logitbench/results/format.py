"""The names of a results folder's files and columns, and the version of that format."""

import json
from pathlib import Path
from typing import Any

from logitbench.errors import InputError

FORMAT_VERSION = 2

RUN_FILE = "run.json"
TABLE_FILE = "results.csv"
PENDING_FILE = "results.pending.csv"  # stands in for TABLE_FILE while another program has that locked
CURVES_FILE = "curves.parquet"
JOURNAL_FILE = "curves.jsonl"  # curves that are not yet in CURVES_FILE
SUPERSEDED_FILE = "superseded.csv"
SUITE_FILE = "suite.yaml"
GRIDS_FOLDER = "cost_grids"
LOGS_FOLDER = "logs"
PATHS_FOLDER = "paths"
PLANES_FOLDER = "planes"
PLUGINS_FOLDER = "plugins"
COEFFICIENTS_FOLDER = "coefficients"
MAX_SAVED_COEFFICIENTS = 100_000  # that are not zero, in one run's model

STATUSES = ("converged", "stalled", "max_iter", "timeout", "diverged", "error", "crashed", "skipped")
FAULTS = ("error", "crashed")

Key = tuple[str, str, str]
KEY = ("problem", "solver", "params")
COLUMNS: dict[str, type] = {
    "problem": str,
    "dataset": str,
    "n_samples": int,
    "n_features": int,
    "penalty": str,
    "alpha": float,
    "l1_ratio": float,
    "multiclass": str,
    "solver": str,
    "params": str,
    "timing": str,
    "status": str,
    "reason": str,
    "time": float,
    "time_low": float,
    "time_high": float,
    "iterations": float,  # a count that may be unknown is a float, so that it can be NaN
    "passes": float,
    "final_cost": float,
    "optimum": float,
    "optimum_error": float,
    "gap": float,
    "train_accuracy": float,
    "test_accuracy": float,
    "test_log_loss": float,
    "nonzeros": float,
    "n_classes": int,
    "fit_intercept": bool,
    "seed": int,
    "target_gap": float,
    "timeout": float,
    "lower_bound": float,
    "null_cost": float,
    "certified": bool,
    "separation": str,
    "repeats": int,
    "threads": int,
    "host": str,
    "peak_memory": float,
    "level": float,  # the tolerance or iteration count of the fit that a black box is charged
    "jobs": int,
    "hardware": str,
    "signature": str,
    "log": str,
    "task": str,
    "options": str,  # `params`, less the keys that the harness reads
    "label": str,
    "role": str,
    "version": str,
    "env": str,
    "setup": str,
    "threads_used": float,
    "solver_seeds": int,
    "stopped_early": bool,
    "search_time": float,
    "changed_predictions": float,
    "changed_features": float,
    "n_alphas": int,
    "folds": int,
    "path_method": str,
    "chosen_alpha": float,
    "chosen_alpha_1se": float,
    "coefficients": str,
    "start_cost": float,
    "optimum_time": float,
}
CURVE_VALUES = (
    "time",
    "time_low",
    "time_high",
    "iteration",
    "passes",
    "cost",
    "gap",
    "accuracy",
    "w0",
    "w1",
    "gap_low",
    "gap_high",
)
POINT_VALUES = ("alpha", "time", "iterations", "gap", "nonzeros", "changed_features", "validation_loss")


def table_file(folder: Path) -> Path:
    return folder / PENDING_FILE if (folder / PENDING_FILE).exists() else folder / TABLE_FILE


def from_format_1(row: dict[str, Any]) -> dict[str, Any]:
    """A row with the columns that format 2 added. Format 1 had only single fits, with one seed."""
    blank = {name: kind() for name, kind in COLUMNS.items() if kind in (str, bool)}
    return (
        blank | {"task": "fit", "options": row["params"], "solver_seeds": 1, "n_alphas": 1, "folds": 0} | row
    )


def read_run(folder: Path) -> dict[str, Any]:
    """The content of a folder's run.json, if this release can read the folder."""
    file = folder / RUN_FILE
    try:
        run = json.loads(file.read_bytes())
        is_newer = run["format_version"] > FORMAT_VERSION
    except (FileNotFoundError, NotADirectoryError):
        newest = max(folder.glob(f"*/{RUN_FILE}"), default=None)
        hint = f"; did you mean {newest.parent}?" if newest else ""
        raise InputError(f"{folder} is not a results folder: it has no {RUN_FILE}{hint}") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} cannot be read: {type(error).__name__}: {error}") from None
    if is_newer:
        raise InputError(
            f"{folder} has format_version {run['format_version']}, from a newer logitbench; this release "
            f"reads up to {FORMAT_VERSION}. Upgrade it: pip install --upgrade logitbench"
        )
    return run
