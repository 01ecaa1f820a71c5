"""Fits printed by Stata, R and glmnet."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

import logitbench as lb

FOLDER = Path(os.environ.get("LOGITBENCH_DATA", "")) / "published"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="LOGITBENCH_DATA has no published fits")


def read(name):
    record = json.loads((FOLDER / f"{name}.json").read_text())
    table = pd.read_csv(FOLDER / record["data_file"])
    return table[record["columns"]], table[record["target"]], record


@pytest.mark.parametrize("name", ["lbw", "saheart", "ucla_admissions"])
def test_unpenalised_fits(name):
    X, y, record = read(name)
    model = lb.LogitClassifier("none", tol=1e-14).fit(X, y)
    published, expected = record["published"], record["check"]["max_abs_coef_diff"] + 1e-7
    assert dict(zip(X, model.coef_[0], strict=True)) == pytest.approx(published["coefficients"], abs=expected)
    assert model.intercept_[0] == pytest.approx(published["intercept"], abs=expected)


def test_glmnet_fits():
    X, y, record = read("glmnet_enet")
    expected = record["check"]["max_abs_coef_diff"] + 1e-6
    for fit in record["published"]["fits"]:
        model = lb.LogitClassifier(
            "elasticnet", alpha=fit["lambda"], l1_ratio=fit["alpha"], fit_intercept=False
        )
        model.set_params(tol=1e-13).fit(X, y)
        assert dict(zip(X, model.coef_[0], strict=True)) == pytest.approx(fit["coefficients"], abs=expected)


@pytest.mark.parametrize("l1_ratio", [0.0, 0.5, 1.0])
def test_glmnet_paths(l1_ratio):
    X, y, record = read("glmnet_enet")
    fits = [fit for fit in record["published"]["fits"] if fit["alpha"] == l1_ratio]
    options = {"l1_ratio": l1_ratio, "fit_intercept": False, "tol": 1e-13}
    path = lb.logit_path(X, y, "elasticnet", alphas=[fit["lambda"] for fit in fits], **options)
    expected = record["check"]["max_abs_coef_diff"] + 1e-6
    for coef, fit in zip(path.coefs[:, 0], fits, strict=True):
        assert dict(zip(X, coef, strict=True)) == pytest.approx(fit["coefficients"], abs=expected)
