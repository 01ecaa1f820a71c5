import numpy as np
import pytest
from scipy import sparse

import logitbench as lb
from logitbench.kernels import elementary
from problems import STORAGES, base_data, plain_value, small_problem


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("intercept", [True, False])
def test_value_and_derivatives_match_finite_differences(storage, classes, intercept):
    objective = small_problem("elasticnet", classes, storage, weighted=True, intercept=intercept)
    w, v = np.random.default_rng(1).normal(size=(2, objective.size))
    steps = 1e-6 * np.eye(objective.size)

    def differences(function):
        return np.array([(function(w + step) - function(w - step)) / 2e-6 for step in steps])

    assert objective.value(w) == pytest.approx(plain_value(objective, w), rel=1e-14)
    assert objective.gradient(w) == pytest.approx(differences(lambda x: objective.at(x).smooth), abs=1e-8)
    assert objective.hessian(w) == pytest.approx(differences(objective.gradient), abs=1e-8)
    assert objective.hessian_vector(w, v) == pytest.approx(objective.hessian(w) @ v, abs=1e-13)
    assert np.linalg.eigvalsh(objective.hessian(objective.zeros()))[-1] <= objective.lipschitz
    assert objective.pack(*objective.unpack(w)).tolist() == w.tolist()


@pytest.mark.parametrize(
    ("margin", "loss", "slope"), [(1000, 0, 0), (-1000, 1000, -1), (40, np.exp(-40), -np.exp(-40))]
)
def test_extreme_margins_are_exact(margin, loss, slope):
    binary = lb.Objective([[1.0]], [1], fit_intercept=False)
    softmax = lb.Objective([[1.0]], [1], fit_intercept=False, n_classes=3)
    for objective, w in ((binary, [margin]), (softmax, [0, margin, -2000])):
        assert objective.value(w) == pytest.approx(loss, rel=1e-14, abs=0)
        assert objective.gradient(w)[len(w) // 2] == pytest.approx(slope, rel=1e-14, abs=0)
        assert np.isfinite(objective.hessian(w)).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_a_nan_is_never_scored_as_a_number(classes):
    objective = small_problem("none", classes)
    w = objective.zeros()
    w[1] = np.nan
    assert np.isnan(objective.value(w))


def test_elementary_functions_are_good_to_a_few_ulp():
    rng = np.random.default_rng(0)
    for ours, theirs, points in (
        (elementary.exp_negative, np.exp, -(10 ** rng.uniform(-10, 2.8, 3000))),
        (elementary.log, np.log, np.exp(rng.normal(size=3000) * 10 ** rng.uniform(-3, 2, 3000))),
        (elementary.log1p, np.log1p, 10 ** rng.uniform(-30, 5, 3000)),
    ):
        np.testing.assert_array_max_ulp(np.array([ours(x) for x in points]), theirs(points), 4)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_single_sweep_over_a_large_matrix_agrees_with_two_passes(dtype):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30_001, 90)).astype(dtype), rng.integers(0, 2, 30_001)
    once, twice = (lb.Objective(M, y, alpha=0.1) for M in (X, np.asfortranarray(X)))
    w = rng.normal(size=once.size)
    assert once.sweeps_once and not twice.sweeps_once
    assert once.gradient(w) == pytest.approx(twice.gradient(w), abs=1e-13)
    assert once.value(w) == pytest.approx(plain_value(twice, w), rel=1e-13)


def test_passes_are_counted_and_unknown_after_an_unreported_read():
    objective = small_problem()
    w = np.ones(objective.size)
    objective.value(w), objective.gradient(w)
    assert objective.passes == 2
    with pytest.raises(ValueError, match="read-only"):
        objective.X[0, 0] = 1
    assert objective.passes is None
    objective.count_passes(3)
    assert objective.passes == 5
    assert objective.fresh().passes == 0


def test_an_iterate_changed_in_place_is_scored_again():
    objective = small_problem()
    w = np.ones(objective.size)
    objective.gradient(w)[:] = 0
    assert objective.gradient(w).any()
    w *= 2
    assert objective.value(w) == pytest.approx(plain_value(objective, w))


def test_strengths():
    X, y = base_data()
    objective = lb.Objective(X, y, sample_weight=np.full(200, 2.0))
    largest = np.abs(X.T @ (y - y.mean())).max() / 200
    assert objective.strength("l2") == (1 / 400, 0)
    assert objective.strength("l1", C=0.5) == (1 / 200, 1)
    assert objective.strength("elasticnet", 0.25, alpha_ratio=0.1) == pytest.approx((0.4 * largest, 0.25))


def test_an_objective_never_changes_and_another_strength_is_never_stale():
    objective = small_problem()
    before = objective.lipschitz
    with pytest.raises(AttributeError, match="never changes"):
        objective.alpha = 10.0
    assert objective.with_penalty(10.0, 0.0).lipschitz == pytest.approx(before - objective.l2 + 10.0)


@pytest.mark.parametrize(
    "storage", [np.asarray, np.asfortranarray, np.float32, sparse.csr_array, sparse.csc_array]
)
@pytest.mark.parametrize("classes", [2, 3, 13, 40])
def test_large_products_and_hessians_agree_with_numpy(storage, classes):
    rng = np.random.default_rng(0)
    X = np.float32((rng.normal(size=(3001, 41)) + 2) * (rng.random((3001, 41)) < 0.9)).astype(float)
    objective = lb.Objective(storage(X), rng.integers(0, classes, 3001), alpha=0.1)
    coef, residuals = rng.normal(size=(objective.n_outputs, 41)), rng.normal(size=(objective.n_outputs, 3001))
    assert np.allclose(objective.design.times(coef), coef @ X.T, rtol=0, atol=1e-11)
    assert np.allclose(objective.design.transposed_times(residuals), residuals @ X, rtol=0, atol=1e-10)
    w, v = 0.1 * rng.normal(size=(2, objective.size))
    differences = (objective.gradient(w + 1e-6 * v) - objective.gradient(w - 1e-6 * v)) / 2e-6
    assert np.allclose(objective.hessian(w) @ v, differences, rtol=0, atol=1e-7)
