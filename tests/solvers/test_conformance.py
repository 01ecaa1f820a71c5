"""Every built-in, on every kind of problem that it claims, against a cost written without our code."""

from functools import cache
from itertools import islice, product

import numpy as np
import pytest
from scipy import sparse

import logitbench as lb
from logitbench.optimum import certify_optimum
from logitbench.registry import Registry
from problems import STRENGTHS, plain_value, small_problem

REGISTRY = Registry()
BUILT_IN = REGISTRY.default_solvers()
SMOOTH_ONLY = {"cg", "bfgs", "newton-cg"}
NOISY = {"sgd", "minibatch-sgd"}
MATRIX = list(
    product(STRENGTHS, ["binary", "multinomial", "ovr"], ["dense", "csr"], [False, True], [True, False])
)


@cache
def solved(penalty, model, storage, weighted, intercept):
    whole = small_problem(penalty, 2 if model == "binary" else 3, storage, weighted, intercept)
    return [(part, certify_optimum(part)) for part in (whole.one_vs_rest() if model == "ovr" else [whole])]


def best_gap(solver, objective, optimum, target, **options):
    laid_out = objective.fresh(layout=solver.layout)
    if solver.timing == "fit":
        iterates = [solver.prepare(laid_out, options)(target).w]
    else:
        iterates = islice(solver(laid_out, **options), 1000)
    for w in iterates:
        if optimum.gap(objective.value(w)) <= target:
            break
    return (plain_value(objective, w) - optimum.lower_bound) / optimum.null_cost


def test_the_built_ins_are_those_of_the_manual():
    names = "gd fista sgd minibatch-sgd saga cg bfgs lbfgs newton newton-cg cd auto estimator"
    assert names.split() == BUILT_IN


@pytest.mark.parametrize("name", BUILT_IN)
def test_it_reaches_the_optimum_of_every_kind_of_problem(name):
    solver, target = REGISTRY.solver(name), 1e-3 if name in NOISY else 1e-9
    for case in MATRIX:
        for objective, optimum in solved(*case):
            if name in SMOOTH_ONLY and objective.l1:
                assert "penalty" in solver.refusal(objective)
            else:
                assert solver.refusal(objective) is None
                assert -1e-13 <= best_gap(solver, objective, optimum, target) <= 1.001 * target, case


@pytest.mark.parametrize("schedule", ["constant", "sqrt", "inverse"])
@pytest.mark.parametrize("name", sorted(NOISY))
def test_averaging_converges_under_every_schedule(name, schedule):
    [(objective, optimum)] = solved("elasticnet", "binary", "csr", True, True)
    options = {"schedule": schedule, "average": True, "learning_rate": 0.1}
    assert best_gap(REGISTRY.solver(name), objective, optimum, 2e-3, **options) <= 2e-3


def test_a_fixed_learning_rate_is_the_textbook_update():
    objective = small_problem("l2", intercept=False)
    w = np.zeros(6)
    for ours in islice(REGISTRY.solver("gd")(objective, learning_rate=0.3), 5):
        errors = 1 / (1 + np.exp(-objective.X @ w)) - objective.y
        w = w - 0.3 * (objective.X.T @ errors / 120 + 0.02 * w)
        assert ours == pytest.approx(w, abs=1e-14)


def test_a_batch_of_all_rows_is_a_proximal_gradient_step():
    objective = small_problem("elasticnet", storage="csr", intercept=False)
    options = {"batch_size": 120, "learning_rate": 0.3, "schedule": "constant"}
    w = np.zeros(6)
    for ours in islice(REGISTRY.solver("minibatch-sgd")(objective, **options), 5):
        w = w - 0.3 * objective.X.T @ (1 / (1 + np.exp(-objective.X @ w)) - objective.y) / 120
        w = np.sign(w) * np.maximum(np.abs(w) - 0.3 * 0.01, 0) / (1 + 0.3 * 0.01)
        assert ours == pytest.approx(w, abs=1e-14)


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "estimator"])
def test_wide_sparse_data_stays_sparse(name):
    """As a dense matrix this would take 32 GB, and a Hessian 320 GB."""
    X = sparse.random_array((20_000, 200_000), density=1e-5, format="csr", rng=0)
    solver = REGISTRY.solver(name)
    objective = lb.Objective(X, np.arange(20_000) % 2, alpha=1e-4).fresh(layout=solver.layout)
    if name in ("newton", "bfgs"):
        assert "GB of memory" in solver.refusal(objective, memory_limit=8e9)
    else:
        *_, w = islice(solver(objective), 5)
        assert plain_value(objective, w) < np.log(2)


@pytest.mark.parametrize(
    ("name", "l1_ratio", "is_refused"), [("bfgs", 0, True), ("newton", 0, True), ("newton", 1, False)]
)
def test_a_square_matrix_of_too_many_parameters_is_refused(name, l1_ratio, is_refused):
    levels = lb.Objective(sparse.eye_array(20_000, format="csr"), np.arange(20_000) % 2)
    refusal = REGISTRY.solver(name).refusal(levels.with_penalty(0.01, l1_ratio))
    assert ("this problem has 20,001" in (refusal or "")) == is_refused
