"""The one line search. It moves the known margins, so a trial costs no pass over X."""

from collections.abc import Callable
from math import inf

import numpy as np

from logitbench.kernels import Array
from logitbench.kernels.vectors import moved
from logitbench.problem import Objective, Point

DECREASE = 1e-4  # c1 of the Wolfe conditions
ROUNDING = 1e-13  # a relative change in the loss below which only slopes are believed
SLOPE_ROUNDING = 1e-15  # of the size of a slope's terms: a slope below it would lead anywhere
MAX_TRIALS = 60
MAX_GROWTH = 10.0  # of the length in one trial
MAX_STRETCH = 1e3  # of the first length
EDGE = 0.02  # of a bracket, at either end, in which a trial would teach too little
SECANT_EDGE = 0.1
NARROWEST = 1e-6  # a bracket's relative width at which the search gives up
UNIT_FLATNESS = 0.35  # a unit step that is this flat is kept if its gradient is already paid for
AT_ZERO = 1e-14  # an entry that a step shrinks to this share has stopped at its kink

Trial = Callable[[float], tuple[float, float, float]]


def wolfe_length(
    trial: Trial, slope: float, first: float, longest: float, flatness: float, noise: float
) -> float:
    """A length that meets the strong Wolfe conditions for a convex phi with phi'(0) = slope < 0, or else 0.

    `trial(t)` gives phi(t) - phi(0), phi'(t) and phi''(t); the length returned is the last one tried.
    `flatness` is c2, and `noise` the rounding error of phi. This is Newton's method on phi', kept inside a
    bracket as in Nocedal and Wright (2006), algorithms 3.5 and 3.6.
    """
    length = min(first, longest)
    longest = min(longest, MAX_STRETCH * length)
    low, high, low_slope, high_slope = 0.0, inf, slope, inf
    for trials_left in range(MAX_TRIALS, -1, -1):
        rise, new_slope, curvature = trial(length)
        is_lower = new_slope <= 0 or rise <= DECREASE * length * slope or abs(rise) <= noise
        is_flat = abs(new_slope) <= -flatness * slope or (new_slope < 0 and length >= longest)
        if (is_lower and is_flat) or not trials_left or length == low:
            break
        if new_slope < 0:
            low, low_slope = length, new_slope
        else:
            high, high_slope = length, new_slope
        newton, width = length - new_slope / curvature if curvature > 0 else inf, high - low
        if high == inf:
            length = min(newton, MAX_GROWTH * length, longest)
        elif trials_left == 1 or width < NARROWEST * high:
            length = low
        elif low + EDGE * width < newton < high - EDGE * width:
            length = newton
        else:
            secant = low_slope / (low_slope - high_slope)
            length = low + width * (min(secant, 1 - SECANT_EDGE) if secant > SECANT_EDGE else SECANT_EDGE)
    # So far out that rounding has misled the slopes, the cost can have risen.
    return length if rise <= MAX_STRETCH * noise else 0.0


def line_search(
    objective: Objective,
    point: Point,
    direction: Array,
    *,
    flatness: float = 0.1,
    first: float | None = 1.0,
    change: Array | None = None,
) -> tuple[Point, float]:
    """A point along `direction` that meets the strong Wolfe conditions, and the step length to it.

    The length is 0 if the direction does not descend. `flatness` is the share of the slope that may remain.
    `first` is the length to try first; None takes Newton's. `change` is `objective.z(direction)`.
    """
    loss, change = objective.loss, objective.z(direction) if change is None else change
    penalty_slope, penalty_curvature, longest = objective.regulariser.along(point.w, direction)
    slope, curvature, terms = loss.along(point.residuals, change)
    slope += penalty_slope
    if not -inf < slope < -SLOPE_ROUNDING * terms:
        return point, 0.0
    if first is None:
        curvature += penalty_curvature
        first = -slope / curvature if curvature > 0 else 1.0
    z, residuals, value = np.empty(change.shape), np.empty(change.shape), point.loss

    def trial(length: float) -> tuple[float, float, float]:
        nonlocal value
        np.add(point.z, change if length == 1 else np.multiply(change, length, z), z)
        value = loss.evaluate(z, residuals)
        new_slope, new_curvature, _ = loss.along(residuals, change)
        return (
            value - point.loss + length * (penalty_slope + 0.5 * length * penalty_curvature),
            new_slope + penalty_slope + length * penalty_curvature,
            new_curvature + penalty_curvature,
        )

    length = wolfe_length(
        trial, slope, first if first < inf else 1.0, longest, flatness, ROUNDING * point.loss
    )
    if not length:
        return point, 0.0
    w = moved(point.w, length, direction)
    if length == longest > 1:
        w[np.abs(w) < AT_ZERO * np.abs(point.w)] = 0.0
    return objective.known_point(w, z, residuals, value), length


def scaled_step(
    objective: Objective, point: Point, direction: Array, flatness: float = 0.1
) -> tuple[Point, float]:
    """`line_search` for a direction whose unit step is likely to be right.

    Where one sweep over X gives both value and gradient, it bets on that step.
    """
    if not objective.sweeps_once:
        return line_search(objective, point, direction, flatness=flatness)
    trial = objective.evaluate(point.w + direction)
    penalty_slope, penalty_curvature, _ = objective.regulariser.along(point.w, direction)
    before = objective.loss_gradient(point).dot(direction) + penalty_slope
    after = objective.loss_gradient(trial).dot(direction) + penalty_slope + penalty_curvature
    if abs(after) < -max(flatness, UNIT_FLATNESS) * before and trial.cost <= point.cost * (1 + ROUNDING):
        return trial, 1.0
    return line_search(objective, point, direction, flatness=flatness, change=trial.z - point.z)
