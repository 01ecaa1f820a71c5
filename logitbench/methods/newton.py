"""The Newton step with the exact Hessian; under l1, the proximal one (Lee, Sun and Saunders, 2014)."""

from logitbench.kernels import Array
from logitbench.methods.centring import origin_of
from logitbench.methods.conjugate_gradients import conjugate_gradients
from logitbench.methods.coordinates import coordinate_step, random_state
from logitbench.methods.explicit import ExplicitModel
from logitbench.methods.preconditioners import Diagonal
from logitbench.methods.working_set import Restriction, promising_columns
from logitbench.problem import Objective, Point

NEW_COLUMNS = 64  # that may enter in one step under an l1 penalty, or as many as are in use


def newton_step(objective: Objective, point: Point, largest_matrix: float = float("inf")) -> Array:
    """If the Hessian has more than `largest_matrix` rows it is not formed, and the step is iterated for."""
    if objective.l1 and objective.n_features > NEW_COLUMNS:
        in_use = int((point.w != 0).sum())
        columns, *_ = promising_columns(objective, point, max(NEW_COLUMNS, in_use), threshold=0.99)
        if len(columns) < 0.7 * objective.n_features:
            part = Restriction(objective, point, columns)
            return part.widen(_on_all_columns(part.objective, part.start, largest_matrix))
    return _on_all_columns(objective, point, largest_matrix)


def _on_all_columns(objective: Objective, point: Point, largest_matrix: float) -> Array:
    if objective.size <= largest_matrix:
        return ExplicitModel(objective, objective.hessian(point, origin_of(objective))).step(point)
    if objective.l1:
        return coordinate_step(objective, point, random_state(objective), 1e-8, 200)[0]
    precondition = Diagonal(objective, point.curvature)
    times = objective.hessian_operator(point)
    return conjugate_gradients(times, objective.gradient(point), precondition, 1e-8, 500)[0]
