"""The parts that solvers are made of. The built-in solvers use nothing else."""

from logitbench.auto import fastest_iterates
from logitbench.kernels import Array, Indices, inlined, kernel
from logitbench.kernels.lines import fetch_ahead, line_add, line_dot, position
from logitbench.kernels.pointwise import row_slopes, soft_threshold
from logitbench.kernels.vectors import dot, moved, shuffle
from logitbench.methods.conjugate_gradients import conjugate_gradients
from logitbench.methods.coordinates import coordinate_step, random_state
from logitbench.methods.diagonal import Diagonal
from logitbench.methods.lbfgs import LimitedMemory, OrthantWise
from logitbench.methods.line_search import line_search, scaled_step
from logitbench.methods.newton import newton_step
from logitbench.problem import Point

__all__ = [
    "Array",
    "Diagonal",
    "Indices",
    "LimitedMemory",
    "OrthantWise",
    "Point",
    "conjugate_gradients",
    "coordinate_step",
    "dot",
    "fastest_iterates",
    "fetch_ahead",
    "inlined",
    "kernel",
    "line_add",
    "line_dot",
    "line_search",
    "moved",
    "newton_step",
    "position",
    "random_state",
    "row_slopes",
    "scaled_step",
    "shuffle",
    "soft_threshold",
]
