"""Nanoseconds on one core. `python benchmarks/prices.py` measures them, and rewrites the end of this file."""

from typing import NamedTuple


class Prices(NamedTuple):
    calls: float  # the Python around one iteration
    dense_value: float  # of X, in both products of a gradient
    dense_output: float  # the same, for each further output
    sparse_value: float
    sparse_output: float
    margin: float  # its loss, and its share of a line search
    term: float  # fetching a row for a Hessian
    dense_copy: float  # scaling one value of that row
    dense_product: float  # one multiply-add of a Hessian
    sparse_product: float
    scipy_product: float  # one multiply-add of SciPy's product of sparse matrices
    matrix_entry: float  # making and copying one entry of a Hessian
    factor: float  # a Cholesky factorisation, for each cubed row


PRICES = Prices(
    calls=15000,
    dense_value=0.2,
    dense_output=0.05,
    sparse_value=0.9,
    sparse_output=0.15,
    margin=2.5,
    term=10,
    dense_copy=0.4,
    dense_product=0.012,
    sparse_product=0.6,
    scipy_product=4,
    matrix_entry=3,
    factor=0.006,
)
