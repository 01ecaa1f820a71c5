"""The loss and its gradient from one reading of a dense X, for two classes."""

from logitbench.kernels import Array, Indices, bare_kernel, index
from logitbench.problem.binary import evaluate
from logitbench.problem.dense import CACHED_VALUES, add_rows, four_dots, four_from, put_four

LEAST_ROWS = 8  # for which the loss vectorises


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
    block = LEAST_ROWS * (1 + CACHED_VALUES // (LEAST_ROWS * p))
    for top in range(start, stop, block):
        bottom = top + block if top + block < stop else stop
        for first in range(top, bottom, 4):
            rows = four_from(first, bottom)
            put_four(z, 0, rows, four_dots(w, X, rows, w, 0), intercept)
        out[p + 1] += evaluate(z, y, weights, residuals, top, bottom)
        add_rows(out, 0, X, residuals, top, bottom)
        total = 0.0
        for i in range(index(top), index(bottom)):
            total += residuals[0, i]
        out[p] += total
