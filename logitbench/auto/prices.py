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
    calls=22000.0,
    dense_value=0.26,
    dense_output=0.058,
    sparse_value=1.2,
    sparse_output=0.27,
    margin=8.1,
    term=5.7,
    dense_copy=0.27,
    dense_product=0.015,
    sparse_product=0.47,
    scipy_product=11.0,
    matrix_entry=1.8,
    factor=0.0074,
)
