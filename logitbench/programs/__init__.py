"""Solvers that are other programs. docs/programs.md describes the protocol."""

from logitbench.programs.connection import stop_all
from logitbench.programs.environments import environment_variable, find_python
from logitbench.programs.errors import ProgramError
from logitbench.programs.solver import ProgramSolver, command_solver

__all__ = [
    "ProgramError",
    "ProgramSolver",
    "command_solver",
    "environment_variable",
    "find_python",
    "stop_all",
]
