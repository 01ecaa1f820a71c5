"""The steps of `sampled_newton` in one compiled loop, for binary problems so small that calling the
kernels from Python would take longer than running them."""

import numpy as np

from logitbench.compiled import Array, Indices, inlined, kernel
from logitbench.compiled.vectors import add, moved
from logitbench.numerics.centring import add_noise_floor, centred_gradient, origin_of, shift_intercepts
from logitbench.numerics.cholesky import factorise, solve
from logitbench.numerics.explicit import SINGLE_DAMPING
from logitbench.numerics.iterate import Iterate, Method
from logitbench.numerics.line_search import search
from logitbench.numerics.quadratic_l1 import l1_step
from logitbench.numerics.quasi_newton import correct_hessian
from logitbench.numerics.sampled_newton import REGRET, curvature_drift
from logitbench.numerics.sampling import draw
from logitbench.objective import Objective, Point
from logitbench.objective.design import GRAM_ROWS
from logitbench.objective.objective import add_penalty_and_intercepts
from logitbench.objective.penalty import penalty_slack
from logitbench.objective.products import dense_gram, gather, scatter, sparse_gram

MAX_STEPS = 40
ROWS_A_PARAMETER = 25.0


def small_newton(objective: Objective, point: Point, width: float) -> Method:
    """With a `width` it yields only once the gradient says that the gap may be within it."""
    design = objective.design.laid_out(True)
    values, indices, starts = design.lines
    data = np.asarray(values, np.float64), indices, starts, origin_of(objective)[None], objective.y
    taken = 0
    while taken < MAX_STEPS:
        state = point.w, point.margins, *point.evaluated, objective.gradient(point)
        limit = MAX_STEPS - taken if width else 1
        steps, rows, w, margins, *evaluated, gradient = _steps(
            *data, objective.loss.weights, *objective.regulariser, *state, width, limit
        )
        if not steps:
            break
        point, taken = objective.point(w, margins, evaluated), taken + steps
        point.gradient = gradient
        design.meter.work += rows * design.row_gram_work + steps * (2 * design.nnz + len(w) ** 3 / 6)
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
    l1: float,
    l2: float,
    p: int,
    w: Array,
    margins: Array,
    loss: float,
    residuals: Array,
    curvature: Array,
    gradient: Array,
    width: float,
    limit: int,
) -> tuple[int, int, Array, Array, float, Array, Array, Array]:
    size, alike = len(w), np.ones(len(y))
    everything, price = np.arange(size), size / 20  # of a Hessian, in iterations
    hessian, built_at, regret = np.empty((size, size)), curvature, price
    steps = rows_used = 0
    while steps < limit:
        if regret >= price:
            rows, row_weights = draw(curvature.reshape(-1), alike, ROWS_A_PARAMETER * size)
            gram = _gram(values, indices, starts, rows, row_weights, origin[0])
            for j in range(size):
                for k in range(size):
                    hessian[j, k] = gram[j, k]
                hessian[j, j] += l2 if j < p else 0.0
            add_noise_floor(hessian, origin, p)
            built_at, regret, rows_used = curvature, 0.0, rows_used + len(rows)
        centred = centred_gradient(gradient, origin, p)
        if l1:
            step = l1_step(hessian, centred, w, l1, p, SINGLE_DAMPING, 1e-3)
        else:
            step = solve(factorise(hessian, everything, SINGLE_DAMPING), moved(centred, -2.0, centred))
        direction = shift_intercepts(step.copy(), origin, p, -1.0)
        change = _times(values, indices, starts, direction[:p], direction[p] if size > p else 0.0)
        length, w, margins, loss, residuals, curvature = search(
            w, margins, loss, residuals, curvature, direction, change, y, weights, None, l1, l2, p, 1.0, 0.1
        )
        if not length:
            break
        steps += 1
        gradient = add_penalty_and_intercepts(
            _transposed_times(values, indices, starts, residuals, p), residuals, w, l2
        )
        if penalty_slack(w, gradient, l1, l2, p) <= width:
            break
        regret += REGRET * curvature_drift(built_at, curvature)
        add(step, length - 1.0, step)
        correct_hessian(hessian, step, moved(centred_gradient(gradient, origin, p), -1.0, centred))
    return steps, rows_used, w, margins, loss, residuals, curvature, gradient


@inlined
def _gram(
    values: Array, indices: Indices | None, starts: Indices, rows: Indices, weights: Array, origin: Array
) -> Array:
    p, first = len(origin), np.intp(0)
    if indices is None:
        block = np.empty((GRAM_ROWS, p + 1), np.float32)
        return dense_gram(values.reshape(-1, p), rows, weights, origin, block, first, len(rows))
    return sparse_gram(values, indices, starts, rows, weights, p, first, len(rows))


@inlined
def _times(values: Array, indices: Indices | None, starts: Indices, coef: Array, intercept: float) -> Array:
    out = np.empty((len(starts) - 1, 1))
    flat = out.reshape(-1)
    if indices is None:
        np.dot(values.reshape(-1, len(coef)), coef, flat)
    else:
        gather(values, indices, starts, coef.reshape(-1, 1), out, np.intp(0), len(out))
    for i in range(len(flat)):
        flat[i] += intercept
    return out


@inlined
def _transposed_times(
    values: Array, indices: Indices | None, starts: Indices, residuals: Array, p: int
) -> Array:
    if indices is None:
        return np.dot(residuals.reshape(-1), values.reshape(-1, p)).reshape(1, p)
    return scatter(values, indices, starts, residuals, p, np.intp(0), len(residuals)).reshape(1, p)
