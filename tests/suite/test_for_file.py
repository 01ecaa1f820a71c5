from types import SimpleNamespace

import pytest
from scipy.sparse import eye_array

from logitbench.datasets import DatasetSpec
from logitbench.suite import load_suite, missing_peers, suite_for_file


@pytest.fixture
def suite_for(tmp_path, registry):
    spec = DatasetSpec(path=tmp_path / "churn.csv", target="churned", standardize=True)
    spec.path.touch()

    def suite_for(X, classes="ny"):
        return load_suite(suite_for_file(spec, SimpleNamespace(X=X, classes=classes), registry), registry)

    return suite_for


def test_it_races_our_solvers_and_scikit_learns_on_standardised_columns(suite_for):
    suite = suite_for(eye_array(100))
    assert (suite.name, suite.datasets[0].target, suite.datasets[0].standardize) == ("churn", "churned", True)
    assert [penalty.penalty for penalty in suite.penalties] == ["l2", "l1"]
    assert {solver.name for solver in suite.solvers} >= {
        "lbfgs",
        "estimator",
        "sklearn-lbfgs",
        "sklearn-saga",
    }


def test_the_time_limit_follows_the_non_zeros_and_the_classes(suite_for):
    small, large = eye_array(100_000), eye_array(2_000_000)
    timeouts = [suite_for(small).timeout, suite_for(large).timeout, suite_for(large, range(10)).timeout]
    assert timeouts == [1, 5, 60]


def test_it_enters_the_installed_peers_and_each_librarys_defaults(suite_for, registry):
    solvers = suite_for(eye_array(100)).solvers
    peers = {name for name, solver in registry.solvers.items() if solver.role == "peer"}
    raced = {solver.name for solver in solvers if not solver.defaults}
    assert raced & peers == peers - missing_peers(registry).keys()
    shipped = {solver.name for solver in solvers if solver.defaults}
    assert {name for name in shipped if name.startswith("sklearn")} == {"sklearn-lbfgs", "sklearn-saga"}


def test_many_classes_do_not_give_the_reference_solve_hours(suite_for):
    assert suite_for(eye_array(100_000), range(5000)).optimum_timeout == 600
