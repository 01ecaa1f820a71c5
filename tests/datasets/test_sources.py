import numpy as np
import pytest
from sklearn import datasets as sklearn_datasets
from sklearn.linear_model import LogisticRegression

import logitbench as lb
from logitbench.datasets import DatasetSpec, load_dataset
from logitbench_plugins.datasets import logitbench_datasets

SOURCES = {source.name: source for source in logitbench_datasets()}


def load(name, seed=0, **options):
    return load_dataset(DatasetSpec(name=name, options=options, test_size=0), SOURCES, seed)


@pytest.mark.parametrize("name", ["breast_cancer", "iris", "wine", "digits"])
def test_bundled_data_is_scikit_learns(name):
    data, theirs = load(name), getattr(sklearn_datasets, f"load_{name}")()
    np.testing.assert_array_equal(data.X, theirs.data)
    np.testing.assert_array_equal(data.y, theirs.target)
    assert list(data.feature_names) == list(theirs.feature_names)


@pytest.mark.parametrize("name", ["synthetic", "clicks", "embeddings"])
def test_generators_follow_the_seed(name):
    first, again, other = (load(name, seed, n_samples=300, n_features=100) for seed in (1, 1, 2))
    assert first.fingerprint == again.fingerprint != other.fingerprint


def test_synthetic_correlation_scales_and_imbalance():
    data = load(
        "synthetic",
        n_samples=20_000,
        n_features=3,
        correlation=0.8,
        imbalance=9,
        n_classes=3,
        scale_ratio=100,
    )
    np.testing.assert_allclose(np.corrcoef(data.X.T)[0], [1, 0.8, 0.64], atol=0.02)
    np.testing.assert_allclose(data.X.std(axis=0), [1, 10, 100], rtol=0.03)
    np.testing.assert_allclose(np.bincount(data.y) / 20_000, np.array([9, 3, 1]) / 13, atol=0.015)


def test_sparse_synthetic():
    X = load(
        "synthetic", n_samples=20_000, n_features=4, density=0.3, correlation=0.8, scale_ratio=8
    ).X.toarray()
    both = (X[:, 0] != 0) & (X[:, 2] != 0)
    assert (X != 0).mean() == pytest.approx(0.3, abs=0.01)
    assert np.corrcoef(X[both, 0], X[both, 2])[0, 1] == pytest.approx(0.64, abs=0.05)
    assert X[both, 2].std() == pytest.approx(4, rel=0.06)


def test_synthetic_classes_can_be_learnt_but_overlap():
    data = load("synthetic", n_samples=5000)
    assert 0.72 < LogisticRegression().fit(data.X, data.y).score(data.X, data.y) < 0.85


def test_clicks_are_one_hot_rare_and_long_tailed():
    data = load("clicks", n_samples=30_000, n_fields=5, n_features=20_000, exponent=1.0)
    assert data.X.shape == (30_000, 20_000) and (data.X.sum(axis=1) == 5).all()
    assert data.y.mean() == pytest.approx(0.05, abs=0.01)
    last_field = data.X.indices[4::5]
    counts = np.bincount(last_field - last_field.min())
    assert counts[0] / counts[3] == pytest.approx(4, rel=0.15)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"density": 0}, "density"), ({"n_sample": 5}, "n_samples"), ({"n_samples": 10**13}, "GB")],
)
def test_bad_options(options, message):
    with pytest.raises(lb.InputError, match=message):
        load("synthetic", **options)


def test_clicks_with_many_classes():
    data = load("clicks", n_samples=20_000, n_fields=5, n_features=500, n_classes=4)
    np.testing.assert_allclose(np.bincount(data.y) / 20_000, np.array([12, 6, 4, 3]) / 25, atol=0.015)


def test_embeddings_have_unit_rows_an_offset_and_a_decaying_spectrum():
    X = load("embeddings", n_samples=2000, n_features=128, n_classes=1000).X
    assert X.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(X, axis=1), 1, rtol=1e-5)
    assert 0.15 < (X.mean(axis=0) ** 2).sum() < 0.3
    spectrum = np.linalg.eigvalsh(np.cov(X.T))
    assert spectrum[-1] > 100 * spectrum[0]
    assert load("embeddings", n_samples=200, unit_length=False).X.std() == pytest.approx(1, abs=0.1)


def test_harder_embeddings_are_classified_worse():
    def accuracy(difficulty):
        data = load("embeddings", n_samples=2000, n_features=64, n_classes=20, difficulty=difficulty)
        model = LogisticRegression(C=10, max_iter=500).fit(data.X[:1000], data.y[:1000])
        return model.score(data.X[1000:], data.y[1000:])

    assert accuracy(0.5) > 0.97 > accuracy(1) > 0.8 > accuracy(2) > 0.3
