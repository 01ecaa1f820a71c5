import pytest

from doc_examples import blocks
from logitbench.errors import InputError
from logitbench.registry import Registry
from logitbench.suite import bundled_suites, load_suite


@pytest.fixture
def example(tmp_path):
    (tmp_path / "churn.csv").touch()
    return blocks("suites.md", "yaml")[0]


def test_the_example_has_the_runs_that_it_says(load, example):
    suite = load(example)
    assert (len(suite.datasets), len(suite.penalties), len(suite.solvers)) == (4, 5, 3)


def test_the_settings_are_the_defaults(load):
    assert load("datasets: iris\n" + blocks("suites.md", "yaml")[1]) == load("datasets: iris")


def test_the_error_is_the_one_that_is_given(load, example):
    with pytest.raises(InputError) as caught:
        load(example.replace("lbfgs", "lbgfs"))
    assert str(caught.value).endswith(blocks("suites.md", "text")[0].strip().partition("example.yaml")[2])


def test_the_python_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("suites.md", "python")[0], names)
    assert list(names["results"].table["status"]) == ["converged"] * 6


@pytest.mark.parametrize("name", sorted(bundled_suites().keys() - {"race"}))  # the race reads outside data
def test_each_bundled_suite_loads(name):
    assert load_suite(name, Registry()).name == name
