"""What each kind of work costs, in nanoseconds on one core. Only the ratios matter."""

from math import inf

from logitbench.auto.prices import PRICES
from logitbench.problem import Objective
from logitbench.problem.hessian import term_work

LARGEST_MATRIX = 4000  # rows of a Hessian that may be formed
OVERSAMPLING = 20  # terms of a sampled Hessian for each of its rows, at least
PAIR_TERM = 15  # a term of two classes must be drawn, sorted and applied, which takes so many times as long
HESSIAN_CALLS = 2.0  # the Python around one, in iterations
L1_SOLVE = 3.0  # the active-set method takes about so many factorisations' time with a new Hessian


def gradient(objective: Objective) -> float:
    """One iteration's two products with X, its loss, and the Python around them."""
    outputs = objective.n_outputs
    if objective.is_sparse:
        a_value = PRICES.sparse_value + PRICES.sparse_output * (outputs - 1)
    else:
        a_value = PRICES.dense_value + PRICES.dense_output * (outputs - 1)
    return (
        PRICES.calls
        + a_value * objective.nnz
        + PRICES.margin * (objective.n_samples * outputs + objective.size)
    )


def term(objective: Objective, size: int) -> float:
    """Adding one row to a Hessian of this size."""
    work, fetching = term_work(objective, size), PRICES.term * (PAIR_TERM if objective.n_outputs > 1 else 1)
    if objective.is_sparse:
        return (
            fetching
            + PRICES.sparse_product * work
            + PRICES.sparse_value * objective.nnz / objective.n_samples
        )
    return fetching + PRICES.dense_product * work + PRICES.dense_copy * (2 * work) ** 0.5


def hessian(objective: Objective, size: int, terms: float | None = None) -> float:
    """Building one from a sample of so many terms, and factorising it."""
    if size > LARGEST_MATRIX:
        return inf
    pairs = objective.n_classes * (objective.n_classes - 1) / 2
    terms = min(terms or OVERSAMPLING * size, objective.n_samples * min(pairs, objective.n_outputs))
    solving = factorisation(size)
    scattering = min(pairs, terms) * PRICES.matrix_entry * (size / objective.n_outputs) ** 2
    building = (
        HESSIAN_CALLS * PRICES.calls + PRICES.margin * objective.n_samples * objective.n_outputs + scattering
    )
    return building + terms * term(objective, size) + (L1_SOLVE if objective.l1 else 1) * solving


def factorisation(size: int) -> float:
    return PRICES.matrix_entry * size**2 + PRICES.factor * size**3


def row_space(objective: Objective) -> float:
    """Forming XX' and factorising it."""
    n, nnz = objective.n_samples, objective.nnz
    if objective.is_sparse:
        return PRICES.scipy_product * nnz**2 / objective.n_features + PRICES.factor * n**3
    return PRICES.dense_product * n * nnz + PRICES.factor * n**3  # half the products, in double precision
