"""Scores the paths that a solver gives, on data that it never sees."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logitbench.problem import Array, Objective
from logitbench.tasks.path import Leg, PathReference
from logitbench.tasks.path_costs import Points, path_costs
from logitbench.trial.judge import Judge


class Scores(NamedTuple):
    """Of each point of one leg."""

    costs: Array
    gaps: Array
    validation: Array | None


class PathJudge:
    def __init__(self, objective: Objective, reference: PathReference, offset: Array | None = None) -> None:
        """With `offset`, the solver was given X - offset."""
        self.objective, self.reference = objective, reference
        self.is_disproved = False
        self._offset = offset

    def uncentred(self, points: Points) -> Points:
        return points if self._offset is None else points.uncentred(self._offset)

    def score(self, leg: Leg, points: Points) -> Scores:
        held_out = leg.fold.test if leg.fold else None
        costs, validation = path_costs(self.objective, self.uncentred(points), leg.alphas, held_out)
        optima = [leg.optimum(point) for point in range(len(costs))]
        pairs = list(zip(optima, costs.tolist(), strict=True))
        self.is_disproved |= any(optimum.is_disproved_by(cost) for optimum, cost in pairs)
        return Scores(costs, np.array([optimum.gap(cost) for optimum, cost in pairs]), validation)

    def changed_features(self, points: Points) -> Array:
        """At each strength on all rows, the coefficients that are zero in just one of it and the optimum."""
        if not self.objective.l1_ratio:
            return np.full(len(points.intercepts), np.nan)
        return ((points.coefs != 0) != (self.reference.points.coefs != 0)).sum(axis=1)

    def at_each_point(self, leg: Leg) -> Iterator[Judge]:
        """A judge of the iterates at each strength. They share one copy of the leg's rows."""
        rows = on_leg(self.objective, leg)
        for point, alpha in enumerate(leg.alphas):
            yield Judge(rows.with_penalty(alpha, rows.l1_ratio), leg.optimum(point), offset=self._offset)


def on_leg(objective: Objective, leg: Leg, layout: str | None = None) -> Objective:
    """The objective on the leg's rows at its weakest penalty, with no work counted yet."""
    rows = objective.on_rows(leg.fold.train) if leg.fold else objective
    return rows.fresh(layout=layout, alpha=float(leg.alphas[-1]))
