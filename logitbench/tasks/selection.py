"""The choice of a strength from the scores of a cross-validation."""

from __future__ import annotations

from math import sqrt
from typing import TYPE_CHECKING

import numpy as np

from logitbench.errors import InputError

if TYPE_CHECKING:
    from logitbench.problem import Array

TIE = 1e-13  # mean scores this close, as a share of the best, differ only by the rounding of their sums


def choose(scores: Array, rule: str) -> tuple[int, int]:
    """The places of the l1 ratio and of the strength, in scores of shape (folds, l1 ratios, strengths).

    Strengths run from the strongest, which wins a tie. The rule "1se" keeps the best l1 ratio, and takes the
    strongest penalty whose mean score is within one standard error of the best.
    """
    means = scores.mean(axis=0)
    if np.isnan(means).all():
        fold = np.isnan(scores).any(axis=(1, 2)).argmax() + 1
        raise InputError(
            f"The score is not defined on fold {fold} of {len(scores)}, so no strength can be chosen. "
            "Its test rows may lack a class, or have no weight: use fewer folds, or stratified ones."
        )
    best = np.nanmax(means)
    strength, ratio = np.argwhere(np.isclose(means.T, best, rtol=TIE, atol=0.0))[0]
    if rule == "1se":
        standard_error = scores[:, ratio, strength].std(ddof=1) / sqrt(len(scores))
        strength = np.argmax(means[ratio] >= means[ratio, strength] - standard_error)
    return int(ratio), int(strength)


def chosen_point(losses: Array, rule: str = "best") -> int:
    """`choose` for held-out losses of shape (folds, strengths)."""
    with np.errstate(invalid="ignore"):  # a fit that has diverged has an infinite loss
        return choose(-losses[:, None, :], rule)[1]
