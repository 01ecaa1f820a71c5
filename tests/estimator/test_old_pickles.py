"""Models that version 0.1.0 pickled."""

import pickle
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone

import logitbench as lb

RECORDS = pickle.loads((Path(__file__).parent / "pickles-0.1.0" / "models.pickle").read_bytes())
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(params=RECORDS)
def record(request):
    record = RECORDS[request.param]
    return record | {"X": pd.DataFrame(record["X"], columns=["a", "b", "c"])}


def test_it_predicts_as_it_did(record):
    model = pickle.loads(record["fitted"])
    for same in (model, pickle.loads(pickle.dumps(model)), model.to_sklearn()):
        assert same.predict(record["X"]).tolist() == record["predictions"].tolist()
        assert same.predict_proba(record["X"]) == pytest.approx(record["probabilities"], abs=1e-14)


def test_it_refits_to_the_same_model(record):
    fitted, unfitted = pickle.loads(record["fitted"]), pickle.loads(record["unfitted"])
    for model in (clone(fitted), fitted, unfitted):
        model.fit(record["X"], record["y"])
        assert model.predict_proba(record["X"]) == pytest.approx(record["probabilities"], abs=1e-4)


def test_it_has_every_parameter_and_prints(record):
    model, new = pickle.loads(record["fitted"]), lb.LogitClassifier(**{"penalty": "l2"} | record["options"])
    assert model.get_params() == new.get_params()
    assert repr(model) == repr(new)
    assert "LogitClassifier" in model._repr_html_()
