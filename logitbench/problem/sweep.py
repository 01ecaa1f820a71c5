"""The loss and its gradient from one reading of a dense X, for two classes."""

from logitbench.kernels import Array, Indices, bare_kernel, index
from logitbench.problem.binary import evaluate
from logitbench.problem.dense import add_four_rows, four_dots, four_from, four_values

BLOCK_VALUES = 4000  # of X, which stay in the fastest cache between the two products
LEAST_ROWS = 16  # for which the loss vectorises


@bare_kernel
def sweep(
    out: Array,
    X: Array,
    w: Array,
    y: Indices,
    weights: Array,
    z: Array,
    residuals: Array,
    start: int,
    stop: int,
) -> None:
    """Fills the margins z and the residuals. Adds to `out`: residuals @ X, their sum, and the loss."""
    p = X.shape[1]
    intercept = w[p] if len(w) > p else 0.0
    block = LEAST_ROWS * (1 + BLOCK_VALUES // (LEAST_ROWS * p))
    for top in range(start, stop, block):
        bottom = top + block if top + block < stop else stop
        for first in range(top, bottom, 4):
            rows = four_from(first, bottom)
            a, b, c, d = four_dots(w, X, rows, w, 0)
            z[0, index(rows[0])], z[0, index(rows[1])] = a + intercept, b + intercept
            z[0, index(rows[2])], z[0, index(rows[3])] = c + intercept, d + intercept
        out[p + 1] += evaluate(z, y, weights, residuals, top, bottom)
        total = 0.0
        for first in range(top, bottom, 4):
            by = four_values(residuals, 0, first, bottom)
            add_four_rows(out, 0, X, four_from(first, bottom), by)
            total += by[0] + by[1] + by[2] + by[3]
        out[p] += total
