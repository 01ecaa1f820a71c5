"""The README's walk-throughs, run from its own text."""

import json
import os
import re
import shlex
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import numpy as np
import pytest

import logitbench as lb
from customer_table import as_csv, customers
from doc_examples import ROOT, blocks_in

SECTION = (ROOT / "README.md").read_text(encoding="utf-8").split("## What you can do\n")[1].split("\n## ")[0]
WALK_THROUGHS = {text.split()[0]: text for text in re.split(r"^\*\*", SECTION, flags=re.MULTILINE)[1:]}
SETTINGS = {
    "LOGITBENCH_DISABLE": "peers",  # racing them all takes minutes, and they have tests of their own
    "PIP_NO_INDEX": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one in reverse: it turns isolation off
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}


class Terminal:
    """An empty folder, and a virtual environment that sees our packages but installs only into itself."""

    def __init__(self, folder):
        self.folder = folder
        environment = folder / ".venv"
        venv.create(environment, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
        ours = "".join(f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
        Path(paths["purelib"], "ours.pth").write_text(ours, encoding="utf-8")
        self.python = Path(paths["scripts"], "python")

    def run(self, line, status=0):
        command = [self.python, "-m", *shlex.split(line, comments=True)]
        done = subprocess.run(
            command, cwd=self.folder, env=os.environ | SETTINGS, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def follow(self, walk_through):
        return "".join(map(self.run, commands(walk_through)))

    def results(self):
        (table,) = self.folder.glob("results/*/*/results.csv")
        return lb.load(table.parent)


def commands(walk_through):
    (block,) = blocks_in(WALK_THROUGHS[walk_through], "sh")
    return block.splitlines()


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    terminal = Terminal(tmp_path_factory.mktemp("published"))
    return terminal, terminal.follow("Publish")


def test_each_walk_through_has_a_test_below():
    assert list(WALK_THROUGHS) == ["Choose", "Fit", "Publish", "Guard", "Teach"]


def test_choose_a_solver_for_a_file(tmp_path, monkeypatch):
    (tmp_path / "churn.csv").write_text(as_csv(customers()), encoding="utf-8")
    terminal = Terminal(tmp_path)
    printed = terminal.follow("Choose")
    code = terminal.results().code()
    assert printed.count("Recommendation") == 1 and printed.split()[-5:] == code.split()[-5:]

    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    assert list(names["model"].classes_) == ["no", "yes"]


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_fit_or_cross_validate():
    (example,) = blocks_in(WALK_THROUGHS["Fit"], "python")
    exec(example, names := {})
    assert names["model"].gap_ <= 1e-8 and names["tuned"].gap_ <= 1e-8
    assert names["tuned"].scores_.shape[0] == 5


def test_publish_a_solver(published):
    _, printed = published
    assert "my-idea passes" in printed


def test_guard_ci(published):
    terminal, _ = published
    printed = terminal.follow("Guard")
    assert "3 passed" in printed and "Passed: 2 same." in printed
    cases = json.loads((terminal.folder / "new.json").read_text(encoding="utf-8"))["benchmarks"]
    assert [case["extra_info"]["solver"] for case in cases] == ["my-idea", "my-idea"]

    cases[0]["extra_info"]["passes"] *= 2
    (terminal.folder / "new.json").write_text(json.dumps({"benchmarks": cases}), encoding="utf-8")
    assert "more work" in terminal.run(commands("Guard")[-1], status=1)


def test_teach_that_gradient_descent_needs_scaling_and_a_rate(tmp_path):
    terminal = Terminal(tmp_path)
    terminal.follow("Teach")
    results = terminal.results()
    raw, scaled = (results.ranking(n).set_index("name") for n in (0, 1))
    slow, fast = "gd(learning_rate=0.05)", "gd(learning_rate=2.0)"
    assert raw.at[fast, "status"] != "converged" == scaled.at[fast, "status"]
    assert raw.at[slow, "iterations"] > 10 * raw.at["lbfgs", "iterations"]
    drawn = {line.get_label(): line.get_xydata() for line in results.plot_paths(0).lines}
    assert np.allclose(drawn["lbfgs"][-1], drawn["optimum"][0], atol=0.02)
    assert len(list(results.folder.glob("plots/paths-*.png"))) == 2
