"""Draws the figures of objective.md, beside this file or into the folder given."""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import logitbench as lb


def panels(count: int):
    figure = Figure(figsize=(3.3 * count, 2.9), layout="constrained")
    return figure, figure.subplots(1, count)


def model() -> Figure:
    figure, (sigmoid, intercept, cost) = panels(3)
    x = np.linspace(-6, 6, 301)
    line = lb.Objective(x[:, None], np.ones(len(x)), n_classes=2)
    for w in (0.5, 1, 3):
        sigmoid.plot(x, line.probabilities(line.pack(w, 0))[:, 1], label=f"w = {w}")
    for b in (-2, 0, 2):
        intercept.plot(x, line.probabilities(line.pack(1, b))[:, 1], label=f"b = {b}")
    for label in (1, 0):
        row = lb.Objective(np.ones((1, 1)), [label], n_classes=2, fit_intercept=False)
        cost.plot(x, [row.value(np.array([margin])) for margin in x], label=f"y = {label}")
    sigmoid.set(title="w sets the steepness", xlabel="x", ylabel="P(y = 1)")
    intercept.set(title="b moves the boundary", xlabel="x", ylabel="P(y = 1)")
    cost.set(title="The cost of one row", xlabel="margin, x·w + b", ylabel="log loss")
    for axes in figure.axes:
        axes.legend(frameon=False)
    return figure


def penalties() -> Figure:
    figure, row = panels(3)
    grid = np.linspace(-1.5, 1.5, 121)
    for axes, (name, ratio) in zip(
        row, {"l2": 0.0, "elasticnet, r = 0.5": 0.5, "l1": 1.0}.items(), strict=True
    ):
        penalty = lb.Objective(np.eye(2), [0, 1], alpha=1, l1_ratio=ratio).regulariser
        values = [[sum(penalty.parts(np.array([a, b]))) for a in grid] for b in grid]
        axes.contour(grid, grid, values, [0.1, 0.25, 0.5, 1.0], colors="C0")
        axes.set(title=name, xlabel="$w_1$", ylabel="$w_2$", aspect="equal")
    return figure


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    for draw in (model, penalties):
        draw().savefig(folder / f"{draw.__name__}.png", dpi=100)
