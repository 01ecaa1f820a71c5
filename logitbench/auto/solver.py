"""Runs a plan: keeps the part of the problem that is being solved, and the method that is solving it."""

from collections.abc import Iterator
from math import isfinite

import numpy as np

from logitbench.auto.candidates import Candidates, Solution
from logitbench.auto.lbfgs import PreconditionedLbfgs
from logitbench.auto.many_classes import ManyClasses
from logitbench.auto.method import Method, Step
from logitbench.auto.newton import SampledNewton
from logitbench.auto.parts import Part, Restriction, RowSpace
from logitbench.auto.plan import MethodName, methods_for, plan_for
from logitbench.kernels import Array, Indices
from logitbench.methods.working_set import steepest
from logitbench.problem import Objective

METHODS: dict[MethodName, type[Method]] = {
    "newton": SampledNewton,
    "lbfgs": PreconditionedLbfgs,
    "many classes": ManyClasses,
}
NEW_COLUMNS = 60  # that may enter a working set in one round, or as many as are in use
SPARSE_ROWS_A_COLUMN = 24  # the steepest columns of sparse data are the fullest, so more cost little more
NEARLY = 0.85  # of the l1 strength: a zero with such a slope may soon move
MOST_COLUMNS = 0.7  # a working set with more of the columns than this saves less than its copy costs
FIRST_AIM = 0.5  # of the width that is asked for, since a method can only estimate its gap
TIGHTER = 0.1  # what a failed proof does to the aim
ROUGH_AIM = 1e-3  # of the gap or the cost, for a working set that is sure to grow again
FAILURES = 4  # rounds in which the gap does not halve, after which exact Newton steps must take over


class Solver:
    """It outlives a change of strength."""

    def __init__(self, objective: Objective, strengths: int = 1) -> None:
        self.whole, self._strengths = objective, strengths
        self.plan = plan_for(objective, strengths)
        self.is_working = self.plan.columns == "working set"
        self._in_part = np.zeros(objective.n_features if self.is_working else 0, bool)
        self.part = Part(objective)
        if self.plan.columns == "row space":
            self._use(RowSpace(objective))
        elif not self.is_working:
            self._waiting = list(self.plan.methods)
            self._next_method()

    def _use(self, part: Part, entries: int | None = None) -> None:
        self.part = part
        self._waiting = list(methods_for(part.objective, entries or part.objective.size, self._strengths))
        self._next_method()

    def _next_method(self) -> None:
        self.method = METHODS[self._waiting.pop(0)](self.part.objective, self._strengths)

    def cover(self, slopes: Array, is_used: Indices, most: int) -> bool:
        """Make the working set hold the entries in use, and up to `most` more columns whose slopes, in
        units of
        the l1 strength, are near 1 or more. Both have a row for each output. Returns whether it had to
        grow."""
        if not self.is_working:
            return False
        by_column, is_column_used = (
            (slopes[0], is_used[0]) if len(slopes) == 1 else (slopes.max(0), is_used.any(0))
        )
        if self._in_part.any() and not (((by_column > 1) | is_column_used) & ~self._in_part).any():
            return False
        columns = steepest(by_column, is_column_used, NEARLY, most)
        columns = columns if len(columns) else np.array([by_column.argmax()])
        entries = np.count_nonzero((is_used | (slopes > NEARLY))[:, columns]) + self.whole.n_outputs
        if len(columns) > MOST_COLUMNS * self.whole.n_features:
            self.is_working = False
            self._use(Part(self.whole), min(entries, self.whole.size))
        else:
            self._in_part.fill(False)
            self._in_part[columns] = True
            part = Restriction(self.whole, columns)
            self._use(part, min(entries, part.objective.size))
        return True

    def steps(self, objective: Objective, start: Array, aim: float) -> Iterator[Step]:
        """Those of the methods in turn, on the part at some strength. The last is always final."""
        step = Step(start, objective.null_cost)
        while True:
            for step in self.method.steps(objective, step.w, aim):  # noqa: B020
                yield step
            if step.is_final:
                return
            if not self._waiting:
                yield step._replace(is_final=True)
                return
            self._next_method()

    def settle(
        self, solutions: list[Solution], width: float, aim: float
    ) -> Iterator[tuple[Solution, Step | None]]:
        """Improve the solutions, in rounds, until each is proven to be within `width` or has stopped gaining.

        Yields each step, and None after each proof. With a width of 0 it goes on for as long as it can.
        """
        failures, most = 0, NEW_COLUMNS
        if self.whole.is_sparse:
            most = max(most, self.whole.n_samples // SPARSE_ROWS_A_COLUMN)
        while failures < FAILURES and (solutions := [one for one in solutions if one.width > width]):
            before = max(solution.width for solution in solutions)
            has_grown, is_rough, most = self._grow(solutions, most)
            if not has_grown and before < np.inf:
                aim *= TIGHTER
                if failures or self._strengths == 1:
                    self.method.distrust()
            candidates = Candidates(self.part, len(solutions))
            for solution in solutions:
                objective = self.part.objective.with_penalty(solution.alpha, self.whole.l1_ratio)
                rough = ROUGH_AIM * min(solution.width, 0.1 * self.whole.null_cost) if is_rough else 0.0
                for step in self.steps(objective, self.in_part(solution), max(aim, rough)):
                    solution.steps += 1
                    if step.is_final:
                        candidates.add(solution, step)
                    else:
                        yield solution, step
            if not self.whole.alpha:  # these dual points prove nothing with no penalty
                return
            candidates.prove()
            yield solutions[-1], None
            after = max(solution.width for solution in solutions)
            if not isfinite(after):
                return
            failures = 0 if after < 0.5 * before else failures + (0 if has_grown and is_rough else 1)

    def in_part(self, solution: Solution) -> Array:
        return solution.w if solution.part is self.part else self.part.narrow(solution.part.widen(solution.w))

    def _grow(self, solutions: list[Solution], most: int) -> tuple[bool, bool, int]:
        """Whether the working set grew; whether it still lacks many columns; and how many may enter next."""
        if not self.is_working:
            return False, False, most
        whole = self.whole
        slopes, is_used = np.zeros((whole.n_outputs, whole.n_features)), False
        for solution in solutions:
            w = solution.part.widen(solution.w)
            if solution.correlations is None:
                is_null = solution.steps == 0 and np.array_equal(w, whole.null_model())
                gradient = whole.null_gradient() if is_null else whole.loss_gradient(whole.evaluate(w))
                solution.correlations = whole.split(gradient)[0]
            np.fmax(slopes, np.abs(solution.correlations) / (solution.alpha * whole.l1_ratio), out=slopes)
            is_used = is_used | (whole.split(w)[0] != 0)
        is_column_used = is_used.any(axis=0)  # type: ignore[attr-defined]
        in_use = int(np.count_nonzero(is_column_used))
        wanting = int(np.count_nonzero((slopes.max(axis=0) > 1) & ~is_column_used))
        most = max(most, in_use)
        has_grown = self.cover(slopes, is_used, most)  # type: ignore[arg-type]
        is_rough = has_grown and self.is_working and wanting > 0.1 * in_use + 2
        return has_grown, is_rough, min(2 * most, max(whole.n_samples, most)) if wanting > most else most
