"""The steps of `sampled_newton` in one compiled loop, for problems so small that calling the
kernels from Python would take longer than running them."""

import numpy as np

from logitbench.auto.iterate import Iterate, Method
from logitbench.auto.sampled_newton import REGRET, curvature_drift
from logitbench.auto.sampling import draw
from logitbench.kernels import Array, Indices, inlined, kernel
from logitbench.kernels.vectors import add, moved
from logitbench.methods.centring import add_noise_floor, centred_gradient, origin_of, shift_intercepts
from logitbench.methods.cholesky import factorise, solve
from logitbench.methods.explicit import SINGLE_DAMPING
from logitbench.methods.line_search import search
from logitbench.methods.quadratic_l1 import l1_step
from logitbench.methods.quasi_newton import correct_hessian
from logitbench.problem import Objective, Point
from logitbench.problem.design import GRAM_ROWS
from logitbench.problem.hessian import add_pair
from logitbench.problem.penalty import add_penalty_and_intercepts, penalty_slack
from logitbench.problem.products import dense_gram, gather, scatter, sparse_gram

MAX_STEPS = 40
ROWS_A_PARAMETER = 25.0


def small_newton(objective: Objective, point: Point, width: float) -> Method:
    """With a `width` it yields only once the gradient says that the gap may be within it."""
    design = objective.design.laid_out(True)
    values, indices, starts = design.lines
    data = np.asarray(values, np.float64), indices, starts, origin_of(objective)[None]
    taken = 0
    while taken < MAX_STEPS:
        state = point.w, point.margins, *point.evaluated, objective.gradient(point)
        limit = MAX_STEPS - taken if width else 1
        steps, work, slack, gradient, w, margins, *evaluated = _steps(
            *data, *objective.loss.for_kernels, *objective.regulariser, *state, width, limit
        )
        if not steps:
            break
        point, taken = objective.point(w, margins, evaluated), taken + steps
        point.gradient, point.slack = gradient, slack
        design.meter.work += work
        yield Iterate(point, steps)
    return point


@kernel
def _steps(
    values: Array,
    indices: Indices | None,
    starts: Indices,
    origin: Array,
    y: Indices,
    weights: Array,
    classes: int | None,
    l1: float,
    l2: float,
    count: int,
    w: Array,
    margins: Array,
    loss: float,
    residuals: Array,
    curvature: Array,
    gradient: Array,
    width: float,
    limit: int,
) -> tuple[int, float, float, Array, Array, Array, float, Array, Array]:
    size, p, outputs = len(w), origin.shape[1], margins.shape[1]
    everything, price = np.arange(size), size / 20  # of a Hessian, in iterations
    hessian, built_at, regret = np.empty((size, size)), curvature, price
    steps, work, slack = 0, 0.0, np.inf
    while steps < limit:
        if regret >= price:
            work += _fill_hessian(hessian, values, indices, starts, origin[0], weights, classes, curvature)
            for j in range(count):
                hessian[j, j] += l2
            add_noise_floor(hessian, origin, count)
            built_at, regret = curvature, 0.0
        centred = centred_gradient(gradient, origin, count)
        if l1:
            step = l1_step(hessian, centred, w, l1, count, SINGLE_DAMPING, 1e-3)
        else:
            step = solve(factorise(hessian, everything, SINGLE_DAMPING), moved(centred, -2.0, centred))
        direction = shift_intercepts(step.copy(), origin, count, -1.0)
        change = _times(values, indices, starts, direction, outputs, p)
        length, w, margins, loss, residuals, curvature = search(
            w, margins, loss, residuals, curvature, direction, change,
            y, weights, classes, l1, l2, count, 1.0, 0.1, np.empty((3, len(y), outputs)),
        )  # fmt: skip
        if not length:
            break
        steps, work = steps + 1, work + 2 * outputs * len(values) + size**3 / 6
        correlations = _transposed_times(values, indices, starts, residuals, p)
        gradient = add_penalty_and_intercepts(correlations, residuals, w, l2)
        slack = penalty_slack(w, gradient, l1, l2, count)
        if slack <= width:
            break
        regret += REGRET * curvature_drift(built_at, curvature)
        add(step, length - 1.0, step)
        correct_hessian(hessian, step, moved(centred_gradient(gradient, origin, count), -1.0, centred))
    return steps, work, slack, gradient, w, margins, loss, residuals, curvature


@inlined
def _fill_hessian(
    hessian: Array,
    values: Array,
    indices: Indices | None,
    starts: Indices,
    origin: Array,
    weights: Array,
    classes: int | None,
    curvature: Array,
) -> float:
    """That of the loss. Returns the work done."""
    (n, outputs), p, work = curvature.shape, len(origin), 0.0
    pairs = max(outputs * (outputs - 1) // 2, 1)
    alike, shared, high, low = np.ones(n), np.empty(n), min(outputs - 1, 1), min(outputs - 2, 0)
    hessian[:] = 0.0
    for _ in range(pairs):
        for i in range(n):
            shared[i] = (
                curvature[i, 0] if classes is None else weights[i] * curvature[i, high] * curvature[i, low]
            )
        rows, drawn = draw(shared, alike, ROWS_A_PARAMETER * len(hessian) / pairs)
        if indices is None:
            block = np.empty((GRAM_ROWS, p + 1), np.float32)
            gram = dense_gram(values.reshape(-1, p), rows, drawn, origin, block, np.intp(0), len(rows))
        else:
            gram = sparse_gram(values, indices, starts, rows, drawn, p, np.intp(0), len(rows))
        add_pair(hessian, gram, high, low, outputs, len(hessian) > outputs * p)
        work += len(rows) * (len(values) / n + 1) * (len(values) / n + 2) / 2
        high, low = (high, low + 1) if low + 1 < high else (high + 1, 0)
    return work


@inlined
def _times(values: Array, indices: Indices | None, starts: Indices, w: Array, outputs: int, p: int) -> Array:
    n = len(starts) - 1
    out, column = np.empty((n, outputs)), np.empty((n, 1))
    flat = column.reshape(-1)
    for k in range(outputs):
        coef, intercept = w[k * p : (k + 1) * p], w[outputs * p + k] if len(w) > outputs * p else 0.0
        if indices is None:
            np.dot(values.reshape(n, p), coef, flat)
        else:
            gather(values, indices, starts, coef.reshape(p, 1), column, np.intp(0), n)
        for i in range(n):
            out[i, k] = flat[i] + intercept
    return out


@inlined
def _transposed_times(
    values: Array, indices: Indices | None, starts: Indices, residuals: Array, p: int
) -> Array:
    n, outputs = residuals.shape
    out, column = np.zeros((outputs, p)), np.empty((n, 1))
    flat = column.reshape(-1)
    for k in range(outputs):
        for i in range(n):
            flat[i] = residuals[i, k]
        if indices is None:
            np.dot(flat, values.reshape(n, p), out[k])
        else:
            add(out[k], 1.0, scatter(values, indices, starts, column, p, np.intp(0), n).reshape(-1))
    return out
