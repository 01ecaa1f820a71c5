"""A table of a few categories repeats its rows. Equal rows with one label count as one, with their
weights' sum."""

from math import expm1

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, index, inlined
from logitbench.kernels.lines import position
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
    design = objective.design
    # Equal rows have equal margins, and under these coefficients others hardly ever do.
    keys = design.times(np.sin(np.arange(1.0, design.p + 1) ** 2)[None])[0]
    design.meter.work += objective.nnz
    table, rows, weights = np.zeros(2 << most.bit_length(), np.int32), np.empty(most, np.intp), np.zeros(most)
    values, indices, starts = design.lines
    count = _merge(
        table,
        rows,
        weights,
        keys.view(np.uint64),
        values,
        indices,
        starts,
        objective.y,
        objective.sample_weight,
    )
    return (rows[:count], weights[:count]) if count >= 0 else None


@inlined
def _are_equal(values: Array, indices: Indices | None, starts: Indices, one: int, other: int) -> bool:
    first, begin, length = index(starts[one]), index(starts[other]), index(starts[one + 1] - starts[one])
    if index(starts[other + 1] - starts[other]) != length:
        return False
    differs = False
    for at in range(length):
        differs |= values[first + at] != values[begin + at]
        differs |= position(indices, first + at, first) != position(indices, begin + at, begin)
    return not differs


@bare_kernel
def _merge(
    table: Indices,
    rows: Indices,
    sums: Array,
    keys: Indices,
    values: Array,
    indices: Indices | None,
    starts: Indices,
    y: Indices,
    weights: Array,
) -> int:
    """A hash table with open addressing, whose entries are 1 + a place in `rows`.

    A row that only shares its key with another is kept apart, and not entered. Returns -1 if `rows` is full.
    """
    count, mask = 0, index(len(table) - 1)
    for i in range(len(y)):
        slot = (((keys[i] ^ (keys[i] >> index(32))) + index(y[i])) * _MIXER >> index(32)) & mask
        place = table[slot] - 1
        while place >= 0 and (keys[rows[place]] != keys[i] or y[rows[place]] != y[i]):
            slot = (slot + index(1)) & mask
            place = table[slot] - 1
        if place < 0 or not _are_equal(values, indices, starts, i, rows[place]):
            if count == len(rows):
                return -1
            table[slot] = table[slot] or count + 1
            rows[count], place, count = i, count, count + 1
        sums[place] += weights[i]
    return count
