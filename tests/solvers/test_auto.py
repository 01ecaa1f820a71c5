"""Each of the methods behind `auto` gets the right answer, on problems that make it the choice."""

import warnings

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_info, threadpool_limits

import logitbench as lb
from logitbench.auto import choice as auto
from logitbench.auto import matrix_free
from random_problems import MATRICES, random_problem

pytestmark = pytest.mark.filterwarnings("error")


def largest_violation(X, y, weights, settings, model):
    """Of the optimality conditions, in units of each column's spread, by plain NumPy."""
    objective = lb.Objective(X, y, sample_weight=weights, fit_intercept=model.fit_intercept)
    alpha, ratio = objective.strength(**{key: settings[key] for key in settings.keys() - {"fit_intercept"}})
    shares = objective.sample_weight / objective.total_weight
    margins = X @ model.coef_.T + model.intercept_
    margins = np.hstack([0 * margins, margins]) if len(model.coef_) == 1 else margins
    errors = softmax(margins, axis=1) - np.eye(margins.shape[1])[y]
    residuals = shares[:, None] * errors[:, -len(model.coef_) :]
    slopes = (X.T @ residuals).T + alpha * (1 - ratio) * model.coef_
    l1 = alpha * ratio
    excess = np.where(model.coef_, slopes + l1 * np.sign(model.coef_), np.maximum(abs(slopes) - l1, 0))
    of_intercepts = abs(residuals.sum(axis=0)).max() * model.fit_intercept
    return max((abs(excess) / np.sqrt((X * X).T @ shares + alpha)).max(), of_intercepts)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", MATRICES)
def test_random_problems_meet_the_optimality_conditions(kind, seed):
    X, y, weights, settings = random_problem(kind, seed, scale=0.3)
    model = lb.LogitClassifier(**settings, tol=1e-11).fit(X, y, weights)
    assert largest_violation(X, y, weights, settings, model) < 1e-5


def gaussian(n, p, classes=2, correlation=0.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p)) + correlation * rng.normal(size=(n, 20)) @ rng.normal(size=(20, p)) + 2
    scores = (X - 2) @ rng.normal(size=(p, classes)) / np.sqrt(p) + rng.gumbel(size=(n, classes))
    return X, scores.argmax(axis=1)


PATHS = {
    (auto, "small_newton"): (gaussian(200, 10, 3), {"penalty": "l2"}),
    (auto, "sampled_newton"): (gaussian(20_000, 20), {"penalty": "l1", "alpha_ratio": 0.01}),
    (auto, "every_few"): (gaussian(20_000, 20), {"penalty": "l2"}),
    (auto, "_in_row_space"): (gaussian(50, 3000), {"penalty": "l2"}),
    (auto, "Restriction"): (gaussian(100, 3000), {"penalty": "l1", "alpha_ratio": 0.1}),
    (auto, "preconditioned_lbfgs"): (gaussian(1001, 403), {"penalty": "elasticnet", "alpha_ratio": 0.02}),
    (matrix_free, "ClassBlocks"): (gaussian(2001, 99, 9, correlation=0.5), {"penalty": "l2"}),
}


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, np.float32])
@pytest.mark.parametrize(("module", "part"), PATHS, ids=[part for _, part in PATHS])
def test_each_part_is_used_where_it_suits_and_is_right(module, part, layout, monkeypatch):
    (X, y), settings = PATHS[module, part]
    X, original, calls = layout(X), getattr(module, part), []
    spy = (
        type(part, (original,), {"__init__": lambda *a: calls.append(original.__init__(*a))})
        if part[0].isupper()
        else None
    )
    monkeypatch.setattr(module, part, spy or (lambda *a: calls.append(1) or original(*a)))
    model = lb.LogitClassifier(**settings, tol=1e-11).fit(X, y)
    assert calls
    assert largest_violation(X, y, None, settings, model) < 1e-5


def test_coordinate_descent_finishes_what_lbfgs_leaves_where_no_hessian_fits(monkeypatch):
    monkeypatch.setattr(matrix_free, "MAX_L1_STEPS", 3)
    monkeypatch.setattr(auto.costs, "LARGEST_MATRIX", 10)
    X, y = gaussian(1001, 403)
    objective = lb.Objective(X, y, alpha=0.003, l1_ratio=1)
    *_, last = (iterate for _, iterate in zip(range(200), auto.fastest_iterates(objective), strict=False))
    assert abs(objective.regulariser.steepest(last.w, objective.gradient(last.w))).max() < 1e-7


@pytest.mark.parametrize(
    ("classes", "storage"), [(2, np.asarray), (2, np.asfortranarray), (2, sparse.csr_array), (4, np.asarray)]
)
def test_two_threads_give_the_same_model_and_leave_the_limit_alone(classes, storage):
    X, y = gaussian(40_000, 70, classes)
    with threadpool_limits(1):
        alone = lb.LogitClassifier(tol=1e-12).fit(storage(X), y)
    with threadpool_limits(2):
        before = threadpool_info()
        together = lb.LogitClassifier(tol=1e-12).fit(storage(X), y)
        assert threadpool_info() == before
    assert together.coef_ == pytest.approx(alone.coef_, abs=1e-5)


@pytest.mark.parametrize("entries", [np.s_[3, 2], np.s_[:, 0]], ids=["outlier", "column"])
@pytest.mark.parametrize("factor", [1e9, 1e40])
def test_huge_values_never_leave_a_model_worse_than_none(entries, factor):
    X, y = gaussian(1500, 80, 5)
    X[entries] *= factor
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # a proof may be out of reach
        model, objective = lb.LogitClassifier(C=1e8).fit(X, y), lb.Objective(X, y)
    assert objective.value(objective.pack(model.coef_, model.intercept_)) <= objective.null_cost
