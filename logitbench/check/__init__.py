"""Whether a solver keeps the contract and solves the right problem."""

from logitbench.check.checker import Findings, check, check_solver

__all__ = ["Findings", "check", "check_solver"]
