"""Runs a solver on one problem, and keeps what is needed to judge it."""

import io
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from math import inf
from time import thread_time
from typing import Any, NamedTuple

import numpy as np

from logitbench.contract import Fit, Solver
from logitbench.following import Follower
from logitbench.problem import Array, Objective
from logitbench.trial import Limits
from logitbench.trial.judge import Judge

TARGET_GAP = Limits().target_gap
MIN_STAGES = 5
MIN_STAGES_TO_SETTLE = 9  # a solver may stand still at first, and a loose tolerance often leaves w at zero


class Fault(Exception):
    """What the solver does wrong, as a phrase that follows its name."""


class Budget(NamedTuple):
    steps: float
    seconds: float = inf  # of processor time, so that a busy machine gives the same verdict
    stages: float = inf


class Stage(NamedTuple):
    """Step 1, 2, 4, 8 and so on, or one fit of a black box."""

    w: Array  # the mean of the iterates since the last stage, if better than the latest: it sheds noise
    gap: float
    passes: float | None


@dataclass
class Observation:
    stages: list[Stage] = field(default_factory=list)
    is_cut_short: bool = False  # the budget ran out while it was still moving

    @property
    def has_converged(self) -> bool:
        return self.stages[-1].gap <= TARGET_GAP


def observe(
    solver: Solver, options: Mapping[str, Any], objective: Objective, judge: Judge, budget: Budget
) -> Observation:
    """Run until the target, a standstill or the end of the budget. Raises Fault for a broken contract."""
    watcher = _Watcher(objective, judge, budget)
    with redirect_stdout(io.StringIO()) as printed, np.errstate(all="ignore"):
        if solver.timing == "fit":
            watcher.refit(solver, options)
        else:
            watcher.follow(solver, objective, options)
    if printed.getvalue():
        raise Fault(f"prints, which would be on its clock: {printed.getvalue().splitlines()[0][:60]!r}")
    if not watcher.seen.stages:
        raise Fault("gives no iterate")
    return watcher.seen


class _Watcher(Follower):
    def __init__(self, objective: Objective, judge: Judge, budget: Budget) -> None:
        super().__init__(spacing=2)
        self.objective, self.judge, self.budget = objective, judge, budget
        self.seen = Observation()
        self.deadline = inf
        self.recent: list[Array] = []

    def take(self, iterate: Any) -> None:
        self.recent.append(self._snapshot(iterate))

    def look(self) -> bool:
        iterates, self.recent = self.recent, []
        return self._is_done_after(iterates, self.objective.passes, self.steps)

    def ended(self) -> None:
        if self.recent:  # it ended of its own accord, and its last iterate is its answer
            self._is_done_after(self.recent[-1:], self.objective.passes, 0)
        self.seen.is_cut_short &= not self.recent

    def refit(self, solver: Solver, options: Mapping[str, Any]) -> None:
        for level in solver.ladder.rungs():
            objective = self.objective.fresh()
            fit = solver.prepare(objective, options)(level)
            if not isinstance(fit, Fit):
                raise Fault(f"returns {type(fit).__name__} from its fit, not lb.Fit")
            steps = level if solver.ladder.kind == "iterations" else 0
            if self._is_done_after([self._snapshot(fit.w)], objective.passes, steps):
                return

    def _snapshot(self, iterate: Any) -> Array:
        try:
            w = self.judge.snapshot(iterate)
        except (ValueError, TypeError) as error:
            raise Fault(f"does not yield w as one flat vector of floats: {error}") from None
        if not np.isfinite(w).all():
            raise Fault("diverges: an iterate is not finite")
        return w

    def _is_done_after(self, iterates: list[Array], passes: float | None, steps: float) -> bool:
        stages = self.seen.stages
        candidates = (Stage(w, self.judge.gap(w), passes) for w in (iterates[-1], np.mean(iterates, axis=0)))
        stages.append(min(candidates, key=lambda stage: stage.gap))
        if len(stages) == 2:  # compilation is over by now
            self.deadline = thread_time() + self.budget.seconds
        if self.seen.has_converged or len(stages) >= self.budget.stages:
            return True
        if len(stages) >= MIN_STAGES_TO_SETTLE and np.abs(stages[-1].w - stages[-3].w).max() < 1e-7:
            return True
        is_spent = steps >= self.budget.steps or thread_time() > self.deadline
        self.seen.is_cut_short = is_spent and len(stages) >= MIN_STAGES
        return self.seen.is_cut_short
