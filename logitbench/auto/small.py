"""Newton's method in one compiled loop, for two classes and so little data that calling the kernels from
Python would take longer than running them. It leaves any difficulty to `SampledNewton`."""

from collections.abc import Iterator

import numpy as np

from logitbench.auto.method import Method, Step
from logitbench.auto.newton import FAR, gap_after
from logitbench.auto.sampling import HessianSample, curvature_drift
from logitbench.kernels import Array, Indices, hot_kernel, inlined
from logitbench.methods import quadratic
from logitbench.methods.active_set import descend
from logitbench.methods.cholesky import LEAST_DAMPING, solve_smooth
from logitbench.methods.line_search import ROUNDING
from logitbench.problem import Objective, Point, gram
from logitbench.problem.hessian import dense_room
from logitbench.problem.penalty import chord, parts
from logitbench.problem.sweep import sweep

MAX_STEPS, MAX_TRIALS = 25, 6
STALE = 0.12  # a drift of the curvature that is worth a new Hessian
FLATNESS = 0.2  # a step is too short if it keeps more than this share of its first slope
MOST_GROWTH = 3.0  # of such a step, in one trial


class SmallNewton(Method):
    def __init__(self, objective: Objective, strengths: int) -> None:
        n, p, size = objective.n_samples, objective.n_features, objective.size
        self._X = objective.design.matrix
        if self._X.dtype != np.float64:
            self._X = objective.design.cut(self._X.astype(np.float64)).matrix
        self._entries, self._rows, self._pairs = np.arange(size), np.arange(n), np.array([[0, -1, n]])
        places = np.array([[*range(p), p if objective.fit_intercept else -1], [-1] * (p + 1)], np.int32)
        origin = objective.design.probe.medians if objective.fit_intercept else np.zeros(p)
        intercepts = places[0, p:].repeat(p if objective.fit_intercept else 0)
        self._gram = (
            places,
            origin,
            intercepts,
            self._pairs,
            self._rows,
            np.empty(p + 1, np.intp),
            dense_room(p, n, np.float64),
        )
        self._model = quadratic.active_set_arrays(np.empty((size, size)))
        self._built = np.zeros((2, 1, n))  # the residuals at which the Hessian was built, and its weights
        self._has_hessian = self._is_distrusted = False

    def predict(self, objective: Objective, w: Array, loss_gradient: Array, last: Array) -> Array:
        if not (self._has_hessian and objective.l1):
            return super().predict(objective, w, loss_gradient, last)
        target, (l1, l2, count) = last.copy(), objective.regulariser
        _minimum(target, loss_gradient.copy(), w, self._entries, self._model, l1, l2, count)
        return target

    def interpolate(self, objective: Objective, w: Array, loss_gradient: Array, nearest: Array) -> Array:
        return self.predict(objective, w, loss_gradient, nearest)

    def distrust(self) -> None:
        self._is_distrusted = True

    def steps(self, objective: Objective, start: Array, aim: float) -> Iterator[Step]:
        if self._is_distrusted:
            return
        n, size, loss, (l1, l2, count) = (
            objective.n_samples,
            objective.size,
            objective.loss,
            objective.regulariser,
        )
        ws, costs, state, gradient = (
            np.empty((MAX_STEPS + 2, size)),
            np.empty(MAX_STEPS + 2),
            np.empty((2, 1, n)),
            np.empty(size),
        )
        ws[0] = start
        taken, is_final, sweeps, hessians = _steps(
            self._X,
            loss.y,
            loss.weights,
            l1,
            l2,
            count,
            aim,
            self._has_hessian,
            self._entries,
            self._gram,
            self._model,
            self._built,
            state,
            ws,
            costs,
            gradient,
        )
        objective.design.meter.work += objective.nnz * (2 * sweeps + hessians * size / 2)
        self._has_hessian = is_final
        for step in range(1, taken + 1):
            yield Step(ws[step], costs.item(step))
        if is_final:
            point = Point(ws[taken], state[0], state[1], 0.0, 0.0, costs.item(taken))
            sample = HessianSample(self._pairs, self._rows, self._built[1, 0].copy(), 0.0)
            yield Step(ws[taken + 1], point.cost, True, gradient, (point, sample))


@inlined
def _minimum(
    target: Array,
    gradient: Array,
    w: Array,
    entries: Indices,
    model: quadratic.ActiveSet,
    l1: float,
    l2: float,
    count: int,
) -> tuple[float, float]:
    """As `QuadraticModel.minimum`, from the start in `target` and the loss's gradient at w, which it
    overwrites."""
    hessian, factor, order, slots, used, scalars, room = model
    quadratic.gather(room, entries, w, gradient, target, l2, count)
    if l1 > 0.0:
        descend(hessian, factor, order, slots, used, scalars, room, l1, count, 0.0)
    else:
        solve_smooth(hessian, factor, entries, used, scalars, room)
    gain, violation, _, _ = quadratic.scatter(target, gradient, room, entries, w, l1, l2, count)
    return gain, violation


