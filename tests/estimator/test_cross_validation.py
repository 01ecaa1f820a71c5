import pickle
import threading

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import get_scorer, log_loss, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    StratifiedGroupKFold,
    TimeSeriesSplit,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

import logitbench as lb
from known_cases import CANCER, WINE, X, Y
from logitbench.estimator import scores, scoring, validation

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
EXACT = {"solver": "newton-cholesky", "tol": 1e-10}
CS = [0.01, 0.3, 10]
GROUPS = np.arange(200) // 8


def searched(model, X, y, *, grid=None, cv=3, scoring="neg_log_loss", **fit_arguments):
    """GridSearchCV's scores, a row for each fold."""
    search = GridSearchCV(model, grid or {"C": CS}, cv=cv, scoring=scoring, refit=False)
    results = search.fit(X, y, **fit_arguments).cv_results_
    return np.array([results[f"split{fold}_test_score"] for fold in range(search.n_splits_)])


def tight(**options):
    return lb.LogitClassifierCV(**{"Cs": CS, "cv": 3, "tol": 1e-14} | options)


@parametrize_with_checks(
    [lb.LogitClassifierCV(), lb.LogitClassifierCV("l1", n_alphas=4, cv=3, multiclass="ovr")]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("data", [(X, Y), WINE], ids=["binary", "multinomial"])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3.0}])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_scores_equal_those_of_a_grid_search(data, class_weight, form):
    X, y = data
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    ours = tight(class_weight=class_weight).fit(form(X), y, weights)
    reference = LogisticRegression(class_weight=class_weight, **EXACT)
    expected = searched(reference, X, y, sample_weight=weights)
    assert ours.scores_[:, 0] == pytest.approx(expected, abs=1e-6)
    assert CS[expected.mean(axis=0).argmax()] == ours.C_
    refitted = reference.set_params(C=ours.C_).fit(X, y, weights)
    assert ours.predict_proba(form(X)) == pytest.approx(refitted.predict_proba(X), abs=1e-6)


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_l1_ratios_are_searched_too(form):
    ours = tight(l1_ratios=[0, 0.5, 1]).fit(form(X), Y)
    reference = LogisticRegression(solver="saga", tol=1e-10, max_iter=10_000, random_state=0)
    expected = searched(reference, X, Y, grid={"C": CS[1:], "l1_ratio": [0, 0.5, 1]}).reshape(3, 2, 3)
    assert ours.scores_[:, :, 1:] == pytest.approx(expected.transpose(0, 2, 1), abs=1e-6)
    strength, ratio = np.unravel_index(expected.mean(axis=0).argmax(), (2, 3))
    assert (ours.C_, ours.l1_ratio_, ours.path_.l1_ratio) == (CS[1 + strength], ratio / 2, ratio / 2)


def test_one_vs_rest_scores_equal_those_of_a_grid_search():
    expected = searched(OneVsRestClassifier(LogisticRegression(**EXACT)), *WINE, grid={"estimator__C": CS})
    assert tight(multiclass="ovr").fit(*WINE).scores_[:, 0] == pytest.approx(expected, abs=1e-6)


def test_with_alphas_it_is_alpha_that_the_folds_share():
    ours = tight(Cs=None, alphas=[0.001, 0.1], cv=KFold(4)).fit(X, Y)
    expected = searched(LogisticRegression(**EXACT), X, Y, grid={"C": [1 / 15, 1 / 0.15]}, cv=KFold(4))
    assert ours.alphas_.tolist() == [0.1, 0.001]
    assert ours.scores_[:, 0] == pytest.approx(expected, abs=1e-6)
    assert pytest.approx(1 / (200 * ours.alpha_)) == ours.C_


def test_the_default_grid_under_l2_is_scikit_learns():
    ours = lb.LogitClassifierCV(tol=1e-14).fit(X, Y)
    options = {"l1_ratios": (0,), "scoring": "neg_log_loss", "use_legacy_attributes": False}
    theirs = LogisticRegressionCV(**options, **EXACT).fit(X, Y)
    assert ours.Cs_ == pytest.approx(theirs.Cs_)
    assert ours.scores_ == pytest.approx(theirs.scores_, abs=1e-6)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-6)


