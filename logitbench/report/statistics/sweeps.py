"""What changes along an axis of the suite: the strength of the penalty, and the size of the data."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.entrants import summarised

SIZES = {"n_samples": "rows, n", "n_features": "features, p"}
_SAME_BUT_FOR_STRENGTH = ["dataset", "penalty", "l1_ratio", "multiclass", "fit_intercept", "seed"]


def strength_sweeps(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """The runs of each group of problems that differ in alpha alone, by a title for the group."""
    runs = summarised(analysis.runs)
    varying = [key for key in _SAME_BUT_FOR_STRENGTH[2:] if runs[key].nunique() > 1]
    sweeps = {}
    for _, group in runs[runs["alpha"] > 0].groupby(_SAME_BUT_FOR_STRENGTH, dropna=False, sort=False):
        if group["alpha"].nunique() > 1:
            first = group.iloc[0]
            keys = [key for key in varying if key != "l1_ratio" or first["penalty"] == "elasticnet"]
            title = ", ".join([first["dataset"], first["penalty"], *(f"{key}={first[key]}" for key in keys)])
            sweeps[title] = group.sort_values("alpha", kind="stable")
    return sweeps


def best_models(sweep: pd.DataFrame) -> pd.DataFrame:
    """At each alpha, the scores of the converged run that came closest to the optimum.

    The non-zeros are the fewest of any converged run, since some solvers never land on an exact zero.
    """
    converged = sweep[sweep["status"] == "converged"]
    best = converged.sort_values("gap").drop_duplicates("alpha").set_index("alpha").sort_index()
    errors = {f"{rows}_error": 1 - best[f"{rows}_accuracy"].astype(float) for rows in ("train", "test")}
    return pd.DataFrame({**errors, "nonzeros": converged.groupby("alpha")["nonzeros"].min()})


def size_sweeps(analysis: Analysis) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """A title, the column that grows and the runs, for each set of problems that differ in one size."""
    runs = summarised(analysis.runs)
    for size in SIZES:
        # A grid point's label spells out its size, and is otherwise that of its neighbours.
        family = runs["problem"].str.replace(re.compile(rf"\b{size}=[\d.e+]+"), f"{size} varies", regex=True)
        for title, group in runs.groupby(family, sort=False):
            if group[size].nunique() > 1:
                yield title, size, group.sort_values(size, kind="stable")


def exponents(sweep: pd.DataFrame, size: str) -> pd.DataFrame:
    """Each solver's slope of log time against log size, by least squares over the sizes that it solved."""
    rows = []
    for name, runs in sweep[sweep["status"] != "skipped"].groupby("name", sort=False):
        solved = runs[(runs["status"] == "converged") & (runs["time"] > 0)]
        sizes, times = np.log(solved[size].to_numpy(float)), np.log(solved["time"].to_numpy(float))
        slope = np.polyfit(sizes, times, 1)[0] if solved[size].nunique() > 1 else np.nan
        rows.append((name, runs["timing"].iloc[0], slope, len(solved), len(runs)))
    return pd.DataFrame(rows, columns=["solver", "timing", "exponent", "solved", "sizes"])
