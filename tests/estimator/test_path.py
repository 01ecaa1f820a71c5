import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

import logitbench as lb
from known_cases import CANCER, KNOWN, WINE, X, Y
from problems import plain_cost

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
EXACT = {"solver": "newton-cholesky", "tol": 1e-12}


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "case", ["l2", "l1", "elastic net", "l1, no intercept", "weights", "multinomial elastic net"]
)
def test_a_path_passes_through_known_optima(case, form):
    X, y, settings, known, precision = KNOWN[case]
    options = {name: value for name, value in settings.items() if name != "alpha"}
    path = lb.logit_path(form(X), y, "elasticnet", alphas=[0.1, 0.03, 0.01, 0.005], **options)
    cost = plain_cost(
        X, y, path.coefs[2], path.intercepts[2], 0.01, path.l1_ratio, options.get("sample_weight")
    )
    assert cost == pytest.approx(known, abs=precision + 1e-8)
    assert path.gaps.max() <= 1e-8


@pytest.mark.parametrize(("rows", "min_ratio"), [(569, 1e-4), (25, 1e-2)])
def test_the_default_grid_is_glmnets(rows, min_ratio):
    X, y = CANCER[0][:rows], CANCER[1][:rows]
    path = lb.logit_path(X, y)
    largest = np.abs(X.T @ (y - y.mean())).max() / rows
    assert path.alphas == pytest.approx(np.geomspace(largest, largest * min_ratio, 100))
    assert path.Cs == pytest.approx(1 / (rows * path.alphas))
    assert (path.coefs.shape, path.intercepts.shape, path.gaps.shape) == ((100, 1, 30), (100, 1), (100,))
    assert np.abs(path.coefs[0]).max() < 1e-12 < np.abs(path.coefs[1]).max()
    assert path.n_nonzero.tolist() == np.count_nonzero(path.coefs, axis=(1, 2)).tolist()


@pytest.mark.parametrize("class_weight", [None, "balanced", {"a": 3.0}])
def test_each_point_agrees_with_scikit_learn(class_weight):
    X, y = pd.DataFrame(WINE[0]), np.array(["c", "a", "b"])[WINE[1]]
    weights = np.random.default_rng(0).random(len(y))
    path = lb.logit_path(
        X, y, "l2", Cs=[1, 0.01], sample_weight=weights, class_weight=class_weight, tol=1e-14
    )
    assert path.Cs.tolist() == [0.01, 1]
    assert path.classes.tolist() == ["a", "b", "c"]
    for index, C in enumerate(path.Cs):
        theirs = LogisticRegression(C=C, class_weight=class_weight, **EXACT).fit(X, y, weights)
        assert path.coef(index) == pytest.approx(theirs.coef_, abs=1e-5)
        assert path.intercepts[index] == pytest.approx(theirs.intercept_, abs=1e-5)


def test_one_vs_rest_is_a_binary_path_for_each_class():
    X, y = WINE
    path = lb.logit_path(X, y, multiclass="ovr", n_alphas=6, min_ratio=0.05, tol=1e-13)
    assert np.abs(path.coefs[0]).max() < 1e-12
    for k in range(3):
        binary = lb.logit_path(X, y == k, alphas=path.alphas, tol=1e-13)
        assert path.coefs[:, k] == pytest.approx(binary.coefs[:, 0], abs=1e-5)
        assert path.intercepts[:, k] == pytest.approx(binary.intercepts[:, 0], abs=1e-5)


@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_a_grid_may_be_in_any_order_with_repeats_and_no_penalty(penalty):
    path = lb.logit_path(X, Y, penalty, Cs=[1, np.inf, 0.1, 1], tol=1e-13)
    assert path.Cs.tolist() == [0.1, 1, 1, np.inf]
    assert path.alphas.tolist() == [0.05, 0.005, 0.005, 0]
    assert path.coefs[:3] == pytest.approx(
        lb.logit_path(X, Y, penalty, alphas=[0.05, 0.005], tol=1e-13).coefs[[0, 1, 1]], abs=1e-5
    )
    unpenalised = LogisticRegression(C=np.inf, **EXACT).fit(X, Y).coef_
    assert path.coef(-1) == pytest.approx(unpenalised, abs=1e-5)
    assert lb.logit_path(X, Y, penalty, alphas=[0]).coef(0) == pytest.approx(unpenalised, abs=1e-5)


def test_separable_data_has_an_optimum_at_every_strength_but_zero():
    y = X[:, 0] > 0
    assert lb.logit_path(X, y, n_alphas=20, min_ratio=1e-7).gaps.max() <= 1e-8
    with pytest.warns(ConvergenceWarning, match="separable in 200 rows"):
        assert np.isfinite(lb.logit_path(X, y, alphas=[0, 0.1]).coefs).all()


def test_memory_follows_the_non_zeros():
    rng = np.random.default_rng(0)
    X, y = sparse.random_array((60, 20_000), density=0.002, rng=rng, format="csr"), np.arange(60) % 3
    lb.logit_path(X, y, n_alphas=3, min_ratio=0.5)  # compiles
    tracemalloc.start()
    path = lb.logit_path(X, y, min_ratio=0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.coefs.nbytes / 3


def test_a_pickle_holds_only_the_non_zeros():
    path = lb.logit_path(np.random.default_rng(0).normal(size=(30, 2000)), Y[:30], n_alphas=10)
    dense = path.coefs
    assert len(stored := pickle.dumps(path)) < dense.nbytes / 20
    assert np.array_equal(pickle.loads(stored).coefs, dense)


def test_progress_is_shown_only_when_asked(capsys):
    lb.logit_path(X, Y, n_alphas=20)
    assert capsys.readouterr() == ("", "")
    lb.logit_path(X, Y, n_alphas=20, verbose=1)
    assert "20 of 20 fits" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "none"}, "no strength to vary"),
        ({"penalty": "lasso"}, "unknown penalty"),
        ({"l1_ratio": 0.5}, "contradicts"),
        ({"alphas": [1], "Cs": [1]}, "only one"),
        ({"alphas": []}, "one or more"),
        ({"alphas": 100}, "must be a list"),
        ({"alphas": [1, -1]}, "0 or more"),
        ({"alphas": [np.nan]}, "finite"),
        ({"Cs": [0, 1]}, "positive"),
        ({"n_alphas": 0}, "n_alphas"),
        ({"min_ratio": 2}, "min_ratio"),
        ({"sample_weight": [1, 2]}, "shape"),
        ({"X": np.where(X > 3, np.nan, X)}, "NaN"),
        ({"y": Y[1:]}, "200 and 199"),
    ],
)
def test_bad_input_names_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        lb.logit_path(**{"X": X, "y": Y} | options)
