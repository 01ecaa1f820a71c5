"""The parts that solvers are made of. The built-in solvers and the reference solve use nothing else."""

from logitbench.compiled import Array, Indices, inlined, kernel
from logitbench.compiled.lines import fetch_ahead, line_add, line_dot, position
from logitbench.compiled.pointwise import row_slopes, soft_threshold
from logitbench.compiled.vectors import dot, moved, shuffle
from logitbench.numerics.auto import fastest_iterates
from logitbench.numerics.conjugate_gradients import conjugate_gradients
from logitbench.numerics.coordinates import coordinate_step, random_state
from logitbench.numerics.limited_memory import LimitedMemory
from logitbench.numerics.line_search import line_search, scaled_step
from logitbench.numerics.newton import newton_step
from logitbench.numerics.preconditioners import Diagonal
from logitbench.objective import Point

__all__ = [
    "Array",
    "Diagonal",
    "Indices",
    "LimitedMemory",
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
