"""Coordinate descent on the quadratic model, column by column (Friedman, Hastie and Tibshirani, 2010)."""

import numpy as np

from logitbench.kernels import Array, Indices, inlined, kernel
from logitbench.kernels.lines import line_add, line_dot, position
from logitbench.kernels.pointwise import sign, soft_threshold
from logitbench.kernels.vectors import shuffle
from logitbench.problem import Objective, Point
from logitbench.problem.loss import SoftmaxLoss

NOISE = 1e-13  # of a column's sum of squares: the rounding error of its centred curvature


def coordinate_step(
    objective: Objective, point: Point, state: Indices, accuracy: float, sweeps: float
) -> tuple[Array, Array]:
    """A step towards the model's minimum, and its change of margins.

    Each class in turn gets one sweep over all columns, then sweeps over its non-zeros until one gains under
    the share `accuracy` of the total, or they have cost `sweeps` full ones. `state` seeds the order.
    """
    values, indices, starts = objective.design.laid_out(by_rows=False).lines
    step, change = objective.zeros(), np.zeros_like(point.z)
    coef, (coef_step, intercept_step) = objective.split(point.w)[0], objective.split(step)
    # Moving one class's margins by u changes each other class's residuals by -weight * p_other * p * u.
    loss, earlier = objective.loss, np.zeros(objective.n_samples)
    probabilities = loss.probabilities(point.residuals) if isinstance(loss, SoftmaxLoss) else None
    for k, curvatures in enumerate(loss.curvatures(point.residuals)):
        residuals = point.residuals[k].copy()
        if probabilities is not None and k:
            earlier += probabilities[k - 1] * change[k - 1]
            residuals -= loss.weights * probabilities[k] * earlier
        objective.design.meter.work += _descend(
            values=values,
            indices=indices,
            starts=starts,
            h=curvatures,
            residuals=residuals,
            coef=coef[k],
            step=coef_step[k],
            intercept_step=intercept_step[k : k + 1],
            margins=change[k],
            l1=objective.l1,
            l2=objective.l2,
            accuracy=accuracy,
            sweeps=float(sweeps),
            state=state,
        )
    return step, change


def random_state(objective: Objective) -> Indices:
    """A state for `shuffle`, from the objective's seed."""
    seed = objective.rng.integers(2**63) if objective.seed is None else objective.seed
    return np.array([seed % 2**63], np.uint64)


@inlined
def _mean_and_curvature(
    values: Array, indices: Indices | None, start: int, stop: int, h: Array, total_h: float
) -> tuple[float, float]:
    """m = h'x / total_h and h'(x - m)^2, for one column x. With no intercept, total_h is infinite."""
    first = second = 0.0
    for at in range(start, stop):
        weighted = values[at] * h[position(indices, at, start)]
        first += weighted
        second += weighted * values[at]
    mean = first / total_h
    return mean, max(second - first * mean, NOISE * second)


@inlined
def _best_change(value: float, slope: float, curvature: float, l1: float) -> float:
    """The d that minimises slope * d + curvature * d^2 / 2 + l1 |value + d|."""
    side = sign(soft_threshold(curvature * value - slope, l1))
    return -(slope + l1 * side) / curvature if side else -value


@kernel
def _descend(
    values: Array,
    indices: Indices | None,
    starts: Indices,
    h: Array,
    residuals: Array,
    coef: Array,
    step: Array,
    intercept_step: Array,
    margins: Array,
    l1: float,
    l2: float,
    accuracy: float,
    sweeps: float,
    state: Indices,
) -> float:
    """Minimises r'u + u' diag(h) u / 2 + penalty(coef + step) over the step, whose change of margins is u.

    Fills `step`, `intercept_step` (empty if there is none) and `margins`, and returns the work done.
    `residuals` starts as r, and is kept equal to r + h u. The intercept is eliminated: each column moves with
    the intercept that suits it, as if it were centred.
    """
    total_h, total_residual = h.sum() + 1e-300, residuals.sum()
    centring_h = total_h if len(intercept_step) else np.inf
    means, curvatures, active = np.zeros(len(coef)), np.zeros(len(coef)), np.arange(len(coef))
    count, total_gain, work, budget = len(coef), 0.0, 0.0, (1.0 + sweeps) * 2.0 * len(values)
    while True:
        shuffle(active, count, state)
        gain, kept = 0.0, 0
        for j in active[:count]:
            start, stop, value = starts[j], starts[j + 1], coef[j] + step[j]
            if not curvatures[j]:  # the first visit, while the column is in the cache anyway
                means[j], curvature = _mean_and_curvature(values, indices, start, stop, h, centring_h)
                curvatures[j] = curvature + l2 + 1e-300
            slope = line_dot(values, indices, start, stop, residuals) - means[j] * total_residual + l2 * value
            change = _best_change(value, slope, curvatures[j], l1)
            work += stop - start
            if change:
                step[j] = -coef[j] if change == -value else step[j] + change  # a zero must be exact
                for at in range(start, stop):
                    i = position(indices, at, start)
                    residuals[i] += change * values[at] * h[i]
                total_residual += change * means[j] * total_h
                gain += curvatures[j] * change * change
                work += stop - start
            if value or change:  # a zero that stays one is left out of the later sweeps
                active[kept] = j
                kept += 1
        count, total_gain = kept, total_gain + gain
        if not gain > accuracy * total_gain or work >= budget:
            break

    if len(intercept_step):
        intercept_step[0] = -total_residual / total_h
        margins[:] = intercept_step[0]
    for j in range(len(coef)):
        if step[j]:
            line_add(values, indices, starts[j], starts[j + 1], step[j], margins)
            work += starts[j + 1] - starts[j]
    return work + 2.0 * len(values)  # for the means and the curvatures
