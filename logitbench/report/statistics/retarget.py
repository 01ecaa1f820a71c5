"""The results as they would have been at a looser target, read off the saved curves."""

import numpy as np
import pandas as pd

from logitbench.errors import InputError
from logitbench.results.format import FAULTS, KEY

_KEY = list(KEY)
_FROM_CURVE = ["time", "time_low", "time_high", "iterations", "passes", "final_cost", "gap"]
_SCORES = ("train_accuracy", "nonzeros", "changed_predictions", "changed_features")
_OFFERED = (1e-4, 1e-3, 1e-2)


def looser_targets(table: pd.DataFrame) -> list[float]:
    return [target for target in _OFFERED if target > table["target_gap"].max()]


def retargeted(table: pd.DataFrame, curves: pd.DataFrame, target: float) -> pd.DataFrame:
    """The table with each run stopped at its cheapest checkpoint within `target`.

    `upper_bound` marks black boxes and paths: they were tried closely only near the suite's own target, so a
    cheaper run may exist. A run that raised or crashed stays a failure, whatever its curve says, and a
    library at its defaults stops where it stopped.
    """
    if not target >= table["target_gap"].max():
        raise InputError(
            f"the target must be at least the suite's, {table['target_gap'].max():g}, not {target:g}"
        )
    table = table.reset_index(drop=True)
    cheapest = curves[curves["gap"] <= target].sort_values("time", kind="stable").drop_duplicates(_KEY)
    at = table[_KEY].merge(cheapest, on=_KEY, how="left")
    at = at.rename(columns={"iteration": "iterations", "cost": "final_cost"})
    converged = table["status"] == "converged"
    sooner = converged & (at["time"] < table["time"]) & (table["target_gap"] < target)
    in_time = ~converged & ~table["status"].isin([*FAULTS, "skipped"]) & (at["time"] <= table["timeout"])
    moved = (sooner | (in_time & (table["target_gap"] < target))) & (table["timing"] != "default")

    # Scores of the final model do not hold for an earlier one; a curve has the accuracy alone.
    scores = [name for name in table if name.startswith("test_") or name in _SCORES]
    changed = {name: table[name].astype(float).mask(moved, np.nan) for name in scores}
    has_test = table["test_accuracy"].notna()
    for name, applies in (("test_accuracy", has_test), ("train_accuracy", ~has_test)):
        changed[name] = changed[name].mask(moved & applies, at["accuracy"])
    changed |= {name: table[name].astype(float).mask(moved, at[name].astype(float)) for name in _FROM_CURVE}
    status = table["status"].mask(moved, "converged")
    is_coarse = (table["timing"] == "fit") | (table["task"] != "fit")
    return table.assign(
        **changed,
        repeats=table["repeats"].mask(
            moved & ~(at["time_high"] > at["time_low"]), 1
        ),  # loose fits are timed once
        status=status,
        reason=table["reason"].mask(moved, ""),
        upper_bound=is_coarse & (status == "converged") & (table["target_gap"] < target),
        target_gap=target,
    )
