"""Under an l1 penalty most coefficients stay at zero, so most of them can be left out for a while."""

import numpy as np

from logitbench.kernels import Array, Indices
from logitbench.problem import Objective


def steepest(slopes: Array, is_used: Indices, threshold: float, most: int) -> Indices:
    """In order, the positions that are in use, and up to `most` others: the steepest above `threshold`."""
    candidates = ((slopes > threshold) & ~is_used).nonzero()[0]
    if len(candidates) > most:
        candidates = candidates[np.argpartition(slopes[candidates], -most)[-most:]]
    is_chosen = is_used.copy()
    is_chosen[candidates] = True
    return is_chosen.nonzero()[0]


def promising_entries(objective: Objective, w: Array, gradient: Array, share: float, least: int) -> Indices:
    """The entries of w that a step may move. A zero needs a slope above `share` of the l1 strength; as many
    of them may enter as there are non-zeros, or `least` if that is more."""
    if not objective.l1:
        return np.arange(objective.size)
    is_used = w != 0
    is_used[objective.n_coefficients :] = True
    return steepest(
        np.abs(gradient), is_used, share * objective.l1, max(least, int(np.count_nonzero(is_used)))
    )
