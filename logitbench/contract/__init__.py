"""What a solver is: a generator of iterates, or other people's code behind an adapter."""

from logitbench.contract.answers import CrossValidation, Fit, Fold, PathFit, Refusal
from logitbench.contract.decorators import Abilities, callback_solver, path_solver, refit_solver, solver
from logitbench.contract.ladder import Ladder
from logitbench.contract.setups import DTYPES, Setup
from logitbench.contract.solvers import PENALTIES, ROLES, Solver

__all__ = [
    "DTYPES",
    "PENALTIES",
    "ROLES",
    "Abilities",
    "CrossValidation",
    "Fit",
    "Fold",
    "Ladder",
    "PathFit",
    "Refusal",
    "Setup",
    "Solver",
    "callback_solver",
    "path_solver",
    "refit_solver",
    "solver",
]
