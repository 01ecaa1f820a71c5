from dataclasses import dataclass

from logitbench.kernels import Array


@dataclass(slots=True, eq=False)
class Point:
    """A vector w with all that follows from its margins. Nothing in it is changed in place."""

    w: Array
    margins: Array
    loss: float
    residuals: Array
    curvature: Array
    smooth: float  # the loss and the l2 term
    cost: float  # all of F
    gradient: Array | None = None  # filled in by Objective.gradient
    slack: float | None = None  # filled in by Objective.slack

    @property
    def evaluated(self) -> tuple[float, Array, Array]:
        return self.loss, self.residuals, self.curvature
