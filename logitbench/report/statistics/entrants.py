"""Who is compared with whom: the problems that count in a summary, and the entries for each solver."""

from typing import Any

import numpy as np
import pandas as pd

from logitbench.report.statistics.names import tuned_name
from logitbench.suite import SolverSpec

_TINY = 1e-300  # keeps a logarithm finite


def summarised(runs: pd.DataFrame) -> pd.DataFrame:
    """Without the problems where reaching the target proves nothing: uncertified and fully separable ones."""
    doubtful = ~runs["certified"].astype(bool) | (runs["separation"] == "complete")
    return runs[~runs["problem"].isin(runs.loc[doubtful, "problem"])]


def default_options(runs: pd.DataFrame, run: dict[str, Any]) -> dict[str, str]:
    """The options that stand for each family untuned: its only ones, or else its defaults if they ran."""
    chosen = {}
    for (family, solver), tried in runs.groupby(["family", "solver"], sort=False)["options"].unique().items():
        defaults = run["solvers"].get(solver, {}).get("defaults", {})
        matching = [options for options in tried if len(tried) == 1 or _is_default(options, defaults)]
        if matching:
            chosen[family] = min(matching, key=len)
    return chosen


def _is_default(options: str, defaults: dict[str, Any]) -> bool:
    written = {SolverSpec("", {name: value}).params for name, value in defaults.items()}
    return not options or written.issuperset(options.split(", "))


def entrants(runs: pd.DataFrame, run: dict[str, Any], by: str = "time") -> pd.DataFrame:
    """The rows that a summary compares, with `name` now that of the entrant and a `tuned` flag.

    A solver with a grid of options enters at its default, and again at its best by the measure `by`.
    """
    counted = summarised(runs)
    untuned = counted[counted["options"] == counted["family"].map(default_options(runs, run))]
    has_grid = runs.groupby("family")["options"].nunique() > 1
    gridded = has_grid.index[has_grid]
    best = best_settings(counted[counted["family"].isin(gridded)], by)
    names = untuned["name"].mask(untuned["family"].isin(gridded), untuned["family"])
    return pd.concat(
        [
            untuned.assign(name=names, tuned=False),
            best.assign(name=best["family"].map(tuned_name), tuned=True),
        ]
    ).sort_index(kind="stable")


def best_settings(runs: pd.DataFrame, by: str) -> pd.DataFrame:
    """The runs of each family's best options, chosen once for all the seeds of a problem.

    The best options solve the most seeds, with the least of `by` in geometric mean. If none solves any,
    they are those that come closest. `tuning_time` is what trying the whole grid took on that problem.
    """
    solved = runs["status"] == "converged"
    spent = runs[by].astype(float).fillna(runs["time"])
    merits = runs.assign(
        solved=solved,
        spent=np.log(spent.where(solved).clip(lower=_TINY)),
        gap=np.log(runs["gap"].clip(lower=_TINY)),
    )
    keys = ["cluster", "family", "options"]
    grid = merits.groupby(keys).agg({"solved": "sum", "spent": "mean", "gap": "mean"}).reset_index()
    best = grid.sort_values(["solved", "spent", "gap"], ascending=[False, True, True], kind="stable")
    chosen = best.drop_duplicates(["cluster", "family"]).set_index(keys).index
    tuning_time = runs.groupby(["problem", "family"])["time"].transform("sum")
    return runs.assign(tuning_time=tuning_time)[runs.set_index(keys).index.isin(chosen)]


def ties(runs: pd.DataFrame) -> list[list[int] | None]:
    """For each of one problem's ranked runs, the later ones whose range over the repeats overlaps its own.

    A run that did not converge has None.
    """
    solved = (runs["status"] == "converged").to_numpy()
    times = runs["time"].to_numpy(float)
    lows, highs = (
        np.fmin(runs["time_low"].to_numpy(float), times),
        np.fmax(runs["time_high"].to_numpy(float), times),
    )
    later = np.arange(len(runs))
    return [
        later[solved & (later > row) & (lows <= highs[row])].tolist() if solved[row] else None
        for row in range(len(runs))
    ]


def places(runs: pd.DataFrame) -> list[int | None]:
    """The place of each of one problem's ranked runs, or None if it did not converge.

    A run that ties with the first run in a place shares that place.
    """
    found: list[int | None] = []
    place, sharing = 0, list[int]()
    for row, tied in enumerate(ties(runs)):
        if tied is not None and row not in sharing:
            place, sharing = row + 1, tied
        found.append(None if tied is None else place)
    return found


def spread(runs: pd.DataFrame) -> pd.Series:
    """Half the range of the repeats, as a share of their median."""
    return ((runs["time_high"] - runs["time_low"]) / (2 * runs["time"])).where(was_repeated(runs))


def was_repeated(runs: pd.DataFrame) -> pd.Series:
    return (runs["repeats"] > 1) | (runs["solver_seeds"] > 1)
