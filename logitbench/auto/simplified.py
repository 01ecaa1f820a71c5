"""The same problem in a form that is quicker or safer to solve. Every step keeps F and its optimum."""

import numpy as np

from logitbench.auto.parts import Part, Restriction
from logitbench.kernels import Array
from logitbench.problem import Centring, Objective

SMALL_VALUES = 20_000  # of X stored dense: so few cost less than the handling of a sparse matrix
DENSE_SHARE = 0.2  # of the cells: from here on, dense products are the quicker
DENSE_VALUES = 4_000_000  # the most that are made dense when that takes more memory
IDLE_SHARE = 0.3  # of the columns: leaving out fewer is not worth a copy
SPARSE_COLUMN = 4  # values: where the mean column has fewer, many are likely to be empty


class Simplified:
    """`weakest` is the smallest alpha that will be solved for, if that is not the objective's own."""

    def __init__(self, objective: Objective, weakest: float | None = None) -> None:
        problem = objective.on(objective.design) if objective.warm_start is not None else objective
        cells, design = problem.n_samples * problem.n_features, problem.design
        if problem.is_sparse and (
            cells < SMALL_VALUES or (problem.nnz > DENSE_SHARE * cells and cells < DENSE_VALUES)
        ):
            problem = problem.on(design.cut(design.matrix.toarray(order="C")))
        elif (
            not design.by_rows
            and (weakest or cells < DENSE_VALUES or problem.is_sparse)
            and not (problem.l1 and problem.n_samples < problem.n_features)
        ):
            problem = problem.on(design.laid_out(by_rows=True))
        self.columns = _without_idle_columns(problem, weakest)
        self.centring = Centring(self.columns.objective)
        self.problem = self.centring.problem
        self.is_centred = self.problem is not self.columns.objective

    def inward(self, w: Array) -> Array:
        return self.centring.inward(self.columns.narrow(w))

    def outward(self, w: Array) -> Array:
        return self.columns.widen(self.centring.outward(w))


def _without_idle_columns(objective: Objective, weakest: float | None) -> Part:
    """A residual is never larger than its row's weight. So where even weights @ |x| is not above the l1
    strength, as in an empty column, the coefficient is zero at the optimum."""
    if not objective.is_sparse:
        return Part(objective)
    design = objective.design
    if weakest and objective.l1:
        sizes = design.cut(abs(design.matrix)).transposed_times(objective.loss.weights[None])[0]
        columns = np.flatnonzero(~(sizes <= weakest * objective.l1_ratio))
    elif objective.nnz < SPARSE_COLUMN * objective.n_features * objective.n_outputs:
        columns = np.flatnonzero(design.largest)
    else:
        return Part(objective)
    is_worth_it = 0 < len(columns) < (1 - IDLE_SHARE) * objective.n_features
    return Restriction(objective, columns) if is_worth_it else Part(objective)
