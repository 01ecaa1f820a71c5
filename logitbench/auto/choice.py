"""Chooses methods by what they would cost on this problem. Each hands over to the next if it falls behind."""

from collections.abc import Iterator

import numpy as np

from logitbench.auto import costs
from logitbench.auto.iterate import Iterate, Method
from logitbench.auto.matrix_free import coordinate_newton, preconditioned_lbfgs
from logitbench.auto.sampled_newton import OVERSAMPLING, sampled_newton
from logitbench.auto.sampling import every_few
from logitbench.auto.small import small_newton
from logitbench.kernels.threads import own_threads
from logitbench.methods.cholesky import back_substitute, factorise
from logitbench.methods.working_set import Restriction, promising_columns
from logitbench.problem import Objective, Point

CHEAP_HESSIAN = 8.0  # in iterations
SMALL_VALUES, SMALL_SIZE = 150_000, 130
THINNING = 8
FIRST_COLUMNS = 60
NEARLY = 0.85  # of the l1 strength: a zero with such a slope may soon move


def fastest_iterates(objective: Objective, width: float = 0.0) -> Iterator[Iterate]:
    """Iterates from `objective.first_point`, until they stop gaining.

    A caller who wants only a gap of `width` says so, and is spared the iterates that are surely short of it.
    """
    iterates = _chosen_methods(objective, width)
    while True:
        with own_threads(objective.nnz):
            iterate = next(iterates, None)
        if iterate is None:
            return
        yield iterate


def _chosen_methods(objective: Objective, width: float) -> Iterator[Iterate]:
    point = objective.first_point
    is_cold = objective.warm_start is None
    if _is_small(objective):
        pass
    elif objective.l1 and not _hessian_is_cheap(objective):
        point = yield from _working_sets(objective, point, width)
    elif objective.l2 and not objective.l1 and is_cold and _row_space_is_cheap(objective):
        point = yield from _in_row_space(objective, width)
    elif is_cold and objective.nnz > 2 * SMALL_VALUES:
        point = _thinned_fit(objective)
    yield from _on_all_columns(objective, point, width)


def _on_all_columns(objective: Objective, point: Point, width: float) -> Method:
    if _is_small(objective):
        point = yield from small_newton(objective, point, width)
    elif not _hessian_is_cheap(objective):
        point = yield from preconditioned_lbfgs(objective, point, width)
        if objective.l1 and objective.size > costs.LARGEST_MATRIX:
            point = yield from coordinate_newton(objective, point)
    if objective.size <= costs.LARGEST_MATRIX:
        point = yield from sampled_newton(objective, point)
    return point


def _is_small(objective: Objective) -> bool:
    return objective.nnz * objective.n_outputs <= SMALL_VALUES and objective.size <= SMALL_SIZE


def _hessian_is_cheap(objective: Objective) -> bool:
    return costs.hessian(objective, OVERSAMPLING * objective.size) < CHEAP_HESSIAN * costs.gradient(objective)


def _solve(
    objective: Objective, iterates: Iterator[Iterate], width: float, point: Point
) -> tuple[Point, int]:
    """Follow a smaller problem's iterates until its gradient is small enough for `width`."""
    steps = 0
    for iterate in iterates:
        point, steps = objective.at(iterate.at), steps + iterate.steps
        if not objective.slack(point) > width:
            break
    return point, steps


def _thinned_fit(objective: Objective) -> Point:
    """A start from every eighth row, solved to about the error that leaving the others out causes.

    A class that cannot spare so many keeps more. If that is most of the rows, it is not worth it.
    """
    counts = objective.n_samples * objective.class_shares
    strides = np.clip(counts // (4 * objective.n_features), 1, THINNING).astype(np.intp)
    if not 0 < (counts / strides).sum() < objective.n_samples / 4:
        return objective.first_point
    rows = every_few(objective.y, strides)
    weights = objective.loss.weights[rows] * strides[objective.y[rows]]
    if not weights.any():
        return objective.first_point
    part = objective.on(objective.design.rows(rows), y=objective.y[rows], sample_weight=weights)
    noise, point = part.size / part.n_samples, part.first_point
    for iterate in fastest_iterates(part):
        old, point = point, part.at(iterate.at)
        if not old.cost - point.cost > 0.2 * noise * min(1.0, 3 * objective.null_cost):
            break
    start = objective.at(point.w, with_gradient=True)
    return start if start.cost < objective.null_cost else objective.first_point


def _row_space_is_cheap(objective: Objective) -> bool:
    is_wide = 2 * objective.n_samples**2 < objective.nnz
    return is_wide and costs.row_space(objective) < 25 * costs.gradient(objective)


def _in_row_space(objective: Objective, width: float) -> Method:
    """Under l2, w is a sum of rows. With XX' = R'R, the n columns of R' pose the same problem as X."""
    n, design = objective.n_samples, objective.design
    factor = np.triu(factorise(design.row_products(), np.arange(n), 1e-13))
    design.meter.work += n**3 / 6
    part = objective.on(design.of(np.ascontiguousarray(factor.T), design.meter))
    reduced, steps = _solve(
        part, _on_all_columns(part, part.first_point, width or 1e-12), width or 1e-12, part.first_point
    )
    coef, intercept = part.split(reduced.w)
    shares = np.column_stack([back_substitute(factor, row.copy()) for row in coef])
    point = objective.at(objective.pack(design.transposed_dot(shares), intercept))
    point = point if point.cost < objective.null_cost else objective.first_point
    yield Iterate(point, steps)
    return point


def _working_sets(objective: Objective, point: Point, width: float) -> Method:
    """Solve on the columns in use and the steepest others; then check all columns, and go on."""
    # The steepest columns of sparse data tend to be the fullest, so more of them cost little more.
    n, p = objective.n_samples, objective.n_features
    extra = max(FIRST_COLUMNS, n // 24 if objective.is_sparse else 0)
    is_filling = False
    while True:
        columns, in_use, wanting = promising_columns(objective, point, extra, NEARLY)
        if len(columns) > 0.75 * p or (is_filling and in_use + wanting > 0.5 * p and n > 0.7 * p):
            return point
        part = Restriction(objective, point, columns)
        aim = max(
            0.5 * width, (0.02 if wanting <= extra else 0.1) * min(objective.slack(point), 0.1 * point.cost)
        )
        iterates, start, solved = _on_all_columns(part.objective, part.start, aim), point, part.start
        while True:  # for as long as the columns left out add little to the gap
            solved, steps = _solve(part.objective, iterates, aim, solved)
            point = part.widen_point(solved)
            yield Iterate(point, steps)
            if not (steps and objective.slack(point) < 1.5 * part.objective.slack(solved)):
                break
            aim = max(0.01 * objective.slack(point), 0.5 * min(width, objective.slack(point)))
        if not (point.cost < start.cost or objective.slack(point) < 0.9 * objective.slack(start)):
            return point
        kept = int(objective.split(point.w)[0].any(axis=0).sum())
        is_filling = kept - in_use > 0.6 * extra
        extra = max(FIRST_COLUMNS, kept, min(4 * extra, n) if is_filling else 0)
