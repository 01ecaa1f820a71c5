"""Each of the methods behind `auto` gets the right answer, on problems that make it the choice."""

import warnings

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_info, threadpool_limits

import logitbench as lb
from logitbench.auto.candidates import Solution
from logitbench.auto.fit import improve
from logitbench.auto.parts import Part
from logitbench.auto.plan import Plan, plan_for
from logitbench.optimum import exact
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


L1, L2 = {"penalty": "l1", "alpha_ratio": 0.05}, {"penalty": "l2"}
PLANS = {
    "small": (gaussian(200, 10, 3), L2, Plan("all", ("newton",), "null")),
    "tall": (gaussian(20_000, 20), L1, Plan("all", ("newton",), "thinned")),
    "wide, l2": (gaussian(50, 3000), L2, Plan("row space", ("lbfgs", "newton"), "null")),
    "wide, l1": (gaussian(100, 3000), L1, Plan("working set", ("lbfgs", "newton"), "path")),
    "square": (gaussian(1001, 803), L2, Plan("all", ("lbfgs", "newton"), "thinned")),
    "classes": (gaussian(1001, 199, 30, 0.5), L2, Plan("all", ("many classes",), "null")),
    "classes, l1": (gaussian(1001, 199, 30, 0.5), L1, Plan("working set", ("many classes",), "path")),
}


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, np.float32])
@pytest.mark.parametrize("case", PLANS)
def test_each_plan_is_chosen_where_it_suits_and_the_fast_methods_alone_prove_it(case, layout):
    (X, y), settings, plan = PLANS[case]
    X, objective = layout(X), lb.Objective(layout(X), y)
    objective = objective.with_penalty(*objective.strength(**settings))
    assert plan_for(objective) == plan
    solution = Solution(objective.alpha, Part(objective), objective.null_model())
    assert len(list(improve(solution, 1e-9))) < 200
    assert 0 <= solution.width <= 1e-9
    model = lb.LogitClassifier(**settings, tol=1e-11).fit(X, y)
    assert largest_violation(X, y, None, settings, model) < 1e-5


def test_coordinate_descent_finishes_the_proof_where_no_hessian_fits(monkeypatch):
    monkeypatch.setattr(exact, "LARGEST_MATRIX", 10)
    objective = lb.Objective(*gaussian(1001, 403), alpha=0.01, l1_ratio=1)
    solution = Solution(objective.alpha, Part(objective), objective.null_model())
    list(exact.ExactNewton(objective).narrow(solution, 1e-9))
    assert solution.width <= 1e-9
    assert abs(objective.regulariser.steepest(solution.w, objective.gradient(solution.w))).max() < 1e-7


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
