import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import logitbench as lb
from known_cases import BASE_OPTIMUM, CANCER, KNOWN, RARE, SAME_SPAN, SEPARATED, WINE, X, Y
from problems import plain_cost

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
EXACT = {"solver": "newton-cholesky", "tol": 1e-12}
PRECISE = ["gd", "fista", "saga", "cg", "bfgs", "lbfgs", "newton", "newton-cg", "cd"]


def cost(model, X, y, alpha=0.0, l1_ratio=0.0, sample_weight=None, **_):
    return plain_cost(X, y, model.coef_, model.intercept_, alpha, l1_ratio, sample_weight)


@parametrize_with_checks([lb.LogitClassifier(), lb.LogitClassifier("l1", C=10, multiclass="ovr")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("case", KNOWN)
def test_the_defaults_reach_known_optima(case):
    X, y, settings, known, precision = KNOWN[case]
    options = {"alpha": 0.0} | settings
    weights = options.pop("sample_weight", None)
    model = lb.LogitClassifier("elasticnet", **options).fit(X, y, weights)
    assert cost(model, X, y, **settings) == pytest.approx(known, abs=precision + 1e-8)
    assert model.gap_ <= 1e-8


@pytest.mark.parametrize("case", SAME_SPAN)
def test_scales_offsets_and_repeats_do_not_fool_the_stopping_rule(case):
    model = lb.LogitClassifier(None).fit(SAME_SPAN[case], Y)
    best = cost(LogisticRegression(C=np.inf, **EXACT).fit(X, Y), X, Y)
    assert cost(model, SAME_SPAN[case], Y) == pytest.approx(best, abs=1e-8)


@pytest.mark.parametrize("solver", ["auto", "lbfgs", "newton"])
@pytest.mark.parametrize("case", SEPARATED)
def test_separable_data_warns(case, solver):
    with pytest.warns(ConvergenceWarning, match="separable"):
        model = lb.LogitClassifier("none", solver=solver).fit(*SEPARATED[case][:2])
    assert np.isfinite(model.coef_).all()


@pytest.mark.parametrize("solver", [*PRECISE, "sklearn-lbfgs", "scipy-bfgs"])
def test_any_solver_reaches_the_tolerance(solver):
    model = lb.LogitClassifier(alpha=0.01, solver=solver).fit(X, Y)
    assert cost(model, X, Y, 0.01) == pytest.approx(BASE_OPTIMUM, abs=1e-8)


@pytest.mark.parametrize("solver", ["auto", "sgd", *PRECISE])
def test_ending_short_warns(solver):
    with pytest.warns(ConvergenceWarning, match="short of tol"):
        model = lb.LogitClassifier(solver=solver, max_iter=2).fit(*CANCER)
    assert model.n_iter_[0] == 2


def test_a_solver_that_an_offset_stalls_is_not_called_converged():
    with pytest.warns(ConvergenceWarning, match="short of tol"):
        lb.LogitClassifier(alpha=0.01, solver="gd").fit(X + 1e4, Y)


@pytest.mark.parametrize("data", [CANCER, WINE], ids=["binary", "multinomial"])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3.0}])
def test_it_agrees_with_scikit_learn(data, class_weight):
    X, y = data
    weights = np.random.default_rng(0).random(len(y))
    ours = lb.LogitClassifier(C=0.3, class_weight=class_weight, tol=1e-14).fit(X, y, weights)
    theirs = LogisticRegression(C=0.3, class_weight=class_weight, **EXACT).fit(X, y, weights)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-5)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=1e-5)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-5)


def test_one_vs_rest_agrees_with_scikit_learn():
    ours = lb.LogitClassifier(multiclass="ovr", tol=1e-14).fit(*WINE)
    theirs = OneVsRestClassifier(LogisticRegression(**EXACT)).fit(*WINE)
    assert ours.predict_proba(WINE[0]) == pytest.approx(theirs.predict_proba(WINE[0]), abs=1e-5)


