"""What is computed from a run's final model, off the clock."""

from __future__ import annotations

import traceback
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from logitbench.hooks import Metric
    from logitbench.problem import Array, Indices, Objective


class Model(NamedTuple):
    """A fitted model on some rows. It has an objective and an iterate for each one-vs-rest part."""

    parts: Sequence[Objective]
    y: Indices
    iterates: Sequence[Array]

    @property
    def coef(self) -> Array:
        """A row for each output."""
        return np.vstack([part.split(w)[0] for part, w in zip(self.parts, self.iterates, strict=True)])

    @property
    def intercept(self) -> Array:
        return np.hstack([part.unpack(w)[1] for part, w in zip(self.parts, self.iterates, strict=True)])

    def as_one(self) -> tuple[Objective, Array]:
        """One objective and its w, which give the model's probabilities."""
        from logitbench.problem import Objective  # slow to import, and a host needs only this module's names

        parts = self.parts
        if len(parts) == 1:
            return parts[0], self.iterates[0]
        # Each class's own probability, scaled so that they sum to one, is the softmax of their logarithms.
        margins = np.hstack([part.margins(w) for part, w in zip(parts, self.iterates, strict=True)])
        whole = Objective(
            -np.logaddexp(0, -margins),
            self.y,
            fit_intercept=False,
            sample_weight=parts[0].sample_weight,
            n_classes=len(parts),
        )
        return whole, whole.pack(np.eye(len(parts)))

    def predictions(self) -> Indices:
        objective, w = self.as_one()
        return objective.predict(w)


def accuracy(objective: Objective, w: Array) -> float:
    return float(objective.sample_weight @ (objective.predict(w) == objective.y)) / objective.total_weight


def final_scores(train: Model, test: Model | None, metrics: Mapping[str, Metric]) -> dict[str, float | None]:
    objective, w = train.as_one()
    scores: dict[str, float | None] = {
        "nonzeros": int(np.count_nonzero(train.coef)),
        "train_accuracy": accuracy(objective, w),
    }
    if test is None:
        return scores
    objective, w = test.as_one()
    scores |= {"test_accuracy": accuracy(objective, w), "test_log_loss": float(objective.value(w))}
    probabilities = objective.probabilities(w)
    probabilities.setflags(write=False)
    for name, metric in metrics.items():
        try:
            score = metric.function(objective.y, probabilities, objective.sample_weight)
            scores.setdefault(f"test_{name}", float(score))
        except Exception:  # no fault of the solver's: its cell stays empty and the log says why
            traceback.print_exc()
    return scores


def differences(model: Model, optimal: Sequence[Array], selects_features: bool) -> dict[str, float | None]:
    """How a model differs from the optimum, in its predictions and in the features that it keeps."""
    optimum = model._replace(iterates=optimal)
    changed_features = int(np.count_nonzero((model.coef == 0) != (optimum.coef == 0)))
    return {
        "changed_predictions": float(np.mean(model.predictions() != optimum.predictions())),
        "changed_features": changed_features if selects_features else None,
    }
