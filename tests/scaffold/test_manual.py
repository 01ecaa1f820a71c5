"""The examples of docs/plugins.md and the tables of docs/peers.md."""

import re
import shlex
import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner

import logitbench as lb
from doc_examples import ROOT, blocks
from logitbench.check import check
from logitbench.cli import main
from logitbench.contract import PENALTIES, Abilities
from logitbench.registry import Registry
from logitbench_plugins.peers import logitbench_solvers
from problems import small_problem

PAGE = "plugins.md"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Each example, saved under the name in its first line."""
    for example in [*blocks(PAGE, "python"), *blocks(PAGE, "yaml")]:
        (tmp_path / example.split()[1]).write_text(example, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_commands(index):
    printed = ""
    for line in blocks(PAGE, "sh")[index].splitlines():
        done = CliRunner().invoke(main, shlex.split(line)[1:])
        assert done.exit_code == 0, done.output
        printed += done.stdout
    return printed


def table(page, heading):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    section = text.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return [row.split(" | ") for row in re.findall(r"^\| (.*) \|$", section, flags=re.MULTILINE)[1:]]


def test_one_file_is_checked_run_and_reported(folder):
    assert "heavy-ball passes" in run_commands(0)
    run = folder / "results" / "momentum"
    assert list(lb.load(run).table["status"]) == ["converged"] * 8
    assert "heavy-ball" in (run / "tables" / "summary.tex").read_text(encoding="utf-8")
    assert (run / "plots" / "profiles.pdf").exists()


def test_the_data_set_and_the_metric(folder):
    run_commands(1)
    near, far = lb.load(folder / "results" / "blobs").table["test_brier"]
    assert 0 < far < near < 0.5


def test_a_plugin_is_disabled(folder):
    shown = run_commands(2)
    assert "my-box" in shown
    assert "sklearn-lbfgs" not in shown


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("name", "accepted"), [("my-cg", 32), ("my-box", 16), ("my-path", 16)])
def test_the_adapters_pass_the_check(folder, name, accepted):
    findings = check(Registry(["foreign.py", "own_path.py"]).solver(name), {})
    assert (findings.faults, findings.passed) == ({}, accepted)


def test_the_pytest_example_passes(folder):
    done = subprocess.run([sys.executable, "-m", "pytest", "test_svrg.py"], capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout


def test_the_fault_is_the_one_that_is_given(folder):
    file = folder / "svrg.py"
    file.write_text(file.read_text().replace("objective.rng.choice", "np.random.choice"))
    assert str(check(Registry([file]).solver("svrg"), {})) == blocks(PAGE, "text")[0].strip()


def test_the_entry_point_is_that_of_a_new_plugin(folder):
    assert CliRunner().invoke(main, ["new-plugin", "my-idea"]).exit_code == 0
    written = tomllib.loads((folder / "my-idea" / "pyproject.toml").read_text())["project"]
    assert written["entry-points"] == tomllib.loads(blocks(PAGE, "toml")[0])["project"]["entry-points"]


def test_the_objective_has_what_the_table_names():
    cells = [row[0] for row in table(PAGE, "What a solver is given")]
    second_table = cells.index("in `lb.numerics`")
    for owner, rows in [
        (small_problem("l2"), cells[:second_table]),
        (lb.numerics, cells[second_table + 1 :]),
    ]:
        names = re.findall(r"`(\w+)", " ".join(rows))
        assert len(names) > 10
        assert [name for name in names if not hasattr(owner, name)] == []


def test_every_function_of_numerics_is_described():
    named = re.findall(r"`(\w+)", " ".join(row[0] for row in table(PAGE, "What a solver is given")))
    assert set(lb.numerics.__all__) - set(named) == {"Array", "Indices", "Point"}  # types, for annotations


def test_every_ability_is_described():
    names = {name for row in table(PAGE, "Abilities") for name in re.findall(r"`(\w+)", row[0])}
    assert names == set(Abilities.__annotations__)


def test_the_peers_take_what_their_table_says():
    said = {
        name: (PENALTIES if penalties == "all" else tuple(penalties.split(", ")), *(c != "no" for c in able))
        for names, penalties, *able in table("peers.md", "What each takes")
        for name in re.findall("`(.*?)`", names)
    }
    assert said == {
        peer.name: (peer.penalties, peer.sparse, peer.multinomial, peer.weights, peer.intercept)
        for peer in logitbench_solvers()
    }
