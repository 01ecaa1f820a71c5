import os

import pytest

from doc_examples import blocks
from logitbench.errors import InputError
from logitbench.registry import Registry
from logitbench.suite import bundled_suites, load_suite

RACES = ("race", "paths", "cv", "probes")


@pytest.fixture
def example(tmp_path):
    (tmp_path / "churn.csv").touch()
    return blocks("suites.md", "yaml")[0]


def test_the_example_has_the_runs_that_it_says(load, example):
    suite = load(example)
    assert (len(suite.datasets), len(suite.penalties), len(suite.solvers)) == (4, 5, 3)


def test_the_settings_are_the_defaults(load):
    assert load("datasets: iris\n" + blocks("suites.md", "yaml")[3]) == load("datasets: iris")


def test_the_examples_of_paths_and_of_the_harnesss_keys(load):
    suite = load("datasets: iris\n" + "".join(blocks("suites.md", "yaml")[1:3]))
    assert [penalty.task for penalty in suite.penalties] == ["path", "path", "cv"]
    params = ["defaults=true", "dtype=float64", "threads=1", "threads=2", "env=old"]
    assert [solver.params for solver in suite.solvers] == params


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("penalties: {penalty: none, path: true}", "no path or cv"),
        ("penalties: {penalty: l2, C: 1, cv: 5}", "the strength of one fit"),
        ("penalties: {penalty: l2, path: {Cs: [1], n_alphas: 3}}", "give Cs alone"),
        ("penalties: {penalty: l2, path: {alphas: [1, 0]}}", "greater than 0"),
        ("penalties: {penalty: l2, path: 10}", "write true"),
        ("penalties: {penalty: l2, cv: 1}", "cv is 1"),
        ("penalties: {penalty: l2, path: [{Cs: [1, 2, 9]}, {Cs: [1, 3, 9]}]}", "two different paths"),
        ("solvers: {name: lbfgs, dtype: half}", "float32"),
        ("solvers: {name: lbfgs, lable: x}", "did you mean 'label'"),
        ("start: [0, x]", "start is 'x'"),
    ],
)
def test_a_slip_in_one_of_those_keys_is_named(load, entry, message):
    with pytest.raises(InputError, match=message):
        load(f"datasets: iris\n{entry}")


def test_the_error_is_the_one_that_is_given(load, example):
    with pytest.raises(InputError) as caught:
        load(example.replace("lbfgs", "lbgfs"))
    assert str(caught.value).endswith(blocks("suites.md", "text")[0].strip().partition("example.yaml")[2])


def test_the_python_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("suites.md", "python")[0], names)
    assert list(names["results"].table["status"]) == ["converged"] * 6


@pytest.mark.parametrize("name", sorted(bundled_suites()))
def test_each_bundled_suite_loads(name):
    if name.removesuffix("_tuned") in RACES and not os.environ.get("LOGITBENCH_DATA"):
        pytest.skip("the races read the files in $LOGITBENCH_DATA")
    assert load_suite(name, Registry()).name == name
