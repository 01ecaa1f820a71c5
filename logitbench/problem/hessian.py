"""The Hessian of the loss as a matrix, on all entries of w or on some."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from logitbench.kernels import Array, Indices
from logitbench.kernels.simd import REGISTER_BITS
from logitbench.kernels.threads import add_in_parts
from logitbench.problem import gram
from logitbench.problem.design import aligned
from logitbench.problem.loss import SoftmaxLoss

if TYPE_CHECKING:
    from logitbench.problem.objective import Objective

Terms = tuple[int, int, Indices, Array]  # two outputs, some rows, and their weights: see `gram`
BLOCK_ROWS = 96  # of dense X, that are scaled at a time
MANY_CLASSES = 12  # from here on, one product for all pairs of classes is quicker than one for each


def exact_hessian(
    objective: Objective, residuals: Array, entries: Indices | None = None, damping: float = 0.0
) -> Array:
    """`entries` are in increasing order, and include all intercepts."""
    entries = np.arange(objective.size) if entries is None else entries
    rows = np.arange(objective.n_samples)
    if objective.n_classes < MANY_CLASSES:
        terms = ((high, low, rows, weights) for high, low, weights in objective.loss.pairs(residuals))
        return hessian_from(objective, terms, entries, damping)
    own_terms = ((k, -1, rows, weights) for k, weights in enumerate(objective.loss.curvatures(residuals)))
    hessian = hessian_from(objective, own_terms, entries, damping)
    return hessian - _between_classes(objective, residuals, entries)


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
    centred = 0
    if objective.is_sparse:
        halves, origin = _sparse_halves(objective, terms, places, size), np.empty(0)
    else:
        # An offset would cost digits in the squares, so it is taken off before and put back after.
        origin = objective.design.probe.medians if objective.fit_intercept else np.zeros(objective.n_features)
        halves = _dense_halves(objective, terms, places, size, origin, np.float32 if single else np.float64)
        centred = size - objective.n_outputs if objective.fit_intercept else 0
    out = np.empty((size, size))
    gram.finish(out, halves, origin[columns[:centred]], places[outputs[:centred], -1], damping)
    return out


def _dense_halves(
    objective: Objective, terms: Iterable[Terms], places: Indices, size: int, origin: Array, dtype: type
) -> Array:
    design, halves = objective.design.laid_out(by_rows=True), np.zeros((size, size))
    is_used = places[:, :-1] >= 0
    widest = min(design.p, size) + 1
    tile = 2 * REGISTER_BITS // (8 * np.dtype(dtype).itemsize)
    stride = tile * -(-widest // tile) + tile // 2  # an odd number of registers spreads over the cache
    products = aligned(stride, stride, dtype, zeroed=True)

    def add_rows(out: Array, columns: Indices, rows: Indices, weights: Array, start: int, stop: int) -> None:
        block = aligned(min(BLOCK_ROWS, stop - start), stride, dtype, zeroed=True)
        gram.dense_gram(out, design.matrix, columns, origin[columns], rows, weights, block, start, stop)

    for high, low, rows, weights in terms:
        columns = (is_used[high] | is_used[low]).nonzero()[0]
        work = len(rows) * (len(columns) + 1) * (len(columns) + 2) / 2
        design.meter.work += work
        if work:
            add_in_parts(work / 30, len(rows), add_rows, products, columns, rows, weights)
            gram.add_pair(halves, products, columns, places, high, low)
    return halves


def _sparse_halves(objective: Objective, terms: Iterable[Terms], places: Indices, size: int) -> Array:
    design, halves = objective.design.laid_out(by_rows=True), np.zeros((size + 2, size + 1))
    values, indices, starts = design.lines
    for high, low, rows, weights in terms:
        work = len(rows) * term_work(objective, size)
        design.meter.work += work
        arguments = values, indices, starts, places, high, low, rows, weights
        add_in_parts(work, len(rows), gram.sparse_terms, halves, *arguments)
    return halves


def term_work(objective: Objective, size: int) -> float:
    """About the multiply-adds of one term of a Hessian with `size` rows."""
    outputs, p = min(objective.n_outputs, 2), objective.n_features
    columns = min(p, outputs * size / objective.n_outputs)
    if not objective.is_sparse:
        return (columns + 1) * (columns + 2) / 2
    # The columns that matter are mostly the fuller ones.
    return objective.design.mean_square_length * outputs**2 * (size / objective.size) / 2 + 1
