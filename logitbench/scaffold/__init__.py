"""Writes a new plugin package from the files in template/."""

import re
from importlib.metadata import version
from pathlib import Path

from logitbench.errors import InputError
from logitbench.registry import Registry

_TEMPLATE = Path(__file__).parent / "template"
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*")
_LONGEST_NAME = 50
_SOLVER_FILE = "src/@module@/__init__.py"
_FILES = {
    "solver.py.in": _SOLVER_FILE,
    "pyproject.toml.in": "pyproject.toml",
    "README.md.in": "README.md",
    "suite.yaml.in": "suite.yaml",
    "test_solver.py.in": "tests/test_solver.py",
    "gitignore.in": ".gitignore",
    "ci.yml.in": ".github/workflows/ci.yml",
}


def write_plugin(folder: Path, registry: Registry) -> Path:
    """Make a package in `folder`, with a solver of the folder's name. Returns the solver's file."""
    name = folder.name
    if not _NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise InputError(
            f"{name!r} cannot name a plugin: start with a letter, and use up to {_LONGEST_NAME} ASCII "
            "letters and digits with - or _ between words, as in heavy-ball"
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists; choose another name")
    identifier = name.lower().replace("-", "_")
    module = f"logitbench_{identifier}"
    # The module must not stand in for our own plugins.
    taken = {*registry.solvers, *(plugin.name for plugin in registry.plugins), "plugins"}
    if identifier in {other.lower().replace("-", "_") for other in taken}:
        raise InputError(f"the name {name!r} is taken by an installed solver or plugin; choose another")
    values = {
        "name": name,
        "module": module,
        "distribution": module.replace("_", "-"),
        "version": version("logitbench"),
    }

    def filled(text: str) -> str:
        return re.sub(r"@(\w+)@", lambda match: values[match[1]], text)

    for source, target in _FILES.items():
        path = folder / filled(target)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(filled((_TEMPLATE / source).read_text(encoding="utf-8")), encoding="utf-8")
    return folder / filled(_SOLVER_FILE)
