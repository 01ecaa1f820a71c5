"""The peers, for tests that are skipped where one is not installed."""

import os

import pytest

from logitbench_plugins.peers import logitbench_solvers

PEERS = {solver.name: solver for solver in logitbench_solvers()}


def peer(name):
    solver = PEERS[name]
    if missing := solver.not_installed() or (not solver.installed_version() and f"{name} does not start"):
        (pytest.fail if os.environ.get("LOGITBENCH_REQUIRE_PEERS") else pytest.skip)(missing)
    return solver
