"""Where a program is found, and the interpreter of a named Python environment."""

import os
import re
import shutil
import sys
from pathlib import Path


def environment_variable(name: str) -> str:
    """The variable that holds the interpreter of the environment `name`."""
    return "LOGITBENCH_ENV_" + re.sub(r"[^A-Z0-9]", "_", name.upper())


def find_python(name: str) -> str | None:
    """The interpreter that the variable names, or else that of envs/NAME inside this environment."""
    if given := os.environ.get(environment_variable(name)):
        return shutil.which(given)
    scripts = Path(sys.prefix, "envs", name, "Scripts" if sys.platform == "win32" else "bin")
    return shutil.which("python", path=scripts)


def find_beside(python: str, program: str) -> str | None:
    return shutil.which(program, path=Path(python).parent)


def find_program(program: str) -> str | None:
    """Looks beside this interpreter first, since its environment need not have been activated."""
    return find_beside(sys.executable, program) or shutil.which(program)
