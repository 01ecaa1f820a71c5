"""A preconditioner for many classes."""

import numpy as np

from logitbench.auto.sampling import draw
from logitbench.kernels import Array, Indices
from logitbench.methods.centring import add_noise_floor, centred_gradient, origin_of, shift_intercepts
from logitbench.methods.cholesky import factorise, solve
from logitbench.methods.explicit import SINGLE_DAMPING
from logitbench.problem import Objective

BLOCK_ROWS = 2.0  # drawn for each row of a block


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
