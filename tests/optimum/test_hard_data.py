"""No false proof, crash or stall on awkward data. The judge shares no code with the fit."""

import signal
import subprocess
import sys
import time
import warnings

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

import logitbench as lb
from hard_problems import Case, hard_case, verdict
from logitbench.certificate.curvature import curvature_bound
from logitbench.certificate.dual import dual_bounds
from logitbench.optimum import certify_optimum
from problems import plain_cost

STORAGES = [np.asarray, sparse.csr_array]


def gaussian(n, p, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    scores = X[:, :10] @ rng.normal(size=(min(p, 10), classes)) / 2
    return X, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def judged(X, y, weights=None, ordinary_rows=None, **settings):
    rows = np.ones(len(y), bool) if ordinary_rows is None else ordinary_rows
    return verdict(Case(X, y, weights, {"fit_intercept": True, "C": 1.0} | settings, [], rows, False))


NONE = {"penalty": "none", "C": np.inf}


@pytest.mark.parametrize("seed", range(60))
def test_awkward_problems_get_no_false_proof(seed):
    case = hard_case(seed, sizes=("quick",))
    found = verdict(case)
    assert found.outcome != "false proof"
    if not {"outliers", "heavy"} & set(case.traits):
        assert found.outcome in ("proven", "separable", "beyond float64")


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize(("offset", "settings"), [(1e12, NONE), (1e13, {"penalty": "l1"})])
def test_a_huge_offset_hides_no_gap(offset, settings, storage):
    X, y = gaussian(200, 5)
    found = judged(storage(X + offset), y, **settings)
    assert found.known_gap <= found.claimed_gap + 1e-11
    assert found.claimed_gap < 1e-5  # what is left is the rounding of the intercept


def test_columns_that_differ_by_next_to_nothing_are_not_taken_for_equal():
    X, y = gaussian(200, 5)
    best = certify_optimum(lb.Objective(X, y)).cost
    X[:, 1] = X[:, 0] + 1e-12 * X[:, 1]
    assert certify_optimum(lb.Objective(X, y)).lower_bound <= best + 1e-3  # the difference has four digits


@pytest.mark.parametrize("difference", [1e-7, 1e-10, 1e-13])
def test_a_nearly_dependent_column_is_never_left_out_of_a_proof(difference):
    X, y = gaussian(200, 2)
    truth = certify_optimum(lb.Objective(X, y)).cost
    blind = lb.Objective(X[:, :1], y)
    point = blind.at(certify_optimum(blind).w)
    assert point.cost > truth + 0.01
    nearly = lb.Objective(np.c_[X[:, 0], X[:, 0] + difference * X[:, 1]], y)
    assert curvature_bound(nearly, np.insert(point.w, 1, 0.0), point.residuals.copy()) <= truth + 1e-3
    exactly = lb.Objective(X[:, [0, 0]], y)
    assert curvature_bound(exactly, np.insert(point.w, 1, 0.0), point.residuals.copy()) == pytest.approx(
        point.cost
    )


def test_a_full_set_of_one_hot_columns_does_not_let_a_bound_forget_the_intercept():
    """The candidate has all four correlations at l1, which no residuals that sum to zero can have."""
    groups, y, l1 = np.repeat(np.arange(4), [70, 10, 10, 10]), np.arange(100) < 35, 1e-10
    objective = lb.Objective(np.eye(4)[groups], y, alpha=l1, l1_ratio=1)
    probabilities = np.array([0.5 - 3 * l1 / 0.7, *[l1 / 0.1] * 3])
    w, residuals = np.r_[logit(probabilities) + 1, -1], (probabilities[groups] - y)[None] / 100
    better = np.r_[logit(0.5 - l1 / 0.7) - logit(l1 / 0.3), 0, 0, 0, logit(l1 / 0.3)]
    assert curvature_bound(objective, w, residuals) <= objective.value(better)


def test_a_bound_allows_for_the_rounding_of_its_correlations():
    """Beside 1e17, the last column's slope is lost in the sums, though it is far above alpha."""
    X, y = np.array([[1e17], [1.0], [-1e17], [0.0]]), np.array([0, 0, 0, 1])
    objective = lb.Objective(X, y, alpha=1e-3, l1_ratio=1, fit_intercept=False)
    duals = np.array([[[0.125, 0.125, 0.125, -0.125]]])
    assert dual_bounds(objective, np.array([1e-3]), duals)[0].lower < 1e-2


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_any_candidate_gives_a_true_bound(classes, l1_ratio):
    X, y = gaussian(100, 4, classes)
    objective = lb.Objective(X + 1, y, alpha=0.03, l1_ratio=l1_ratio)
    optimum = certify_optimum(objective)
    noise = (
        np.random.default_rng(0).normal(size=(40, objective.n_outputs, 100))
        * np.geomspace(1e-10, 1, 40)[:, None, None]
    )
    points = dual_bounds(objective, np.full(40, 0.03), objective.at(optimum.w).residuals + noise)
    bounds = np.array([point.lower for point in points])
    assert bounds.max() <= optimum.cost + 1e-14
    assert bounds[0] > optimum.cost - 1e-6


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("penalty", ["l2", "l1", "elasticnet", "none"])
@pytest.mark.parametrize("spread", [1e6, 1e10])
def test_a_column_of_unix_milliseconds_needs_no_warning(penalty, spread):
    X, y = gaussian(500, 6)
    X[:, 0] = np.round(1.7e12 + spread * X[:, 0])
    assert lb.LogitClassifier(penalty).fit(X, y).gap_ <= 1e-8


def test_nor_does_it_along_a_path_with_three_classes():
    case = hard_case(5308, sizes=("quick", "quick", "small", "tall"))
    assert "time stamp" in case.traits
    assert lb.logit_path(case.X, case.y, "l2", n_alphas=30, sample_weight=case.weights).gaps.max() <= 1e-8


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("value", [1e12, 999999999])
@pytest.mark.parametrize("seed", range(3))
def test_a_few_huge_cells_do_not_stop_the_fit(seed, value, storage):
    X, y = gaussian(300, 5, seed=seed)
    X[[3, 50, 99], [0, 1, 2]] = value
    assert judged(storage(X), y, ordinary_rows=(np.abs(X) < 100).all(axis=1), **NONE).outcome == "proven"


@pytest.mark.parametrize("settings", [{"penalty": "l2", "C": 1e8}, NONE])
@pytest.mark.parametrize("seed", range(3))
def test_thin_sparse_data_with_next_to_no_penalty_gets_a_tight_gap(seed, settings):
    rng = np.random.default_rng(seed)
    X = sparse.random_array((300, 150), density=0.02, rng=rng, data_sampler=rng.standard_normal).tocsr()
    found = judged(X, (rng.random(300) < expit(X @ rng.normal(size=150))).astype(int), **settings)
    assert found.outcome in ("proven", "separable")
    assert found.claimed_gap <= 1e-8


@pytest.mark.filterwarnings("error")
def test_a_weak_lasso_with_a_few_columns_of_little_curvature_is_proven():
    assert verdict(hard_case(5345)).outcome == "proven"


def test_class_weights_on_tall_data():
    X, y = gaussian(10_000, 200)
    ours = lb.LogitClassifier(class_weight={0: 1, 1: 20}).fit(X, y)
    theirs = LogisticRegression(class_weight={0: 1, 1: 20}, solver="newton-cholesky", tol=1e-10).fit(X, y)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-3)


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_four_hundred_classes():
    X, _ = gaussian(2400, 2)
    y = np.arange(2400) % 400
    X += np.random.default_rng(1).normal(size=(400, 2))[y]
    ours, theirs = lb.LogitClassifier().fit(X, y), LogisticRegression(tol=1e-8, max_iter=999).fit(X, y)
    costs = [plain_cost(X, y, model.coef_, model.intercept_, 1 / 2400, 0, None) for model in (ours, theirs)]
    assert costs[0] == pytest.approx(costs[1], abs=1e-6)


