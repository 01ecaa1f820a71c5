"""What changes along an axis of the suite: the strength of the penalty, and the size of the data."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from logitbench.report.charts.chart import Chart, line, linear_axis, log_axis, time_axis
from logitbench.report.charts.problem import timed_label
from logitbench.report.charts.styles import Style, neutral_style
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


def strength_charts(sweep: pd.DataFrame, styles: dict[str, Style]) -> dict[str, Chart]:
    models = best_models(sweep)
    x = log_axis("alpha", [sweep["alpha"]])
    errors = [
        line(f"{rows} error", neutral_style(position), models.index, models[column])
        for position, (rows, column) in enumerate((("training", "train_error"), ("test", "test_error")))
        if models[column].notna().any()
    ]
    nonzeros = line("non-zeros", neutral_style(1), models.index, models["nonzeros"])
    times = [
        line(timed_label(name, runs["timing"].iloc[0]), styles[name], runs["alpha"], runs["time"], name)
        for name, runs in sweep[sweep["status"] == "converged"].groupby("name", sort=False)
    ]
    error_axis = linear_axis("share misclassified", [0, *(each.y for each in errors)])
    count_axis = linear_axis("non-zero coefficients", [0, nonzeros.y], whole=True)
    seconds = time_axis("time to the target", [each.y for each in times])
    return {
        "error": Chart(
            "Error", x, error_axis, errors, "Overfitting is to the left, underfitting to the right."
        ),
        "nonzeros": Chart("Non-zeros", x, count_axis, [nonzeros]),
        "time": Chart("Solve time", x, seconds, times, "Only runs that reached the target are drawn."),
    }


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


def size_chart(sweep: pd.DataFrame, size: str, styles: dict[str, Style]) -> Chart:
    series = []
    for fit in exponents(sweep, size).query("solved > 0").itertuples():
        runs = sweep[(sweep["name"] == fit.solver) & (sweep["status"] == "converged")]
        label = timed_label(fit.solver, fit.timing) + (
            "" if np.isnan(fit.exponent) else f": {fit.exponent:.2f}"
        )
        if fit.solved < fit.sizes:
            label += f", solved {fit.solved} of {fit.sizes}"
        series.append(line(label, styles[fit.solver], runs[size], runs["time"], fit.solver))
    caption = (
        "The number beside a solver is its fitted exponent, over the sizes at which it reached the target."
    )
    y = time_axis("time to the target", [each.y for each in series])
    return Chart(
        "Time against size, with the fitted exponent",
        log_axis(SIZES[size], [sweep[size]]),
        y,
        series,
        caption,
    )
