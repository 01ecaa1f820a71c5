"""The one line search. It moves the cached margins, so a trial costs no pass over X."""

import numpy as np

from logitbench.kernels import Array, Indices, kernel
from logitbench.kernels.vectors import dot, moved
from logitbench.problem import Objective, Point
from logitbench.problem.losses import evaluate_rows, second_derivative
from logitbench.problem.penalty import penalty_along

DECREASE = 1e-4  # Armijo's constant
ROUNDING = 1e-13  # a relative change in the loss below which only slopes are believed
MAX_TRIALS = 60
MAX_STRETCH = 1e3  # of the first length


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
    `first` is the length to try first; None takes Newton's. `change` is `objective.margins(direction)`.
    """
    change = objective.margins(direction) if change is None else change
    start = point.w, point.margins, point.loss, point.residuals, point.curvature
    problem = *objective.loss.for_kernels, *objective.regulariser
    out = np.empty((3, *change.shape))  # NumPy asks for huge pages, and numba does not
    length, w, margins, *evaluated = search(*start, direction, change, *problem, first or 0.0, flatness, out)
    return (objective.point(w, margins, evaluated) if length else point), length


def scaled_step(
    objective: Objective, point: Point, direction: Array, flatness: float = 0.1
) -> tuple[Point, float]:
    """`line_search` for a direction whose unit step is likely to be right.

    Where one sweep over X gives both value and gradient, it bets on that step.
    """
    if not objective.sweeps_once:
        return line_search(objective, point, direction, flatness=flatness)
    trial = objective.at(point.w + direction, with_gradient=True)
    before = objective.slope(point, direction)
    after = before + dot(objective.gradient(trial) - objective.gradient(point), direction)
    if abs(after) < -max(flatness, 0.35) * before and trial.cost <= point.cost * (1 + ROUNDING):
        return trial, 1.0
    return line_search(objective, point, direction, flatness=flatness, change=trial.margins - point.margins)


@kernel
def search(
    w: Array,
    margins: Array,
    loss: float,
    residuals: Array,
    curvature: Array,
    direction: Array,
    change: Array,
    y: Indices,
    weights: Array,
    classes: int | None,
    l1: float,
    l2: float,
    count: int,
    first: float,
    flatness: float,
    out: Array,
) -> tuple[float, Array, Array, float, Array, Array]:
    """Newton's method on the slope, kept inside a bracket. Returns the length and the point there."""
    chord, l2_slope, l2_curvature, longest = penalty_along(w, direction, l1, l2, count)
    flat, penalty_slope = change.reshape(-1), chord + l2_slope
    initial, terms = penalty_slope, 0.0
    old_residuals = residuals.reshape(-1)
    for i in range(len(flat)):
        initial += old_residuals[i] * flat[i]
        terms += abs(old_residuals[i] * flat[i])
    if not -np.inf < initial < -1e-15 * terms:  # a slope that is all rounding error would lead anywhere
        return 0.0, w, margins, loss, residuals, curvature
    length = first or -initial / (second_derivative(curvature, weights, classes, change) + l2_curvature)
    length = min(length if length < np.inf else 1.0, longest)
    longest = min(longest, MAX_STRETCH * length)
    low, high, low_slope, high_slope = 0.0, np.inf, initial, np.inf
    new, new_residuals, new_curvature = out[0], out[1], out[2]
    old_flat, new_flat = margins.reshape(-1), new.reshape(-1)
    for trial in range(MAX_TRIALS + 1):
        for i in range(len(flat)):
            new_flat[i] = old_flat[i] + length * flat[i]
        new_loss = evaluate_rows(new, y, weights, classes, new_residuals, new_curvature, np.intp(0), len(y))
        slope = dot(new_residuals.reshape(-1), flat) + penalty_slope + length * l2_curvature
        rise = new_loss - loss + length * (penalty_slope + 0.5 * length * l2_curvature)
        is_lower = slope <= 0.0 or rise <= DECREASE * length * initial or abs(rise) <= ROUNDING * loss
        is_flat = abs(slope) <= -flatness * initial or (slope < 0.0 and length >= longest)
        if (is_lower and is_flat) or trial == MAX_TRIALS or length == low:
            break
        if slope < 0.0:
            low, low_slope = length, slope
        else:
            high, high_slope = length, slope
        newton = length - slope / (second_derivative(new_curvature, weights, classes, change) + l2_curvature)
        width = high - low
        if high == np.inf:
            length = min(newton, 10.0 * length, longest)
        elif trial == MAX_TRIALS - 1 or width < 1e-6 * high:
            length = low
        elif low + 0.02 * width < newton < high - 0.02 * width:
            length = newton
        else:
            secant = low_slope / (low_slope - high_slope)
            length = low + width * (min(secant, 0.9) if secant > 0.1 else 0.1)
    if not rise <= 1e3 * ROUNDING * loss:  # so far out that rounding has misled the slopes
        return 0.0, w, margins, loss, residuals, curvature
    new_w = moved(w, length, direction)
    for j in range(count if l1 else 0):
        if abs(new_w[j]) < 1e-14 * abs(w[j]):  # the search has stopped at this entry's zero
            new_w[j] = 0.0
    return length, new_w, new, new_loss, new_residuals, new_curvature
