"""`logitbench run` and `lb.run`, as their users call them."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import logitbench as lb
from doc_examples import blocks
from logitbench import report
from logitbench.cli import main
from running import PLUGIN, suite

SCRIPT = """
import logitbench as lb
RATE = 0.5

@lb.solver("mine")
def mine(objective):
    w = objective.zeros()
    while True:
        w = w - RATE * objective.gradient(w)
        yield w

print("top level")
data = {"name": "synthetic", "n_samples": 100, "n_features": 3}
results = lb.run({"name": "script", "datasets": data, "solvers": [mine]}, quiet=True)
print(results.table["status"][0])
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder_without_drawing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(report, "write_report", lambda results: None)


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def suite_file(folder, written):
    (folder / "suite.yaml").write_text(json.dumps(written), encoding="utf-8")
    return folder / "suite.yaml"


def test_a_script_needs_no_main_guard_and_may_define_its_solver(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    ended = subprocess.run([sys.executable, "script.py"], capture_output=True, encoding="utf-8", check=True)
    assert (ended.stdout, ended.stderr) == ("top level\nconverged\n", "")
    (folder,) = (tmp_path / "results" / "script").iterdir()
    assert {"results.csv", "curves.parquet", "run.json", "report.html"} <= {f.name for f in folder.iterdir()}
    assert list(folder.glob("plots/*.png"))


def test_an_error_is_shown_and_sets_the_exit_status(tmp_path):
    written = suite(["descent", {"name": "faulty", "fault": ["raises", "chatty"]}])
    ended = command("run", suite_file(tmp_path, written), "--plugin", PLUGIN)
    assert ended.exit_code == 1
    assert "ZeroDivisionError" in ended.stdout and "from Python" not in ended.output
    assert "1 of 3 runs ended in an error" in ended.stderr


def test_a_dry_run_writes_nothing(tmp_path):
    ended = command("run", suite_file(tmp_path, suite(["descent", "box"])), "--plugin", PLUGIN, "--dry-run")
    assert ended.exit_code == 0 and "2 runs" in ended.stdout
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a suite"),
        (["suite.yaml", "--solver", "descnt"], "did you mean 'descent'"),
        (["suite.yaml", "--target", "y"], "--target goes with a data file"),
        (["suite.yaml", "--task", "cv"], "--task goes with a data file"),
        (["suite.yaml", "--env", "old"], "is not NAME=PYTHON"),
        (["suite.yaml", "--env", "old=nowhere/python"], "is not a program"),
        (["suite.yaml", "--resume", "nowhere"], "not a results folder"),
        (["suite.yaml", "--out", "suite.yaml"], "is a file"),
        (["suite.yaml", "--out", "a", "--resume", "b"], "not both"),
        (["suite.yaml", "--jobs", "2", "--scheduler", "tcp://127.0.0.1:0"], "not both"),
        (["absent.csv", "--target", "y"], "absent.csv"),
    ],
)
def test_bad_options_stop_before_anything_is_written(tmp_path, arguments, message):
    file = suite_file(tmp_path, suite(["descent"]))
    ended = command("run", *arguments, "--plugin", PLUGIN)
    assert ended.exit_code == 2 and message in ended.stderr
    assert list(tmp_path.iterdir()) == [file]


def test_a_data_file_is_cross_validated_with_class_weights_on_a_narrow_terminal(tmp_path):
    x = np.random.default_rng(0).normal(size=100)
    table = pd.DataFrame({"x": x, "z": np.sin(9 * x), "y": np.arange(100) % 4 == 0})
    table.to_csv(tmp_path / "データ.csv", index=False)
    line = "run データ.csv --target y --task cv --class-weight balanced --solver newton --out out"
    ended = CliRunner(charset="cp1252").invoke(main, line, catch_exceptions=False)
    assert ended.exit_code == 0
    rows = lb.load("out").table
    assert list(rows["task"] + " " + rows["status"]) == ["cv converged"] * 2
    assert list(rows["null_cost"]) == pytest.approx([np.log(2)] * 2)


def test_the_example_of_the_method_page():
    exec(blocks("method.md", "python")[0], names := {})
    assert list(names["results"].table["status"]) == ["converged"] * 2
    assert list(names["results"].table["timing"]) == ["iterates", "fit"]


def test_the_commands_of_the_clusters_page(tmp_path):
    (tmp_path / "wine.yaml").write_text("datasets: {name: wine, standardize: true}\nsolvers: lbfgs", "utf-8")
    for line in "".join(blocks("clusters.md", "sh")).splitlines():
        assert command(*shlex.split(line)[1:]).exit_code == 0
    assert list(lb.load("wine-results").table["solver"]) == ["lbfgs", "newton"]
