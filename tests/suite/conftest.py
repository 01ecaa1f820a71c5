import pytest

from logitbench.registry import Registry
from logitbench.suite import load_suite

PLUGIN = """
import logitbench as lb

@lb.solver("walk")
def walk(objective, *, stride: float = 1.0, batch: int = 8, rule: str = "fixed", shape: list[int] = ()):
    '''Stays where it is.'''
    yield objective.zeros()

@lb.solver("needy", requires={"no_such_module_here": "no-such-package"}, penalties=("l1",), sparse=False)
def needy(objective, *, depth: int = 1):
    yield objective.zeros()

@lb.dataset("blobs")
def blobs(*, seed: int, n: int = 10):
    raise AssertionError("loading a suite loads no data")

@lb.dataset("shelf")
def shelf(*, title: str):
    raise AssertionError("loading a suite loads no data")

@lb.hookimpl
def logitbench_solvers():
    return [walk, needy]

@lb.hookimpl
def logitbench_datasets():
    return [blobs, shelf]
"""


@pytest.fixture(scope="package")
def plugin_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "walk.py"
    path.write_text(PLUGIN, encoding="utf-8")
    return path


@pytest.fixture(scope="package")
def registry(plugin_file):
    return Registry([plugin_file])


@pytest.fixture
def load(tmp_path, registry):
    """Loads YAML text or bytes as the file `mine.yaml`."""

    def load(content, **keywords):
        path = tmp_path / "mine.yaml"
        path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        return load_suite(path, registry, **keywords)

    return load
