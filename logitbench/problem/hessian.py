"""The Hessian of the loss as a matrix, on all entries of w or on some."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from logitbench.kernels import Array, Indices
from logitbench.kernels.simd import REGISTER_BITS, aligned
from logitbench.kernels.threads import add_in_parts
from logitbench.problem import gram
from logitbench.problem.loss import SoftmaxLoss

if TYPE_CHECKING:
    from logitbench.problem.objective import Objective

BLOCK_ROWS = 96  # of dense X, that are scaled at a time
DENSE_SPEED = 30  # dense multiply-adds in the time of a sparse one
MANY_CLASSES = 12  # from here on, one product for all pairs of classes is quicker than one for each


class Terms(NamedTuple):
    """As in `gram`."""

    pairs: Indices
    rows: Indices
    weights: Array


def exact_hessian(
    objective: Objective, residuals: Array, entries: Indices | None = None, damping: float = 0.0
) -> Array:
    """`entries` are in increasing order, and include all intercepts."""
    entries = np.arange(objective.size) if entries is None else entries
    loss, n, is_few = objective.loss, objective.n_samples, objective.n_classes < MANY_CLASSES
    weighted = (
        loss.pairs(residuals) if is_few else ((k, -1, h) for k, h in enumerate(loss.curvatures(residuals)))
    )
    rows = np.arange(n)
    terms = (Terms(np.array([[high, low, n]]), rows, weights) for high, low, weights in weighted)
    hessian = hessian_from(objective, terms, entries, damping)
    return hessian if is_few else hessian - _between_classes(objective, residuals, entries)


def _between_classes(objective: Objective, residuals: Array, entries: Indices) -> Array:
    """The sum of weight * p_k p_l [x, 1] [x, 1]', for the entries of each two classes k and l that differ."""
    assert isinstance(objective.loss, SoftmaxLoss)
    outputs, columns = objective.locate(entries)
    shares = objective.loss.probabilities(residuals) * np.sqrt(objective.loss.weights)
    out, is_coefficient = np.zeros((len(entries), len(entries))), columns < objective.n_features
    for design, rows in objective.blocks(len(entries)):
        chosen = design.matrix[:, columns[is_coefficient]]
        scaled = np.ascontiguousarray(shares[outputs, rows].T)
        scaled[:, is_coefficient] *= chosen.toarray() if design.is_sparse else chosen
        out += scaled.T @ scaled
    objective.design.meter.work += objective.n_samples * out.size / 2
    out[outputs == outputs[:, None]] = 0.0
    return out


def hessian_from(
    objective: Objective, terms: Iterable[Terms], entries: Indices, damping: float, single: bool = False
) -> Array:
    """The sum of the terms. Each diagonal entry grows by the share `damping` of what it would be on centred
    columns. `single` allows single precision."""
    size, (outputs, columns) = len(entries), objective.locate(entries)
    places = np.full((objective.n_outputs + 1, objective.n_features + 1), -1, np.int32)
    places[outputs, columns] = np.arange(size)
    design, halves, centred = objective.design.laid_out(by_rows=True), np.zeros((size, size)), 0
    origin = np.zeros(0 if design.is_sparse else design.p)
    if objective.fit_intercept and not design.is_sparse:
        # An offset would cost digits in the squares, so it is taken off before and put back after.
        origin, centred = objective.design.probe.medians, size - objective.n_outputs

    def add_sparse(out: Array, some: Terms, start: int, stop: int) -> None:
        (values, indices, starts), found, where = (
            design.lines,
            np.empty(size + 1),
            np.empty(size + 1, np.uint32),
        )
        pairs, rows, weights = some
        gram.sparse_terms(
            out, values, indices, starts, places, pairs, rows, weights, found, where, start, stop
        )

    def add_dense(out: Array, some: Terms, start: int, stop: int) -> None:
        room = dense_room(min(design.p, size), stop - start, np.float32 if single else np.float64)
        (pairs, rows, weights), chosen = some, np.empty(design.p + 1, np.intp)
        gram.dense_terms(out, design.matrix, places, origin, pairs, rows, weights, chosen, room, start, stop)

    add, speed = (add_sparse, 1) if design.is_sparse else (add_dense, DENSE_SPEED)
    for some in terms:
        work = len(some.rows) * term_work(objective, size)
        design.meter.work += work
        add_in_parts(work / speed, len(some.rows), add, halves, some)
    out = np.empty((size, size))
    ends = outputs[:centred].searchsorted(np.arange(objective.n_outputs), "right")
    gram.finish(out, halves, origin[columns[:centred]], places[outputs[:centred], -1], ends, damping)
    return out


def dense_room(columns: int, rows: int, dtype: type) -> Array:
    """For `gram.dense_terms`. An odd number of registers in each row spreads the rows over the cache."""
    tile = 2 * REGISTER_BITS // (32 if dtype is np.float32 else 64)
    stride = tile * (columns // tile + 1) + tile // 2
    return aligned(stride + min(BLOCK_ROWS, rows), stride, dtype, zeroed=True)


def term_work(objective: Objective, size: int) -> float:
    """About the multiply-adds of one term of a Hessian with `size` rows."""
    outputs, p = min(objective.n_outputs, 2), objective.n_features
    columns = min(p, outputs * size / objective.n_outputs)
    if not objective.is_sparse:
        return (columns + 1) * (columns + 2) / 2
    # The columns that matter are mostly the fuller ones.
    return objective.design.mean_square_length * outputs**2 * (size / objective.size) / 2 + 1
