"""Newton's method where the Hessian is too dear to form."""

import numpy as np

from logitbench.compiled import Array
from logitbench.numerics import costs
from logitbench.numerics.centring import centred_gradient, origin_of, shift_intercepts
from logitbench.numerics.conjugate_gradients import conjugate_gradients, diagonal_preconditioner
from logitbench.numerics.coordinates import coordinate_step, random_state
from logitbench.numerics.iterate import Iterate, Method
from logitbench.numerics.line_search import line_search
from logitbench.numerics.sampled_newton import OVERSAMPLING, curvature_drift
from logitbench.numerics.sampling import draw
from logitbench.objective import Objective, Point

ACCURACY = 0.1
MAX_PRODUCTS = 250


def truncated_newton(objective: Objective, point: Point) -> Method:
    """Conjugate gradients on a lighter copy of X, until they have cost as much as a Hessian would."""
    allowance = costs.hessian(objective, OVERSAMPLING * objective.size) / costs.gradient(objective)
    model, length = None, 1.0
    while length and allowance > 0:
        if model is None or curvature_drift(model.built_at, point.curvature) > 0.15:
            model = _RoughModel(objective, point)
        step, products = model.step(point)
        point, length = line_search(objective, point, step)
        allowance -= 0.5 * products * model.price
        yield Iterate(point)
    return point


class _RoughModel:
    """The rows that carry curvature, centred and in single precision if they are dense."""

    def __init__(self, objective: Objective, point: Point) -> None:
        self._objective, self.built_at = objective, point.curvature
        self._frame = origin_of(objective)[None], objective.n_coefficients
        curvature = objective.loss.diagonal(point.curvature).sum(axis=1)
        budget = min(2.0 * objective.n_samples, 10.0 * objective.size)
        rows, drawn = draw(curvature, np.ones(len(curvature)), budget)
        weights = objective.loss.weights[rows] * drawn / curvature[rows]
        self._total = float(weights.sum())
        design = objective.design.rough(rows, self._frame[0][0])
        self._part = objective.on(
            design, y=objective.y[rows], sample_weight=weights, alpha=objective.alpha / self._total
        )
        self._rows, self.price = rows, len(rows) / objective.n_samples
        self._precondition = None

    def step(self, point: Point) -> tuple[Array, int]:
        part = self._part
        there = part.point(point.w, point.margins[self._rows])
        self._precondition = self._precondition or diagonal_preconditioner(part, there.curvature)
        gradient = centred_gradient(self._objective.gradient(point), *self._frame) / self._total
        times = part.hessian_operator(there)
        step, products = conjugate_gradients(times, gradient, self._precondition, ACCURACY, MAX_PRODUCTS)
        return shift_intercepts(step, *self._frame, -1.0), products


def coordinate_newton(objective: Objective, point: Point) -> Method:
    """Coordinate descent on the columns, until it has cost as much as a Hessian would."""
    meter, state, length = objective.design.meter, random_state(objective), 1.0
    price = 1.0 if objective.is_sparse else 0.15
    limit = meter.work + 2 * costs.hessian(objective, OVERSAMPLING * objective.size) / price
    while length and meter.work < limit:
        step, change = coordinate_step(objective, point, state, 0.003, 30 if objective.n_outputs == 1 else 3)
        point, length = line_search(objective, point, step, change=change)
        yield Iterate(point)
    return point
