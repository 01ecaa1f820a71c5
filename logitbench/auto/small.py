"""Newton's method in one compiled loop, for two classes and so little data that calling the kernels from
Python would take longer than running them. It leaves any difficulty to `SampledNewton`.

The evaluation, the Hessian, the model's minimum and the stopping rule are that method's own kernels.
"""

from collections.abc import Iterator
from math import inf

import numpy as np

from logitbench.auto.drift import curvature_drift, hidden_drift
from logitbench.auto.method import Aim, Method, Step
from logitbench.auto.newton import FAR, gap_after
from logitbench.auto.sampling import HessianSample
from logitbench.kernels import Array, Indices, hot_kernel, inlined
from logitbench.kernels.vectors import dot
from logitbench.methods.cholesky import LEAST_DAMPING
from logitbench.methods.line_search import ROUNDING
from logitbench.methods.minimising import ActiveSet, Guesses, active_set_arrays, minimise, minimise_each
from logitbench.problem import Objective, Point, gram
from logitbench.problem.hessian import dense_room
from logitbench.problem.penalty import chord, parts
from logitbench.problem.sweep import sweep

MAX_STEPS, MAX_TRIALS = 25, 6
STALE = 0.12  # a drift of the curvature that is worth a new Hessian
FLATNESS = 0.2  # a step is too short if it keeps more than this share of its first slope
MOST_GROWTH = 3.0  # of such a step, in one trial

Arrays = tuple[Array, ...]


class SmallNewton(Method):
    def __init__(self, objective: Objective, strengths: int) -> None:
        n, p, size, design = objective.n_samples, objective.n_features, objective.size, objective.design
        X = (
            design.matrix
            if design.matrix.dtype == np.float64
            else design.cut(design.matrix.astype(float)).matrix
        )
        self._data = X, objective.y, objective.loss.weights, design.largest
        self._entries, self._rows, self._pairs = np.arange(size), np.arange(n), np.array([[0, -1, n]])
        places = np.array([[*range(p), p if objective.fit_intercept else -1], [-1] * (p + 1)], np.int32)
        origin = design.probe.medians if objective.fit_intercept else np.zeros(p)
        intercepts = places[0, p:].repeat(p if objective.fit_intercept else 0)
        columns, room = np.empty(p + 1, np.intp), dense_room(p, n, np.float64)
        self._gram = (
            places,
            origin,
            intercepts,
            np.array([p]),
            self._pairs,
            self._rows,
            columns,
            room,
            np.empty((size, size)),
        )
        self._model = active_set_arrays(np.empty((size, size)))
        self._built = (
            np.zeros(size),
            np.zeros((1, n)),
            np.zeros(n),
        )  # the Hessian's w, residuals and curvatures
        self._has_hessian = self._is_distrusted = False

    def predict(
        self, objective: Objective, w: Array, loss_gradient: Array, last: Array, enough: float
    ) -> Array:
        if not (self._has_hessian and objective.l1):
            return super().predict(objective, w, loss_gradient, last, enough)
        target = last[None].copy()
        guesses = Guesses(np.array([objective.alpha]), w[None], loss_gradient[None], target)
        self.interpolate(objective, guesses, enough)
        return target[0]

    def interpolate(self, objective: Objective, guesses: Guesses, enough: float) -> None:
        if self._has_hessian:
            ratio, count = objective.l1_ratio, objective.n_coefficients
            minimise_each(tuple(guesses), self._entries, self._model, ratio, count, 0.0)

    def distrust(self) -> None:
        self._is_distrusted = True

    def steps(self, objective: Objective, start: Array, aim: Aim) -> Iterator[Step]:
        if self._is_distrusted:
            return
        n, size, penalty = objective.n_samples, objective.size, tuple(objective.regulariser)
        ws, costs = np.empty((MAX_STEPS + 2, size)), np.empty(MAX_STEPS + 2)
        z, residuals, gradient = np.empty((1, n)), np.empty((1, n)), np.empty(size)
        ws[0], out = start, (ws, costs, z, residuals, gradient)
        taken, gain, sweeps, hessians = _steps(
            out,
            self._data,
            penalty,
            aim.gap,
            aim.is_beyond_proof,
            self._has_hessian,
            self._entries,
            self._gram,
            self._model,
            self._built,
        )
        objective.design.meter.work += objective.nnz * (2 * sweeps + hessians * size / 2)
        self._has_hessian = gain < inf
        for step in range(1, taken + 1):
            yield Step(ws[step], costs.item(step))
        if gain < inf:
            point = Point(ws[taken], z, residuals, 0.0, 0.0, costs.item(taken))
            cost, sample = (
                point.cost - gain,
                HessianSample(self._pairs, self._rows, self._built[2].copy(), 0.0),
            )
            yield Step(ws[taken + 1], cost, True, gradient, (point, sample), gained=costs.item(0) - cost)


