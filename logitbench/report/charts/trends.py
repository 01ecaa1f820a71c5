"""The charts of a sweep over the strength of the penalty, or over the size of the data."""

import numpy as np
import pandas as pd

from logitbench.report.charts.chart import Chart, line, linear_axis, log_axis, time_axis
from logitbench.report.charts.problem import timed_label
from logitbench.report.charts.styles import Style, neutral_style
from logitbench.report.statistics.sweeps import SIZES, best_models, exponents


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