def test_each_l1_ratio_has_its_own_default_grid():
    model = lb.LogitClassifierCV(l1_ratios=[0.5, 1], n_alphas=7, cv=3).fit(X, Y)
    assert model.scores_.shape == (3, 2, 7)
    assert model.alphas_[0] == pytest.approx(2 * model.alphas_[1])
    assert model.alpha_ in model.path_.alphas


@pytest.mark.parametrize(
    ("name", "classes", "multiclass"),
    [(name, 2, "multinomial") for name in scores.FOR_TWO_CLASSES]
    + [(name, 3, multiclass) for name in scores.FOR_ANY_CLASSES for multiclass in ("multinomial", "ovr")],
)
def test_each_formula_equals_scikit_learns_scorer(name, classes, multiclass, monkeypatch):
    monkeypatch.setattr(scoring, "BLOCK_VALUES", 300)
    coarse = np.round(X)  # so that margins tie
    y = Y if classes == 2 else Y + (X[:, 2] > 0).astype(int)
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    options = {"penalty": "l1", "Cs": [0.001, 0.05, 0.2, 1, 10], "cv": 2, "multiclass": multiclass}
    by_formula, by_scorer = (
        lb.LogitClassifierCV(scoring=way, **options).fit(coarse, y, weights).scores_
        for way in (name, get_scorer(name))
    )
    assert by_formula == pytest.approx(by_scorer, abs=1e-12)


def test_a_scorer_of_ones_own_sees_the_users_table_and_labels():
    def profit(model, table, labels):
        return table["b"][(model.predict(table) == "yes") & (labels == "yes")].sum()

    table, labels = pd.DataFrame(X, columns=list("abcde")), np.where(Y, "yes", "no")
    expected = searched(LogisticRegression(**EXACT), table, labels, scoring=profit)
    assert tight(scoring=profit).fit(table, labels).scores_[:, 0] == pytest.approx(expected)
    with pytest.warns(UserWarning, match="takes no sample_weight"):
        tight(scoring=profit).fit(table, labels, np.ones(200))


@pytest.mark.parametrize(
    "cv",
    [
        ShuffleSplit(3, random_state=0),
        TimeSeriesSplit(3),
        [(np.random.default_rng(0).integers(0, 150, 150), np.arange(-50, 0))],
        [(GROUPS < 15, GROUPS >= 15)],
    ],
    ids=["shuffled", "time", "bootstrap", "masks"],
)
def test_any_splitter(cv):
    expected = searched(LogisticRegression(**EXACT), X, Y, cv=cv)
    assert tight(cv=cv).fit(X, Y).scores_[:, 0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("cv", "meant"), [(GroupKFold(4), GroupKFold(4)), (4, StratifiedGroupKFold(4))])
def test_groups_stay_together(cv, meant):
    expected = searched(LogisticRegression(**EXACT), X, Y, cv=meant, groups=GROUPS)
    assert tight(cv=cv).fit(X, Y, groups=GROUPS).scores_[:, 0] == pytest.approx(expected, abs=1e-6)


def test_leave_one_out():
    loss = make_scorer(log_loss, greater_is_better=False, response_method="predict_proba", labels=[0, 1])
    expected = searched(LogisticRegression(**EXACT), X[:15], Y[:15], cv=LeaveOneOut(), scoring=loss)
    assert tight(cv=LeaveOneOut()).fit(X[:15], Y[:15]).scores_[:, 0] == pytest.approx(expected, abs=1e-5)


def test_the_one_standard_error_rule():
    best, sparser = (lb.LogitClassifierCV("l1", n_alphas=25, rule=rule).fit(X, Y) for rule in ("best", "1se"))
    losses = -best.scores_[:, 0]
    lowest = losses.mean(axis=0).argmin()
    limit = losses[:, lowest].mean() + losses[:, lowest].std() / np.sqrt(5 - 1)  # as cv.glmnet writes it
    assert best.alpha_ == best.alphas_[lowest]
    assert best.alpha_ < sparser.alpha_ == best.alphas_[losses.mean(axis=0) <= limit].max()
    assert sparser.coef_ == pytest.approx(
        lb.LogitClassifier("l1", alpha=sparser.alpha_).fit(X, Y).coef_, abs=1e-6
    )


