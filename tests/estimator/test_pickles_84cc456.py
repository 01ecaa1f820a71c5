"""Models and paths pickled at commit 84cc456. They stand for what users have saved: never rewrite them."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import Pipeline

FOLDER = Path(__file__).parent / "pickles-84cc456"
MODELS = pickle.loads((FOLDER / "models.pickle").read_bytes())
PATHS = pickle.loads((FOLDER / "paths.pickle").read_bytes())
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(params=MODELS)
def record(request):
    record = MODELS[request.param]
    return record | {"X": pd.DataFrame(record["X"])} if isinstance(record["X"], dict) else record


def assert_holds(found, saved):
    """A saved dict stands for an object with those attributes."""
    if isinstance(saved, dict):
        for name, value in saved.items():
            assert_holds(getattr(found, name), value)
    elif isinstance(saved, list):
        for found_item, saved_item in zip(found, saved, strict=True):
            assert_holds(found_item, saved_item)
    else:
        np.testing.assert_array_equal(found, saved)


def classifier_of(model):
    return model[-1] if isinstance(model, Pipeline) else model


def test_a_model_keeps_every_parameter_and_fitted_attribute(record):
    classifier = classifier_of(pickle.loads(record["pickled"]))
    assert record["parameters"].items() <= classifier.get_params().items()
    assert_holds(classifier, record["attributes"])
    assert_holds(classifier.to_sklearn().classes_, record["attributes"]["classes_"])
    assert type(classifier).__name__ in classifier._repr_html_()


def test_a_model_predicts_as_it_did(record):
    model = pickle.loads(record["pickled"])
    for same in (model, pickle.loads(pickle.dumps(model))):
        assert same.predict(record["X"]).tolist() == record["predictions"].tolist()
        assert same.predict_proba(record["X"]) == pytest.approx(record["probabilities"], abs=1e-14)


def test_a_model_refits_to_the_same_model(record):
    fitted = pickle.loads(record["pickled"])
    for model in (clone(fitted), fitted):
        model.fit(record["X"], record["y"])
        assert model.predict_proba(record["X"]) == pytest.approx(record["probabilities"], abs=1e-3)


@pytest.mark.parametrize("name", PATHS)
def test_a_path_keeps_every_point(name):
    path, saved = pickle.loads(PATHS[name]["pickled"]), PATHS[name]["attributes"]
    assert_holds(path.coef(2), saved["coefs"][2])
    assert path.flat_coefs.shape == (len(saved["alphas"]), saved["coefs"][0].size)
    assert_holds(path, saved)
