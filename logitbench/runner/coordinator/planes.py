"""Prepares the decision boundary of a data set with two features, for the report's lessons."""

from dataclasses import dataclass

import numpy as np

from logitbench.datasets import Dataset, DatasetSpec
from logitbench.datasets.matrix import stored
from logitbench.problem import Array
from logitbench.results import Plane

_SIDE = 81
_MARGIN = 0.08
_MOST_POINTS = 400


@dataclass(frozen=True)
class Mesh:
    """A data set's plane, waiting for a model."""

    plane: Plane
    design: Array  # a row for each point of the mesh, with any polynomial terms

    def scored(self, coef: Array, intercept: Array) -> Plane:
        scores = coef @ self.design.T + intercept[:, None]
        return self.plane._replace(scores=scores.reshape(-1, _SIDE, _SIDE))


def mesh_of(spec: DatasetSpec, dataset: Dataset) -> Mesh | None:
    """A results folder is made to be shared, so it gets the rows of named data sets only."""
    recipe = dataset.recipe
    if recipe.n_columns != 2 or recipe.idf is not None:
        return None
    points = stored(dataset.X[:, :2], sparse=False).astype(float)
    room = _MARGIN * np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    x, y = np.linspace(points.min(axis=0) - room, points.max(axis=0) + room, _SIDE).T
    plain = np.column_stack([along.ravel() for along in np.meshgrid(x, y)])
    if recipe.divisor is not None:
        plain *= np.broadcast_to(recipe.divisor, dataset.X.shape[1])[:2]
    if recipe.centre is not None:
        plain += recipe.centre[:2]
    design = stored(recipe.finish(stored(plain, recipe.sparse)), sparse=False)

    count = min(len(points), _MOST_POINTS) if spec.is_named_source else 0
    kept = np.linspace(0, len(points) - 1, count).round().astype(int)
    names = [f"{name}{', standardised' if spec.standardize else ''}" for name in dataset.feature_names[:2]]
    classes = [str(name) for name in dataset.classes]
    return Mesh(Plane(x, y, np.empty(0), points[kept], dataset.y[kept], classes, names), design)