def heavy_rows():
    return *gaussian(20_000, 20, 5), np.where(np.arange(20_000) < 10, 1e8, 1.0), {"penalty": "l2"}


def offset_columns():
    X, y = gaussian(20_000, 20, 5)
    return X + np.geomspace(1, 1e9, 20), y, None, {"penalty": "elasticnet"}


def separable_lasso():
    return *gaussian(300, 150, 3), None, {"penalty": "l1", "C": 1e6}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("problem", [heavy_rows, offset_columns, separable_lasso])
def test_hard_problems_end_in_few_steps(problem):
    X, y, weights, settings = problem()
    assert lb.LogitClassifier(**settings).fit(X, y, weights).n_iter_[0] < 400


@pytest.mark.parametrize("penalty", ["l2", "l1", "none"])
@pytest.mark.parametrize("shape", [(100, 3000), (40_000, 20), (200, 5)], ids=str)
def test_every_method_answers_to_the_iteration_limit(shape, penalty):
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        assert lb.LogitClassifier(penalty, max_iter=1).fit(*gaussian(*shape)).n_iter_[0] == 1


INTERRUPTED = """
import signal, numpy as np, logitbench as lb
signal.signal(signal.SIGINT, signal.default_int_handler)
rng = np.random.default_rng(0)
X, y = rng.normal(size=(4000, 100)), rng.integers(0, 2, 4000)
fit = lambda: lb.LogitClassifier("l1").fit(X, y)
fit(), fit()
for _ in range(24):
    try:
        print("ready", flush=True)
        while True:
            fit()
    except KeyboardInterrupt:
        pass
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_is_always_a_keyboard_interrupt():
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED], stdout=subprocess.PIPE) as process:
        for number, _ in enumerate(process.stdout):
            time.sleep(0.02 + 0.0007 * number)
            process.send_signal(signal.SIGINT)
    assert (process.returncode, number) == (0, 23)
