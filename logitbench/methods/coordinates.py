"""Coordinate descent on the quadratic model, column by column (Friedman, Hastie and Tibshirani, 2010)."""

import numpy as np

from logitbench.kernels import Array, Indices, kernel
from logitbench.kernels.lines import line_add, line_dot, position
from logitbench.kernels.pointwise import soft_threshold
from logitbench.kernels.vectors import shuffle
from logitbench.problem import Objective, Point


def coordinate_step(
    objective: Objective, point: Point, state: Indices, accuracy: float, sweeps: float
) -> tuple[Array, Array]:
    """A step towards the model's minimum, and its change of margins.

    Each class in turn gets one sweep over all columns, then sweeps over its non-zeros until one gains under
    the share `accuracy` of the total, or they have cost `sweeps` full ones. `state` seeds the order.
    """
    design, loss = objective.design.column_major, objective.loss
    step, change = objective.zeros(), np.zeros_like(point.margins)
    coef, (coef_step, intercept_step) = objective.split(point.w)[0], objective.split(step)
    curvature = np.ascontiguousarray(loss.diagonal(point.curvature).T)
    settings = objective.l1, objective.l2, objective.fit_intercept, accuracy, float(sweeps), state
    earlier = np.zeros(objective.n_samples)  # each row's mean change of margin, over the classes so far
    for k, h in enumerate(curvature):
        residuals = point.residuals[:, k] - (loss.weights * point.curvature[:, k] * earlier if k else 0.0)
        intercept, change[:, k], work = _descend(
            *design.lines, h, residuals, coef[k], coef_step[k], *settings
        )
        intercept_step[k : k + 1] = intercept
        design.meter.work += work
        if k + 1 < len(curvature):
            earlier += point.curvature[:, k] * change[:, k]
    return step, change


def random_state(objective: Objective) -> Indices:
    """A state for `shuffle`, from the objective's seed."""
    seed = objective.rng.integers(2**63) if objective.seed is None else objective.seed
    return np.array([seed % 2**63], np.uint64)


@kernel
def _descend(
    values: Array,
    indices: Indices | None,
    starts: Indices,
    h: Array,
    residuals: Array,
    coef: Array,
    step: Array,
    l1: float,
    l2: float,
    fit_intercept: bool,
    accuracy: float,
    sweeps: float,
    state: Indices,
) -> tuple[float, Array, float]:
    """Fills `step`; returns the intercept's step, the change of margins and the work done.

    The intercept is eliminated: each column moves with the intercept that suits it, as if it were centred.
    """
    p, total_h, total_r = len(coef), 1e-300, 0.0
    for i in range(len(h)):
        total_h += h[i]
        total_r += residuals[i]
    means, curvatures, order = np.zeros(p), np.zeros(p), np.arange(p)
    count, work, total = p, 0.0, 0.0
    budget = (1.0 + sweeps) * 2.0 * len(values)
    while True:
        shuffle(order, count, state)
        gain, kept = 0.0, 0
        for j in order[:count]:
            start, stop, value = starts[j], starts[j + 1], coef[j] + step[j]
            if curvatures[j]:
                slope = line_dot(values, indices, start, stop, residuals)
            else:
                slope = first = second = 0.0
                for at in range(start, stop):
                    i, x = position(indices, at, start), values[at]
                    slope += x * residuals[i]
                    first += x * h[i]
                    second += x * x * h[i]
                means[j] = first / total_h if fit_intercept else 0.0
                curvatures[j] = max(second - first * means[j], 1e-13 * second) + l2 + 1e-300
            slope += l2 * value - means[j] * total_r
            target = soft_threshold(curvatures[j] * value - slope, l1)
            change = -(slope + l1 * np.sign(target)) / curvatures[j] if target else -value
            work += stop - start
            if change:
                step[j] = step[j] + change if target else -coef[j]
                for at in range(start, stop):
                    i = position(indices, at, start)
                    residuals[i] += change * values[at] * h[i]
                total_r += change * means[j] * total_h
                gain += curvatures[j] * change * change
                work += stop - start
            if target or change:
                order[kept] = j
                kept += 1
        count, total = kept, total + gain
        if not gain > accuracy * total or work >= budget:
            break
    intercept = -total_r / total_h if fit_intercept else 0.0
    margins = np.full(len(h), intercept)
    for j in range(p):
        if step[j]:
            line_add(values, indices, starts[j], starts[j + 1], step[j], margins)
        if curvatures[j]:
            work += (3.0 if step[j] else 2.0) * (starts[j + 1] - starts[j])
    return intercept, margins, work
