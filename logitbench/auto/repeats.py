"""A table of a few categories repeats its rows. Equal rows with one label count as one, with their
weights' sum."""

from math import expm1

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, index
from logitbench.problem import Objective

LEAST_ROWS, LONGEST_ROW = 8000, 100  # with fewer rows there is little to gain, and longer ones seldom repeat
PROBE_ROWS = 1500
# With N kinds of row, m rows show about N (1 - exp(-m / N)). The search pays if N is under these shares of n.
FIT_KINDS, PATH_KINDS = 0.04, 0.4
MOST_DISTINCT = 0.7  # of the rows: beyond it the search is given up
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def without_repeats(objective: Objective, is_path: bool) -> Objective:
    n, design = objective.n_samples, objective.design
    if n < LEAST_ROWS or objective.nnz > LONGEST_ROW * n or not design.by_rows:
        return objective
    probe = objective.on_rows(np.arange(0, n, n // PROBE_ROWS))
    kinds = (PATH_KINDS if is_path else FIT_KINDS) * n
    if _distinct(probe, int(-kinds * expm1(-probe.n_samples / kinds))) is None:
        return objective
    found = _distinct(objective, int(MOST_DISTINCT * n))
    if found is None:
        return objective
    rows, weights = found
    return objective.on(design.rows(rows), y=objective.y[rows], sample_weight=weights)


def _distinct(objective: Objective, most: int) -> tuple[Indices, Array] | None:
    """The first of each set of equal rows, and the set's weight. None if there are more than `most` sets."""
    values, indices, starts = objective.design.lines
    objective.design.meter.work += 2 * objective.nnz
    bits = values.view(np.uint64 if values.itemsize == 8 else np.uint32)
    positions = np.empty(0, np.uint32) if indices is None else indices
    table, rows, weights = np.zeros(2 << most.bit_length(), np.int32), np.empty(most, np.intp), np.zeros(most)
    count = _merge(table, rows, weights, bits, positions, starts, objective.y, objective.sample_weight)
    return (rows[:count], weights[:count]) if count >= 0 else None


@bare_kernel
def _merge(
    table: Indices,
    rows: Indices,
    sums: Array,
    bits: Indices,
    positions: Indices,
    starts: Indices,
    y: Indices,
    weights: Array,
) -> int:
    """A hash table with open addressing, whose entries are 1 + a place in `rows`. Returns -1 if `rows`
    is full."""
    count, mask = 0, index(len(table) - 1)
    for i in range(len(y)):
        first, stop, code = index(starts[i]), index(starts[i + 1]), index(y[i])
        for at in range(first, stop):
            name = index(positions[at]) if len(positions) else at - first
            value = index(bits[at])
            code += (value ^ (value >> index(29))) * ((name + index(1)) * _MIXER | index(1)) * (name + _MIXER)
        slot = ((code ^ (code >> index(32))) * _MIXER >> index(32)) & mask
        while table[slot]:
            other = rows[table[slot] - 1]
            begin = index(starts[other])
            differences = index(y[other] ^ y[i]) | ((index(starts[other + 1]) - begin) ^ (stop - first))
            for at in range(index(0) if differences else stop - first):
                differences |= index(bits[first + at] ^ bits[begin + at])
                if len(positions):
                    differences |= index(positions[first + at] ^ positions[begin + at])
            if not differences:
                break
            slot = (slot + index(1)) & mask
        if not table[slot]:
            if count == len(rows):
                return -1
            rows[count], table[slot] = i, count + 1
            count += 1
        sums[table[slot] - 1] += weights[i]
    return count