@pytest.mark.parametrize(
    "form",
    [np.float32, np.asfortranarray, sparse.csr_matrix, sparse.csc_array, sparse.coo_array, pd.DataFrame],
)
def test_any_container_gives_the_same_fit(form):
    labels = np.where(Y, "yes", "no")
    model = pickle.loads(pickle.dumps(lb.LogitClassifier(alpha=0.01).fit(form(X), labels)))
    assert cost(model, X, Y, 0.01) == pytest.approx(BASE_OPTIMUM, abs=1e-8)
    assert (model.predict(form(X)) == np.where(X @ model.coef_[0] + model.intercept_ > 0, "yes", "no")).all()


@pytest.mark.parametrize("labels", [[-1, 1], [-1.0, 0.0], [False, True], [7, 10**12], np.uint8([3, 200])])
def test_labels_come_back_as_they_went_in(labels):
    y = np.asarray(labels)[Y.astype(int)]
    model = lb.LogitClassifier(alpha=0.01).fit(X, y)
    assert model.classes_.tolist() == list(labels)
    assert model.classes_.dtype == y.dtype
    assert cost(model, X, Y, 0.01) == pytest.approx(BASE_OPTIMUM, abs=1e-8)


@pytest.mark.parametrize("solver", ["auto", "saga", "cd"])
def test_rare_positives_get_the_right_intercept(solver):
    model = lb.LogitClassifier("l1", alpha=1.0, solver=solver, tol=1e-12).fit(X, RARE)
    assert not model.coef_.any()
    assert model.intercept_[0] == pytest.approx(np.log(4 / 196), abs=1e-5)


@pytest.mark.parametrize("solver", ["auto", "saga"])
def test_a_few_heavy_rows(solver):
    weights = np.where(np.arange(200) < 3, 1000, 1)
    model = lb.LogitClassifier(alpha=0.01, solver=solver).fit(X, Y, weights)
    best = LogisticRegression(C=1 / (0.01 * weights.sum()), **EXACT).fit(X, Y, weights)
    assert cost(model, X, Y, 0.01, 0, weights) == pytest.approx(cost(best, X, Y, 0.01, 0, weights), abs=1e-8)


@pytest.mark.parametrize("solver", ["auto", "lbfgs"])
def test_a_warm_start_saves_iterations(solver):
    model = lb.LogitClassifier(solver=solver, warm_start=True).fit(*CANCER)
    cold = model.n_iter_[0]
    assert model.fit(*CANCER).n_iter_[0] <= 1 < cold


def test_it_works_in_a_grid_search():
    pipeline = make_pipeline(StandardScaler(), lb.LogitClassifier())
    search = GridSearchCV(pipeline, {"logitclassifier__C": [1e-5, 1.0]}, cv=3).fit(*CANCER)
    assert search.best_params_ == {"logitclassifier__C": 1.0}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "l3"}, "l3"),
        ({"alpha": 1, "C": 1}, "only one"),
        ({"C": -1}, "C must be"),
        ({"penalty": "l2", "l1_ratio": 0.5}, "contradicts"),
        ({"solver": "lbgfs"}, "lbfgs"),
        ({"solver": "cg", "penalty": "l1"}, "does not take the penalty"),
        ({"solver": "gd", "solver_options": {"learning_rate": -1}}, "learning_rate"),
        ({"solver": "gd", "solver_options": {"learning_rate": 1e300}}, "diverged"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        lb.LogitClassifier(**options).fit(X, Y)


@pytest.mark.parametrize("penalty", ["l2", "l1", "none"])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("shape", [(50, 3), (30_000, 30), (40, 3000), (1500, 1500)], ids=str)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_one_bad_value_is_found_by_every_method(form, shape, bad, penalty):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape) * (rng.random(shape) < 0.05)
    X[-3, -1] = bad
    with pytest.raises(ValueError, match=r"NaN|infinity"):
        lb.LogitClassifier(penalty).fit(form(X), np.arange(len(X)) % 2)


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="only one class"):
        lb.LogitClassifier().fit(X, np.ones(200))


def large_fit(_=None):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 50))
    return lb.LogitClassifier().fit(X, X[:, 0] + rng.logistic(size=len(X)) > 0).coef_


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_is_safe_in_threads_and_after_a_fork():
    alone = large_fit()
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(large_fit, range(3)))
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(1) as forked:
            results.append(forked.apply_async(large_fit).get(timeout=60))
    for result in results:
        assert result == pytest.approx(alone, abs=1e-9)