@pytest.mark.parametrize("classes", [3, 4])
@pytest.mark.parametrize("multiclass", ["multinomial", "ovr"])
def test_a_fold_that_lacks_a_class_is_fitted_to_the_others(classes, multiclass):
    y = np.where(np.arange(200) < 3, 0, 1 + Y + (X[:, 2] > 0) * (classes - 3))
    with pytest.warns(UserWarning, match="lack the class 0"):
        ours = tight(cv=KFold(3), multiclass=multiclass).fit(X, y)
    train, test = next(KFold(3).split(X))
    for C, score in zip(CS, ours.scores_[0, 0], strict=True):
        reference = LogisticRegression(C=C, **EXACT)
        reference = OneVsRestClassifier(reference) if multiclass == "ovr" else reference
        probabilities = np.c_[np.zeros(len(test)), reference.fit(X[train], y[train]).predict_proba(X[test])]
        assert score == pytest.approx(-log_loss(y[test], probabilities), abs=1e-6)


def test_no_penalty_can_be_one_of_the_strengths():
    expected = searched(LogisticRegression(**EXACT), X, Y, grid={"C": [0.01, np.inf]})
    model = tight(Cs=[np.inf, 0.01]).fit(X, Y)
    assert model.scores_[:, 0] == pytest.approx(expected, abs=1e-6)
    assert (model.C_, model.alpha_) == (np.inf, 0)
    with pytest.warns(ConvergenceWarning, match="separable"):
        lb.LogitClassifierCV(Cs=[1, np.inf], cv=2).fit(X, X[:, 0] > 0)


@pytest.mark.parametrize(("limit", "n_jobs", "is_spread"), [(2, None, True), (2, 1, False), (1, None, False)])
def test_threads_follow_the_limits_and_change_no_score(limit, n_jobs, is_spread, monkeypatch):
    def scorer(model, X, y):
        threads.add(threading.current_thread())
        return get_scorer("neg_log_loss")(model, X, y)

    alone, threads = tight().fit(*CANCER).scores_, set()
    monkeypatch.setattr(validation, "WORK_FOR_THREADS", 0)
    with threadpool_limits(limit):
        assert tight(scoring=scorer, n_jobs=n_jobs).fit(*CANCER).scores_ == pytest.approx(alone, abs=1e-6)
    assert (threads != {threading.current_thread()}) == is_spread


def test_an_error_in_one_thread_reaches_the_caller(monkeypatch):
    def scorer(model, X, y):
        raise ZeroDivisionError

    monkeypatch.setattr(validation, "WORK_FOR_THREADS", 0)
    with threadpool_limits(2), pytest.raises(ZeroDivisionError):
        tight(scoring=scorer).fit(X, Y)
    assert not any(thread.name.startswith("logitbench-fold") for thread in threading.enumerate())


def test_progress_counts_every_fit(capsys):
    tight(l1_ratios=[0, 1], multiclass="ovr", verbose=1).fit(*WINE)
    assert "72 of 72 fits" in capsys.readouterr().err.splitlines()[-1]


def test_a_fitted_model_pickles_without_the_data():
    model = lb.LogitClassifierCV().fit(*CANCER)
    assert len(stored := pickle.dumps(model)) < CANCER[0].nbytes / 20
    assert np.array_equal(pickle.loads(stored).predict_proba(CANCER[0]), model.predict_proba(CANCER[0]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": None}, "no strength to vary"),
        ({"penalty": "l2", "l1_ratios": [0.5]}, "contradicts"),
        ({"l1_ratios": [2]}, "from 0 to 1"),
        ({"rule": "min"}, "unknown rule"),
        ({"scoring": "roc-auc"}, "did you mean 'roc_auc'"),
        ({"scoring": ["accuracy", "f1"]}, "one score"),
        ({"refit": False}, "average the models"),
        ({"use_legacy_attributes": True}, "are numbers"),
        ({"solver": "cd"}, "unknown solver"),
        ({"cv": []}, "no folds"),
        ({"cv": [(range(100), [500])]}, "rows of X"),
        ({"cv": [(range(100), [])]}, "no test rows"),
        ({"cv": [(np.flatnonzero(Y), [0])]}, "fold 1 of 1 lack the class False"),
        ({"cv": [(range(100), [101, 102])], "rule": "1se"}, "at least two folds"),
        ({"cv": [(range(100), [101])], "scoring": "roc_auc"}, "not defined on fold 1"),
    ],
)
def test_bad_input_names_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        lb.LogitClassifierCV(**{"Cs": [1]} | options).fit(X, Y)
