from dataclasses import dataclass

from logitbench.kernels import Array


@dataclass(slots=True, eq=False)
class Point:
    """A vector w with all that follows from its margins. Its arrays are never changed."""

    w: Array
    z: Array  # the margins, with a row for each output
    residuals: Array  # the loss's derivatives by them
    loss: float
    smooth: float  # the loss and the l2 term
    cost: float  # all of F
    loss_gradient: Array | None = None  # these two are filled in when the objective is asked for them
    gradient: Array | None = None

    @property
    def margins(self) -> Array:
        """With a column for each output."""
        return self.z.T
