"""What a row means, held against values from outside the harness."""

import itertools
import json

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from logitbench.registry import Registry
from logitbench.results.format import COLUMNS
from logitbench.runner.coordinator.display import Display
from logitbench.runner.coordinator.inputs import Inputs
from logitbench.suite import load_suite
from problems import plain_cost, standardised
from running import PLUGIN, SMALL, measure, suite

WHOLE = {"standardize": True, "test_size": 0}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    written = suite(
        ["descent", "by-columns", "box"],
        datasets=[
            {"name": "breast_cancer", **WHOLE},
            {"name": "wine", **WHOLE},
            {**SMALL, "density": 0.5},
            {**SMALL, "n_features": 1},
        ],
        penalties={"penalty": "l2", "alpha": 0.01},
        multiclass=["multinomial", "ovr"],
    )
    return measure(written, out=tmp_path_factory.mktemp("measuring"))


def descent_row(results, dataset, multiclass):
    table = results.table.query("solver == 'descent' and multiclass == @multiclass")
    (_, row), *others = table[table["dataset"].str.startswith(dataset)].iterrows()
    assert not others
    return row


def test_every_row_converges_with_its_spread(results):
    table = results.table
    assert list(table["status"]) == ["converged"] * 15  # with two classes, ovr is no second problem
    assert list(table["timing"]) == ["iterates", "iterates", "fit"] * 5
    assert table.eval("0 < time_low <= time <= time_high and 0 <= gap <= 1e-6 and certified").all()
    assert list(table.columns[: len(COLUMNS)]) == list(COLUMNS)


def test_the_optima_are_the_known_ones(results):
    assert descent_row(results, "breast", "binary")["optimum"] == pytest.approx(0.099591375485, abs=1e-8)
    assert descent_row(results, "wine", "multinomial")["optimum"] == pytest.approx(0.091819730524, abs=1e-8)


def test_iterations_and_passes_are_those_of_a_plain_loop(results):
    X, y = standardised(load_breast_cancer)
    null_cost = plain_cost(X, y, np.zeros(30), np.log(y.mean() / (1 - y.mean())))
    w, b = np.zeros(30), 0.0
    for steps in itertools.count(1):  # noqa: B007
        residuals = 1 / (1 + np.exp(-X @ w - b)) - y
        w, b = w - X.T @ residuals / len(y) - 0.01 * w, b - residuals.mean()
        if plain_cost(X, y, w, b, 0.01) - 0.099591375485 <= 1e-6 * null_cost:
            break
    descent, by_columns, box = (row for _, row in results.table.iloc[:3].iterrows())
    assert steps <= descent["iterations"] <= 1.02 * steps
    assert steps <= box["iterations"] <= 1.02 * steps
    assert descent["passes"] == 2 * descent["iterations"] - 1  # the margins at zero are free
    assert np.isnan(by_columns["passes"])  # it read X, and reported no work
    assert descent["train_accuracy"] == pytest.approx(np.mean((X @ w + b > 0) == y))
    assert np.isnan(descent["test_accuracy"])


def test_one_vs_rest_sums_its_parts(results):
    X, y = standardised(load_wine)
    model = OneVsRestClassifier(LogisticRegression(C=1 / (0.01 * len(y)), tol=1e-12)).fit(X, y)
    costs = [plain_cost(X, y == k, m.coef_, m.intercept_, 0.01) for k, m in enumerate(model.estimators_)]
    row = descent_row(results, "wine", "ovr")
    assert row["optimum"] == pytest.approx(sum(costs), abs=1e-7)
    assert row["final_cost"] == pytest.approx(sum(costs), abs=3e-6)
    assert row["train_accuracy"] == pytest.approx(model.score(X, y))
    assert row["passes"] == 2 * row["iterations"] - 3
    assert row["nonzeros"] == 3 * 13


def test_each_curve_ends_at_its_row(results):
    ends = results.curves.groupby(["problem", "solver"], sort=False).last()
    rows = results.table.set_index(["problem", "solver"]).loc[ends.index]
    assert len(ends) == 15
    for column, point in (("time", "time"), ("iterations", "iteration"), ("final_cost", "cost")):
        np.testing.assert_allclose(ends[point], rows[column])


def test_a_problem_with_two_parameters_has_paths_and_contours(results):
    ((problem, grid),) = results.cost_grids.items()
    curve = results.curves[results.curves["problem"] == problem].query("solver == 'descent'")
    np.testing.assert_allclose(curve[["w0", "w1"]].iloc[-1], grid.optimum_w, atol=0.02)
    assert grid.cost.min() == pytest.approx(curve["cost"].iloc[-1], abs=1e-3)


def test_the_run_is_described(results):
    run = json.loads((results.folder / "run.json").read_bytes())
    (machine,) = run["hosts"].values()
    assert (run["format_version"], run["threads"], run["suite"]["repeats"]) == (2, 1, 2)
    assert run["packages"]["numpy"] == np.__version__
    assert machine["cpu"] and len({data["fingerprint"] for data in run["datasets"].values()}) == 4
    assert set(results.table["host"]) == set(run["hosts"])


def test_repeats_take_turns_and_limits_end_a_run(tmp_path):
    diary = tmp_path / "diary"
    solvers = [
        {"name": "diarist", "diary": str(diary), "mark": ["a", "b"]},
        {"name": "descent", "rate": 1e-3},
    ]
    penalties = [{"penalty": "l2", "alpha": 0.1}, "l1"]
    written = suite(solvers, penalties=penalties, repeats=3, max_iter=100)
    table = measure(written, [PLUGIN], out=tmp_path / "out").table
    turns = "".join(mark for mark, _ in itertools.groupby(diary.read_text(encoding="utf-8")))
    assert turns == "ab" * (1 + 3 + 1)  # a search and three repeats; then, with l1, a search alone
    assert list(table["status"]) == ["converged"] * 2 + ["max_iter"] * 3 + ["skipped"]
    assert table["iterations"][2] == 100
    assert "l1" in table["reason"][5] and table.iloc[5][["time", "gap", "iterations"]].isna().all()


def test_a_huge_grid_reads_its_data_as_it_goes():
    registry = Registry()
    inputs = Inputs(
        load_suite(suite(["newton"], seed=range(1000)), registry), registry, Display(print, False)
    )
    (record,) = inputs.records.values()
    assert (len(inputs.labels), len(record["fingerprint_by_seed"])) == (1000, 50)
    assert [problem.spec.seed for problem, _ in itertools.islice(inputs, 60)] == list(range(60))
    assert len(set(record["fingerprint_by_seed"].values())) == 60
