"""Cheap stand-ins for the inverse Hessian. Each can be confined to the `free` entries of w."""

import numpy as np

from logitbench.compiled import Array, Indices, kernel
from logitbench.numerics.centring import add_noise_floor, centred_gradient, origin_of, shift_intercepts
from logitbench.numerics.cholesky import factorise, solve
from logitbench.numerics.explicit import SINGLE_DAMPING
from logitbench.numerics.sampling import draw
from logitbench.objective import Objective

# Most directions of a wide problem see the l2 term alone, and full scaling would spread that eigenvalue.
TRUST = 0.1
BLOCK_ROWS = 2.0  # drawn for each row of a block


class Diagonal:
    """Centres and scales the columns, weighted by the curvature, without touching X.

    All classes share one scale, which keeps their sum at 0.
    """

    def __init__(self, objective: Objective, curvature: Array) -> None:
        origin, weights = origin_of(objective), objective.loss.diagonal(curvature).mean(axis=1)
        total = max(float(weights.sum()), 1e-300)
        moments = objective.design.moments(weights, origin)
        moments[0] *= objective.fit_intercept
        self.means, self._scales, self._intercept_scale = _scales(moments, origin, total, objective.l2)
        self._outputs = objective.n_outputs

    def __call__(self, vector: Array, free: Indices | None = None) -> Array:
        return _scaled(vector, free, self.means, self._scales, self._intercept_scale, self._outputs)


@kernel
def _scales(moments: Array, origin: Array, total: float, l2: float) -> tuple[Array, Array, float]:
    means, scales, spread = np.empty(len(origin)), np.empty(len(origin)), 1e-300
    for j in range(len(origin)):
        means[j] = origin[j] + moments[0, j] / total
        variance = max(moments[1, j] - moments[0, j] ** 2 / total, 0.0) + 1e-14 * total * means[j] ** 2
        scales[j] = 1.0 / (TRUST * variance + l2) if variance + l2 > 1e-300 else 0.0
        spread += variance / len(origin)
    return means, scales, (spread + l2) / (TRUST * spread + l2) / total


@kernel
def _scaled(
    vector: Array, free: Indices | None, means: Array, scales: Array, intercept_scale: float, outputs: int
) -> Array:
    p, out = len(means), np.empty(len(vector))
    has_intercept = len(vector) > outputs * p
    for k in range(outputs):
        offset, slope, shift = np.uint64(k * p), vector[outputs * p + k] if has_intercept else 0.0, 0.0
        for j in range(np.uint64(p)):
            step = scales[j] * (vector[offset + j] - slope * means[j])
            if free is not None:
                step = step if free[offset + j] else 0.0
            out[offset + j] = step
            shift += step * means[j]
        if has_intercept:
            out[outputs * p + k] = intercept_scale * slope - shift
    return out


class ClassBlocks:
    """Each class's own block of the Hessian, from a sample of the rows that it has curvature on."""

    def __init__(self, objective: Objective, curvature: Array, leverage: Array) -> None:
        self._objective, origin, p = objective, origin_of(objective), objective.n_features
        self._frame = origin[None], objective.n_coefficients
        self._grams = []
        for own in np.ascontiguousarray(objective.loss.diagonal(curvature).T):
            rows, weights = draw(own, leverage, BLOCK_ROWS * p + 200)
            gram = objective.design.gram(weights, origin, rows, single=not objective.is_sparse)
            gram.reshape(-1)[: p * (p + 2) : p + 2] += objective.l2
            add_noise_floor(gram, origin[None], p)
            self._grams.append(gram)
        self._factors: list[tuple[Indices, Array]] = [(np.empty(0, np.intp), np.empty((0, 0)))] * len(
            self._grams
        )

    def __call__(self, vector: Array, free: Indices | None = None) -> Array:
        objective, p = self._objective, self._objective.n_features
        centred, out = centred_gradient(vector, *self._frame), np.zeros(len(vector))
        for k, gram in enumerate(self._grams):
            entries = np.arange(k * p, (k + 1) * p + objective.fit_intercept)
            entries[p:] = objective.n_coefficients + k
            chosen = np.arange(len(entries)) if free is None else np.flatnonzero(free[entries])
            if not np.array_equal(chosen, self._factors[k][0]):
                self._factors[k] = (
                    chosen,
                    factorise(gram, chosen, 1e3 * SINGLE_DAMPING if objective.l1 else SINGLE_DAMPING),
                )
                objective.design.meter.work += len(chosen) ** 3 / 6
            out[entries[chosen]] = solve(self._factors[k][1], centred[entries[chosen]])
            objective.design.meter.work += len(chosen) ** 2
        shift_intercepts(out, *self._frame, -1.0)
        # Softmax ignores what the classes have in common, and the blocks do not know it.
        for part in objective.split(out)[free is not None :]:
            part -= part.mean(axis=0) if len(part) else 0.0
        return out
