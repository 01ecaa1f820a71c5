"""The plugin is driven as its users drive it: by pytest, in another process."""

import functools
import json
import os
import shlex
import subprocess
import sys

import pytest

import logitbench as lb
from doc_examples import blocks
from logitbench.compare import compare_cases, read_cases
from logitbench.pytest_plugin import measuring
from running import measure

PLUGIN = """
import itertools
import os
import time

import logitbench as lb

@lb.solver("descent", penalties=("l2",))
def descent(objective):
    w = objective.zeros()
    while True:
        time.sleep(float(os.environ.get("DELAY", 0)))
        w = w - objective.gradient(w) / objective.lipschitz
        yield w

@lb.refit_solver("boxed", lb.Ladder("iterations", 1, 1000), penalties=("l2",))
def boxed(objective):
    return lambda steps: lb.Fit(list(itertools.islice(descent(objective), int(steps)))[-1], steps)

@lb.solver("zeros")
def zeros(objective):
    yield objective.zeros()

@lb.solver("lasso-only", penalties=("l1",))
def lasso_only(objective):
    raise AssertionError("it is skipped")
    yield

@lb.hookimpl
def logitbench_solvers():
    return [descent, boxed, zeros, lasso_only]
"""
SUITE = """
datasets: {name: synthetic, n_samples: 200, n_features: 4, n_classes: 3}
penalties: {penalty: l2, alpha: 0.1}
multiclass: [multinomial, ovr]
solvers: [descent, boxed, zeros, lasso-only]
repeats: 1
"""
TEST = """
import pytest

class TestMine:
    @pytest.mark.logitbench("suite.yaml", plugins=["mine.py"])
    def test_speed(self, benchmark_solver):
        benchmark_solver()
"""


def written(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def python_m(folder, *arguments, **variables):
    environment = os.environ | {"COLUMNS": "200", **variables}
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return written(
        tmp_path_factory.mktemp("cases"), {"mine.py": PLUGIN, "suite.yaml": SUITE, "test_a.py": TEST}
    )


@pytest.fixture(scope="module")
def first(folder):
    options = ["--benchmark-max-time=0.01", "--benchmark-autosave", "--benchmark-json=old.json"]
    return python_m(folder, "pytest", "-rs", *options)


def test_not_converging_fails_and_a_refusal_skips(first):
    assert first.returncode == 1
    assert "2 failed, 4 passed, 2 skipped" in first.stdout
    assert "zeros did not converge (stalled)" in first.stdout
    assert "It does not take the penalty l2" in first.stdout


def test_the_work_is_what_a_run_finds(first, folder, tmp_path):
    results = lb.run(folder / "suite.yaml", plugins=folder / "mine.py", out=tmp_path / "run", quiet=True)
    rows = results.table.set_index(["problem", "solver"])
    cases = [case["extra_info"] for case in json.loads((folder / "old.json").read_text())["benchmarks"]]
    assert len(cases) == 4
    for case in cases:
        row = rows.loc[case["problem"], case["solver"]]
        assert [case[key] for key in ("iterations", "passes", "cost", "accuracy")] == pytest.approx(
            list(row[["iterations", "passes", "final_cost", "test_accuracy"]])
        )
    changes = compare_cases(read_cases(folder / "old.json"), read_cases(tmp_path / "run"))
    assert {change.name.split()[-1] for change in changes if change.verdict != "same"} == {"zeros"}


def test_a_cross_validation_is_a_case_with_the_work_that_a_run_finds(tmp_path):
    suite = SUITE.replace("alpha: 0.1", "path: {alphas: [1, 0.3]}, cv: 2").replace(", zeros, lasso-only", "")
    written(tmp_path, {"mine.py": PLUGIN, "suite.yaml": suite.replace(", ovr", ""), "test_a.py": TEST})
    done = python_m(tmp_path, "pytest", "--benchmark-max-time=0.01", "--benchmark-json=cv.json")
    assert "2 passed" in done.stdout
    cases = [case["extra_info"] for case in json.loads((tmp_path / "cv.json").read_text())["benchmarks"]]
    table = measure(tmp_path / "suite.yaml", [tmp_path / "mine.py"], out=tmp_path / "run").table
    assert [(case["task"], case["iterations"]) for case in cases] == [("cv", n) for n in table["iterations"]]


def test_a_blas_that_cannot_be_limited_is_recorded_as_using_every_core(monkeypatch):
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    assert measuring._limit_held(77) == 77
    monkeypatch.setattr(measuring, "threadpool_info", list)  # as with Apple's Accelerate
    assert measuring._limit_held(77) == os.cpu_count()


def test_a_planted_delay_fails_both_gates(first, folder):
    options = ["--benchmark-compare", "--benchmark-compare-fail=min:99%", "--benchmark-json=new.json"]
    chosen = ["-k", "descent and not ovr", "--benchmark-max-time=0.01"]
    done = python_m(folder, "pytest", *chosen, *options, DELAY="0.01")
    assert done.returncode != 0
    assert "Performance has regressed" in done.stdout + done.stderr
    changes = compare_cases(read_cases(folder / "old.json"), read_cases(folder / "new.json"))
    assert sorted(change.verdict for change in changes) == ["slower", "vanished", "vanished", "vanished"]


@pytest.mark.parametrize(
    ("suite", "options", "message"),
    [
        (SUITE.replace("zeros", "zeroes"), [], "suite.yaml, line 5: unknown solver 'zeroes'; did you mean"),
        (SUITE, ["-p", "no:benchmark"], "pip install pytest-benchmark"),
    ],
    ids=["a bad suite", "no pytest-benchmark"],
)
def test_a_fault_in_the_setup_stops_collection(tmp_path, suite, options, message):
    written(tmp_path, {"mine.py": PLUGIN, "suite.yaml": suite, "test_a.py": TEST})
    done = python_m(tmp_path, "pytest", *options)
    assert done.returncode == pytest.ExitCode.INTERRUPTED
    assert message in done.stdout


def test_an_unrelated_run_imports_next_to_nothing(tmp_path):
    test = "import sys\ndef test_a(): print([n for n in sys.modules if n.startswith(('logitb', 'numpy'))])"
    done = python_m(written(tmp_path, {"test_a.py": test}), "pytest", "-s")
    assert "['logitbench', 'logitbench.pytest_plugin']" in done.stdout


def test_the_manual(tmp_path):
    written(
        tmp_path, {"suite.yaml": blocks("ci.md", "yaml")[0], "test_speed.py": blocks("ci.md", "python")[0]}
    )

    @functools.cache  # both walk-throughs write new.json with the same command
    def run(*command):
        return python_m(tmp_path, *command)

    of_work, of_times = (
        [run(*shlex.split(line, comments=True)) for line in block.splitlines()]
        for block in blocks("ci.md", "sh")
    )
    for done in [*of_work, *of_times[:-1]]:
        assert done.returncode == 0, done.stdout + done.stderr
    assert "Passed: 4 same." in of_work[-1].stdout

    done = of_times[-1]
    # Which verdict depends on the machine's noise; tests/compare has the rules.
    assert done.stdout.splitlines()[-1].startswith(("Passed: ", "Failed: ")), done.stderr
    assert "not compared" not in done.stdout
