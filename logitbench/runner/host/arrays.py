"""The arrays that are saved with a row: its model, and how a path went at each strength."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from logitbench.results.format import MAX_SAVED_COEFFICIENTS

if TYPE_CHECKING:
    from logitbench.problem import Array
    from logitbench.runner.messages import Scored
    from logitbench.trial.outcome import PathRecord


def run_arrays(scored: Scored, records: Sequence[PathRecord], alphas: Array | None) -> dict[str, Array]:
    """There is a record for each one-vs-rest part of a path, and none for a single fit."""
    arrays = {}
    if np.count_nonzero(scored.coef) <= MAX_SAVED_COEFFICIENTS:
        arrays = {"coef": scored.coef, "intercept": scored.intercept}
    if alphas is None:
        return arrays
    losses = validation_losses(records)
    return arrays | {
        "alpha": alphas,
        "time": np.sum([record.time for record in records], axis=0),
        "iterations": np.sum([record.iterations for record in records], axis=0),
        "gap": np.max([record.gap for record in records], axis=0),
        "nonzeros": np.sum([record.nonzeros for record in records], axis=0),
        "changed_features": np.sum([record.changed_features for record in records], axis=0),
        "validation_loss": losses.mean(axis=0) if len(losses) else np.full(len(alphas), np.nan),
    }


def validation_losses(records: Sequence[PathRecord]) -> Array:
    return np.sum([record.validation for record in records], axis=0)
