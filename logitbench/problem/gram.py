"""Kernels that add up a Hessian from weighted rows.

A term has a row x, two outputs k > l and a weight. It adds weight * v v', where v holds [x, 1] at the entries
of k and -[x, 1] at those of l. `places[k, j]` is the Hessian's row for output k and column j, the last column
being the intercept, or -1 if that entry is left out. So is every entry of the output l = -1.
"""

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, index, inlined
from logitbench.kernels.simd import load, multiply_add, prefetch, repeat, store, width

SINGLE_FLOOR = 1e-15  # the square of a smaller root would be subnormal in single precision, and slow
NOISE = 1e-14  # of the offset's square: curvature above its rounding error keeps a constant column still
AHEAD = 4  # sampled rows are fetched this early, since the processor cannot foresee them


@inlined
def _add_products(gram: Array, block: Array, count: int, size: int) -> None:
    """gram[:size, :size] += block[:count]' block[:count], on and above the diagonal, tile by tile."""
    stride, lanes = block.shape[1], width(block)
    for left in range(0, size, 2 * lanes):
        for top in range(0, left + 2 * lanes if left + 2 * lanes < size else size, 4):
            a = b = c = d = e = f = g = h = repeat(block, 0.0)
            for i in range(count):
                near = load(block, block, i * stride + left, lanes)
                far = load(block, block, i * stride + left + lanes, lanes)
                by = repeat(block, block[i, index(top)])
                a, e = multiply_add(by, near, a), multiply_add(by, far, e)
                by = repeat(block, block[i, index(top + 1)])
                b, f = multiply_add(by, near, b), multiply_add(by, far, f)
                by = repeat(block, block[i, index(top + 2)])
                c, g = multiply_add(by, near, c), multiply_add(by, far, g)
                by = repeat(block, block[i, index(top + 3)])
                d, h = multiply_add(by, near, d), multiply_add(by, far, h)
            one, at = repeat(block, 1.0), top * stride + left
            for sums in (a, e, b, f, c, g, d, h):
                store(gram, at, lanes, multiply_add(one, sums, load(gram, gram, at, lanes)))
                at += lanes if at % stride == left else stride - lanes


@bare_kernel
def dense_gram(
    gram: Array,
    X: Array,
    columns: Indices,
    origin: Array,
    rows: Indices,
    weights: Array,
    block: Array,
    start: int,
    stop: int,
) -> None:
    """gram += the sum of weight * v v', where v = [x - origin in `columns`, 1], on and above the diagonal.

    It has the precision and the width of `block`, whose rows hold an even number of whole registers.
    """
    size, p = len(columns), X.shape[1]
    floor = SINGLE_FLOOR if block.itemsize == 4 else 0.0
    for first in range(start, stop, len(block)):
        count = len(block) if first + len(block) < stop else stop - first
        for at in range(count):
            i, root = index(rows[first + at]), np.sqrt(weights[first + at])
            root = root if root > floor else 0.0
            if first + at + AHEAD < stop:
                for j in range(0, p, 64 // X.itemsize):
                    prefetch(X, rows[first + at + AHEAD] * p + j)
            if size == p:
                for j in range(size):
                    block[at, j] = root * (X[i, j] - origin[j])
            else:
                for j in range(size):
                    block[at, j] = root * (X[i, index(columns[j])] - origin[j])
            block[at, size] = root
        _add_products(gram, block, count, size + 1)


@bare_kernel
def add_pair(hessian: Array, gram: Array, columns: Indices, places: Indices, high: int, low: int) -> None:
    """Add the Gram matrix of one pair of outputs to the upper triangle of the Hessian, and clear it."""
    size = len(columns) + 1
    for a in range(size):
        column = columns[a] if a < size - 1 else -1
        for row, direction in ((places[high, column], 1.0), (places[low, column], -1.0)):
            for b in range(a if row >= 0 else size, size):
                other = columns[b] if b < size - 1 else -1
                same, opposite = places[high, other], places[low, other]
                value = direction * gram[a, b]
                if same >= 0 and (b > a or same >= row):
                    hessian[row, same] += value
                if opposite >= 0 and (b > a or opposite >= row):
                    hessian[row, opposite] -= value
        for b in range(gram.shape[1]):
            gram[a, b] = 0.0


@bare_kernel
def sparse_terms(
    hessian: Array,
    values: Array,
    indices: Indices,
    starts: Indices,
    places: Indices,
    high: int,
    low: int,
    rows: Indices,
    weights: Array,
    start: int,
    stop: int,
) -> None:
    """Add the terms of one pair of outputs. Two spare rows at the end of `hessian` hold a term's v."""
    size, p = len(hessian) - 2, places.shape[1] - 1
    found, where = hessian[size], hessian[size + 1].view(np.uint64)
    for term in range(start, stop):
        if term + AHEAD < stop:
            prefetch(values, starts[rows[term + AHEAD]])
            prefetch(indices, starts[rows[term + AHEAD]])
        i, count = rows[term], index(0)
        for output, direction in ((low, -1.0), (high, 1.0)):
            if output >= 0:
                for at in range(starts[i], starts[i + 1]):
                    place = places[index(output), indices[at]]
                    found[count], where[count] = direction * values[at], place
                    count += index(1) if place >= 0 else index(0)
                found[count], where[count] = direction, places[output, p]
                count += index(1) if places[output, p] >= 0 else index(0)
        for a in range(count):
            row, weighted = where[a], weights[term] * found[a]
            for b in range(a, count):
                hessian[row, where[b]] += weighted * found[b]
    for a in range(hessian.shape[1]):
        found[a] = where[a] = 0


@bare_kernel
def finish(out: Array, halves: Array, origin: Array, intercepts: Indices, damping: float) -> None:
    """out = T'(H + damping * diag H)T, where each off-diagonal entry of H lies on either side in `halves`.

    T takes a step to the coordinates of the centred columns: it adds origin * coefficient to the intercept.
    `intercepts` has the place of each coefficient's own intercept, and is empty if nothing was centred.
    """
    size = len(out)
    for top in range(0, size, 16):
        for b in range(top, size):
            for a in range(top, top + 16 if top + 16 < b else b):
                out[index(a), index(b)] = out[index(b), index(a)] = (
                    halves[index(a), index(b)] + halves[index(b), index(a)]
                )
    for a in range(size):
        out[a, a] = (1.0 + damping) * halves[a, a]
    for a in range(len(intercepts)):
        own, shift = intercepts[a], origin[a]
        out[a, a] += NOISE * shift * shift * out[own, own]
        for b in range(size):
            out[a, b] += shift * out[own, b]
    for a in range(size):
        for b in range(len(intercepts)):
            out[a, b] += origin[b] * out[a, index(intercepts[b])]
