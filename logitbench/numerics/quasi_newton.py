"""BFGS corrections: what the last steps showed of the curvature, on top of any first guess."""

from collections.abc import Callable

import numpy as np

from logitbench.compiled import Array, kernel
from logitbench.compiled.vectors import add, dot


class Corrections:
    """The two-loop recursion over the latest `memory` pairs (Nocedal, 1980)."""

    def __init__(self, size: int, memory: int) -> None:
        self._steps, self._changes = np.empty((memory, size)), np.empty((memory, size))
        self._products = np.empty(memory)
        self.count = 0
        self.scale = 1.0  # s'y / y'y of the latest pair: the usual first guess is this times the identity

    def add(self, step: Array, change: Array) -> None:
        """Take a step and the change of the gradient over it."""
        product, squares = dot(step, change), dot(change, change)
        if product > 1e-300 and squares > 0:
            at = self.count % len(self._products)
            self._steps[at], self._changes[at], self._products[at] = step, change, product
            self.count, self.scale = self.count + 1, product / squares

    def solve(self, vector: Array, first_guess: Callable[[Array], Array] | None = None) -> Array:
        """The inverse Hessian times `vector`."""
        pairs = self._steps, self._changes, self._products, self.count
        rest, shares = _newest_to_oldest(*pairs, vector)
        return _oldest_to_newest(*pairs, shares, first_guess(rest) if first_guess else self.scale * rest)


@kernel
def _newest_to_oldest(
    steps: Array, changes: Array, products: Array, count: int, vector: Array
) -> tuple[Array, Array]:
    rest, shares = vector.copy(), np.empty(len(steps))
    for pair in range(count - 1, max(count - len(steps), 0) - 1, -1):
        at = pair % len(steps)
        shares[at] = dot(steps[at], rest) / products[at]
        add(rest, -shares[at], changes[at])
    return rest, shares


@kernel
def _oldest_to_newest(
    steps: Array, changes: Array, products: Array, count: int, shares: Array, out: Array
) -> Array:
    for pair in range(max(count - len(steps), 0), count):
        at = pair % len(steps)
        add(out, shares[at] - dot(changes[at], out) / products[at], steps[at])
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
