"""The clients of docs/programs.md."""

import shlex
import shutil
import subprocess

import pytest
from click.testing import CliRunner

import logitbench as lb
from doc_examples import blocks
from logitbench.cli import main
from logitbench.programs import stop_all
from logitbench.registry import Registry

PAGE = "programs.md"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Each example, saved under the name in its first line."""
    for language in ("cpp", "julia", "python", "yaml"):
        [example] = blocks(PAGE, language)
        (tmp_path / example.split()[1]).write_text(example, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    stop_all()


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_the_cpp_client_is_compiled_checked_and_run(folder):
    compilation, *commands = map(shlex.split, blocks(PAGE, "sh")[0].splitlines())
    subprocess.run(compilation, check=True)
    for command in commands:
        done = CliRunner().invoke(main, command[1:])
        assert done.exit_code == 0, done.output
    table = lb.load(folder / "results" / "programs").table
    assert list(table["status"]) == ["converged"] * 2
    assert table["passes"][0] == 2 * table["iterations"][0]


@pytest.mark.skipif(not shutil.which("julia"), reason="needs Julia")
def test_the_julia_client_passes_the_check(folder):
    lb.check_solver(Registry(["programs.py"]).solver("julia-newton"))
