"""The compiled inner loops of the stochastic methods. `coef` has a row for each output."""

import numpy as np

from logitbench.numerics import (
    Array,
    Indices,
    fetch_ahead,
    inlined,
    kernel,
    line_add,
    line_dot,
    position,
    row_slopes,
    soft_threshold,
)


def visits(importance: Array) -> tuple[Indices, Array]:
    """Rows, repeated in proportion to their importance; and for each row, 1 / its share of that list."""
    copies = np.ceil(importance / (1.5 * importance.mean() or 1.0)) + (not importance.any())
    return np.repeat(np.arange(len(copies)), copies.astype(int)), copies.sum() / np.maximum(copies, 1)


@inlined
def _slopes(
    values: Array,
    indices: Indices | None,
    start: int,
    stop: int,
    label: int,
    scale: float,
    coef: Array,
    intercept: Array,
    out: Array,
) -> None:
    for k in range(len(coef)):
        out[k] = scale * line_dot(values, indices, start, stop, coef[k]) + (
            intercept[k] if len(intercept) else 0.0
        )
    row_slopes(out, label)


@kernel
def sgd_steps(
    values: Array,
    indices: Indices | None,
    starts: Indices,
    y: Indices,
    factors: Array,
    l1: float,
    l2: float,
    rows: Indices,
    batch: int,
    first_rate: float,
    decay: float,
    by_root: bool,
    steps: int,
    coef: Array,
    intercept: Array,
) -> None:
    """The penalty costs nothing for columns that a row lacks: the coefficients are scale * coef, and a
    column's l1 shrinkage waits until it is next read."""
    outputs, p = coef.shape
    scale, owed, paid = 1.0, 0.0, np.zeros(p)
    slopes = np.empty((batch, outputs))
    for first in range(0, len(rows), batch):
        last, slowing = min(first + batch, len(rows)), 1.0 + decay * (steps + first // batch)
        rate = first_rate / (np.sqrt(slowing) if by_root else slowing)
        for at_row in range(first, last):
            fetch_ahead(values, indices, starts, rows, at_row)
            i = rows[at_row]
            start, stop = starts[i], starts[i + 1]
            if l1:
                for k in range(outputs):
                    for at in range(start, stop):
                        j = position(indices, at, start)
                        coef[k, j] = soft_threshold(coef[k, j], owed - paid[j])
                for at in range(start, stop):
                    paid[position(indices, at, start)] = owed
            _slopes(values, indices, start, stop, y[i], scale, coef, intercept, slopes[at_row - first])
        for at_row in range(first, last):
            i = rows[at_row]
            for k in range(outputs):
                move = -rate * factors[i] / batch * slopes[at_row - first, k]
                line_add(values, indices, starts[i], starts[i + 1], move / scale, coef[k])
                if len(intercept):
                    intercept[k] += move
        rate *= (last - first) / batch  # a short last batch takes a short step, so that all rows count alike
        owed += rate * l1 / scale
        scale /= 1.0 + rate * l2
        if scale < 1e-6 or last == len(rows):
            for j in range(p):
                for k in range(outputs):
                    coef[k, j] = scale * soft_threshold(coef[k, j], owed - paid[j])
                paid[j] = 0.0
            scale, owed = 1.0, 0.0


@kernel
def saga_steps(
    values: Array,
    indices: Indices | None,
    starts: Indices,
    y: Indices,
    weights: Array,
    row_rates: Array,
    rate: float,
    column_rates: Array,
    column_decays: Array,
    l1: float,
    rows: Indices,
    remembered: Array,
    average: Array,
    intercept_average: Array,
    coef: Array,
    intercept: Array,
) -> None:
    slopes = np.empty(len(coef))
    for at_row in range(len(rows)):
        fetch_ahead(values, indices, starts, rows, at_row)
        i = rows[at_row]
        start, stop = starts[i], starts[i + 1]
        _slopes(values, indices, start, stop, y[i], 1.0, coef, intercept, slopes)
        for k in range(len(coef)):
            news = weights[i] * slopes[k] - remembered[i, k]
            remembered[i, k] += news
            move = row_rates[i] * news
            for at in range(start, stop):
                j = position(indices, at, start)
                moved = coef[k, j] - move * values[at] - column_rates[j] * average[k, j]
                coef[k, j] = column_decays[j] * soft_threshold(moved, column_rates[j] * l1)
                average[k, j] += news * values[at]
            if len(intercept):
                intercept[k] -= move + rate * intercept_average[k]
                intercept_average[k] += news
