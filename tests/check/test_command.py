import pytest
from click.testing import CliRunner

from logitbench.cli import main

PLUGIN = """
import os
import logitbench as lb

@lb.solver("moody", penalties=("l2",))
def moody(objective, *, mood: str = "well"):
    while mood == "hang" and objective.is_sparse:
        pass
    if mood == "crash" and objective.is_sparse:
        os._exit(7)
    if mood != "well":
        objective = objective.fresh(alpha=objective.alpha / 2)
    w = objective.zeros()
    while True:
        w = w - objective.gradient(w)
        yield w

@lb.hookimpl
def logitbench_solvers():
    return [moody]
"""


@pytest.fixture
def check(tmp_path):
    plugin = tmp_path / "moody.py"
    plugin.write_text(PLUGIN, encoding="utf-8")
    return lambda *arguments: CliRunner().invoke(main, ["check", "--plugin", str(plugin), *arguments])


def test_a_crash_is_a_fault_and_earlier_faults_are_kept(check):
    result = check("moody", "--option", "mood=crash")
    assert result.exit_code == 1
    assert result.output.splitlines() == [
        "moody solves alpha/2 [penalty l2]",
        "moody crashes its process, with exit status 7 [penalty l2, sparse data]",
    ]


def test_a_solver_that_hangs_is_stopped(check):
    result = check("moody", "--option", "mood=hang", "--timeout", "2")
    assert result.exit_code == 1 and "moody hangs: one small problem took over 2 s" in result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["moodie"], "did you mean 'moody'"),
        (["moody", "--option", "mod=1"], "did you mean 'mood'"),
        (["moody", "--option", "mood"], "NAME=VALUE"),
        (["moody", "--option", "mood=["], "could not hold"),
    ],
)
def test_bad_input_exits_with_2(check, arguments, message):
    result = check(*arguments)
    assert result.exit_code == 2 and message in result.output
