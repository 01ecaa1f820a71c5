"""Paths and cross-validation as rows, held against scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import logitbench as lb
from logitbench.tasks.folds import stratified_folds
from problems import plain_cost
from running import RIVALS, measure

CS = [0.003, 0.03, 0.3, 3]
FOLDS = 3
SOLVERS = ["stepper", "refit", "library", "validator"]
RNG = np.random.default_rng(1)
X = RNG.normal(size=(90, 12)) * (RNG.random((90, 12)) < 0.6) + (np.arange(12) == 0)
Y = (X[:, 1] - X[:, 2] + RNG.logistic(size=90) > 0).astype(int)
THREE = Y + (X[:, 3] + RNG.logistic(size=90) > 1)
WEIGHTS = RNG.uniform(0.5, 2, 90)


def written(**keys):
    return {
        "datasets": [
            {"name": "two", "X": sparse.csr_array(X), "y": Y, "sample_weight": WEIGHTS, "test_size": 0},
            {"name": "three", "X": X, "y": THREE, "test_size": 0},
        ],
        "penalties": {"penalty": "l2", "path": {"Cs": CS[::-1]}, "cv": [False, FOLDS]},
        "multiclass": ["multinomial", "ovr"],
        "solvers": [*SOLVERS, {"name": "library", "spoils": 2}],
        "repeats": 1,
        "target_gap": 1e-8,
        **keys,
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return measure(written(), [RIVALS], out=tmp_path_factory.mktemp("paths"))


def rows(results, query):
    return results.table.query(f"params == '' and {query}")


def exact(C):
    return LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12)


def test_each_job_is_one_row_that_says_how_it_was_driven(results):
    sound = rows(results, "certified")
    assert list(sound["status"]) == ["converged"] * 24
    assert sound.eval("0 <= gap <= 1e-8 and time > 0 and optimum_time > 0 and n_alphas == 4").all()
    assert list(sound.query("n_classes == 2")["task"]) == ["path"] * 4 + ["cv"] * 4
    assert list(sound["path_method"][:8]) == [
        *("warm-started", "refitted", "own path", "own path"),
        *("warm-started", "refitted", "own path", "own cross-validation"),
    ]


def test_one_bad_point_fails_the_whole_path(results):
    spoilt = results.table.query("params == 'spoils=2'")
    assert list(spoilt["status"]) == ["stalled"] * 6 and (spoilt["gap"] > 1e-3).all()
    points = results.path_points.query("params == 'spoils=2'")
    assert list(points["gap"] > 1e-3) == [False, False, True, False] * 6


@pytest.mark.parametrize(("dataset", "y", "weights"), [("two", Y, WEIGHTS), ("three", THREE, np.ones(90))])
def test_the_path_is_scikit_learns(results, dataset, y, weights):
    models = [exact(C).fit(X, y, sample_weight=weights) for C in CS]
    for _, row in rows(
        results, f"task == 'path' and dataset.str.startswith('{dataset}') and multiclass != 'ovr'"
    ).iterrows():
        coef, intercept = results.model(row)
        np.testing.assert_allclose(coef, models[-1].coef_, atol=2e-3)
        margins = X @ coef.T + intercept
        assert row["train_accuracy"] == pytest.approx(models[-1].score(X, y, weights)), margins
    path = results.paths[row["problem"]]
    np.testing.assert_allclose(path.alphas, 1 / (np.array(CS) * weights.sum()))
    largest = [np.abs(model.coef_).max() for model in models]
    np.testing.assert_allclose(np.abs(path.coefs).max(axis=1), largest, atol=1e-4)
    assert len(set(path.names)) == models[0].coef_.size


def test_the_costs_of_one_vs_rest_are_summed(results):
    row = rows(results, "task == 'path' and multiclass == 'ovr'").iloc[0]
    models = {(C, k): exact(C).fit(X, k == THREE) for C in CS for k in range(3)}
    costs = [plain_cost(X, k == THREE, m.coef_, m.intercept_, 1 / (90 * C)) for (C, k), m in models.items()]
    assert row["optimum"] == pytest.approx(sum(costs) / len(CS), abs=1e-9)


def test_the_validation_curve_and_its_choice_are_a_grid_searchs(results):
    folds = stratified_folds(THREE, np.ones(90), FOLDS, seed=0)
    search = GridSearchCV(exact(1), {"C": CS}, cv=folds, scoring="neg_log_loss").fit(X, THREE)
    losses = -search.cv_results_["mean_test_score"]
    for _, row in rows(results, "task == 'cv' and multiclass == 'multinomial'").iterrows():
        assert row["chosen_alpha"] == pytest.approx(1 / (90 * search.best_params_["C"]))
        assert row["chosen_alpha_1se"] >= row["chosen_alpha"]
        np.testing.assert_allclose(results.model(row)[0], search.best_estimator_.coef_, atol=2e-3)
        points = results.path_points.query(
            "problem == @row.problem and solver == @row.solver and params == ''"
        )
        np.testing.assert_allclose(points["validation_loss"], losses, atol=1e-3)
    path = results.paths[row["problem"]]
    np.testing.assert_allclose(path.validation_loss.mean(axis=0), losses, atol=1e-4)
    assert path.best == search.best_index_


def test_time_along_the_path_is_known_where_the_harness_drives_it(results):
    known = results.path_points.query("params == ''").groupby("solver")["time"].count()
    assert known.to_dict() == {"stepper": 24, "refit": 24, "library": 0, "validator": 0}


def test_a_warm_start_saves_steps(results):
    by_solver = rows(results, "task == 'path'").groupby("solver")["iterations"].sum()
    assert by_solver["stepper"] < by_solver["refit"]


def test_resuming_measures_nothing_again(results):
    again = measure(written(), [RIVALS], resume=results.folder)
    assert list(again.table["time"]) == list(results.table["time"])
    assert again.path_points.equals(results.path_points)


def test_an_l1_path_starts_at_zero_and_a_slow_solver_times_out(tmp_path):
    suite = written(
        datasets={"X": X, "y": Y},
        penalties={"penalty": "l1", "path": {"n_alphas": 8, "min_ratio": 0.05}},
        solvers=["newton", "sleeper", {"name": "refit", "defaults": True}],
        timeout=0.5,
    )
    results = measure(suite, [RIVALS], out=tmp_path)
    assert list(results.table["status"]) == ["converged", "timeout", "skipped"]
    (path,) = results.paths.values()
    assert path.nonzeros[0] == 0 < path.nonzeros[1] and path.alphas[-1] == pytest.approx(
        0.05 * path.alphas[0]
    )
    assert list(results.path_points["nonzeros"][1:]) == list(path.nonzeros[1:])
    assert results.table["changed_features"][0] == 0


def test_a_cross_validation_ends_along_the_librarys_path_where_that_is_quicker(tmp_path):
    at_defaults = {"name": "uneven", "slow": "single", "defaults": True}
    suite = written(
        datasets={"X": X - X.mean(axis=0), "y": Y, "test_size": 0},
        penalties={"penalty": "l2", "path": {"Cs": CS}, "cv": FOLDS},
        multiclass="multinomial",
        solvers=[{"name": "uneven", "slow": ["single", "stuck", "path"]}, "validator", at_defaults],
        target_gap=1e-6,
    )
    results = measure(suite, [RIVALS], out=tmp_path)
    assert list(results.table["status"]) == [*["converged"] * 4, "stalled"]
    along_the_path = results.table["setup"].str.endswith("last fit along the path")
    assert list(along_the_path) == [True, True, False, False, True]
    for _, row in results.table.query("status == 'converged'").iterrows():
        model = exact(1 / (90 * row["chosen_alpha"])).fit(X, Y)
        np.testing.assert_allclose(results.model(row)[0], model.coef_, atol=1e-2)


def test_a_column_of_time_stamps_disproves_no_bound(tmp_path):
    stamped = np.column_stack([X[:, :4], 1.7e12 + RNG.integers(0, 10, 90)])
    penalties = ["l2", {"penalty": "l2", "path": {"Cs": CS}, "cv": FOLDS}]
    suite = written(datasets={"X": stamped, "y": Y}, penalties=penalties, solvers="auto", target_gap=1e-6)
    table = measure(suite, [RIVALS], out=tmp_path).table
    assert list(table["status"]) == ["converged"] * 2
    assert table.eval("certified and final_cost >= lower_bound - 1e-14").all()


def test_a_class_of_one_row_cannot_be_cross_validated(tmp_path):
    suite = written(datasets={"X": X, "y": np.where(np.arange(90) == 0, 2, Y), "test_size": 0})
    with pytest.raises(lb.InputError, match="fewer than two training rows"):
        measure(suite, [RIVALS], out=tmp_path)
