"""Rough prices, in nanoseconds on one core, by which `auto` chooses. Only their ratios matter."""

from logitbench.problem import Objective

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


def hessian(objective: Objective, rows: float, in_use: int | None = None) -> float:
    """Building one from about so many rows, and solving with it; under l1, with `in_use` entries not zero."""
    size = objective.size
    if size > LARGEST_MATRIX:
        return float("inf")
    pairs = objective.n_classes * (objective.n_classes - 1) / 2
    rows = min(rows, objective.n_samples * min(pairs, objective.n_outputs))
    solving = 6 * size**2 + 0.015 * size**3
    if objective.l1:
        in_use = size // 2 if in_use is None else in_use
        solving = 10 * size**2 + 30 * in_use * size + 0.1 * in_use**3
    return CALLS + 10_000 * pairs + rows * gram_row(objective) + solving


def row_space(objective: Objective) -> float:
    """Forming XX' and factorising it."""
    n, nnz = objective.n_samples, objective.nnz
    return (5.0 * nnz**2 / objective.n_features if objective.is_sparse else 0.025 * n * nnz) + 0.01 * n**3


def class_blocks(objective: Objective) -> float:
    """Building each class's own block of the Hessian, and factorising them."""
    p, outputs = objective.n_features, objective.n_outputs
    if outputs == 1 or outputs * p**2 > LARGEST_MATRIX**2:
        return float("inf")
    rows = min(2 * p + 200, 2 * objective.n_samples / outputs)
    return outputs * (
        3 * CALLS + 10 * objective.n_samples + rows * gram_row(objective) + 3 * p**2 + 0.01 * p**3
    )


def class_blocks_step(objective: Objective) -> float:
    """Solving with them twice; under l1 they are also factorised anew for the entries that are free."""
    p = objective.n_features
    return objective.n_outputs * (
        CALLS + (0.3 * p**2 + 0.0005 * p**3 + CALLS if objective.l1 else 0.5 * p**2)
    )


def limited_memory_step(objective: Objective) -> float:
    passes = gradient(objective) * (1.0 if objective.design.is_exact else 0.6)
    return passes + (3 if objective.l1 else 1) * CALLS + 10 * objective.size
