"""Coordinate descent on the quadratic model, column by column (Friedman, Hastie and Tibshirani, 2010)."""

import numpy as np

from logitbench.kernels import Array, Indices, kernel
from logitbench.kernels.lines import line_add, line_dot, position
from logitbench.kernels.pointwise import soft_threshold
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
    The intercept is eliminated: each column moves with the intercept that suits it, as if it were centred.
    """
    p, total_h, total_r, fit_intercept = len(coef), 1e-300, 0.0, len(intercept_step) > 0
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
            else:  # the first visit, which also finds the column's mean and curvature
                slope = first = second = 0.0
                for at in range(start, stop):
                    i, x = position(indices, at, start), values[at]
                    slope += x * residuals[i]
                    first += x * h[i]
                    second += x * x * h[i]
                means[j] = first / total_h if fit_intercept else 0.0
                curvatures[j] = max(second - first * means[j], NOISE * second) + l2 + 1e-300
            slope += l2 * value - means[j] * total_r
            target = soft_threshold(curvatures[j] * value - slope, l1)  # the new value times the curvature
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
    if fit_intercept:
        intercept_step[0] = -total_r / total_h
        margins[:] = intercept_step[0]
    for j in range(p):
        if step[j]:
            line_add(values, indices, starts[j], starts[j + 1], step[j], margins)
        if curvatures[j]:
            work += (3.0 if step[j] else 2.0) * (starts[j + 1] - starts[j])
    return work
