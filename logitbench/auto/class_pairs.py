"""A Hessian that is sparse in the classes.

A row has curvature only in the few classes that it gives much probability. So the pairs of a row and a class
whose probability p is above a threshold t are kept; each other pair is drawn with the chance p / t, and then
counts as t. With these shares q in place of p, a row's Hessian is diag(q) - qq' / sum(q), and a product with
the whole Hessian touches a few pairs of each row.
"""

from typing import Any

import numpy as np

from logitbench.auto.sampling import evenly_spread
from logitbench.kernels import Array, Indices, bare_kernel, index, inlined, kernel
from logitbench.kernels.simd import aligned, load, multiply_add, prefetch, repeat, store, width
from logitbench.kernels.threads import add_in_parts, in_parts
from logitbench.problem import Design, Objective
from logitbench.problem.dense import four_dots, four_from

LARGEST_THRESHOLD = (
    0.2  # beyond it whole rows are left out instead, or a drawn pair would rival the likeliest
)
BLOCK, ROWS_AHEAD = 64, 2


class ClassPairs:
    """The pairs of the row rows[r] are those from starts[r] to starts[r + 1]."""

    def __init__(
        self, objective: Objective, residuals: Array, thresholds: Array, room: int, seed: int
    ) -> None:
        """A pair's threshold is its row's, made smaller for a class that is rarer than the mean."""
        self._design: Design = objective.design
        n, classes, loss = objective.n_samples, objective.n_classes, objective.loss
        rarity = np.clip(classes * loss.class_shares, 1e-6, 1.0)

        def draw(start: int, stop: int) -> tuple[Indices, Indices, Indices, Array]:
            rows, starts = np.empty(stop - start, np.intp), np.zeros(stop - start + 1, np.intp)
            drawn, shares = np.empty(room + classes, np.int32), np.empty(room + classes)
            y, weights = loss.y, loss.weights
            count = _draw(
                rows, starts, drawn, shares, residuals, y, weights, thresholds, rarity, seed, start, stop
            )
            return rows[:count], np.diff(starts[: count + 1]), drawn[: starts[count]], shares[: starts[count]]

        parts = zip(*in_parts(residuals.size, n, draw), strict=True)
        self._rows, lengths, self._classes, self._shares = map(np.concatenate, parts)
        self._starts, self.count = np.concatenate([[0], lengths.cumsum()]), len(self._classes)
        self._shape = classes, objective.n_features
        self._work = self.count * objective.nnz / n

    def times(self, vector: Array) -> Array:
        """The Hessian times a flat vector, in the vector's precision."""
        count = self._shape[0] * self._shape[1]
        self._design.meter.work += 2 * self._work
        coef = aligned(*self._shape, vector.dtype)
        coef[:] = vector[:count].reshape(self._shape)
        return self._spread(coef, vector[count:], len(vector))

    def diagonal_sums(self, dtype: Any) -> tuple[Array, Array]:
        """Each class's sum of curvature * x, and of curvature."""
        self._design.meter.work += self._work
        classes, p = self._shape
        sums = self._spread(np.empty((0, p), dtype), np.empty(0, dtype), classes * (p + 1))
        return sums[: classes * p].reshape(classes, p), sums[classes * p :].astype(np.float64)

    def _spread(self, coef: Array, intercept: Array, size: int) -> Array:
        """With no `coef`, each pair's value is its own curvature."""
        values, X, outputs = np.empty(self.count), self._design.matrix, self._shape[0]

        def spread(out: Array, start: int, stop: int) -> None:
            rows, starts, classes, shares = self._rows, self._starts, self._classes, self._shares
            _spread(out, X, rows, starts, classes, shares, coef, intercept, values, outputs, start, stop)

        return add_in_parts(
            self._work / 4, len(self._rows), spread, aligned(1, size, coef.dtype, zeroed=True)[0]
        )


