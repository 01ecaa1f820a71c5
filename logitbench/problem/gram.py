"""Kernels that add up a Hessian from weighted rows.

A term has a row x, two outputs k > l and a weight. It adds weight * v v', where v holds [x, 1] at the entries
of k and -[x, 1] at those of l. `places[k, j]` is the Hessian's row for output k and column j, the last column
being the intercept, or -1 if that entry is left out. So is every entry of the output l = -1.
Terms come sorted by their outputs: each line of `pairs` holds k, l and where their terms end. The sums go to
`halves`, in which an entry off the diagonal may lie on either side of it.
"""

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, index, inlined
from logitbench.kernels.simd import load, multiply_add, prefetch, repeat, store, width
from logitbench.kernels.vectors import add_span
from logitbench.problem.dense import add_tile

SINGLE_FLOOR = 1e-15  # the square of a smaller root would be subnormal in single precision, and slow
NOISE = 1e-14  # of the offset's square: curvature above its rounding error keeps a constant column still
TILE = 8  # rows and columns that are mirrored at a time
AHEAD = 4  # sampled rows are fetched this early, since the processor cannot foresee them


@inlined
def _add_products(gram: Array, block: Array, count: int, size: int) -> None:
    """gram[:size, :size] += block[:count]' block[:count], on and above the diagonal, tile by tile."""
    for left in range(0, size, 2 * width(block)):
        for top in range(0, left + 2 * width(block) if left + 2 * width(block) < size else size, 4):
            add_tile(gram, top, left, block.T, block, 0, count, size)


@inlined
def _scale_rows(
    block: Array,
    X: Array,
    columns: Indices,
    origin: Array,
    rows: Indices,
    weights: Array,
    first: int,
    stop: int,
) -> None:
    """Each row of the block becomes sqrt(weight) * [x - origin in `columns`, 1]."""
    size, p = len(columns), X.shape[1]
    floor = SINGLE_FLOOR if block.itemsize == 4 else 0.0
    for term in range(first, stop):
        at, i, root = index(term - first), index(rows[term]), np.sqrt(weights[term])
        root = root if root > floor else 0.0
        for j in range(0, p if term + AHEAD < len(rows) else 0, 64 // X.itemsize):
            prefetch(X, rows[term + AHEAD] * p + j)
        if size == p:
            by, minus, zero = repeat(origin, root), repeat(origin, -1.0), repeat(origin, 0.0)
            for j in range(0, p, width(origin)):
                x = multiply_add(
                    minus, load(origin, origin, j, p - j), load(origin, X, rows[term] * p + j, p - j)
                )
                store(block, (term - first) * block.shape[1] + j, p - j, multiply_add(by, x, zero))
        else:
            for j in range(size):
                block[at, j] = root * (X[i, index(columns[j])] - origin[index(columns[j])])
        block[at, size] = root


@inlined
def _add_pair(halves: Array, gram: Array, columns: Indices, places: Indices, high: int, low: int) -> None:
    """Add the Gram matrix of one pair of outputs to the Hessian, and clear it."""
    size = len(columns)
    for a in range(size):
        for side in range(2):
            row = places[low if side else high, columns[a]]
            for b in range(a if row >= 0 else size, size):
                same, opposite = places[high, columns[b]], places[low, columns[b]]
                value = -gram[a, b] if side else gram[a, b]
                if same >= 0 and (b > a or same >= row):
                    halves[row, same] += value
                if opposite >= 0 and (b > a or opposite >= row):
                    halves[row, opposite] -= value
        for b in range(gram.shape[1]):
            gram[a, b] = 0.0


@bare_kernel
def dense_terms(
    halves: Array,
    X: Array,
    places: Indices,
    origin: Array,
    pairs: Indices,
    rows: Indices,
    weights: Array,
    columns: Indices,
    room: Array,
    start: int,
    stop: int,
) -> None:
    """Add a range of the terms, on centred columns, in the precision of `room`.

    `room` is zero, and holds a square Gram matrix and then a block of rows; its width is whole registers.
    """
    gram, block, first = room[: room.shape[1]], room[room.shape[1] :], start
    for pair in range(len(pairs)):
        high, low, end = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2] if pairs[pair, 2] < stop else stop
        if end <= first:
            continue
        size = 0
        for j in range(X.shape[1]):
            columns[size] = j
            size += 1 if places[high, j] >= 0 or places[low, j] >= 0 else 0
        columns[size] = X.shape[1]
        for top in range(first, end, len(block)):
            bottom = top + len(block) if top + len(block) < end else end
            _scale_rows(block, X, columns[:size], origin, rows, weights, top, bottom)
            _add_products(gram, block, bottom - top, size + 1)
        _add_pair(halves, gram, columns[: size + 1], places, high, low)
        first = end


@bare_kernel
def sparse_terms(
    halves: Array,
    values: Array,
    indices: Indices,
    starts: Indices,
    places: Indices,
    pairs: Indices,
    rows: Indices,
    weights: Array,
    found: Array,
    where: Indices,
    start: int,
    stop: int,
) -> None:
    """Add a range of the terms. `found` and `where` are room for the non-zeros of a term's v."""
    p, pair = places.shape[1] - 1, 0
    for term in range(start, stop):
        while pairs[pair, 2] <= term:
            pair += 1
        if term + AHEAD < stop:
            prefetch(values, starts[rows[term + AHEAD]])
            prefetch(indices, starts[rows[term + AHEAD]])
        i, count = rows[term], index(0)
        for side in range(2 if pairs[pair, 1] >= 0 else 1):
            output, direction = index(pairs[pair, side]), -1.0 if side else 1.0
            for at in range(starts[i], starts[i + 1]):
                place = places[output, indices[at]]
                found[count], where[count] = direction * values[at], place
                count += index(1) if place >= 0 else index(0)
            found[count], where[count] = direction, places[output, p]
            count += index(1) if places[output, p] >= 0 else index(0)
        for a in range(count):
            row, weighted = where[a], weights[term] * found[a]
            for b in range(a, count):
                halves[row, where[b]] += weighted * found[b]


@bare_kernel
def finish(
    out: Array, halves: Array, origin: Array, intercepts: Indices, ends: Indices, damping: float
) -> None:
    """out = T'(H + damping * diag H)T, for the H in `halves`.

    T takes a step to the coordinates of the centred columns: it adds origin * coefficient to the intercept.
    `intercepts` has the place of each coefficient's own intercept, and is empty if nothing was centred.
    `ends` says where each output's coefficients end.
    """
    size = len(out)
    for top in range(0, size, TILE):
        for left in range(top, size, TILE):
            for a in range(index(top), index(top + TILE if top + TILE < size else size)):
                for b in range(index(left), index(left + TILE if left + TILE < size else size)):
                    out[a, b] = out[b, a] = halves[a, b] + halves[b, a]
    for a in range(size):
        out[a, a] = (1.0 + damping) * halves[a, a]
    for a in range(size if len(intercepts) else 0):  # the intercepts come last, so their rows are still H's
        if a < len(intercepts):
            own, shift = intercepts[a], origin[a]
            out[a, a] += NOISE * shift * shift * out[own, own]
            add_span(out, a * size, shift, out, own * size, size)
        first = 0
        while first < len(intercepts):  # the coefficients of one output at a time
            stop = ends[intercepts[first] - len(intercepts)]
            add_span(out, a * size + first, out[a, intercepts[first]], origin, first, stop - first)
            first = stop
