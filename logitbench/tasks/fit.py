"""One fit at one strength."""

from typing import Any

from logitbench.optimum import Optimum, certify_optimum
from logitbench.problem import Array, Objective
from logitbench.tasks.task import Task


class FitTask(Task[Optimum]):
    def optimal_w(self, part: int, point: int | None) -> Array:
        return self.references[part].w

    def _strength(self, whole: Objective) -> tuple[float, float]:
        return whole.strength(**self.spec.penalty.strength, ovr=self.spec.multiclass == "ovr")

    def _certify(self, part: Objective, target_gap: float, seconds: float) -> Optimum:
        return certify_optimum(part, target_gap=target_gap, time_budget=seconds)

    def _is_certified(self, reference: Optimum, target_gap: float) -> bool:
        return reference.is_certified(target_gap)

    def _columns(self) -> dict[str, Any]:
        optima = self.references
        separations = {optimum.separation for optimum in optima}
        return {
            "alpha": self.alpha,
            "optimum": sum(optimum.cost for optimum in optima),
            "optimum_error": sum(optimum.error for optimum in optima),
            "lower_bound": sum(optimum.lower_bound for optimum in optima),
            "null_cost": sum(optimum.null_cost for optimum in optima),
            "start_cost": sum(
                part.value(part.zeros() if self.start is None else self.start) for part in self.parts
            ),
            "separation": separations.pop() if len(separations) == 1 else "quasi",
        }
