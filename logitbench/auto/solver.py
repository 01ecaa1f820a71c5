"""Runs a plan: keeps the part of the problem that is being solved, and the method that is solving it."""

from collections.abc import Iterator
from math import inf, isfinite

import numpy as np

from logitbench.auto.candidates import Candidates, Solution
from logitbench.auto.lbfgs import PreconditionedLbfgs
from logitbench.auto.many_classes import ManyClasses
from logitbench.auto.method import Aim, Method, Step
from logitbench.auto.newton import SampledNewton
from logitbench.auto.parts import Part, Restriction, RowSpace
from logitbench.auto.plan import MethodName, methods_for, plan_for
from logitbench.auto.small import SmallNewton
from logitbench.auto.working_columns import Growth, WorkingColumns
from logitbench.kernels import Array
from logitbench.problem import Objective

METHODS: dict[MethodName, type[Method]] = {
    "small newton": SmallNewton,
    "newton": SampledNewton,
    "lbfgs": PreconditionedLbfgs,
    "many classes": ManyClasses,
}
MOST_COLUMNS = 0.7  # a working set with more of the columns than this saves less than its copy costs
FIRST_AIM = 0.5  # of the width that is asked for, since a method can only estimate its gap
TIGHTER = 0.1  # what a failed proof does to the aim
FAR_SHORT = 30.0  # in widths: a proof that misses by so much speaks against the method's estimates
# Aims for a working set that is sure to grow again, as shares of the gap. Newton's dual points prove
# much more
# than the fitted probabilities that the gap came from.
ROUGH, NEWTON_ROUGH = 0.05, 1e-3
WIDEST = 0.1  # of the null cost: a proven gap beyond it says little of the true one
FAILURES = 4  # rounds in which the gap does not halve, after which exact Newton steps must take over
MOST_ROUNDS = 60


class Solver:
    """It outlives a change of strength."""

    def __init__(self, objective: Objective, strengths: int = 1) -> None:
        self.whole, self._strengths = objective, strengths
        self.plan = plan_for(objective, strengths)
        self.working_set = (
            WorkingColumns(objective, is_path=strengths > 1) if self.plan.columns == "working set" else None
        )
        self.part, self.is_newton = Part(objective), True
        if self.plan.columns == "row space":
            self._use(RowSpace(objective), objective.size)
        elif self.plan.columns == "all":
            self._waiting = list(self.plan.methods)
            self._next_method()

    def _use(self, part: Part, entries: int) -> None:
        self.part = part
        self._waiting = list(methods_for(part.objective, min(entries, part.objective.size), self._strengths))
        self._next_method()

    def _next_method(self) -> None:
        name = self._waiting.pop(0)
        self.method, self.is_newton = (
            METHODS[name](self.part.objective, self._strengths),
            name.endswith("newton"),
        )

    def steps(self, objective: Objective, start: Array, aim: Aim) -> Iterator[Step]:
        """Those of the methods in turn, on the part at some strength. The last is always final."""
        latest = Step(start, objective.null_cost)
        while True:
            for step in self.method.steps(objective, latest.w, aim):
                latest = step
                yield step
            if latest.is_final:
                return
            if not self._waiting:
                yield latest._replace(is_final=True)
                return
            self._next_method()

    def settle(self, solutions: list[Solution], width: float, aim: Aim) -> Iterator[None]:
        """Improve the solutions, in rounds, until each is proven to be within `width` or has stopped gaining.

        Pauses after each step and each proof.
        """
        failures = 0
        for _ in range(MOST_ROUNDS):
            solutions = [solution for solution in solutions if solution.width > width]
            if not solutions or failures >= FAILURES:
                return
            before, growth = max(solution.width for solution in solutions), self._grow(solutions)
            is_early = bool(growth and growth.is_early and self.working_set)
            if not growth and before < inf and any(solution.steps for solution in solutions):
                aim = aim.tighter(TIGHTER)
                if failures or before > FAR_SHORT * width:
                    self.method.distrust()
            rough = (
                (NEWTON_ROUGH if self.is_newton else ROUGH) * min(before, WIDEST * self.whole.null_cost)
                if is_early
                else 0.0
            )
            yield from self._round(solutions, aim.at_least(rough), width)
            after = max(solution.width for solution in solutions)
            if not isfinite(after):
                return
            failures = 0 if after < 0.5 * before else failures if is_early else failures + 1
            if not (is_early or growth) or not self.working_set:  # only a more careful proof can help these
                solutions = [solution for solution in solutions if solution.rounding < width]

    def _round(self, solutions: list[Solution], aim: Aim, width: float) -> Iterator[None]:
        candidates = Candidates(self.part, len(solutions))
        for solution in solutions:
            objective = self.part.objective.with_penalty(solution.alpha, self.whole.l1_ratio)
            for step in self.steps(objective, self.in_part(solution), aim):
                solution.take(self.part, step)
                if not step.is_final:
                    yield
            candidates.add(solution, step)
        if self.whole.alpha:  # with no penalty these dual points prove nothing
            candidates.prove(width)
        yield

    def in_part(self, solution: Solution) -> Array:
        return solution.w if solution.part is self.part else self.part.narrow(solution.part.widen(solution.w))

    def correlations(self, solution: Solution) -> Array:
        """About the loss's gradient there, for the coefficients of all columns."""
        if solution.correlations is None:
            whole, w = self.whole, solution.part.widen(solution.w)
            is_null = not solution.steps and np.array_equal(w, whole.null_model())
            gradient = whole.null_gradient() if is_null else whole.loss_gradient(whole.evaluate(w))
            solution.correlations = whole.split(gradient)[0]
        return solution.correlations

    def _grow(self, solutions: list[Solution]) -> Growth | None:
        if not self.working_set:
            return None
        has_started = self.part.objective is not self.whole
        known = [one for one in solutions if one.correlations is not None or not has_started]
        slopes = [np.abs(self.correlations(one)) / (one.alpha * self.whole.l1_ratio) for one in known]
        slopes = slopes or [np.zeros((self.whole.n_outputs, self.whole.n_features))]
        return self._cover(slopes[0] if len(slopes) == 1 else np.fmax.reduce(slopes), solutions)

    def foresee(self, earlier: Solution, last: Solution, alpha: float) -> None:
        """Make the working set hold the columns that seem about to enter on the way to a weaker `alpha`."""
        ahead = self.correlations(last)
        if earlier is not last:  # a correlation changes about linearly with alpha
            distance = (last.alpha - alpha) / (earlier.alpha - last.alpha)
            ahead = ahead + distance * (ahead - self.correlations(earlier))
        self._cover(np.abs(ahead) / (alpha * self.whole.l1_ratio), [last])

    def _cover(self, slopes: Array, solutions: list[Solution]) -> Growth | None:
        """Make the working set hold what the solutions use, and the columns whose slopes want them in."""
        assert self.working_set
        is_used = np.zeros(self.whole.size, bool)
        for solution in solutions:
            is_used[solution.part.in_whole(solution.w.nonzero()[0])] = True
        growth = self.working_set.grown(slopes, self.whole.split(is_used)[0])
        if growth and len(growth.columns) > MOST_COLUMNS * self.whole.n_features:
            self.working_set = None
            self._use(Part(self.whole), growth.entries)
        elif growth:
            self._use(Restriction(self.whole, growth.columns), growth.entries)
        return growth
