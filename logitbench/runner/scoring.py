"""What is computed from a run's last iterate, and the cost's contours, all off the clock."""

import traceback
from collections.abc import Mapping, Sequence

import numpy as np

from logitbench.hooks import Metric
from logitbench.problem import Array, Objective
from logitbench.results.reading import CostGrid
from logitbench.trial.judge import accuracy

GRID_WORK = 2e7  # rows times points
REACH = 3.0  # a path is framed only so far from the optimum, in distances from the origin


def final_scores(
    train: Sequence[Objective],
    test: Sequence[Objective],
    labels: tuple[Array, Array | None],
    iterates: Sequence[Array],
    metrics: Mapping[str, Metric],
) -> dict[str, float | None]:
    """The model's columns of a row. There is an objective and an iterate for each one-vs-rest part."""
    scores: dict[str, float | None] = {
        "nonzeros": sum(
            int(np.count_nonzero(part.unpack(w)[0])) for part, w in zip(train, iterates, strict=True)
        ),
        "train_accuracy": accuracy(*_as_one_model(train, labels[0], iterates)),
    }
    if labels[1] is None:
        return scores
    model, w = _as_one_model(test, labels[1], iterates)
    scores |= {"test_accuracy": accuracy(model, w), "test_log_loss": float(model.value(w))}
    probabilities = model.probabilities(w)
    probabilities.setflags(write=False)
    for name, metric in metrics.items():
        try:
            scores.setdefault(
                f"test_{name}", float(metric.function(model.y, probabilities, model.sample_weight))
            )
        except Exception:  # no fault of the solver's: its cell stays empty and the log says why
            traceback.print_exc()
    return scores


def _as_one_model(parts: Sequence[Objective], y: Array, iterates: Sequence[Array]) -> tuple[Objective, Array]:
    if len(parts) == 1:
        return parts[0], iterates[0]
    # Each class's own probability, scaled so that they sum to one, is the softmax of their logarithms.
    margins = np.hstack([part.margins(w) for part, w in zip(parts, iterates, strict=True)])
    model = Objective(
        -np.logaddexp(0, -margins),
        y,
        fit_intercept=False,
        sample_weight=parts[0].sample_weight,
        n_classes=len(parts),
    )
    return model, model.pack(np.eye(len(parts)))


def cost_grid(objective: Objective, optimum_w: Array, paths: Sequence[tuple[float, float]]) -> CostGrid:
    """The cost of a two-parameter problem over a frame that holds the origin, the optimum and the paths."""
    distance = np.maximum(np.abs(optimum_w), 0.1 * np.abs(optimum_w).max()) if optimum_w.any() else np.ones(2)
    points = np.array([(0.0, 0.0), optimum_w - 0.3 * distance, optimum_w + 0.3 * distance, *paths])
    points = points[np.isfinite(points).all(axis=1)].clip(
        optimum_w - REACH * distance, optimum_w + REACH * distance
    )
    centre, size = (points.min(axis=0) + points.max(axis=0)) / 2, 1.2 * np.ptp(points, axis=0)
    if size.max() < 20 * size.min():  # one scale for both axes, so that the contours keep their shape
        size = np.maximum(size, 0.6 * size[::-1])
    side = int(np.clip(np.sqrt(GRID_WORK / objective.n_samples), 21, 81))
    x, y = np.linspace(centre - size / 2, centre + size / 2, side).T
    cost = np.array([[objective.value(np.array([first, second])) for first in x] for second in y])
    return CostGrid(x, y, cost, optimum_w)
