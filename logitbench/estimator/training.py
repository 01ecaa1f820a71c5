"""The data of a fit, checked and encoded."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from logitbench.errors import InputError
from logitbench.estimator import labels
from logitbench.problem import Array, Indices, Objective


class Training(NamedTuple):
    objective: Objective  # with no penalty yet; its weights include those of the classes
    problems: list[Objective]  # what is solved: the objective, or for one-vs-rest a problem for each class
    classes: Any
    is_ovr: bool
    sample_weight: Array | None
    class_weight: Any

    @staticmethod
    def of(
        X: Any,
        y: Any,
        *,
        sample_weight: Any,
        class_weight: Any,
        fit_intercept: bool,
        multiclass: str,
        seed: int = 0,
    ) -> Training:
        """X has been through `inputs`; y and the weights are as the user gave them."""
        classes, codes = labels.encode(y)
        if len(codes) != X.shape[0]:
            raise InputError(
                "Found input variables with inconsistent numbers of samples: "
                f"X and y have {X.shape[0]:,} and {len(codes):,} rows."
            )
        sample_weight = labels.sample_weights(sample_weight, len(codes))
        weights = labels.row_weights(sample_weight, class_weight, classes, codes)
        objective = Objective(
            X, codes, fit_intercept=fit_intercept, sample_weight=weights, n_classes=len(classes), seed=seed
        )
        is_ovr = multiclass == "ovr" and len(classes) > 2
        return Training(objective, _problems(objective, is_ovr), classes, is_ovr, sample_weight, class_weight)

    def class_totals(self, rows: Indices | None) -> Array:
        """The weight of each class in these rows. None stands for all rows."""
        objective = self.objective
        if rows is None:
            return objective.loss.class_shares * objective.total_weight
        is_weighted = self.sample_weight is not None or self.class_weight is not None
        weights = objective.sample_weight[rows] if is_weighted else None
        return np.bincount(objective.y[rows], weights, len(self.classes)).astype(np.float64)

    def total_weight(self, rows: Indices | None) -> float:
        return self.objective.total_weight if rows is None else float(self.class_totals(rows).sum())

    def on_rows(self, rows: Indices) -> Training:
        """What a fit to these rows alone would see: only their classes, and those balanced anew."""
        is_present = self.class_totals(rows) > 0
        rows = rows[is_present[self.objective.y[rows]]]
        classes, codes = self.classes[is_present], (np.cumsum(is_present) - 1)[self.objective.y[rows]]
        sample_weight = None if self.sample_weight is None else self.sample_weight[rows]
        if self.class_weight == "balanced":
            weights = labels.row_weights(sample_weight, self.class_weight, classes, codes)
        else:
            weights = self.objective.sample_weight[rows]
        design = self.objective.design.rows(rows)
        objective = self.objective.on(design, y=codes, sample_weight=weights, n_classes=len(classes))
        problems = _problems(objective, self.is_ovr)
        return Training(objective, problems, classes, self.is_ovr, sample_weight, self.class_weight)


def _problems(objective: Objective, is_ovr: bool) -> list[Objective]:
    return objective.one_vs_rest() if is_ovr else [objective]
