"""Suites: which solvers run on which problems, and under what limits. A suite is data, and runs no code."""

from logitbench.suite.bundled import bundled_suites
from logitbench.suite.for_file import missing_peers, suite_for_file
from logitbench.suite.loading import load_suite
from logitbench.suite.model import ProblemSpec, SolverSpec, Suite
from logitbench.tasks.spec import PenaltySpec

__all__ = [
    "PenaltySpec",
    "ProblemSpec",
    "SolverSpec",
    "Suite",
    "bundled_suites",
    "load_suite",
    "missing_peers",
    "suite_for_file",
]
