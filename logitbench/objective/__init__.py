"""The problem: a design matrix, a loss and a penalty."""

from logitbench.compiled import Array, Indices
from logitbench.objective.design import Design
from logitbench.objective.objective import Objective
from logitbench.objective.point import Point

__all__ = ["Array", "Design", "Indices", "Objective", "Point"]
