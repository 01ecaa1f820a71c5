"""Runs a solver until its gap is proven to be within the tolerance."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from math import inf, isfinite
from typing import TYPE_CHECKING, Any

from logitbench.contract import Refusal, Solver
from logitbench.errors import InputError
from logitbench.optimum import Bracket
from logitbench.problem import Array, Objective

if TYPE_CHECKING:
    from logitbench.registry import Registry

DEFAULT_ITERATIONS = 10_000
SETTLED = 0.03  # a gain under this share of the tolerance suggests that the solver has arrived
# A gap of 1e-8 leaves four digits in w. Where it costs next to nothing, one exact step doubles them.
POLISH_TOL, POLISH_WORK = 1e-8, 200_000
CHECK_SPACING = 1.1  # in iterations, where a check costs passes of its own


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
) -> Bracket:
    """The last iterate, with a lower bound."""
    width = tol * objective.null_cost
    if max_iter == 0:
        return Bracket.around(objective)
    if solver == "auto" and not options:
        bracket = Bracket.around(objective)
        for _ in bracket.narrow(width, every_step=max_iter is not None):
            if progress:
                progress(bracket.steps, bracket.point.cost)
            if max_iter is not None and bracket.steps >= max_iter:
                return bracket
        is_tiny = objective.nnz * objective.size < POLISH_WORK
        if is_tiny and tol <= POLISH_TOL and bracket.width <= width and not bracket.separated_rows:
            bracket.take_newton_step()
        return bracket

    import psutil

    solver = solver if isinstance(solver, Solver) else installed().solver(solver)
    options = solver.checked_options(options) if options else {}
    if reason := solver.refusal(objective, psutil.virtual_memory().total if solver.memory else inf):
        raise InputError(f"The solver {solver.name!r} cannot fit this model. {reason}")
    start = objective.warm_start
    objective = objective.fresh(layout=solver.layout, start=start)
    watch = _Watch(objective, width, max_iter or DEFAULT_ITERATIONS)
    if start is not None and (warm := watch.final()).width <= width:
        return warm
    try:
        if solver.timing == "iterates":
            solver.stream(objective, options, watch.visit)
        else:
            _climb_ladder(solver, options, objective, watch)
    except Refusal as refusal:
        raise InputError(f"The solver {solver.name!r} cannot fit this model. {refusal}") from None
    return watch.final()


def _climb_ladder(solver: Solver, options: Mapping[str, Any], objective: Objective, watch: _Watch) -> None:
    """A black box starts from scratch at each level, so the loose levels are left out."""
    ladder, tol = solver.ladder, watch.width / objective.null_cost
    if ladder.kind == "tolerance":
        levels = [level for level in ladder.rungs() if level**2 <= tol or level == ladder.last]
    else:
        levels = sorted({min(level, watch.limit) for level in ladder.rungs()})
    for level in levels:
        fit = solver.prepare(objective, options)(level)
        watch.visit(fit.w)
        watch.steps = fit.iterations or watch.steps
        bracket = watch.final()
        if not bracket.width > watch.width or watch.steps >= watch.limit:
            return


class _Watch:
    """Looks at a solver's iterates. Where they give no tight dual point of their own, the reference solve
    starts from one of them and finds a bound, but never changes the result."""

    def __init__(self, objective: Objective, width: float, limit: int) -> None:
        self.width, self.limit, self.steps = width, limit, 0
        self._bracket = Bracket.around(objective)
        self._w, self._next_check, self._has_reference = self._bracket.point.w, 1, False

    def visit(self, w: Array) -> bool:
        bracket, objective = self._bracket, self._bracket.objective
        self._w, self.steps = w, self.steps + 1
        if self.steps >= self._next_check:
            work, before = objective.design.meter.work, bracket.point.cost
            bracket.point = objective.at(w)
            is_free = objective.design.meter.work == work
            self._next_check = self.steps + 1 if is_free else int(CHECK_SPACING * self.steps) + 1
            if not isfinite(bracket.width) or bracket.width <= self.width:
                return self._is_decided()
            if not self._has_reference and bracket.is_within(self.width):
                return True
            if abs(before - bracket.point.cost) <= SETTLED * self.width:
                self._find_reference()
        return bracket.width <= self.width or self.steps >= self.limit

    def final(self) -> Bracket:
        bracket = self._bracket
        bracket.point, bracket.steps = bracket.objective.at(self._w), self.steps
        if isfinite(bracket.width) and not bracket.is_within(self.width):
            self._find_reference()
        self._is_decided()
        return bracket

    def _is_decided(self) -> bool:
        """With no penalty, only the reference solve can tell whether there is a minimiser."""
        if not self._bracket.objective.alpha and isfinite(self._bracket.width):
            self._find_reference()
        return True

    def _find_reference(self) -> None:
        if self._has_reference:
            return
        bracket, self._has_reference = self._bracket, True
        objective = bracket.objective
        start = bracket.point.w if bracket.point.cost < objective.null_cost else None
        reference = Bracket.around(objective.on(objective.design, start=start))
        for _ in reference.narrow(0.1 * self.width):
            pass
        bracket.lower_bound = max(bracket.lower_bound, reference.lower_bound)
        bracket.separation, bracket.separated_rows = reference.separation, reference.separated_rows
