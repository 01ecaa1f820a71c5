"""The same problem in a form that is quicker or safer to solve. Every step keeps F and its optimum."""

import numpy as np

from logitbench.auto.parts import Merged, Part, Restriction
from logitbench.auto.repeats import without_repeats
from logitbench.kernels import Array
from logitbench.problem import Centring, Objective

SMALL_VALUES = 20_000  # of X stored dense: so few cost less than the handling of a sparse matrix
DENSE_SHARE = 0.2  # of the cells: from here on, dense products are the quicker
DENSE_VALUES = 8_000_000  # the most that are made dense when that takes more memory
IDLE_SHARE = 0.3  # of the columns: leaving out fewer is not worth a copy
SPARSE_COLUMN = 25  # values: where the mean column has fewer, many are likely to be empty


class Simplified:
    """`weakest` is the smallest alpha that will be solved for, if that is not the objective's own."""

    def __init__(self, objective: Objective, weakest: float | None = None) -> None:
        problem = without_repeats(
            _in_best_storage(objective, is_path=weakest is not None), weakest is not None
        )
        self.columns = (
            Merged(problem) if _gains_from_merging(problem) else _without_idle_columns(problem, weakest)
        )
        self.centring = Centring(self.columns.objective)
        self.problem = self.centring.problem
        self.is_centred = self.problem is not self.columns.objective

    def inward(self, w: Array) -> Array:
        return self.centring.inward(self.columns.narrow(w))

    def outward(self, w: Array) -> Array:
        return self.columns.widen(self.centring.outward(w))


def _in_best_storage(objective: Objective, is_path: bool) -> Objective:
    design, cells = objective.design, objective.n_samples * objective.n_features
    if design.is_sparse and (
        cells < SMALL_VALUES or DENSE_SHARE * cells < design.nnz < DENSE_SHARE * DENSE_VALUES
    ):
        return objective.on(design.cut(design.matrix.toarray(order="C")))
    # A working set is cut quickest from columns. Otherwise rows are best, unless copying X would be the job.
    keeps_columns = objective.l1 > 0 and objective.n_samples < objective.n_features
    if design.by_rows or keeps_columns or not (is_path or design.is_sparse or cells < DENSE_VALUES):
        return objective
    return objective.on(design.laid_out(by_rows=True))


def _gains_from_merging(objective: Objective) -> bool:
    """With two classes, the copy of X would take as long as it saves."""
    has_rare_columns = objective.is_sparse and 0 < objective.nnz < SPARSE_COLUMN * objective.n_features
    return has_rare_columns and objective.penalty == "l2" and objective.n_outputs > 1


def _without_idle_columns(objective: Objective, weakest: float | None) -> Part:
    """A residual is never larger than its row's weight. So where even weights @ |x| is not above the l1
    strength, as in an empty column, the coefficient is zero at the optimum."""
    if not objective.is_sparse:
        return Part(objective)
    design, largest = objective.design, objective.design.largest
    if weakest and objective.l1:
        sizes = design.cut(abs(design.matrix)).transposed_times(objective.loss.weights[None])[0]
        columns = np.flatnonzero(~(sizes <= weakest * objective.l1_ratio))
    elif objective.nnz < SPARSE_COLUMN * objective.n_features:
        columns = np.flatnonzero(largest)
    else:
        return Part(objective)
    is_worth_it = 0 < len(columns) < (1 - IDLE_SHARE) * objective.n_features
    return Restriction(objective, columns) if is_worth_it else Part(objective)