@hot_kernel
def _steps(
    X: Array,
    y: Indices,
    weights: Array,
    l1: float,
    l2: float,
    count: int,
    aim: float,
    has_hessian: bool,
    entries: Indices,
    gram_arrays: tuple[Array, ...],
    model: quadratic.ActiveSet,
    built: Array,
    state: Array,
    ws: Array,
    costs: Array,
    gradient: Array,
) -> tuple[int, bool, int, int]:
    """Fills `ws` and `costs` from ws[0] on. A final step follows the last of them, at which `state` holds the
    margins and the residuals. Returns the steps taken, whether there is a final one, and the work done."""
    places, origin, intercepts, pairs, rows, columns, room = gram_arrays
    hessian, slots, used = model[0], model[3], model[4]
    (n, p), size, z, residuals = X.shape, len(entries), state[0], state[1]
    sums, direction, halves = np.empty(p + 2), np.empty(size), np.empty((size, size))
    first = np.intp(0)
    sweeps = hessians = trials = taken = 0
    length = slope = penalty_slope = penalty_curvature = longest = 0.0
    while taken < MAX_STEPS and trials < MAX_TRIALS:
        # Evaluate the start, or a trial of the line search.
        w = ws[taken + 1] if sweeps else ws[0]
        for j in range(p + 2):
            sums[j] = 0.0
        sweep(sums, X, w, y, weights, z, residuals, first, n)
        absolute, squares = parts(w, l1, l2, count)
        cost, sweeps = sums[p + 1] + absolute + squares, sweeps + 1
        if sweeps > 1:
            new_slope = penalty_slope + length * penalty_curvature
            for j in range(size):
                new_slope += sums[j] * direction[j]
            is_lower = cost <= costs[taken] * (1.0 + ROUNDING)
            is_short = new_slope < FLATNESS * slope and length < longest and not trials
            if is_short or not is_lower:
                secant = (
                    slope / (slope - new_slope)
                    if new_slope > (1.0 - 1.0 / MOST_GROWTH) * slope
                    else MOST_GROWTH
                )
                length, trials = length * (secant if is_lower else 0.5), trials + 1
                length = length if length < longest else 0.999 * longest
                for j in range(size):
                    w[j] = ws[taken, j] + length * direction[j]
                continue
            taken += 1
        costs[taken], trials = cost, 0

        moved = curvature_drift(built[0], residuals, weights, first + 1) if has_hessian else 1.0
        if moved > STALE or (l2 > 0.0 and sweeps == 1):
            for i in range(n):
                built[0, 0, i] = residuals[0, i]
                built[1, 0, i] = abs(residuals[0, i]) * abs(
                    1.0 - abs(residuals[0, i]) / (weights[i] + 1e-300)
                )
            for j in range(size):
                slots[j] = -1
                for k in range(size):
                    halves[j, k] = 0.0
            gram.dense_terms(halves, X, places, origin, pairs, rows, built[1, 0], columns, room, first, n)
            gram.finish(hessian, halves, origin, intercepts, LEAST_DAMPING)
            for j in range(size):
                curvature = hessian[j, j] + (l2 if j < count else 0.0)
                hessian[j, j] = curvature if curvature > 0.0 else 1.0
            used[0], has_hessian, moved, hessians = 0, True, 0.0, hessians + 1

        target = ws[taken + 1]
        for j in range(size):
            target[j], gradient[j] = w[j], sums[j]
        gain, violation = _minimum(target, gradient, w, entries, model, l1, l2, count)
        if gain < FAR * cost and gap_after(gain, cost, absolute, l1, violation, moved, 0.0) <= aim:
            return taken, True, sweeps, hessians
        slope = penalty_slope = penalty_curvature = 0.0
        for j in range(size):
            direction[j] = target[j] - w[j]
            slope += sums[j] * direction[j]
            penalty_slope += l2 * w[j] * direction[j] if j < count else 0.0
            penalty_curvature += l2 * direction[j] * direction[j] if j < count else 0.0
        longest = MOST_GROWTH + 1.0
        if l1 > 0.0:
            change, longest = chord(w, direction, count)
            penalty_slope += l1 * change
        slope, length = slope + penalty_slope, 1.0
        if not slope < 0.0:
            break
    return taken, False, sweeps, hessians
