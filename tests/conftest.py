import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def _outside_xdist():
    """A pytest that a test starts must not take itself for a worker: pytest-benchmark would turn off."""
    os.environ.pop("PYTEST_XDIST_WORKER", None)
