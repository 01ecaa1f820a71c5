"""What must not change the optimum, and what must never pass the lower bound."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import logitbench as lb
from logitbench.optimum import certify_optimum
from problems import STRENGTHS, plain_value, small_problem

quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)
problems = st.builds(
    small_problem,
    penalty=st.sampled_from(list(STRENGTHS)),
    classes=st.integers(2, 4),
    seed=st.integers(0, 1000),
    n=st.integers(100, 200),
    p=st.integers(1, 8),
)


def best_cost(like, X, y, weights=None):
    model = lb.LogitClassifier("elasticnet", alpha=like.alpha, l1_ratio=like.l1_ratio, tol=1e-11)
    model.fit(X, y, weights)
    objective = lb.Objective(X, y, alpha=like.alpha, l1_ratio=like.l1_ratio, sample_weight=weights)
    return plain_value(objective, objective.pack(model.coef_, model.intercept_))


CHANGES = {
    "row order": lambda X, y, rng: (X[(order := rng.permutation(len(y)))], y[order]),
    "column order": lambda X, y, rng: (rng.permutation(X, axis=1), y),
    "shifted columns": lambda X, y, rng: (X + rng.normal(size=X.shape[1]) * 300, y),
    "sparse": lambda X, y, rng: (sparse.csr_array(X), y),
    "by columns": lambda X, y, rng: (np.asfortranarray(X), y),
    "class order": lambda X, y, rng: (X, y.max() - y),
}


@pytest.mark.parametrize("change", CHANGES)
@quick
@given(problems)
def test_the_optimum_does_not_depend_on(change, objective):
    changed = CHANGES[change](objective.X, objective.y, np.random.default_rng(0))
    assert best_cost(objective, *changed) == pytest.approx(certify_optimum(objective).cost, abs=1e-10)


@quick
@given(problems)
def test_integer_weights_are_repeated_rows(objective):
    X, y, weights = objective.X, objective.y, np.random.default_rng(0).integers(0, 4, objective.n_samples)
    repeated = best_cost(objective, X.repeat(weights, axis=0), y.repeat(weights))
    assert best_cost(objective, X, y, weights) == pytest.approx(repeated, abs=1e-10)


@quick
@given(problems, st.sampled_from([0.0, 60.0]))
def test_no_point_costs_less_than_the_lower_bound(objective, budget):
    bound, best = certify_optimum(objective, time_budget=budget).lower_bound, certify_optimum(objective).w
    for distance in (0.0, 1e-8, 1e-4, 1.0):
        assert bound <= plain_value(objective, best + distance * objective.rng.normal(size=len(best))) + 1e-15
