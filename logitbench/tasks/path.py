"""A path of strengths; with folds, a cross-validation: the path on each fold, and a final fit on all rows."""

from __future__ import annotations

from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from logitbench.contract import Fold
from logitbench.optimum import CERTIFIED_SHARE, Optimum, default_alphas, proven_fold_paths
from logitbench.problem import Array, Objective
from logitbench.tasks.folds import stratified_folds
from logitbench.tasks.path_costs import Points, path_costs
from logitbench.tasks.task import Task

MARGIN = 0.5  # the proofs aim this far inside what counts as certified


class Leg(NamedTuple):
    """Some strengths on one set of rows, with the bracket around the optimum at each."""

    fold: Fold | None  # None for all the training rows
    alphas: Array
    costs: Array
    lower_bounds: Array
    null_cost: float

    def only(self, points: slice) -> Leg:
        return Leg(
            self.fold, self.alphas[points], self.costs[points], self.lower_bounds[points], self.null_cost
        )

    def at(self, point: int) -> Leg:
        return self.only(slice(point, point + 1))

    def optimum(self, point: int) -> Optimum:
        """The bracket at one strength, without its w."""
        return Optimum(np.empty(0), float(self.costs[point]), float(self.lower_bounds[point]), self.null_cost)


@dataclass(frozen=True)
class PathReference:
    whole: Leg
    folds: list[Leg]
    points: Points  # the optima on all rows
    validation: Array  # the held-out log loss of each fold's optima: (folds, strengths)

    @property
    def legs(self) -> list[Leg]:
        """The paths that a solver must follow to their end."""
        return self.folds or [self.whole]


class PathTask(Task[PathReference]):
    """Its parts have the weakest penalty of the path."""

    alphas: Array
    folds: list[Fold]

    def optimal_w(self, part: int, point: int | None) -> Array:
        assert point is not None
        return self.references[part].points.w(self.parts[part], point)

    def _strength(self, whole: Objective) -> tuple[float, float]:
        penalty, weights = self.spec.penalty, whole.sample_weight
        assert penalty.path
        path = penalty.path
        if path.Cs:
            self.alphas = 1 / (np.array(path.Cs) * whole.total_weight)
        elif path.alphas:
            self.alphas = np.array(path.alphas)
        else:
            self.alphas = default_alphas(self._split(whole), penalty.l1_ratio, path.n_alphas, path.min_ratio)
        self.folds = []
        if penalty.folds:
            for train, test in stratified_folds(whole.y, weights, penalty.folds, self.spec.seed):
                # With Cs it is C that is the same in every fold, as in scikit-learn.
                scale = whole.total_weight / weights[train].sum() if path.Cs else 1.0
                self.folds.append(Fold(train, test, self.alphas * scale))
        return float(self.alphas[-1]), penalty.l1_ratio

    def _certify(self, part: Objective, target_gap: float, seconds: float) -> PathReference:
        proven = proven_fold_paths(
            part,
            [None, *(fold.train for fold in self.folds)],
            [self.alphas, *(fold.alphas for fold in self.folds)],
            MARGIN * CERTIFIED_SHARE * target_gap,
            deadline=perf_counter() + seconds,
        )
        whole, *folds = (
            Leg(fold, path.alphas, path.costs, np.minimum(path.lower_bounds, path.costs), path.null_cost)
            for fold, path in zip([None, *self.folds], proven, strict=True)
        )
        validation = [
            path_costs(part, Points(path.coefs, path.intercepts), fold.alphas, fold.test)[1]
            for fold, path in zip(self.folds, proven[1:], strict=True)
        ]
        points = Points(proven[0].coefs, proven[0].intercepts)
        return PathReference(whole, folds, points, np.array(validation).reshape(-1, len(self.alphas)))

    def _is_certified(self, reference: PathReference, target_gap: float) -> bool:
        return all(
            leg.optimum(point).is_certified(target_gap)
            for leg in (reference.whole, *reference.folds)
            for point in range(len(leg.alphas))
        )

    def _columns(self) -> dict[str, Any]:
        """Costs are means over the points of the paths that a solver follows, summed over the parts."""
        parts = [reference.legs for reference in self.references]
        return {
            "optimum": sum(float(np.mean([leg.costs for leg in legs])) for legs in parts),
            "optimum_error": sum(
                max(float((leg.costs - leg.lower_bounds).max()) for leg in legs) for legs in parts
            ),
            "lower_bound": sum(float(np.mean([leg.lower_bounds for leg in legs])) for legs in parts),
            "null_cost": sum(reference.whole.null_cost for reference in self.references),
            "separation": "none",
        }
