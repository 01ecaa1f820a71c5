"""Rough prices, in nanoseconds on one core, by which `auto` chooses. Only their ratios matter."""

from logitbench.objective import Objective

CALLS = 30_000  # the Python around one iteration
CACHE_VALUES = 2_000_000
LARGEST_MATRIX = 5000  # rows of a Hessian that may be formed


def gradient(objective: Objective) -> float:
    """One iteration's two passes over X and its line search."""
    outputs = objective.n_outputs
    if objective.is_sparse:
        a_value = 1.3 if outputs == 1 else 2.0 + 0.3 * outputs
    else:
        a_value = (0.25 if objective.nnz < CACHE_VALUES else 0.45) if outputs == 1 else 0.7 + 0.08 * outputs
    return CALLS + a_value * objective.nnz + 6 * objective.n_samples * outputs + 3 * objective.size


def gram_row(objective: Objective) -> float:
    work = objective.design.row_gram_work
    return 15 + (work if objective.is_sparse else 0.022 * work + 0.6 * objective.n_features)


def hessian(objective: Objective, rows: float) -> float:
    """Building one from about so many rows, and factorising it."""
    size = objective.size
    if size > LARGEST_MATRIX:
        return float("inf")
    pairs = objective.n_classes * (objective.n_classes - 1) / 2
    rows = min(rows, objective.n_samples * min(pairs, objective.n_outputs))
    solving = (30 * size**2 + 0.03 * size**3) if objective.l1 else (6 * size**2 + 0.01 * size**3)
    return CALLS + 10_000 * pairs + rows * gram_row(objective) + solving


def row_space(objective: Objective) -> float:
    """Forming XX' and factorising it."""
    n, nnz = objective.n_samples, objective.nnz
    return (5.0 * nnz**2 / objective.n_features if objective.is_sparse else 0.025 * n * nnz) + 0.01 * n**3


def class_blocks(objective: Objective) -> float:
    """Building each class's own block of the Hessian, factorising them, and some twenty solves."""
    p, outputs = objective.n_features, objective.n_outputs
    if outputs == 1 or outputs * p**2 > LARGEST_MATRIX**2:
        return float("inf")
    rows = min(2 * p + 200, 2 * objective.n_samples / outputs)
    return outputs * (
        8 * CALLS + 10 * objective.n_samples + rows * gram_row(objective) + 10 * p**2 + 0.01 * p**3
    )
