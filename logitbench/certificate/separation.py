"""Finds the rows that an unpenalised model can fit perfectly at no cost to the others.

Such rows mean that F has an infimum and no minimiser (Albert and Anderson, 1984).
"""

import numpy as np

from logitbench.methods.centring import origin_of
from logitbench.problem import Array, Indices, Objective, Point

UNLIKELY = -11.0  # a wrong class this far below the label, in log odds, may be on its way to zero
NEVER = -1e4  # log odds whose probability is exactly zero
FLAT = 1e-11  # an eigenvalue of a correlation matrix that is rounding error
PROGRAM_SECONDS = 30.0


def log_odds(objective: Objective, margins: Array) -> Array:
    """Of each class against the row's label."""
    by_class = objective.loss.class_margins(margins)
    return by_class - np.take_along_axis(by_class, objective.y[:, None], axis=1)


def wrong_classes(objective: Objective) -> Indices:
    """A mask over rows and classes. Rows of no weight have none."""
    return (np.arange(objective.n_classes) != objective.y[:, None]) & (objective.loss.weights[:, None] > 0)


def separates_all(objective: Objective, point: Point) -> bool:
    return bool((log_odds(objective, point.margins)[wrong_classes(objective)] < -1e-6).all())


def with_ruled_out(objective: Objective, w: Array, odds: Array, ruled_out: Indices) -> Point:
    """A point with these log odds, except that the classes in the mask have probability zero."""
    return objective.fresh().point(w, objective.loss.outputs(np.where(ruled_out, NEVER, odds)))


def separated(objective: Objective, point: Point) -> Indices:
    """A mask over rows and classes: those that some direction drives to zero while it raises no other."""
    odds = log_odds(objective, point.margins)
    suspects = (odds < UNLIKELY) & wrong_classes(objective)
    if not suspects.any():
        return suspects
    # Only directions that leave all other odds alone can do it: the null space of their Gram matrix.
    origin = origin_of(objective)
    gram = objective.hessian(with_ruled_out(objective, point.w, 0 * odds, suspects), origin)
    squares = objective.design.moments(objective.loss.weights, origin)[1] + 1e-14 * origin**2
    units = np.sqrt(objective.pack(np.tile(np.where(squares > 0, squares, 1.0), objective.n_outputs), 1.0))
    values, vectors = np.linalg.eigh(gram / units / units[:, None])
    free = vectors[:, values < FLAT / objective.n_samples**0.5]

    rows = np.flatnonzero(suspects.any(axis=1))
    part = objective.on(objective.design.rows(rows), y=objective.y[rows], sample_weight=None)
    effects = np.zeros((suspects.sum(), free.shape[1]))
    for at, direction in enumerate(free.T / units):
        margins = part.margins(direction) - objective.split(direction)[0] @ origin
        effects[:, at] = -log_odds(part, margins)[suspects[rows]]
    centred = point.w.copy()
    objective.split(centred)[1][:] += (objective.split(point.w)[0] @ origin)[
        : objective.size - objective.n_coefficients
    ]
    suspects[suspects] = _can_rise(effects, free.T @ (units * centred))
    return suspects


def _can_rise(effects: Array, guess: Array) -> Indices:
    """Which entries of `effects @ v` can be positive while none is negative."""
    lengths = np.linalg.norm(effects, axis=1)
    moving = lengths > 1e-6
    effects = effects[moving] / lengths[moving, None]
    if (effects @ guess > 1e-6 * np.linalg.norm(guess)).all():
        return moving
    from scipy import optimize, sparse

    count, width = effects.shape
    effects[np.abs(effects) < 1e-9] = 0.0
    program = optimize.linprog(
        np.r_[np.zeros(width), -np.ones(count)],
        sparse.hstack([-sparse.csr_array(effects), sparse.eye_array(count)]),
        np.zeros(count),
        bounds=[(-1e5, 1e5)] * width + [(0, 1)] * count,
        options={"time_limit": PROGRAM_SECONDS},
    )
    moving[moving] = program.x[width:] > 0.5 if program.success else False
    return moving
