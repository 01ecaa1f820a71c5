"""The manual's examples and the bundled teaching suites, run for real."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import logitbench as lb
from doc_examples import blocks
from logitbench.cli import main
from logitbench.registry import Registry
from logitbench.suite import load_suite


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


def test_the_manuals_examples_run_and_its_suite_overfits_and_underfits():
    Path("example.yaml").write_text(blocks("reports.md", "yaml")[0], encoding="utf-8")
    names = {}
    exec(blocks("reports.md", "python")[0], names)
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")
    weakest, *between, strongest = names["results"].strengths().itertuples()
    best = min(each.test_error for each in between)
    assert weakest.train_error < 0.02
    assert min(weakest.test_error, strongest.test_error) > best + 0.03

    for command in blocks("reports.md", "sh")[0].splitlines():
        done = CliRunner().invoke(main, shlex.split(command)[1:])
        assert done.exit_code == 0, done.output
    for file in ("plots/profiles.pdf", "tables/summary.tex", "gap-0.001/tables/summary.md"):
        assert Path("results/example", file).stat().st_size


def test_trajectories_shows_that_gradient_descent_needs_scaling_and_a_rate():
    results = lb.run("trajectories", quiet=True)
    raw, scaled = (results.ranking(n).set_index("name") for n in (0, 1))
    slow, fast = "gd(learning_rate=0.05)", "gd(learning_rate=2.0)"
    assert raw.at[fast, "status"] != "converged" == scaled.at[fast, "status"]
    assert raw.at[slow, "iterations"] > 10 * raw.at["lbfgs", "iterations"]
    drawn = {line.get_label(): line.get_xydata() for line in results.plot_paths(0).lines}
    assert np.allclose(drawn["lbfgs"][-1], drawn["optimum"][0], atol=0.02)
    assert len(list(results.folder.glob("plots/paths-*.png"))) == 2


def test_scaling_has_a_sweep_over_each_size():
    suite = load_suite("scaling", Registry()).resolved()
    for dataset in suite["datasets"]:
        dataset |= {key: sizes[:2] for key, sizes in dataset.items() if isinstance(sizes, list)}
    fitted = lb.run(suite | {"repeats": 1}, solvers="lbfgs", quiet=True).scaling()
    assert fitted[["size", "solved"]].to_numpy().tolist() == [["n_samples", 2], ["n_features", 2]]
    assert fitted["exponent"].notna().all()
