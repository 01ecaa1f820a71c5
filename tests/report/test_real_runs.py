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


def test_the_manuals_examples_run_and_its_suite_overfits_and_underfits(monkeypatch):
    Path("example.yaml").write_text(blocks("reports.md", "yaml")[0], encoding="utf-8")
    names = {}
    exec(blocks("reports.md", "python")[0], names)
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")
    weakest, *between, strongest = names["results"].strengths().itertuples()
    best = min(each.test_error for each in between)
    assert weakest.train_error < 0.02
    assert min(weakest.test_error, strongest.test_error) > best + 0.03

    monkeypatch.setattr("logitbench.report.renderers.files.MOST_DRAWN", 1)  # the run has drawn every problem
    for command in blocks("reports.md", "sh")[0].splitlines():
        done = CliRunner().invoke(main, shlex.split(command)[1:])
        assert done.exit_code == 0, done.output
    for file in ("plots/profiles.pdf", "tables/summary.tex", "gap-0.001/tables/summary.md"):
        assert Path("results/example", file).stat().st_size


def test_scaling_has_a_sweep_over_each_size():
    suite = load_suite("scaling", Registry()).resolved()
    for dataset in suite["datasets"]:
        dataset |= {key: sizes[:2] for key, sizes in dataset.items() if isinstance(sizes, list)}
    fitted = lb.run(suite | {"repeats": 1}, solvers="lbfgs", quiet=True).scaling()
    assert fitted[["size", "solved"]].to_numpy().tolist() == [["n_samples", 2], ["n_features", 2]]
    assert fitted["exponent"].notna().all()


def test_a_cross_validation_shows_its_path_and_what_each_solver_chose():
    Path("cv.yaml").write_text(blocks("reports.md", "yaml")[1], encoding="utf-8")
    output = " ".join(CliRunner().invoke(main, ["run", "cv.yaml", "--out", "cv"]).output.split())
    results = lb.load("cv")
    (path,) = results.paths.values()
    assert f"Each of these solvers chose the same strength, alpha = {path.alphas[path.best]:.3g}." in output
    assert "Cross-validation, to the same gap" in output
    assert {file.name.split("-01")[0] for file in Path("cv/plots").iterdir()} >= {
        "path-time",
        "coefficients",
        "validation",
    }

    *choices, loss = results.plot_validation().lines
    strengths, losses = loss.get_data()
    best, one_se = (line.get_xdata()[0] for line in choices)
    assert one_se >= best == strengths[losses.argmin()]
    assert all(
        line.get_ydata()[0] == pytest.approx(0, abs=1e-6) for line in results.plot_coefficients().lines[2:]
    )
    (spent,) = (line.get_ydata() for line in results.plot_path_time().lines if line.get_label() == "cd")
    assert len(spent) == len(path.alphas) and (np.diff(spent) >= 0).all()


def test_boundaries_separate_the_classes_and_a_users_rows_are_not_saved():
    rng = np.random.default_rng(0)
    X = rng.normal([5, -3], [2, 1], size=(300, 2))
    inside = np.hypot(X[:, 0] - 5, X[:, 1] + 3) + 0.1 * rng.logistic(size=300) < 1.5
    suite = load_suite("boundaries", Registry()).resolved() | {
        "multiclass": "ovr",
        "solvers": ["newton"],
        "repeats": 1,
    }
    suite["datasets"][0] = {
        "name": "ring",
        "X": X,
        "y": inside,
        "polynomial": 2,
        "penalties": {"penalty": "l2", "C": 1000},
        "standardize": True,
        "test_size": 0,
    }
    results = lb.run(suite, quiet=True)

    (ring,) = results.plot_boundary(0).lines
    border = ring.get_xydata() * X.std(axis=0) + X.mean(axis=0)
    assert np.hypot(border[:, 0] - 5, border[:, 1] + 3) == pytest.approx(1.5, abs=0.3)
    ring, iris = (results.planes[problem] for problem in results.table["problem"])
    assert len(ring.points) == 0
    columns, rows = np.searchsorted(iris.x, iris.points[:, 0]), np.searchsorted(iris.y, iris.points[:, 1])
    assert (iris.scores[:, rows, columns].argmax(axis=0) == iris.labels).mean() > 0.9
    assert sum(line.get_label().endswith("against the rest") for line in results.plot_boundary(1).lines) == 3
