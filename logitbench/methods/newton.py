"""The Newton step with the exact Hessian; under l1, the proximal one (Lee, Sun and Saunders, 2014)."""

from math import inf

from logitbench.kernels import Array
from logitbench.methods.cholesky import LEAST_DAMPING
from logitbench.methods.conjugate_gradients import conjugate_gradients
from logitbench.methods.coordinates import coordinate_step, random_state
from logitbench.methods.diagonal import Diagonal
from logitbench.methods.quadratic import QuadraticModel
from logitbench.methods.working_set import promising_entries
from logitbench.problem import Objective, Point
from logitbench.problem.hessian import exact_hessian

NEW_ENTRIES = 128  # that may enter in one step under an l1 penalty, or as many as are in use
NEARLY = 0.9  # of the l1 strength: a zero with such a slope may have to move once the others do
ITERATED_ACCURACY = 1e-8
MAX_SWEEPS, MAX_PRODUCTS = 30, 300


def newton_step(
    objective: Objective, point: Point, largest_matrix: float = inf, curved_at: Array | None = None
) -> Array:
    """The d that minimises g'd + d'Hd/2 + l1 |w + d|_1.

    If H would have more than `largest_matrix` rows it is not formed, and an iterative method finds the step.
    Under l1, only the entries that are in use or close to entering may move. `curved_at` holds
    other residuals at which to form H.
    """
    w, loss_gradient = point.w, objective.loss_gradient(point)
    entries = promising_entries(objective, w, loss_gradient, NEARLY, NEW_ENTRIES)
    if not len(entries):
        return objective.zeros()
    if len(entries) <= largest_matrix:
        residuals = point.residuals if curved_at is None else curved_at
        hessian = exact_hessian(objective, residuals, entries, LEAST_DAMPING)
        model = QuadraticModel.of(objective, hessian, entries)
        return model.minimum(objective, w, loss_gradient, start=w).w - w
    if objective.l1:
        return coordinate_step(objective, point, random_state(objective), ITERATED_ACCURACY, MAX_SWEEPS)[0]
    times, precondition = objective.hessian_operator(point), Diagonal.at(objective, point)
    return conjugate_gradients(
        times, objective.gradient(point), precondition, ITERATED_ACCURACY, MAX_PRODUCTS
    )[0]
