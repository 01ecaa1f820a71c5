"""BFGS corrections: what the last steps showed of the curvature, on top of any first guess."""

from collections.abc import Callable

import numpy as np

from logitbench.kernels import Array, Indices, inlined, kernel
from logitbench.kernels.vectors import dot


class Corrections:
    """The two-loop recursion over the latest `memory` pairs (Nocedal, 1980)."""

    def __init__(self, size: int, memory: int) -> None:
        self._steps, self._changes = np.empty((memory, size)), np.empty((memory, size))
        self._products = np.empty(memory)
        self.count = 0

    def add(self, step: Array, change: Array) -> float:
        """Take a step and the change of the gradient over it. Returns their product, or 0 if it is no use."""
        product = dot(step, change)
        if not product > 1e-300:
            return 0.0
        at = self.count % len(self._products)
        self._steps[at], self._changes[at], self._products[at] = step, change, product
        self.count += 1
        return product

    def solve(
        self,
        vector: Array,
        first_guess: Callable[[Array], Array],
        free: Indices | None = None,
        scale: float = 1.0,
    ) -> Array:
        """The inverse Hessian times `vector`; with the mask `free`, that of those entries alone."""
        pairs = self._steps, self._changes, self.count, free
        rest, shares, inverses = _newest_to_oldest(*pairs, self._products, vector)
        return _oldest_to_newest(*pairs, shares, inverses, first_guess(rest), scale)


@inlined
def _kept(vector: Array, free: Indices | None, j: int) -> float:
    if free is None:
        return vector[j]
    return vector[j] * free[j]


@kernel
def _newest_to_oldest(
    steps: Array, changes: Array, count: int, free: Indices | None, products: Array, vector: Array
) -> tuple[Array, Array, Array]:
    rest, shares, inverses = vector.copy(), np.empty(len(steps)), np.empty(len(steps))
    for pair in range(count - 1, max(count - len(steps), 0) - 1, -1):
        at = pair % len(steps)
        step, change, product, along = steps[at], changes[at], products[at], 0.0
        if free is None:
            along = dot(step, rest)
        else:
            product = 0.0
            for j in range(len(rest)):
                product += _kept(step, free, j) * change[j]
                along += step[j] * rest[j]
        inverses[at] = 1.0 / product if product > 1e-3 * products[at] else 0.0
        shares[at] = share = along * inverses[at]
        for j in range(len(rest)):
            rest[j] -= share * _kept(change, free, j)
    return rest, shares, inverses


@kernel
def _oldest_to_newest(
    steps: Array,
    changes: Array,
    count: int,
    free: Indices | None,
    shares: Array,
    inverses: Array,
    out: Array,
    scale: float,
) -> Array:
    for j in range(len(out)):
        out[j] *= scale
    for pair in range(max(count - len(steps), 0), count):
        at = pair % len(steps)
        step, share = steps[at], shares[at] - dot(changes[at], out) * inverses[at]
        for j in range(len(out)):
            out[j] += share * _kept(step, free, j)
    return out


@kernel
def correct_hessian(hessian: Array, step: Array, change: Array) -> None:
    """The BFGS update of the Hessian itself, in place."""
    expected = np.empty(len(step))
    for j in range(len(step)):
        expected[j] = dot(hessian[j], step)
    seen, modelled = dot(step, change), dot(step, expected)
    if seen > 1e-4 * modelled > 1e-300:
        for j in range(len(step)):
            gained, lost = change[j] / seen, expected[j] / modelled
            for k in range(len(step)):
                hessian[j, k] += gained * change[k] - lost * expected[k]
