"""Class weights, tf-idf, polynomial terms and precision, against scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.utils.class_weight import compute_class_weight

import logitbench as lb
from customer_table import dense
from logitbench.datasets import DatasetSpec, load_dataset
from logitbench.registry import Registry
from logitbench.suite import load_suite

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(0.7, (80, 4)).astype(float)
LABELS = RNG.choice(["ant", "bee", "cat"], 80, p=[0.6, 0.3, 0.1])
WEIGHTS = RNG.integers(1, 5, 80).astype(float)


def load(X=COUNTS, weights=None, **keys):
    return load_dataset(DatasetSpec(data=lb.Data(X, LABELS, weights), **keys), {}, 0)


@pytest.mark.parametrize("class_weight", ["balanced", {"bee": 2, "cat": 7.5}])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_class_weights_are_scikit_learns_on_the_training_rows(class_weight, weights):
    plain, weighted = load(weights=weights), load(weights=weights, class_weight=class_weight)
    own = np.ones(60) if weights is None else plain.sample_weight
    classes = np.array(plain.classes)
    by_class = compute_class_weight(class_weight, classes=classes, y=classes[plain.y], sample_weight=own)
    np.testing.assert_allclose(weighted.sample_weight, own * by_class[plain.y])
    np.testing.assert_array_equal(weighted.test_weight, plain.test_weight)


def test_class_weights_in_a_suite(write):
    entry = "{name: iris, test_size: 0, class_weight: [balanced, {2: 3}]}"
    registry = Registry()
    specs = load_suite(write(f"datasets: [{entry}]\nsolvers: newton", "suite.yaml"), registry).datasets
    assert [load_dataset(spec, registry.datasets, 0).sample_weight.sum() for spec in specs] == [150, 250]
    assert "class_weight=2:3" in specs[1].label


@pytest.mark.parametrize(
    ("value", "message"), [({"dog": 2}, "names 'dog'"), ({"a": -1}, "above 0"), ("even", "`balanced`")]
)
def test_bad_class_weights(read, value, message):
    with pytest.raises(lb.InputError, match=message):
        read("x,y\n1.5,a\n2.5,b\n", class_weight=value)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_tfidf_is_learnt_from_the_training_rows(store):
    plain, data = load(), load(store(COUNTS), tfidf=True)
    theirs = TfidfTransformer().fit(plain.X)
    np.testing.assert_allclose(dense(data.X), theirs.transform(plain.X).toarray())
    np.testing.assert_allclose(dense(data.X_test), theirs.transform(plain.X_test).toarray())
    np.testing.assert_array_equal(dense(data.encode(plain.X_test)), dense(data.X_test))
    with pytest.raises(lb.InputError, match="needs counts"):
        load(store(-COUNTS), tfidf=True)


def test_polynomial_terms_come_before_standardising():
    plain, data = load(), load(polynomial=3, standardize=True)
    terms = PolynomialFeatures(3, include_bias=False).fit(plain.X)
    scaler = StandardScaler().fit(terms.transform(plain.X))
    np.testing.assert_allclose(data.X_test, scaler.transform(terms.transform(plain.X_test)), atol=1e-12)
    np.testing.assert_allclose(data.encode(plain.X), data.X)
    assert data.feature_names == terms.get_feature_names_out(list(plain.feature_names)).tolist()
    with pytest.raises(lb.InputError, match="lower `polynomial`"):
        load(polynomial=50)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("keys", [{}, {"standardize": True}, {"tfidf": True}, {"polynomial": 2}, {"drop": 1}])
def test_single_precision_is_kept(store, keys):
    single, double = load(store(COUNTS.astype(np.float32)), **keys), load(store(COUNTS), **keys)
    assert single.X.dtype == single.X_test.dtype == np.float32 and double.X.dtype == np.float64
    np.testing.assert_allclose(dense(single.X), dense(double.X), atol=1e-5)
