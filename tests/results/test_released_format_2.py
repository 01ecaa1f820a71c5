"""A folder in the format of commit 84cc456, compared with what other libraries read from its files."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import logitbench as lb
from logitbench.report import write_report

FOLDER = Path(__file__).parent / "format-2"


def assert_has_every_value(found, saved):
    assert len(found) == len(saved)
    for name, column in saved.items():
        filled = column.notna() & (column != "")
        expected = column[filled].tolist()
        if column.dtype == float:  # pandas reads the last digit inexactly
            expected = pytest.approx(expected, rel=1e-12, abs=0)
        assert found[name][filled].tolist() == expected, name


def test_every_saved_cell_and_checkpoint_comes_back():
    results = lb.load(FOLDER)
    assert_has_every_value(results.table, pd.read_csv(FOLDER / "results.csv"))
    assert_has_every_value(results.curves, pd.read_parquet(FOLDER / "curves.parquet"))


def test_every_model_comes_back():
    results = lb.load(FOLDER)
    for _, row in results.table.iterrows():
        coef, intercept = results.model(row)
        assert coef.shape == (3, 4) and intercept.shape == (3,)
        assert np.count_nonzero(coef) == row["nonzeros"]


def test_it_is_reported_without_being_changed(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "saved")
    page = write_report(lb.load(folder), folder=tmp_path / "report").read_text(encoding="utf-8")
    assert "newton" in page and "cv=2" in page
    for saved in FOLDER.rglob("*.*"):
        assert (folder / saved.relative_to(FOLDER)).read_bytes() == saved.read_bytes()
