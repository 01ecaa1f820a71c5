"""Stochastic dual coordinate ascent (Shalev-Shwartz and Zhang, 2013), for two classes and an l2 penalty.

Each row holds the probability of its wrong class, and w is the sum of the rows weighted by those. The
unpenalised intercept makes a constraint of the dual, which is met by the method of multipliers.
"""

import numpy as np

from logitbench.compiled import Array, Indices, inlined, kernel
from logitbench.compiled.lines import fetch_ahead, line_add, line_dot, prefetch
from logitbench.compiled.vectors import shuffle
from logitbench.numerics.coordinates import random_state
from logitbench.numerics.iterate import Iterate, Method
from logitbench.objective import Objective

MAX_EPOCHS = 60
INTERCEPT_SHARE = 0.05  # the intercept moves like a column with this share of a row's squared length


def dual_ascent(objective: Objective, norms: Array, width: float) -> Method:
    """`norms` are the rows' squared lengths. With a `width` it yields only when it seems to be within it."""
    design, n = objective.design.laid_out(True), objective.n_samples
    constant = INTERCEPT_SHARE * float(norms.mean()) * objective.fit_intercept
    coef, order, state = np.zeros(objective.n_features), np.arange(n), random_state(objective)
    # One record a row, since rows are visited at random: signed weight / l2, stiffness, probability, log odds.
    records = np.zeros((n, 4))
    records[:, 0] = (2.0 * objective.y - 1.0) * objective.loss.weights / objective.l2
    records[:, 1] = np.abs(records[:, 0]) * (norms + constant)
    records[:, 3] = -40.0
    intercept, imbalance = float(objective.null_model()[-1]), 0.0
    last_gap, unseen = np.inf, 0
    for epoch in range(MAX_EPOCHS):
        shuffle(order, n, state)
        intercept, moved, gap = _epoch(*design.lines, order, records, coef, intercept, constant)
        imbalance += moved
        design.meter.work += 2 * design.nnz
        gap *= objective.l2
        unseen += 1
        if not width or (gap * min(gap / last_gap, 1.0) <= width and epoch):
            yield Iterate(objective.pack(coef, intercept), unseen)
            unseen = 0
        if not gap > 1e-18 or (epoch > 5 and gap > 0.85 * last_gap):
            break
        intercept, last_gap = intercept + constant * imbalance, gap
    return objective.at(objective.pack(coef, intercept))


@kernel
def _epoch(
    values: Array,
    indices: Indices | None,
    starts: Indices,
    order: Indices,
    records: Array,
    coef: Array,
    intercept: float,
    constant: float,
) -> tuple[float, float, float]:
    """Returns the intercept, the change in the constraint's sum, and the gap that the rows showed, over l2."""
    moved = gap = 0.0
    flat = records.reshape(-1)
    for step in range(len(order)):
        fetch_ahead(values, indices, starts, order, step)
        if step + 4 < len(order):
            prefetch(flat, 4 * order[step + 4])
        i = order[step]
        signed, stiffness, old, odds = records[i, 0], records[i, 1], records[i, 2], records[i, 3]
        margin = line_dot(values, indices, starts[i], starts[i + 1], coef) + intercept
        new, new_odds = _maximise(margin if signed > 0.0 else -margin, stiffness, old, odds)
        records[i, 2], records[i, 3] = new, new_odds
        change = signed * (new - old)
        line_add(values, indices, starts[i], starts[i + 1], change, coef)
        intercept += constant * change
        moved += change
        gap += 0.5 * abs(signed) * (new - old) * (new_odds - odds + stiffness * (new - old))
    return intercept, moved, gap


@inlined
def _maximise(margin: float, stiffness: float, old: float, odds: float) -> tuple[float, float]:
    """Solve odds + margin + stiffness * (sigmoid(odds) - old) = 0 roughly, by Newton's method in a bracket."""
    low, high = min(odds, -margin), max(odds, -margin)
    probability, error = old, odds + margin
    enough = 0.1 * min(abs(error), 1.0) + 1e-14
    for _ in range(30):
        odds -= error / (1.0 + stiffness * probability * (1.0 - probability))
        if not low <= odds <= high:
            odds = 0.5 * (low + high)
        probability = 1.0 / (1.0 + np.exp(-odds))
        error = odds + margin + stiffness * (probability - old)
        if not abs(error) > enough:
            break
        low, high = (low, odds) if error > 0.0 else (odds, high)
    return probability, odds