@kernel
def _draw(
    rows: Indices,
    starts: Indices,
    classes: Indices,
    shares: Array,
    residuals: Array,
    y: Indices,
    weights: Array,
    thresholds: Array,
    rarity: Array,
    seed: int,
    start: int,
    stop: int,
) -> int:
    """Systematic sampling: a row's chances are added up, and each whole number passed draws a class."""
    outputs, n = residuals.shape
    drawn, scratch = np.empty((outputs, BLOCK), np.float32), np.empty((3, BLOCK), np.float32)
    inverses, limits, levels = scratch[0], scratch[1], scratch[2]
    count = pairs = 0
    one, zero = np.float32(1.0), np.float32(0.0)
    for top in range(start, stop, BLOCK):
        first, size = index(top), index(min(BLOCK, stop - top))
        for b in range(size):
            inverses[b] = 1.0 / max(weights[first + b], 1e-30)
            limits[b] = min(thresholds[first + b], LARGEST_THRESHOLD)
            levels[b] = evenly_spread((top + np.intp(b)) * (2 * seed + 1) + seed)
        for k in range(outputs):
            own = np.float32(rarity[k])
            for b in range(size):
                p = np.float32(residuals[k, first + b]) * inverses[b] + (one if y[first + b] == k else zero)
                limit = limits[b] * own
                level = levels[b] + (p / limit if p < limit else zero)
                drawn[k, b] = p if p >= limit else limit if level >= one else zero
                levels[b] = level - one if level >= one else level
        for b in range(size):
            i = first + b
            chance = LARGEST_THRESHOLD / max(thresholds[i], LARGEST_THRESHOLD)
            if pairs + outputs > len(classes) or evenly_spread(np.intp(i) * 7919 + seed * n) >= chance:
                continue
            weight = weights[i] / chance
            for k in range(outputs):
                classes[index(pairs)], shares[index(pairs)] = k, weight * drawn[k, b]
                pairs += 1 if drawn[k, b] > 0.0 else 0
            if pairs > starts[count] + 1 and weight > 0.0:
                rows[count], starts[count + 1] = i, pairs
                count += 1
            pairs = starts[count]  # one class alone has no curvature
    return count


@inlined
def _mix(
    values: Array, first: int, stop: int, classes: Indices, shares: Array, intercept: Array, is_product: bool
) -> None:
    """One row's values u become q * (u - the mean of u under q); or else, the diagonal of its Hessian."""
    total = mean = 0.0
    for at in range(index(first), index(stop)):
        values[at] = values[at] + intercept[index(classes[at])] if len(intercept) else values[at]
        total += shares[at]
        mean += shares[at] * values[at] if is_product else 0.0
    inverse = 1.0 / total
    for at in range(index(first), index(stop)):
        values[at] = shares[at] * (values[at] - mean * inverse if is_product else 1.0 - shares[at] * inverse)


@bare_kernel
def _spread(
    out: Array,
    X: Array,
    rows: Indices,
    starts: Indices,
    classes: Indices,
    shares: Array,
    coef: Array,
    intercept: Array,
    values: Array,
    outputs: int,
    start: int,
    stop: int,
) -> None:
    """out[class] += value * [x, 1], where the values are a row's Hessian times its margins."""
    p, lanes = X.shape[1], width(out)
    for r in range(start, stop):
        i, first, last = rows[r], starts[r], starts[r + 1]
        for at in range(first, last if len(coef) else first, 4):
            four = four_from(at, last)
            chosen = classes[four[0]], classes[four[1]], classes[four[2]], classes[four[3]]
            store(values, at, four[3] - at + 1, four_dots(out, coef, chosen, X, i))
        _mix(values, first, last, classes, shares, intercept, len(coef) > 0)
        ahead = rows[r + ROWS_AHEAD if r + ROWS_AHEAD < stop else r] * p
        for at in range(first, last, 2):  # two classes at a time, of which an odd row's last adds nothing
            other = at + 1 if at + 1 < last else at - 1
            one, two = repeat(out, values[at]), repeat(out, values[other] if other > at else 0.0)
            here, there = classes[at] * p, classes[other] * p
            for j in range(0, p, lanes):
                prefetch(X, ahead + j)
                x = load(out, X, i * p + j, p - j)
                store(out, here + j, p - j, multiply_add(one, x, load(out, out, here + j, p - j)))
                if other > at:
                    store(out, there + j, p - j, multiply_add(two, x, load(out, out, there + j, p - j)))
        for at in range(first, last if len(out) > outputs * p else first):
            out[outputs * p + classes[at]] += values[at]
