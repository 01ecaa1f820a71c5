"""Suites: which solvers run on which problems, and under what limits. A suite is data, and runs no code."""

from logitbench.suite.bundled import bundled_suites
from logitbench.suite.for_file import suite_for_file
from logitbench.suite.loading import load_suite
from logitbench.suite.model import PenaltySpec, ProblemSpec, SolverSpec, Suite

__all__ = [
    "PenaltySpec",
    "ProblemSpec",
    "SolverSpec",
    "Suite",
    "bundled_suites",
    "load_suite",
    "suite_for_file",
]
