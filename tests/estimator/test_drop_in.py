"""Code written for scikit-learn's classes, and models handed back to it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from threadpoolctl import threadpool_limits

import logitbench as lb
from known_cases import CANCER, WINE, X, Y
from logitbench.kernels.threads import thread_limit
from problems import plain_cost

SOLVERS = ["lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga"]
WORDS = np.array(["red", "white", "rosé"])


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore:Inconsistent values")
@pytest.mark.parametrize(
    "options",
    [{}, {"l1_ratio": 1}, {"l1_ratio": 0.3}, {"C": np.inf}, {"penalty": None}, {"penalty": "l1"}],
    ids=str,
)
def test_scikit_learns_parameters_keep_their_meaning(options):
    theirs = LogisticRegression(solver="saga", tol=1e-13, max_iter=5000, **options).fit(X, Y)
    for ours in (lb.LogitClassifier(**options), lb.LogitClassifier(**theirs.get_params())):
        assert ours.fit(X, Y).coef_ == pytest.approx(theirs.coef_, abs=1e-5)


def test_every_default_of_the_cross_validation_is_accepted():
    defaults = LogisticRegressionCV().get_params()
    settled = {name: value for name, value in defaults.items() if value != "warn"}  # these are changing
    assert lb.LogitClassifierCV(**settled).fit(X, Y).Cs_ == pytest.approx(np.logspace(-4, 4, 10))
    assert set(defaults) <= set(lb.LogitClassifierCV().get_params())


@pytest.mark.parametrize("solver", SOLVERS)
def test_scikit_learns_solver_names_reach_the_optimum(solver):
    X, y = WINE
    best = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X, y)
    ours = lb.LogitClassifier(solver=solver, dual=solver == "liblinear").fit(X, y)
    costs = [plain_cost(X, y, model.coef_, model.intercept_, 1 / len(y)) for model in (ours, best)]
    assert costs[0] == pytest.approx(costs[1], abs=2e-8)


def test_a_penalised_intercept_is_refused_with_the_reason():
    with pytest.raises(ValueError, match="never penalises"):
        lb.LogitClassifier(solver="liblinear", intercept_scaling=10).fit(X, Y)


@pytest.mark.parametrize(
    "model",
    [
        lb.LogitClassifier("l1"),
        lb.LogitClassifier(l1_ratio=1),
        lb.LogitClassifier("elasticnet", l1_ratio=1),
        lb.LogitClassifierCV(l1_ratios=[1], Cs=[1]),
    ],
    ids=str,
)
def test_select_from_model_keeps_every_column_that_the_lasso_uses(model):
    selector = SelectFromModel(model).fit(*CANCER)
    assert selector.get_support().tolist() == (selector.estimator_.coef_[0] != 0).tolist()


def test_the_penalty_follows_l1_ratio_through_a_clone():
    model = clone(lb.LogitClassifier(l1_ratio=1).fit(X, Y)).set_params(l1_ratio=0).fit(X, Y)
    assert (model.penalty, model.l1_ratio_) == ("l2", 0)


@pytest.mark.parametrize(("n_jobs", "threads"), [(None, 2), (1, 1), (8, 2), (-1, 2), (-2, 1)])
def test_n_jobs_limits_the_threads_of_a_fit(n_jobs, threads):
    seen = []

    @lb.solver("watcher")
    def watcher(objective):
        seen.append(thread_limit())
        yield objective.start()

    with threadpool_limits(2):
        lb.LogitClassifier(solver=watcher, n_jobs=n_jobs, tol=10).fit(X, Y)
        assert (seen, thread_limit()) == ([threads], 2)


def test_verbose_shows_progress(capsys):
    lb.LogitClassifier().fit(X, Y)
    assert capsys.readouterr() == ("", "")
    lb.LogitClassifier(verbose=1).fit(X, Y)
    assert "the gap is at most" in capsys.readouterr().err


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("data", [CANCER, WINE], ids=["binary", "multinomial"])
def test_float32_rows_get_float32_probabilities(data, form):
    X, y = data
    model = lb.LogitClassifier().fit(X, y)
    for method in (model.decision_function, model.predict_proba, model.predict_log_proba):
        single = method(form(X.astype(np.float32)))
        assert single.dtype == np.float32
        assert single == pytest.approx(method(X), abs=2e-5)


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.array,
        pd.Series,
        pd.Categorical,
        lambda y: np.array(y, object),
        lambda y: pd.Series(y, dtype="category"),
    ],
)
def test_text_labels_in_any_container(form):
    X, y = WINE
    labels = form(WORDS[y].tolist())
    ours, theirs = lb.LogitClassifier().fit(X, labels), LogisticRegression().fit(X, labels)
    assert ours.classes_.dtype == theirs.classes_.dtype
    assert ours.classes_.tolist() == ["red", "rosé", "white"]
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()


def test_a_missing_label_is_refused():
    with pytest.raises(ValueError, match="missing label, first in row 199"):
        lb.LogitClassifier().fit(X, pd.Series(["a", "b"] * 99 + ["a", None]))


def test_a_table_of_mixed_numbers_and_its_column_names():
    table = pd.DataFrame({"real": X[:, 0], "whole": (3 * X[:, 1]).astype(int), "flag": X[:, 2] > 0})
    model = lb.LogitClassifier().fit(table, Y)
    assert model.feature_names_in_.tolist() == ["real", "whole", "flag"]
    assert model.coef_ == pytest.approx(LogisticRegression(tol=1e-10).fit(table, Y).coef_, abs=1e-5)
    with pytest.raises(ValueError, match="same order"):
        model.predict(table[["flag", "whole", "real"]])


@pytest.fixture(
    params=[
        (lb.LogitClassifier("l1", alpha=0.02), 2),
        (lb.LogitClassifier(fit_intercept=False, class_weight="balanced"), 3),
        (lb.LogitClassifier(multiclass="ovr"), 3),
        (lb.LogitClassifierCV(l1_ratios=[0.5], n_alphas=4, min_ratio=0.1), 3),
    ],
    ids=["lasso", "multinomial", "one-vs-rest", "cross-validated"],
)
def fitted(request):
    model, classes = request.param
    table, labels = pd.DataFrame(WINE[0]).add_prefix("x"), WORDS[WINE[1] % classes]
    return clone(model).fit(table, labels), table, labels


def test_to_sklearn_predicts_the_same_and_needs_nothing_of_ours(fitted):
    model, table, _ = fitted
    stored = pickle.dumps(model.to_sklearn())
    assert b"logitbench" not in stored
    exported = pickle.loads(stored)
    assert exported.predict(table).tolist() == model.predict(table).tolist()
    assert exported.predict_proba(table) == pytest.approx(model.predict_proba(table), abs=1e-12)


def test_the_exported_parameters_describe_the_same_problem(fitted):
    model, table, labels = fitted
    refitted = clone(model.to_sklearn())
    getattr(refitted, "estimator", refitted).set_params(tol=1e-8, max_iter=5000, random_state=0)
    assert refitted.fit(table, labels).predict_proba(table) == pytest.approx(
        model.predict_proba(table), abs=1e-4
    )


def test_the_onnx_round_trip(fitted):
    skl2onnx, onnxruntime = pytest.importorskip("skl2onnx"), pytest.importorskip("onnxruntime")
    model, table, _ = fitted
    rows = table.to_numpy(np.float32)
    graph = skl2onnx.to_onnx(model.to_sklearn(), rows[:1], options={"zipmap": False})
    labels, probabilities = onnxruntime.InferenceSession(graph.SerializeToString()).run(None, {"X": rows})
    assert labels.tolist() == model.predict(table).tolist()
    assert probabilities == pytest.approx(model.predict_proba(table), abs=1e-5)


def test_to_sklearn_needs_a_fit():
    with pytest.raises(NotFittedError):
        lb.LogitClassifier().to_sklearn()
