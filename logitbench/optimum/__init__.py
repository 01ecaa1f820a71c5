"""The certified optimum: a cost that some w reaches, and a proof that none is much lower."""

from dataclasses import dataclass
from time import perf_counter

from logitbench.optimum.exact import Separation
from logitbench.optimum.path import ProvenPath, default_alphas, proven_fold_paths, proven_path
from logitbench.optimum.proof import LEAST_TOL, POLISH_TOL, Proof, is_tiny, prove, without_common_shift
from logitbench.problem import Array, Objective

__all__ = [
    "LEAST_TOL",
    "POLISH_TOL",
    "Optimum",
    "Proof",
    "ProvenPath",
    "certify_optimum",
    "default_alphas",
    "is_tiny",
    "prove",
    "proven_fold_paths",
    "proven_path",
    "without_common_shift",
]

CERTIFIED_SHARE = 0.01  # of the target, that the bracket may take up
ROUNDING = 1e-12  # of a cost, as a share of the null cost
CHEAP_WORK = 5e7  # entries of w times values of X: up to here a far narrower bracket is worth its time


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
        """A cost that rounding has put below the bound has the gap 0; see `is_disproved_by` for any other."""
        return max(cost - self.lower_bound, 0.0) / self.null_cost

    def is_disproved_by(self, cost: float) -> bool:
        """Whether some w has a cost that is below the lower bound by more than rounding."""
        return cost < self.lower_bound - ROUNDING * self.null_cost

    def is_certified(self, target_gap: float) -> bool:
        return self.gap(self.cost) < CERTIFIED_SHARE * target_gap and not self.is_disproved_by(self.cost)


def certify_optimum(objective: Objective, *, target_gap: float = 1e-6, time_budget: float = 60.0) -> Optimum:
    """Solve as far as the target needs. The budget is checked between steps."""
    tol = LEAST_TOL if objective.size * objective.nnz < CHEAP_WORK else 0.1 * CERTIFIED_SHARE * target_gap
    proof = prove(objective.fresh(), tol, deadline=perf_counter() + time_budget)
    is_rounding = 0 < proof.lower_bound - proof.cost < ROUNDING * objective.null_cost
    lower_bound = proof.cost if is_rounding else proof.lower_bound
    return Optimum(
        proof.w, proof.cost, lower_bound, objective.null_cost, proof.separation, proof.separated_rows
    )
