"""What five rows tell of each column: where its values lie, and whether they seem far from zero."""

from typing import NamedTuple

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel

FAR = 1000.0  # times a column's spread: an offset that costs three digits, and six in a square
_NONE = np.empty(0, np.intp)


class Probe(NamedTuple):
    medians: Array  # of the columns that were looked at
    far_columns: Indices


def look_at(rows: Array, columns: Indices | None) -> Probe:
    """`rows` holds five rows' values in `columns`, or in all columns."""
    medians, is_far = np.empty(rows.shape[1]), np.empty(rows.shape[1], np.bool_)
    if not _medians(medians, is_far, np.ascontiguousarray(rows, np.float64)):
        return Probe(medians, _NONE)
    return Probe(medians, is_far.nonzero()[0] if columns is None else columns[is_far])


@bare_kernel
def _medians(medians: Array, is_far: Indices, rows: Array) -> bool:
    """Sorts the middle three of each five values. If they are equal, the spread is taken to be 1."""
    is_any_far = False
    for j in range(len(medians)):
        a, b, c, d, e = rows[0, j], rows[1, j], rows[2, j], rows[3, j], rows[4, j]
        a, b = (a, b) if a < b else (b, a)
        c, d = (c, d) if c < d else (d, c)
        low, high = a if a > c else c, b if b < d else d  # the middle two of the first four
        low, high = (low, high) if low < high else (high, low)
        medians[j] = low if e < low else high if e > high else e
        is_far[j] = abs(medians[j]) > FAR * (high - low if high > low else 1.0)
        is_any_far |= is_far[j]
    return is_any_far
