"""Runs a solver until its gap is proven to be within the tolerance."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from math import inf, isfinite
from typing import TYPE_CHECKING, Any

from logitbench.contract import Refusal, Solver
from logitbench.errors import InputError
from logitbench.following import Follower
from logitbench.optimum import POLISH_TOL, Proof, is_tiny, prove, without_common_shift
from logitbench.problem import Array, Centring, Objective

if TYPE_CHECKING:
    from logitbench.registry import Registry

DEFAULT_ITERATIONS = 10_000
SETTLED = 0.03  # a gain under this share of the tolerance suggests that the solver has arrived
REFERENCE_SHARE = 0.1  # of the tolerance, that the lower bound may take up
TOY_SHARE = 0.01  # of the tolerance, on a problem so small that another digit in w costs next to nothing
CHECK_SPACING = 1.1  # in iterations, since a check costs a pass of its own


@cache
def installed() -> Registry:
    from logitbench.registry import Registry  # a fit by "auto" is spared the import

    return Registry()


def fit_with(
    solver: str | Solver,
    options: Mapping[str, Any] | None,
    objective: Objective,
    tol: float,
    max_iter: int | None,
    progress: Callable[[int, float], None] | None = None,
) -> tuple[Proof, float | None]:
    """The last iterate with a lower bound, and the passes that it took if they are known."""
    if (solver == "auto" and not options) or max_iter == 0:
        before = objective.design.meter.work
        proof = prove(objective, tol, max_steps=max_iter, progress=progress)
        return proof, (objective.design.meter.work - before) / max(objective.nnz, 1)

    import psutil

    solver = solver if isinstance(solver, Solver) else installed().solver(solver)
    options = solver.checked_options(options) if options else {}
    if reason := solver.refusal(objective, psutil.virtual_memory().total if solver.memory else inf):
        raise InputError(f"The solver {solver.name!r} cannot fit this model. {reason}")
    watch = _Watch(objective, tol, max_iter or DEFAULT_ITERATIONS, progress)
    own = objective.fresh(layout=solver.layout, start=objective.warm_start)
    try:
        if objective.warm_start is not None and watch.is_proven(objective.warm_start):
            pass
        elif solver.timing == "iterates":
            watch.follow(solver, own, options)
        else:
            _climb_ladder(solver, options, own, watch)
    except Refusal as refusal:
        raise InputError(f"The solver {solver.name!r} cannot fit this model. {refusal}") from None
    return watch.proof(), own.passes


def _climb_ladder(solver: Solver, options: Mapping[str, Any], objective: Objective, watch: _Watch) -> None:
    """A black box starts from scratch at each level, so the loose levels are left out."""
    ladder = solver.ladder
    if ladder.kind == "tolerance":
        levels = [level for level in ladder.rungs() if level**2 <= watch.tol or level == ladder.last]
    else:
        levels = sorted({min(level, watch.limit) for level in ladder.rungs()})
    for level in levels:
        fit = solver.prepare(objective, options)(level)
        watch.steps = fit.iterations or watch.steps + 1
        if watch.is_proven(fit.w) or watch.steps >= watch.limit:
            return


class _Watch(Follower):
    """Looks at a solver's iterates. Once they settle, `prove` starts from one of them and finds a
    lower bound,
    but never changes the result."""

    def __init__(
        self, objective: Objective, tol: float, limit: int, progress: Callable[[int, float], None] | None
    ) -> None:
        super().__init__(CHECK_SPACING, limit)
        tol *= TOY_SHARE if tol <= POLISH_TOL and is_tiny(objective) else 1.0
        self.tol, self.limit, self._progress = tol, limit, progress
        self._objective, self._width = objective.fresh(), tol * objective.null_cost
        self._centring = Centring(self._objective)
        self._w, self._cost = objective.null_model(), inf
        self._reference: Proof | None = None

    def take(self, iterate: Array) -> None:
        self._w = iterate

    def look(self) -> bool:
        before = self._cost
        self._score()
        if self._progress:
            self._progress(self.steps, self._cost)
        has_settled = abs(before - self._cost) <= SETTLED * self._width or self._cost <= self._width
        return not isfinite(self._cost) or (
            (has_settled or self._reference is not None) and self._is_within()
        )

    def is_proven(self, w: Array) -> bool:
        """Or else diverged, which ends the fit as well."""
        self._w = w
        self._score()
        return not isfinite(self._cost) or self._is_within()

    def proof(self) -> Proof:
        self._score()
        if not isfinite(self._cost):
            return Proof(self._w, inf, steps=self.steps)
        known = self._bound()
        return Proof(
            self._w, self._cost, known.lower_bound, self.steps, known.separation, known.separated_rows
        )

    def _score(self) -> None:
        self._w = without_common_shift(self._objective, self._w.astype(float))
        self._cost = self._centring.problem.value(self._centring.inward(self._w))

    def _is_within(self) -> bool:
        return self._cost - self._bound().lower_bound <= self._width

    def _bound(self) -> Proof:
        if self._reference is None:
            start = self._w if self._cost < self._objective.null_cost else None
            self._reference = prove(self._objective.fresh(start=start), REFERENCE_SHARE * self.tol)
        return self._reference
