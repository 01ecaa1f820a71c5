"""What the report needs of a problem in order to draw it: the cost's contours, or the certified path."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from logitbench.results.paths import ReferencePath
from logitbench.results.reading import CostGrid
from logitbench.tasks.fit import FitTask
from logitbench.tasks.path import PathTask
from logitbench.tasks.selection import chosen_point

GRID_WORK = 2e7  # rows times points
REACH = 3.0  # a path is framed only so far from the optimum, in distances from the origin
DRAWN_COEFFICIENTS = 100


def cost_grid(task: FitTask, paths: Sequence[tuple[float, float]]) -> CostGrid:
    """The cost of a two-parameter problem over a frame that holds the start, the optimum and the paths."""
    objective, optimum_w = task.parts[0], task.references[0].w
    start = objective.zeros() if task.start is None else task.start
    distance = np.maximum(np.abs(optimum_w), 0.1 * np.abs(optimum_w).max()) if optimum_w.any() else np.ones(2)
    points = np.array([start, optimum_w - 0.3 * distance, optimum_w + 0.3 * distance, *paths])
    points = points[np.isfinite(points).all(axis=1)].clip(
        optimum_w - REACH * distance, optimum_w + REACH * distance
    )
    centre, size = (points.min(axis=0) + points.max(axis=0)) / 2, 1.2 * np.ptp(points, axis=0)
    if size.max() < 20 * size.min():  # one scale for both axes, so that the contours keep their shape
        size = np.maximum(size, 0.6 * size[::-1])
    side = int(np.clip(np.sqrt(GRID_WORK / objective.n_samples), 21, 81))
    x, y = np.linspace(centre - size / 2, centre + size / 2, side).T
    cost = np.array([[objective.value(np.array([first, second])) for first in x] for second in y])
    return CostGrid(x, y, cost, optimum_w, start)


def reference_path(task: PathTask) -> ReferencePath:
    """Its `names` are positions among all coefficients, output by output: a worker knows no names."""
    pieces = [reference.points.coefs for reference in task.references]
    is_sparse = sparse.issparse(pieces[0])
    coefs: Any = sparse.hstack(pieces, format="csr") if is_sparse else np.hstack(pieces)
    sizes = abs(coefs).max(axis=0).toarray().ravel() if is_sparse else np.abs(coefs).max(axis=0)
    drawn = np.argsort(-sizes, kind="stable")[: min(DRAWN_COEFFICIENTS, np.count_nonzero(sizes))]
    validation = np.sum([reference.validation for reference in task.references], axis=0)
    return ReferencePath(
        alphas=task.alphas,
        coefs=coefs[:, drawn].toarray() if is_sparse else coefs[:, drawn],
        names=drawn,
        nonzeros=np.sum([reference.points.nonzeros for reference in task.references], axis=0),
        validation_loss=validation,
        best=chosen_point(validation) if task.folds else -1,
        one_se=chosen_point(validation, "1se") if task.folds else -1,
    )
