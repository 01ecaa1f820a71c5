"""The problem: a design matrix, a loss and a penalty."""

from logitbench.kernels import Array, Indices
from logitbench.problem.centring import Centring
from logitbench.problem.design import Design
from logitbench.problem.objective import Objective
from logitbench.problem.point import Point

__all__ = ["Array", "Centring", "Design", "Indices", "Objective", "Point"]
