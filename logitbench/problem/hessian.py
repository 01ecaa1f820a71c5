"""The Hessian, from one weighted Gram matrix for each pair of classes; and a bound on its size."""

from collections.abc import Callable, Iterable

import numpy as np

from logitbench.kernels import Array, kernel


def assemble(grams: Iterable[Array], outputs: int, p: int, fit_intercept: bool, l2: float) -> Array:
    """The Hessian of the smooth part in the order of w, from Gram matrices in the order of `Loss.pairs`."""
    size = outputs * (p + fit_intercept)
    hessian = np.zeros((size, size))
    k, other = (0, -1) if outputs == 1 else (1, 0)  # the binary model's other class has no coefficients
    for gram in grams:
        add_pair(hessian, gram, k, other, outputs, fit_intercept)
        k, other = (k, other + 1) if other + 1 < k else (k + 1, 0)
    hessian.reshape(-1)[: outputs * p * (size + 1) : size + 1] += l2
    return hessian


@kernel
def add_pair(hessian: Array, gram: Array, first: int, second: int, outputs: int, fit_intercept: bool) -> None:
    p = len(gram) - 1
    for row_class in (first, second):
        for column_class in (first, second):
            if row_class < 0 or column_class < 0:
                continue
            sign = 1.0 if row_class == column_class else -1.0
            offset = np.uint64(column_class * p)
            for a in range(p + fit_intercept):
                row = np.uint64(row_class * p + a if a < p else outputs * p + row_class)
                for b in range(np.uint64(p)):
                    hessian[row, offset + b] += sign * gram[a, b]
                if fit_intercept:
                    hessian[row, outputs * p + column_class] += sign * gram[a, p]


def top_eigenvalue(times: Callable[[Array], Array], size: int) -> float:
    """Of a positive semidefinite operator, by Lanczos iteration, rounded up."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    start = np.random.default_rng(0).normal(size=size)
    if size == 1 or not times(start).any():
        return float(times(np.ones(size))[0])
    operator = LinearOperator((size, size), lambda v: times(v.ravel()), dtype=np.float64)
    return float(eigsh(operator, 1, v0=start, ncv=min(size, 8), tol=1e-3)[0][0] * 1.001)
