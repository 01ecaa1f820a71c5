"""The optimum at each of a series of strengths, each with its proof."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf, isfinite
from time import perf_counter
from typing import Any

import numpy as np
from scipy import sparse

from logitbench.auto.candidates import Solution
from logitbench.auto.parts import Part
from logitbench.auto.path import follow
from logitbench.auto.simplified import Simplified
from logitbench.optimum.exact import ExactNewton
from logitbench.optimum.proof import LEAST_TOL, finished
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
    objective = objective.with_penalty(alphas[0], objective.l1_ratio)
    simplified = Simplified(objective, weakest=float(alphas[-1]))
    problem, width = simplified.problem, max(tol, LEAST_TOL) * objective.null_cost
    rows = _Rows(simplified, len(alphas))
    is_finite = isfinite(problem.design.largest.sum())
    for batch in follow(problem, alphas, np.full(len(alphas), width)) if is_finite else ():
        for solution in batch:
            if not solution.width <= width:
                exact = ExactNewton(problem.with_penalty(solution.alpha, problem.l1_ratio), deadline)
                for _ in exact.narrow(solution, width):
                    if perf_counter() > deadline:
                        break
        rows.add(batch)
        if progress:
            progress(len(batch))
        if deadline < inf and perf_counter() > deadline:
            break
    while rows.count < len(alphas):
        rows.add([Solution(alphas[rows.count], Part(problem), problem.null_model(), problem.null_cost)])
    return rows.path(alphas)


class _Rows:
    """Collects the solutions. Under l1 it keeps only their non-zeros."""

    def __init__(self, simplified: Simplified, length: int) -> None:
        self._simplified, self._whole, self.count = simplified, simplified.columns.whole, 0
        self._intercepts = np.zeros((length, self._whole.n_outputs))
        self._coefs = np.empty((0 if self._whole.l1 else length, self._whole.n_coefficients))
        self._non_zeros: list[tuple[Array, Indices, Indices]] = []  # values, entries, and counts by solution
        self._figures: list[tuple[float, float, int]] = []

    def add(self, batch: list[Solution]) -> None:
        for part, group in groupby(batch, key=lambda solution: solution.part):
            solutions = list(group)
            if self._simplified.is_centred:
                done = [finished(self._simplified, solution) for solution in solutions]
                ws, costs, part = np.array([w for w, _ in done]), [cost for _, cost in done], Part(part.whole)
            else:
                ws, costs = np.array([one.w for one in solutions]), [one.cost for one in solutions]
            self._keep(part, ws)
            self._figures += [
                (cost, one.lower_bound, one.steps) for cost, one in zip(costs, solutions, strict=True)
            ]

    def _keep(self, part: Part, ws: Array) -> None:
        whole, columns, rows = self._whole, self._simplified.columns, slice(self.count, self.count + len(ws))
        self.count, split = rows.stop, part.objective.n_coefficients
        if whole.fit_intercept:
            self._intercepts[rows] = ws[:, split:]
            if whole.n_outputs > 1 and not self._simplified.is_centred:  # softmax ignores a common shift
                self._intercepts[rows] -= ws[:, split:].mean(axis=1, keepdims=True)
        if not whole.l1:
            self._coefs[rows] = columns.widen(part.widen(ws))[:, : whole.n_coefficients]
            return
        is_used = ws[:, :split] != 0
        entries = columns.in_whole(part.in_whole(is_used.nonzero()[1]))
        self._non_zeros.append((ws[:, :split][is_used], entries, np.add.reduce(is_used, axis=1)))

    def path(self, alphas: Array) -> ProvenPath:
        coefs: Any = self._coefs
        if self._whole.l1:
            values, entries, counts = map(np.concatenate, zip(*self._non_zeros, strict=True))
            starts = np.concatenate([[0], counts.cumsum()])
            coefs = sparse.csr_array((values, entries, starts), (len(alphas), self._whole.n_coefficients))
        costs, lower_bounds, steps = map(np.array, zip(*self._figures, strict=True))
        null_cost = self._whole.null_cost
        return ProvenPath(np.asarray(alphas), coefs, self._intercepts, costs, lower_bounds, null_cost, steps)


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
