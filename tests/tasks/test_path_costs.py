from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import log_loss

import logitbench as lb
from logitbench.optimum import Optimum
from logitbench.tasks import path_costs as module
from logitbench.tasks.folds import stratified_folds
from logitbench.tasks.path_costs import Points, path_costs
from logitbench.tasks.selection import chosen_point
from logitbench.trial.judge import Judge


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(("l1_ratio", "share", "columns"), [(0.0, 1, 20), (0.5, 1, 5), (1.0, 0.07, 20)])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_the_costs_are_scikit_learns_log_loss_and_the_penalty(
    monkeypatch, n_classes, l1_ratio, share, columns, storage
):
    monkeypatch.setattr(module, "BLOCK_VALUES", 200)
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(30, 20)), np.arange(30) % n_classes, rng.uniform(1, 2, 30)
    objective = lb.Objective(storage(X), y, alpha=1, l1_ratio=l1_ratio, sample_weight=weights)
    shape = (7, objective.n_outputs, 20)
    coefs = rng.normal(size=shape) * (rng.random(shape) < share) * (np.arange(20) < columns)
    intercepts, alphas, offset = rng.normal(size=(7, objective.n_outputs)), np.geomspace(1, 0.01, 7), X[0]
    points = Points.of(objective, coefs, intercepts + coefs @ offset, 7).uncentred(offset)
    costs, validation = path_costs(objective, points, alphas, np.arange(10))
    for i, (coef, alpha) in enumerate(zip(coefs, alphas, strict=True)):
        odds = np.exp(X @ coef.T + intercepts[i])
        odds = np.hstack([np.ones((30, 1)), odds]) if n_classes == 2 else odds
        shares = odds / odds.sum(axis=1, keepdims=True)
        penalty = alpha * (l1_ratio * np.abs(coef).sum() + (1 - l1_ratio) / 2 * (coef**2).sum())
        assert costs[i] == pytest.approx(log_loss(y[10:], shares[10:], sample_weight=weights[10:]) + penalty)
        assert validation[i] == pytest.approx(log_loss(y[:10], shares[:10], sample_weight=weights[:10]))


def test_a_column_of_time_stamps_costs_the_judges_no_digits():
    rng = np.random.default_rng(0)
    plain, y = rng.integers(-9, 9, (50, 2)).astype(float), np.arange(50) % 2
    objective = lb.Objective(plain + np.array([1.7e12, 0]), y, alpha=0.1)
    coef = np.array([0.3, -0.1])
    intercept = -coef[0] * 1.7e12
    left_over = float(Fraction(intercept) + Fraction(coef[0]) * Fraction(1.7e12))
    exact = log_loss(y, 1 / (1 + np.exp(-plain @ coef - left_over))) + 0.1 * coef @ coef / 2
    w = objective.pack(coef, intercept)
    (on_path,), _ = path_costs(objective, Points.of_iterate(objective, w), np.array([0.1]), None)
    alone = Judge(objective, Optimum(w, exact, exact, 1.0)).cost(w)
    assert [on_path, alone] == pytest.approx([exact, exact], rel=1e-13)


def test_a_path_of_the_wrong_length_is_refused():
    objective = lb.Objective(np.eye(3), [0, 1, 1], alpha=1)
    with pytest.raises(ValueError, match=r"shape \(4, 3\); expected \(5, 3\)"):
        Points.of(objective, np.zeros((4, 3)), np.zeros(4), 5)


def test_folds_share_out_each_class_and_the_rows_that_count():
    y, weights = np.repeat([0, 1, 1], [20, 8, 12]), np.repeat([1.0, 1.0, 0.0], [20, 8, 12])
    folds = stratified_folds(y, weights, 4, seed=3)
    assert [list(np.bincount(y[test], weights[test])) for _, test in folds] == [[5, 2]] * 4
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(40))
    assert all(len({*train, *test}) == len(train) + len(test) == 40 for train, test in folds)


def test_the_one_standard_error_rule():
    losses = np.array([[9.0, 2.9, 2.5, 1.0], [9.0, 3.3, 3.3, 3.0]])  # the best has mean 2 and error 1
    assert chosen_point(losses, "1se") == 2
