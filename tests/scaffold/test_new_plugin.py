"""What `new-plugin` writes. tests/test_readme.py checks its solver and runs its tests."""

import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

from logitbench.cli import main
from logitbench.registry import Registry
from logitbench.suite import load_suite


def new_plugin(folder):
    return CliRunner().invoke(main, ["new-plugin", str(folder)])


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work") / "my-idea"
    assert new_plugin(folder).exit_code == 0
    return folder


@pytest.fixture(scope="module")
def python_m(package, tmp_path_factory):
    """Runs `python -m` in the package's folder, where it has been installed with pip."""
    prefix = tmp_path_factory.mktemp("prefix")
    environment = dict(os.environ)

    def run(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        done = subprocess.run(command, cwd=package, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check", "--no-cache-dir"]
    run("pip", "install", *offline, "--prefix", prefix, ".[test]")
    (installed,) = prefix.rglob("*.dist-info")
    environment["PYTHONPATH"] = str(installed.parent)
    return run


def test_it_shows_in_list(python_m):
    shown = " ".join(python_m("logitbench", "list").split())
    assert "my-idea Proximal gradient descent" in shown
    assert "my-idea logitbench-my-idea 0.1.0: 1 solver" in shown


def test_its_workflow_compares_the_base_with_the_change(package):
    workflow = YAML(typ="safe").load(package / ".github" / "workflows" / "ci.yml")
    commands = "\n".join(step.get("run", "") for step in workflow["jobs"]["test"]["steps"])
    assert "logitbench compare ../old.json ../new.json --markdown" in commands


@pytest.mark.parametrize("name", ["null", "class", "Heavy_Ball2"])
def test_a_name_that_means_something_in_yaml_or_python_stays_a_name(tmp_path, name):
    assert new_plugin(tmp_path / name).exit_code == 0
    (source,) = (tmp_path / name).glob("src/*/__init__.py")
    suite = load_suite(tmp_path / name / "suite.yaml", Registry([source]))
    assert (suite.name, suite.solvers[0].name) == (name, name)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("2fast", "cannot name a plugin"),
        ("my idea", "cannot name a plugin"),
        ("x" * 51, "cannot name a plugin"),
        ("Sklearn_SAGA", "is taken"),
        ("peers", "is taken"),
        ("plugins", "is taken"),
    ],
)
def test_a_bad_name_writes_nothing(tmp_path, name, message):
    done = new_plugin(tmp_path / name)
    assert (done.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert message in done.stderr


def test_nothing_is_overwritten(tmp_path):
    readme = tmp_path / "mine" / "README.md"
    readme.parent.mkdir()
    readme.write_text("my words")
    done = new_plugin(readme.parent)
    assert (done.exit_code, readme.read_text()) == (2, "my words")
    assert "already exists" in done.stderr
