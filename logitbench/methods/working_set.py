"""Under an l1 penalty most coefficients stay at zero, so most columns can be left out for a while."""

import numpy as np

from logitbench.kernels import Array, Indices
from logitbench.problem import Objective, Point


def promising_columns(
    objective: Objective, point: Point, extra: int, threshold: float = 1.0
) -> tuple[Indices, int, int]:
    """The columns in use and up to `extra` more, steepest first; how many are in use; and how many
    others want to move.

    A zero is a candidate if its slope is above `threshold` times the l1 strength.
    """
    slopes = np.abs(objective.split(objective.gradient(point))[0]).max(axis=0)
    used = np.flatnonzero(objective.split(point.w)[0].any(axis=0))
    slopes[used] = 0.0
    candidates = np.flatnonzero(slopes > threshold * objective.l1)
    wanting = int(np.count_nonzero(slopes[candidates] > objective.l1))
    if len(candidates) > extra:
        candidates = candidates[np.argpartition(slopes[candidates], -extra)[-extra:]]
    columns = np.sort(np.concatenate([used, candidates]))
    return (columns if len(columns) else np.zeros(1, np.intp)), len(used), wanting


class Restriction:
    """The problem on some columns, which include all those in use at `point`."""

    def __init__(self, objective: Objective, point: Point, columns: Indices) -> None:
        self._whole = objective
        self.objective = objective.on(objective.design.columns(columns))
        coefficients = (np.arange(objective.n_outputs)[:, None] * objective.n_features + columns).ravel()
        self._entries = np.concatenate([coefficients, np.arange(objective.n_coefficients, objective.size)])
        self.start = self.objective.point(point.w[self._entries], point.margins, point.evaluated)
        self.start.gradient = objective.gradient(point)[self._entries]
        self.objective.first_point = self.start

    def widen(self, vector: Array) -> Array:
        whole = self._whole.zeros()
        whole[self._entries] = vector
        return whole

    def widen_point(self, point: Point) -> Point:
        return self._whole.point(self.widen(point.w), point.margins, point.evaluated)
