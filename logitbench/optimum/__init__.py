"""The certified optimum: a cost that some w reaches, and a proof that none is much lower."""

from dataclasses import dataclass
from time import perf_counter

from logitbench.optimum.bracket import Bracket, Separation
from logitbench.optimum.path import ProvenPath, default_alphas, proven_fold_paths, proven_path
from logitbench.problem import Array, Objective

__all__ = [
    "Bracket",
    "Optimum",
    "ProvenPath",
    "certify_optimum",
    "default_alphas",
    "proven_fold_paths",
    "proven_path",
]

CERTIFIED_SHARE = 0.01  # of the target, that the bracket may take up
ROUNDING = 1e-12  # of a cost, as a share of the null cost
AIM = 1e-12  # the relative width that is tried for, whatever the target


@dataclass(frozen=True)
class Optimum:
    w: Array
    cost: float
    lower_bound: float
    null_cost: float
    separation: Separation = "none"
    separated_rows: int = 0

    @property
    def error(self) -> float:
        """The width of the bracket around F*."""
        return self.cost - self.lower_bound

    def gap(self, cost: float) -> float:
        return max(cost - self.lower_bound, 0.0) / self.null_cost

    def is_disproved_by(self, cost: float) -> bool:
        """Whether some w has a cost that is below the lower bound by more than rounding."""
        return cost < self.lower_bound - ROUNDING * self.null_cost

    def is_certified(self, target_gap: float) -> bool:
        return self.gap(self.cost) < CERTIFIED_SHARE * target_gap


def certify_optimum(objective: Objective, *, target_gap: float = 1e-6, time_budget: float = 60.0) -> Optimum:
    """Solve as far as the target needs. The budget is checked between steps."""
    objective, deadline = objective.fresh(), perf_counter() + time_budget
    bracket = Bracket.around(objective)
    for _ in bracket.narrow(min(AIM, 0.1 * CERTIFIED_SHARE * target_gap) * objective.null_cost):
        if perf_counter() > deadline:
            break
    w = bracket.point.w
    cost = objective.fresh().value(w)
    found = bracket.separation, bracket.separated_rows
    return Optimum(w, cost, min(bracket.lower_bound, cost), objective.null_cost, *found)
