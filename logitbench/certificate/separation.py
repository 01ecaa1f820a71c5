"""Finds the rows that an unpenalised model can fit perfectly at no cost to the others.

Such rows mean that F has an infimum and no minimiser (Albert and Anderson, 1984). Masks and log odds have a
row for each class and a column for each row of X.
"""

import numpy as np
from scipy.linalg import eigh

from logitbench.problem import Array, Indices, Objective, Point
from logitbench.problem.hessian import exact_hessian

UNLIKELY = -11.0  # a wrong class this far below the label, in log odds, may be on its way to zero
NEVER = -1e4  # log odds whose probability is exactly zero
CLEARLY = 1e-6  # log odds, or a cosine, that rounding does not explain
FLAT = 1e-11  # an eigenvalue of a correlation matrix that is rounding error
NO_EFFECT = 1e-9
PROGRAM_SECONDS, LARGEST_PROGRAM = 2.0, 5_000_000


def log_odds(objective: Objective, z: Array) -> Array:
    """Of each class against the row's label."""
    by_class = objective.loss.class_margins(z)
    return by_class - by_class[objective.y, np.arange(objective.n_samples)]


def wrong_classes(objective: Objective) -> Indices:
    """Rows of no weight have none."""
    return (np.arange(objective.n_classes)[:, None] != objective.y) & (objective.loss.weights > 0)


def separates_all(objective: Objective, point: Point) -> bool:
    return bool((log_odds(objective, point.z)[wrong_classes(objective)] < -CLEARLY).all())


def with_ruled_out(objective: Objective, w: Array, odds: Array, ruled_out: Indices) -> Point:
    """A point with these log odds, except that the classes in the mask have probability zero."""
    separate = objective.with_penalty(0.0, 0.0)  # the objective itself would remember this point as w's
    return separate.point_from(w, objective.loss.outputs(np.where(ruled_out, NEVER, odds)))


def separated(objective: Objective, point: Point, seconds: float) -> Indices:
    """A mask of the classes that some direction drives to zero in a row, while it raises no other."""
    odds = log_odds(objective, point.z)
    suspects = (odds < UNLIKELY) & wrong_classes(objective)
    if not suspects.any():
        return suspects
    # Only directions that leave all other odds alone can do it: the null space of their Gram matrix.
    gram = exact_hessian(objective, with_ruled_out(objective, point.w, 0 * odds, suspects).residuals)
    squares = np.tile(objective.design.column_moments(objective.loss.weights)[1], objective.n_outputs)
    units = np.where(gram.diagonal() > 0, gram.diagonal(), objective.pack(squares, 1.0))
    units = np.sqrt(np.where(units > 0, units, 1.0))
    flat = (-np.inf, FLAT / objective.n_samples**0.5)
    _, free = eigh(gram / units / units[:, None], subset_by_value=flat, check_finite=False)

    rows = np.flatnonzero(suspects.any(axis=0))
    part, effects, guess = objective.on_rows(rows), [], []
    for direction in free.T:
        effect = -log_odds(part, part.z(direction / units))[suspects[:, rows]]
        if np.abs(effect).max() > NO_EFFECT:  # as of two equal columns, or of a shift that all classes share
            effects.append(effect)
            guess.append(direction @ (units * point.w))
        if len(effects) * len(effect) > LARGEST_PROGRAM:
            return np.zeros_like(suspects)
    if not effects:
        return np.zeros_like(suspects)
    suspects[suspects] = _can_rise(np.transpose(effects), np.array(guess), min(seconds, PROGRAM_SECONDS))
    return suspects


def _can_rise(effects: Array, guess: Array, seconds: float) -> Indices:
    """Which entries of `effects @ v` can be positive while none is negative."""
    lengths = np.linalg.norm(effects, axis=1)
    moving = lengths > CLEARLY
    effects = effects[moving] / lengths[moving, None]
    if (effects @ guess > CLEARLY * np.linalg.norm(guess)).all():
        return moving
    from scipy import optimize, sparse

    count, width = effects.shape
    effects[np.abs(effects) < NO_EFFECT] = 0.0
    program = optimize.linprog(
        np.r_[np.zeros(width), -np.ones(count)],
        sparse.hstack([-sparse.csr_array(effects), sparse.eye_array(count)]),
        np.zeros(count),
        bounds=[(-1e5, 1e5)] * width + [(0, 1)] * count,
        options={"time_limit": max(seconds, 0.0)},
    )
    moving[moving] = program.x[width:] > 0.5 if program.success else False
    return moving