@hot_kernel
def _steps(
    out: Arrays,
    data: Arrays,
    penalty: tuple[float, float, int],
    aim: float,
    watches_columns: bool,
    has_hessian: bool,
    entries: Indices,
    gram_arrays: Arrays,
    model: ActiveSet,
    built: Arrays,
) -> tuple[int, float, int, int]:
    """Fills `ws` and `costs` from ws[0] on, and leaves the last one's margins and residuals. Returns the
    steps taken, the gain of the final step that follows them (infinite if there is none), and the work done.

    Each round evaluates one point: the start, or a trial along the last direction.
    """
    (ws, costs, z, residuals, gradient), (X, y, weights, reach), (l1, l2, count) = out, data, penalty
    (n, p), size, first = X.shape, len(entries), np.intp(0)
    sums, direction = (
        np.empty(p + 2),
        np.empty(size),
    )  # the first holds the loss's gradient, and then the loss
    sweeps = hessians = trials = taken = 0
    length = slope = penalty_slope = penalty_curvature = longest = 0.0
    while taken < MAX_STEPS and trials < MAX_TRIALS:
        w = ws[taken + 1] if sweeps else ws[0]
        for j in range(p + 2):
            sums[j] = 0.0
        sweep(sums, X, w, y, weights, z, residuals, first, n)
        absolute, squares = parts(w, l1, l2, count)
        cost, sweeps = sums[p + 1] + absolute + squares, sweeps + 1
        if sweeps > 1:
            new_slope = dot(direction, sums) + penalty_slope + length * penalty_curvature
            is_lower = cost <= costs[taken] * (1.0 + ROUNDING)
            if not is_lower or (new_slope < FLATNESS * slope and length < longest and not trials):
                length, trials = _next_length(length, slope, new_slope, is_lower, longest), trials + 1
                for j in range(size):
                    w[j] = ws[taken, j] + length * direction[j]
                continue
            taken += 1
        costs[taken], trials = cost, 0

        moved = curvature_drift(built[1], residuals, weights, first + 1) if has_hessian else 1.0
        if watches_columns:
            moved = max(moved, hidden_drift(built[0], w, reach, count))
        if moved > STALE or (l2 > 0.0 and sweeps == 1):
            _build(model, built, w, residuals, X, weights, gram_arrays, l2, count)
            has_hessian, moved, hessians = True, 0.0, hessians + 1

        target = ws[taken + 1]
        for j in range(size):
            target[j], gradient[j] = w[j], sums[j]
        gain, violation, _, _, _ = minimise(target, gradient, w, entries, model, l1, l2, count, 0.0, 0.0)
        if gain < FAR * cost and gap_after(gain, cost, absolute, l1, violation, moved, 0.0) <= aim:
            return taken, gain, sweeps, hessians
        for j in range(size):
            direction[j] = target[j] - w[j]
        penalty_slope = l2 * dot(direction[:count], w)
        penalty_curvature, longest = l2 * dot(direction[:count], direction), MOST_GROWTH + 1.0
        if l1 > 0.0:
            change, longest = chord(w, direction, count)
            penalty_slope += l1 * change
        slope, length = dot(direction, sums) + penalty_slope, 1.0
        if not slope < 0.0:
            break
    return taken, inf, sweeps, hessians


@inlined
def _next_length(length: float, slope: float, new_slope: float, is_lower: bool, longest: float) -> float:
    """Half of a step that raised the cost. One that was too short goes on until the slope is zero."""
    if not is_lower:
        return 0.5 * length
    length *= slope / (slope - new_slope) if new_slope > (1.0 - 1.0 / MOST_GROWTH) * slope else MOST_GROWTH
    return length if length < longest else 0.999 * longest


@inlined
def _build(
    model: ActiveSet,
    built: Arrays,
    w: Array,
    residuals: Array,
    X: Array,
    weights: Array,
    gram_arrays: Arrays,
    l2: float,
    count: int,
) -> None:
    """Give the model the Hessian at w, and no factor."""
    places, origin, intercepts, ends, pairs, rows, columns, room, halves = gram_arrays
    hessian, slots, used, (built_w, built_residuals, curvatures) = model[0], model[3], model[4], built
    for i in range(len(X)):
        size = abs(residuals[0, i])
        built_residuals[0, i], curvatures[i] = size, size * abs(1.0 - size / (weights[i] + 1e-300))
    for j in range(len(w)):
        built_w[j], slots[j] = w[j], -1
        for k in range(len(w)):
            halves[j, k] = 0.0
    gram.dense_terms(halves, X, places, origin, pairs, rows, curvatures, columns, room, np.intp(0), len(X))
    gram.finish(hessian, halves, origin, intercepts, ends, LEAST_DAMPING)
    for j in range(len(w)):
        curvature = hessian[j, j] + (l2 if j < count else 0.0)
        hessian[j, j] = curvature if curvature > 0.0 else 1.0
    used[0] = 0
