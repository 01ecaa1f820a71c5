import numpy as np
import pytest
from scipy.special import xlogy

import logitbench as lb
from logitbench.certificate.between import bounds_between
from logitbench.certificate.dual import dual_bounds
from logitbench.optimum import certify_optimum

ENDS = np.array([0.04, 0.028])
ALPHAS = np.linspace(*ENDS, 9)[1:-1]


def problem(classes, l1_ratio):
    rng = np.random.default_rng(classes)
    X = rng.normal(size=(300, 12))
    y = (X @ rng.normal(size=(12, classes)) + rng.gumbel(size=(300, classes))).argmax(axis=1)
    return lb.Objective(X, y, alpha=1, l1_ratio=l1_ratio, sample_weight=rng.random(300) * (X[:, 0] < 1.5))


def dual_points(objective, noise):
    optima = [certify_optimum(objective.fresh(alpha=alpha)).w for alpha in ENDS]
    residuals = np.array([objective.at(w).residuals for w in optima])
    residuals *= np.exp(noise * np.random.default_rng(0).normal(size=residuals.shape))
    return dual_bounds(objective, ENDS, residuals)


def dual_value(objective, points, alpha):
    """Of the mixture of two dual points, by the definition."""
    t, weights = (alpha - ENDS[0]) / (ENDS[1] - ENDS[0]), objective.loss.weights
    one, other = (abs(point.flows) * point.shares[: len(point.flows), None] for point in points)
    flows = (1 - t) * one + t * other
    own = (weights - flows.sum(axis=0)).clip(0)
    entropy = xlogy(weights, weights).sum() - xlogy(flows, flows).sum() - xlogy(own, own).sum()
    if objective.l1_ratio == 1:
        return entropy
    correlations = (1 - t) * points[0].correlations + t * points[1].correlations
    excess = (abs(correlations) - alpha * objective.l1_ratio).clip(0)
    return entropy - (excess**2).sum() / (2 * alpha * (1 - objective.l1_ratio))


@pytest.mark.parametrize("noise", [0, 0.01, 3])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize("classes", [2, 4])
def test_no_bound_exceeds_the_value_of_the_dual_point_that_it_stands_for(classes, l1_ratio, noise):
    objective = problem(classes, l1_ratio)
    points = dual_points(objective, noise)
    values = [dual_value(objective, points, alpha) for alpha in ALPHAS]
    assert (bounds_between(objective, *points, ALPHAS) <= np.array(values) + 1e-13).all()


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize("classes", [2, 4])
def test_the_bounds_are_true_and_far_above_the_chord(classes, l1_ratio):
    objective = problem(classes, l1_ratio)
    points = dual_points(objective, noise=0)
    optima = np.array([certify_optimum(objective.fresh(alpha=alpha)).cost for alpha in ALPHAS])
    chord = np.interp(ALPHAS, ENDS[::-1], [point.lower for point in points[::-1]])
    gaps = optima - bounds_between(objective, *points, ALPHAS)
    assert gaps.min() > 0
    assert gaps.max() < (optima - chord).max() / 5
