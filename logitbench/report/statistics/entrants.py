"""Who is compared with whom: the problems that count in a summary, and the entries for each solver."""

from typing import Any

import pandas as pd

from logitbench.results.ranking import ranked
from logitbench.suite import SolverSpec


def run_name(solver: str, params: str) -> str:
    return f"{solver}({params})" if params else solver


def tuned_name(solver: str) -> str:
    return f"{solver} (tuned)"


def named_runs(table: pd.DataFrame) -> pd.DataFrame:
    """The table, fastest first within each problem, with a `name` that joins solver and parameters."""
    runs = ranked(table).reset_index(drop=True)
    return runs.assign(name=[run_name(*key) for key in zip(runs["solver"], runs["params"], strict=True)])


def summarised(runs: pd.DataFrame) -> pd.DataFrame:
    """Without the problems where reaching the target proves nothing: uncertified and fully separable ones."""
    doubtful = ~runs["certified"].astype(bool) | (runs["separation"] == "complete")
    return runs[~runs["problem"].isin(runs.loc[doubtful, "problem"])]


def default_params(runs: pd.DataFrame, run: dict[str, Any]) -> dict[str, str]:
    """The parameters that stand for each solver untuned: its only ones, or else its defaults if they ran."""
    chosen = {}
    for solver, tried in runs.groupby("solver", sort=False)["params"].unique().items():
        defaults = run["solvers"].get(solver, {}).get("defaults", {})
        matching = [params for params in tried if len(tried) == 1 or _is_default(params, defaults)]
        if matching:
            chosen[solver] = min(matching, key=len)
    return chosen


def _is_default(params: str, defaults: dict[str, Any]) -> bool:
    written = {SolverSpec("", {name: value}).params for name, value in defaults.items()}
    return not params or written.issuperset(params.split(", "))


def entrants(runs: pd.DataFrame, run: dict[str, Any]) -> pd.DataFrame:
    """The rows that a summary compares, with `name` now that of the entry and a `tuned` flag.

    A solver with several sets of parameters enters at its default, and again at its best on each problem.
    """
    counted = summarised(runs)
    untuned = counted[counted["params"] == counted["solver"].map(default_params(runs, run))]
    has_grid = runs.groupby("solver")["params"].nunique() > 1
    gridded = has_grid.index[has_grid]
    best = counted[counted["solver"].isin(gridded)].drop_duplicates(["problem", "solver"])
    names = untuned["name"].mask(untuned["solver"].isin(gridded), untuned["solver"])
    return pd.concat(
        [
            untuned.assign(name=names, tuned=False),
            best.assign(name=best["solver"].map(tuned_name), tuned=True),
        ]
    ).sort_index(kind="stable")


def places(runs: pd.DataFrame) -> list[int | None]:
    """The place of each of one problem's ranked runs, or None if it did not converge.

    A run whose range over the repeats overlaps that of the first run in a place shares that place.
    """
    found: list[int | None] = []
    place, reach = 0, -1.0
    lows, highs = runs["time_low"].fillna(runs["time"]), runs["time_high"].fillna(runs["time"])
    for position, (status, low, high) in enumerate(zip(runs["status"], lows, highs, strict=True), start=1):
        if status == "converged" and low > reach:
            place, reach = position, high
        found.append(place if status == "converged" else None)
    return found


def spread(runs: pd.DataFrame) -> pd.Series:
    """Half the range of the repeats, as a share of their median."""
    return ((runs["time_high"] - runs["time_low"]) / (2 * runs["time"])).where(runs["repeats"] > 1)
