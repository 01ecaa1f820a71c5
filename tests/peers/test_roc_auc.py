import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from logitbench_plugins.metrics import roc_auc


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 4])
def test_it_matches_scikit_learn_with_ties(classes, weighted):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=300)
    counts = rng.integers(1, 4, (300, classes)) + np.eye(classes)[y]
    probabilities = counts / counts.sum(axis=1, keepdims=True)
    weights = rng.integers(0, 5, 300) / 3 if weighted else None
    scores = probabilities[:, 1] if classes == 2 else probabilities
    expected = roc_auc_score(y, scores, sample_weight=weights, multi_class="ovr")
    assert roc_auc.function(y, probabilities, weights) == pytest.approx(expected, abs=1e-14)


def test_a_class_with_no_test_rows_is_left_out():
    probabilities = np.array([[0.6, 0.1, 0.3], [0.2, 0.1, 0.7], [0.1, 0.1, 0.8]])
    assert roc_auc.function(np.array([0, 2, 0]), probabilities, np.ones(3)) == 0.5


def test_one_class_has_no_curve():
    assert np.isnan(roc_auc.function(np.array([0, 1]), np.eye(2), np.array([1.0, 0.0])))
