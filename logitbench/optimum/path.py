"""The optimum at each of a series of strengths, each with its proof."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Any

import numpy as np
from scipy import sparse

from logitbench.optimum.bracket import Bracket
from logitbench.problem import Array, Indices, Objective


@dataclass(frozen=True)
class ProvenPath:
    """A row for each strength, strongest first. `coefs` is a CSR array if there is an l1 term."""

    alphas: Array
    coefs: Any  # (strengths, outputs * features), output by output
    intercepts: Array  # (strengths, outputs); zeros if none is fitted
    costs: Array
    lower_bounds: Array
    null_cost: float
    steps: Indices

    @property
    def gaps(self) -> Array:
        return np.maximum(self.costs - self.lower_bounds, 0.0) / self.null_cost

    def coef(self, index: int) -> Array:
        """The coefficients at one strength, with a row for each output."""
        row = self.coefs[[index]].toarray() if sparse.issparse(self.coefs) else self.coefs[index]
        return row.reshape(self.intercepts.shape[1], -1)


def proven_path(
    objective: Objective,
    alphas: Array,
    tol: float,
    *,
    deadline: float = inf,
    progress: Callable[[int], None] | None = None,
) -> ProvenPath:
    """Solve to a gap of `tol` at each of `alphas`, which are positive and decreasing.

    The objective gives the data and `l1_ratio`. Past `deadline`, on the clock of `perf_counter`, the points
    that remain get true but wide bounds. `progress` is told how many more points are done.
    """
    brackets: list[Bracket] = []
    for alpha in alphas:
        start = brackets[-1].point.w if brackets else None
        brackets.append(Bracket.around(objective.on(objective.design, alpha=alpha, start=start)))
        for _ in brackets[-1].narrow(tol * objective.null_cost):
            if perf_counter() > deadline:
                break
        if progress:
            progress(1)
    coefs, intercepts = zip(*(objective.unpack(bracket.point.w) for bracket in brackets), strict=True)
    flat = np.reshape(coefs, (len(alphas), -1))
    return ProvenPath(
        np.asarray(alphas),
        sparse.csr_array(flat) if objective.l1_ratio else flat,
        np.reshape(intercepts, (len(alphas), -1)),
        np.array([bracket.point.cost for bracket in brackets]),
        np.array([bracket.lower_bound for bracket in brackets]),
        objective.null_cost,
        np.array([bracket.steps for bracket in brackets]),
    )


def proven_fold_paths(
    objective: Objective,
    training_rows: Sequence[Indices | None],
    alphas: Sequence[Array],
    tol: float,
    *,
    deadline: float = inf,
    progress: Callable[[int], None] | None = None,
) -> list[ProvenPath]:
    """`proven_path` on each set of rows, at that set's own `alphas`. None stands for all rows."""
    parts = (objective if rows is None else objective.on_rows(rows) for rows in training_rows)
    return [
        proven_path(part, strengths, tol, deadline=deadline, progress=progress)
        for part, strengths in zip(parts, alphas, strict=True)
    ]


def default_alphas(
    objectives: Sequence[Objective], l1_ratio: float, n_alphas: int, min_ratio: float | None = None
) -> Array:
    """The default grid, strongest first, for one problem or for the parts of one-vs-rest.

    With an l1 term it is glmnet's. No l2 penalty makes w = 0, so there it starts at C = 1e-4, and by default
    ends at C = 1e4, as scikit-learn's does.
    """
    first = objectives[0]
    if not l1_ratio:
        return 1e4 / first.total_weight * np.geomspace(1, min_ratio or 1e-8, n_alphas)
    largest = max(objective.alpha_max(l1_ratio) for objective in objectives) or 1.0
    min_ratio = min_ratio or (0.01 if first.n_samples < first.n_features else 1e-4)
    return largest * np.geomspace(1, min_ratio, n_alphas)
