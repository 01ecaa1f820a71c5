"""BFGS corrections: what the last steps showed of the curvature, on top of any first guess."""

from collections.abc import Callable

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel
from logitbench.kernels.vectors import dot
from logitbench.methods.diagonal import ALL_FREE

LONG = 20_000  # entries: reading longer vectors is most of the work, so they are kept in single precision
USEFUL = 1e-3  # of a pair's s'y: with less of it on the free entries, the pair is passed over


class Corrections:
    """The latest `memory` steps s and changes of the gradient y, and the two-loop recursion over them.

    Nocedal and Wright (2006), algorithm 7.4.
    """

    def __init__(self, size: int, memory: int) -> None:
        self._s: Array = np.empty((memory, size), np.float32 if size > LONG else np.float64)
        self._y = np.empty_like(self._s)
        self._scalars = np.empty((3, memory))  # s'y, then the recursion's rho and alpha
        self.count = 0

    def add(self, s: Array, y: Array) -> float:
        """Returns s'y, or 0 if the pair is no use."""
        product = dot(s, y)
        if not product > 1e-300:
            return 0.0
        at = self.count % len(self._s)
        self._s[at], self._y[at], self._scalars[0, at] = s, y, product
        self.count += 1
        return product

    def solve(
        self,
        vector: Array,
        first_guess: Callable[[Array], Array],
        free: Indices = ALL_FREE,
        scale: float = 1.0,
    ) -> Array:
        """The inverse Hessian times `vector`; with the mask `free`, that of those entries alone.

        `first_guess` may overwrite its argument, and its result is overwritten.
        """
        q = vector.copy()
        _newest_to_oldest(q, self._s, self._y, self._scalars, self.count, free)
        r = first_guess(q)
        _oldest_to_newest(r, self._s, self._y, self._scalars, self.count, free, scale)
        return r


@bare_kernel
def _newest_to_oldest(q: Array, s: Array, y: Array, scalars: Array, count: int, free: Indices) -> None:
    """For each pair: alpha = rho s'q, and q -= alpha y."""
    products, rhos, alphas = scalars[0], scalars[1], scalars[2]
    for pair in range(count - 1, (count - len(s) if count > len(s) else 0) - 1, -1):
        i, along = pair % len(s), 0.0
        product = 0.0 if len(free) else products[i]
        for j in range(len(q)):
            along += s[i, j] * q[j]
        for j in range(len(free)):
            product += s[i, j] * y[i, j] * free[j]
        rhos[i] = 1.0 / product if product > USEFUL * products[i] else 0.0
        alphas[i] = alpha = rhos[i] * along
        for j in range(len(q)):
            q[j] -= alpha * y[i, j] * (free[j] if len(free) else True)


@bare_kernel
def _oldest_to_newest(
    r: Array, s: Array, y: Array, scalars: Array, count: int, free: Indices, scale: float
) -> None:
    """r *= scale. For each pair: beta = rho y'r, and r += (alpha - beta) s."""
    rhos, alphas = scalars[1], scalars[2]
    for j in range(len(r)):
        r[j] *= scale
    for pair in range(count - len(s) if count > len(s) else 0, count):
        i, along = pair % len(s), 0.0
        for j in range(len(r)):
            along += y[i, j] * r[j]
        share = alphas[i] - rhos[i] * along
        for j in range(len(r)):
            r[j] += share * s[i, j] * (free[j] if len(free) else True)
