"""Set-ups, defaults, seeds, threads, environments and caches. Times are held only above a known sleep."""

import shutil
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import logitbench as lb
from logitbench.registry import Registry
from logitbench.suite import load_suite
from running import RIVALS, SMALL, measure, suite

NAP = 0.02
RNG = np.random.default_rng(0)
X = (RNG.random((200, 6)) < 0.4).astype(float)
Y = X[:, 0] - X[:, 1] + RNG.logistic(size=200) > 0


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    solvers = [
        {"name": "choosy", "label": "Choosy (2020)"},
        {"name": "choosy", "dtype": "float64"},
        {"name": "choosy", "storage": "dense", "method": "good"},
        {"name": "quick-peer", "storage": "sparse"},
        {"name": ["refit", "stepper"], "defaults": True},
        {"name": "stepper", "dtype": "float32"},
        "refit",
        {"name": "memo", "by": ["dict", "functools"]},
        "hoarder",
    ]
    written = suite(solvers, datasets={"X": sparse.csr_array(X), "y": Y, "test_size": 0})
    return measure(written, [RIVALS], out=tmp_path_factory.mktemp("fairness"))


def row_of(results, solver, params=""):
    return results.table.set_index(["solver", "params"]).loc[solver, params]


def test_the_quickest_set_up_is_chosen_and_judged_on_the_original_data(results):
    row = row_of(results, "choosy")
    assert (row["status"], row["setup"]) == ("converged", "float32, dense, centred, good")
    assert (row["label"], row["role"]) == ("Choosy (2020)", "peer")
    exact = LogisticRegression(C=1 / (0.1 * 200), tol=1e-12).fit(X, Y)
    coef, intercept = results.model(row)
    np.testing.assert_allclose([*coef[0], *intercept], [*exact.coef_[0], *exact.intercept_], atol=3e-3)
    assert "this method is broken" in (results.folder / row["log"]).read_text(encoding="utf-8")


def test_a_dtype_pins_the_precision(results):
    pinned = row_of(results, "choosy", "dtype=float64")
    assert (pinned["setup"], pinned["options"]) == ("float64, dense, centred, good", "")
    assert "float32" in row_of(results, "stepper", "dtype=float32")["reason"]


def test_a_storage_is_pinned_if_the_solver_takes_it(results):
    assert row_of(results, "choosy", "method=good, storage=dense")["setup"] == "float32, dense, good"
    assert row_of(results, "quick-peer", "storage=sparse")["reason"] == "It does not take sparse data."


def test_defaults_are_timed_wherever_they_stop(results):
    row = row_of(results, "refit", "defaults=true")
    assert (row["timing"], row["status"], row["repeats"], row["version"]) == ("default", "stalled", 2, "1.2")
    residuals = Y - 0.5
    ours = X @ (X.T @ residuals) + residuals.sum() > 0
    optimal = LogisticRegression(C=1 / (0.1 * 200), tol=1e-12).fit(X, Y).predict(X)
    assert row["changed_predictions"] == pytest.approx(np.mean(ours != optimal)) and row["gap"] > 1e-3
    assert row_of(results, "refit")["changed_predictions"] == 0
    assert row_of(results, "stepper", "defaults=true")["status"] == "skipped"


@pytest.mark.parametrize("name", [("memo", "by=dict"), ("memo", "by=functools"), ("hoarder", "")])
def test_a_cache_saves_nothing(results, name):
    row = row_of(results, *name)
    assert row["status"] == "converged" and row["time_low"] >= NAP


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    folder = tmp_path_factory.mktemp("second")
    np.savez(folder / "rows.npz", X=RNG.normal(size=(50, 1)), y=Y[:50])
    written = suite(
        [
            "stepper",
            "shuffler",
            "sleeper",
            "loner",
            "quick-peer",
            {"name": "hopeless-peer", "storage": "dense"},
        ],
        datasets={"path": str(folder / "rows.npz")},
        solver_seeds=5,
        stop_behind=3,
        start=[0.5, -0.25],
        timeout=100,
    )
    return measure(written, [RIVALS], out=folder / "out")


def test_only_a_stochastic_solver_is_run_with_every_seed(second):
    assert list(second.table["solver_seeds"]) == [1, 5, 1, 1, 1, 1]
    band = second.curves.query("solver == 'shuffler'")
    assert band.eval("gap_low <= gap <= gap_high and gap_low < gap_high").all()


