"""Wrote models.pickle. It must be run with logitbench 0.1.0 installed."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd

import logitbench as lb

rng = np.random.default_rng(0)
X = rng.normal(size=(30, 3))
y = (X + rng.gumbel(size=X.shape)).argmax(axis=1)
words = np.array(["no", "yes", "yes"])[y]
CASES = {
    "defaults": ({}, y > 0),
    "lasso": ({"penalty": "l1", "C": 0.5, "class_weight": "balanced"}, words),
    "no penalty": ({"penalty": None}, y > 0),
    "multinomial": ({"penalty": "elasticnet", "alpha": 0.02, "warm_start": True}, y),
    "one-vs-rest": ({"penalty": "l1", "alpha_ratio": 0.2, "multiclass": "ovr"}, y),
    "another solver": ({"solver": "newton-cg", "solver_options": {"accuracy": 0.01}}, words),
}

records = {}
for name, (options, labels) in CASES.items():
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    model = lb.LogitClassifier(**options).fit(table, labels)
    records[name] = {
        "options": options,
        "unfitted": pickle.dumps(lb.LogitClassifier(**options)),
        "fitted": pickle.dumps(model),
        "X": X,
        "y": labels,
        "predictions": model.predict(table),
        "probabilities": model.predict_proba(table),
    }
Path(__file__).with_name("models.pickle").write_bytes(pickle.dumps(records))
