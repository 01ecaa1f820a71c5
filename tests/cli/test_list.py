import subprocess
import sys

import pytest
from click.testing import CliRunner

from logitbench.cli import main
from logitbench.registry import Registry
from logitbench.suite import bundled_suites

PLUGIN = '''
import logitbench as lb

@lb.solver("walk", penalties=("l1",), sparse=False, requires={"no_such_module_here": "boots"})
def walk(objective, *, depth: int, stride: float = 0.5, rest: bool = False):
    """Goes \\x1b[2J nowhere."""
    yield objective.zeros()

@lb.hookimpl
def logitbench_solvers():
    return [walk]
'''


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), env={"COLUMNS": "80"})


def test_everything_is_listed_within_80_columns():
    lines = invoke("list").stdout.splitlines()
    names = {line.split()[0] for line in lines if line.startswith("  ") and line[2] != " "}
    registry = Registry()
    assert names >= {*registry.solvers, *registry.datasets, *registry.metrics, *bundled_suites()}
    assert names >= {"lbfgs", "sklearn-saga", "synthetic", "roc_auc", "breast_cancer", "builtin", "peers"}
    assert max(map(len, lines)) <= 80


def test_a_solver_shows_its_abilities_options_and_needs(tmp_path):
    (tmp_path / "walk.py").write_text(PLUGIN, encoding="utf-8")
    shown = " ".join(invoke("list", "--plugin", tmp_path / "walk.py").stdout.split())
    assert (
        r"walk Goes \x1b[2J nowhere. l1; multinomial, weights, intercept "
        "options: depth, stride=0.5, rest=false Not installed: pip install boots"
    ) in shown


def test_a_plugin_can_be_disabled():
    shown = invoke("list", "--disable", "peers").stdout
    assert "sklearn-saga" not in shown
    assert ": disabled" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lsit"], "did you mean 'list'?"),
        (["list", "--disable", "pears"], "did you mean 'peers'?"),
        (["list", "--plugin", "nowhere.py"], "does not exist"),
    ],
)
def test_a_bad_command_line_names_the_cause(arguments, message):
    done = invoke(*arguments)
    assert done.exit_code == 2
    assert message in done.stderr


def test_help_describes_each_command_in_full():
    listed = invoke("--help").stdout.partition("Commands:\n")[2].splitlines()
    commands = ["run", "data", "list", "report", "compare", "check", "new-plugin", "compile"]
    assert [line.split()[0] for line in listed] == commands
    assert not [line for line in listed if line.endswith("...")]


@pytest.mark.parametrize(
    ("argument", "also_unwanted"), [("--help", {"numpy", "numba", "pydantic"}), ("list", set())]
)
def test_nothing_heavy_is_imported(argument, also_unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "logitbench", argument]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"pandas", "matplotlib", "sklearn", "pyarrow", "skglm", "glum", *also_unwanted}
