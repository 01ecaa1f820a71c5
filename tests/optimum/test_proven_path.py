import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import logitbench as lb
from logitbench.auto.repeats import without_repeats
from logitbench.auto.simplified import Simplified
from logitbench.optimum import certify_optimum, default_alphas, proven_path
from problems import plain_cost
from random_problems import MATRICES, random_problem


@pytest.mark.parametrize("tol", [1e-8, 1e-3])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize("kind", MATRICES)
def test_each_point_has_its_stated_cost_and_a_bound_that_a_separate_fit_respects(kind, l1_ratio, tol):
    X, y, weights, settings = random_problem(kind, 1, scale=0.05)
    objective = lb.Objective(
        X, y, alpha=1, l1_ratio=l1_ratio, sample_weight=weights, fit_intercept=settings["fit_intercept"]
    )
    alphas = default_alphas([objective], l1_ratio, 30, 0.05)
    path = proven_path(objective, alphas, tol)
    assert path.gaps.max() <= tol
    assert (path.lower_bounds <= proven_path(objective, alphas, 1e-10).costs + 1e-13).all()
    for at in (0, 7, 16, 17, 29):
        cost = plain_cost(X, y, path.coef(at), path.intercepts[at], alphas[at], l1_ratio, weights)
        assert path.costs[at] == pytest.approx(cost, abs=1e-11)
        assert path.lower_bounds[at] <= certify_optimum(objective.fresh(alpha=alphas[at])).cost + 1e-13


def test_a_loose_tolerance_steps_over_strengths_and_a_tight_one_does_not():
    X, y, _, _ = random_problem("tall", 0, scale=0.05)
    objective = lb.Objective(X, y, alpha=1, l1_ratio=1)
    alphas = default_alphas([objective], 1, 100)
    loose, tight = (proven_path(objective, alphas, tol) for tol in (1e-3, 1e-10))
    assert np.count_nonzero(loose.steps) < 60
    assert np.count_nonzero(tight.steps) > 90
    assert (loose.costs - tight.costs).max() < 1e-4


def test_past_its_deadline_a_path_still_has_true_bounds():
    X, y, _, _ = random_problem("tall", 0, scale=0.05)
    objective = lb.Objective(X, y, alpha=1, l1_ratio=1)
    alphas = default_alphas([objective], 1, 10)
    late, exact = proven_path(objective, alphas, 1e-8, deadline=0), proven_path(objective, alphas, 1e-8)
    assert (late.lower_bounds <= exact.costs + 1e-15).all()
    assert (late.costs >= exact.lower_bounds - 1e-15).all()
    assert late.gaps[-1] > 0.01


@pytest.mark.parametrize("storage", [np.asarray, np.float32, sparse.csr_array])
def test_merging_repeated_rows_keeps_the_objective(storage):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 3, (20_000, 4)).astype(float), rng.integers(0, 2, 20_000)
    objective = lb.Objective(storage(X), y, alpha=0.1, sample_weight=rng.random(20_000))
    merged, w = without_repeats(objective, is_path=False), rng.normal(size=5)
    assert merged.n_samples == len(np.unique(np.c_[X, y], axis=0))
    assert merged.value(w) == pytest.approx(objective.value(w), rel=1e-12)


def test_rows_that_differ_only_beyond_the_digits_of_their_margins_are_not_merged():
    X = np.c_[np.full(20_000, 1e30), np.arange(20_000) % 2]
    merged = without_repeats(lb.Objective(X, np.arange(20_000) % 4 == 0, alpha=0.1), is_path=False)
    assert merged.sample_weight @ merged.X[:, 1] == 10_000


def test_merging_the_columns_that_one_row_uses_keeps_the_optimum():
    rng = np.random.default_rng(0)
    X, y = sparse.random_array((60, 400), density=0.02, rng=rng, format="csr"), rng.integers(0, 3, 60)
    assert Simplified(lb.Objective(X, y, alpha=0.1)).problem.n_features < 200
    theirs = LogisticRegression(C=10, solver="newton-cg", tol=1e-12).fit(X, y)
    ours = lb.LogitClassifier(C=10, tol=1e-12, warm_start=True).fit(X, y)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-5)
    assert ours.fit(X, y).n_iter_[0] <= 1
    assert lb.logit_path(X, y, "l2", Cs=[1, 10], tol=1e-12).coef(1) == pytest.approx(theirs.coef_, abs=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_million_equal_terms_keep_the_null_cost_exact_and_the_bound_below_it(classes):
    y = np.minimum(np.arange(1_000_000) % 7, classes - 1)
    shares = np.bincount(y) / len(y)
    objective = lb.Objective(np.random.default_rng(0).normal(size=(len(y), 1)), y, alpha=1, l1_ratio=1)
    bound = proven_path(objective, np.array([1.0]), 1e-12).lower_bounds[0]
    entropy = -shares @ np.log(shares)
    assert abs(objective.null_cost - entropy) < 1e-15
    assert entropy - 1e-13 < bound <= entropy
