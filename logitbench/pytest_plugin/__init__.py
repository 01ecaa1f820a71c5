"""Turns a suite into pytest-benchmark cases, one for each problem and solver.

pytest imports this in every run, related or not, so it imports nothing until it meets its marker.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import pytest

_MARKER = "logitbench"
_CASES = pytest.StashKey[dict[tuple[str, str], Any]]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        f"{_MARKER}(suite, solvers=(), plugins=()): a case for each problem and solver of the suite",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if marker := metafunc.definition.get_closest_marker(_MARKER):
        if not metafunc.config.pluginmanager.has_plugin("benchmark"):
            raise pytest.Collector.CollectError(f"the {_MARKER} marker needs: pip install pytest-benchmark")
        from logitbench.pytest_plugin.cases import cases_of

        cases = cases_of(metafunc.definition.path.parent, *marker.args, **marker.kwargs)
        # The parameter is just the case's name, as pytest-benchmark saves parameters in its JSON.
        metafunc.parametrize("benchmark_solver", list(cases), indirect=True)
        known = metafunc.config.stash.setdefault(_CASES, {})
        known.update({(metafunc.definition.nodeid, name): case for name, case in cases.items()})


@pytest.fixture
def benchmark_solver(request: pytest.FixtureRequest, benchmark: Any) -> Callable[[], dict[str, Any]]:
    """Call this to time one solver to the target on one problem. It returns the case's `extra_info`."""
    if not hasattr(request, "param"):
        pytest.fail(f'benchmark_solver needs @pytest.mark.{_MARKER}("suite.yaml") on the test', pytrace=False)
    from logitbench.pytest_plugin.measuring import measure

    test = f"{request.node.parent.nodeid}::{request.node.originalname}"
    return partial(measure, request.config.stash[_CASES][test, request.param], benchmark, request.config)