def test_a_hopeless_run_is_stopped_and_says_so(second):
    row = row_of(second, "sleeper")
    assert (row["status"], row["stopped_early"]) == ("timeout", True)
    assert row["timeout"] < 100 and "stop_behind" in row["reason"]


def test_a_hopeless_peer_is_stopped_in_each_set_up_and_its_time_is_a_lower_bound(second):
    """Its warm-up would otherwise hang for the whole warmup_timeout."""
    row = row_of(second, "hopeless-peer", "storage=dense")
    assert (row["status"], row["stopped_early"]) == ("timeout", True)
    assert row_of(second, "quick-peer")["time"] < row["timeout"] < 100
    standing = second.summary().set_index("solver").loc["hopeless-peer(storage=dense)"]
    assert standing["at_least"] and standing["stopped"] == 1


def test_a_peer_that_is_too_slow_for_the_first_look_is_still_measured(tmp_path):
    written = suite([{"name": "quick-peer", "nap": 0.27}], timeout=2.5, stop_behind=3, repeats=1)
    row = measure(written, [RIVALS], out=tmp_path).table.iloc[0]
    assert row["status"] == "converged" and row["time"] >= 0.27


def test_a_solver_may_have_a_worker_to_itself(second):
    rows = row_of(second, "loner"), row_of(second, "hopeless-peer", "storage=dense")
    own, shared = ((second.folder / row["log"]).read_text(encoding="utf-8").split()[0] for row in rows)
    assert int(own) != int(shared)


def test_a_suite_sets_the_start(second):
    (grid,) = second.cost_grids.values()
    assert list(grid.start) == [0.5, -0.25]
    first = second.curves.query("solver == 'shuffler'").iloc[0]
    assert np.hypot(first["w0"] - 0.5, first["w1"] + 0.25) < np.hypot(first["w0"], first["w1"])


def test_the_folder_repeats_its_run_elsewhere(second, tmp_path):
    moved = shutil.copytree(second.folder, tmp_path / "moved")
    (second.folder.parent / "rows.npz").rename(moved / "rows.npz")
    with pytest.raises(lb.InputError, match=r"--plugin .*rivals\.py"):
        load_suite(moved / "suite.yaml", Registry())
    again = load_suite(moved / "suite.yaml", Registry([moved / "plugins" / "rivals.py"]))
    assert (again.datasets[0].path.parent, again.start, again.solver_seeds) == (moved, (0.5, -0.25), 5)


@pytest.mark.skipif(sys.platform == "win32", reason="the interpreter is a shell script")
def test_thread_counts_and_environments_are_entrants_of_one_run(tmp_path):
    python = tmp_path / "other python"
    python.write_text(f'#!/bin/sh\nWHERE=away "{sys.executable}" "$@"\n', encoding="utf-8")
    python.chmod(0o755)
    solvers = [{"name": "witness", "threads": [1, 2]}, {"name": "witness", "env": "old"}]
    written = suite(solvers, datasets=SMALL, repeats=1)
    with pytest.raises(lb.InputError, match="--env old="):
        measure(written, [RIVALS], out=tmp_path / "out")
    results = measure(written, [RIVALS], out=tmp_path / "out", environments={"old": str(python)})
    table = results.table
    assert list(table["params"]) == ["threads=1", "threads=2", "env=old"]
    logs = [(results.folder / log).read_text(encoding="utf-8").splitlines()[0] for log in table["log"]]
    assert logs == ["1 home", "2 home", "1 away"] and list(table["threads"]) == [1, 2, 1]
    assert table["peak_memory"].min() > 5e7  # the worker's, where the script is only its launcher
    assert results.run["environments"]["old"]["numpy"] == np.__version__


def test_a_cache_on_disk_is_caught(tmp_path):
    table = measure(suite([{"name": "filer", "folder": str(tmp_path)}]), [RIVALS], out=tmp_path / "out").table
    assert table["status"][0] == "error" and "must be cached" in table["reason"][0]


def test_a_disproved_bound_uncertifies_every_row_of_its_problem(tmp_path):
    said = []
    written = suite([{"name": "stepper", "dtype": "float32"}, "liar", "stepper"], repeats=1)
    table = measure(written, [RIVALS], said.append, out=tmp_path).table
    assert list(table["certified"]) == [False] * 3
    assert any("liar reached a cost below the proven lower bound" in line for line in said)
