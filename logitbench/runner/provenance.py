"""What a timing depends on besides the problem: the machine, the solver's code and the libraries."""

import ast
import os
import platform
import re
import subprocess
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

import psutil

from logitbench.contract import Solver

HOST_VARIABLE = "LOGITBENCH_HOST"
_CORE_PACKAGES = {name: name for name in ("logitbench", "numpy", "scipy", "numba")} | {
    "sklearn": "scikit-learn"
}
_CORE_CODE = (
    "kernels",
    "problem",
    "methods",
    "auto",
    "certificate",
    "optimum",
    "tasks",
    "trial",
    "estimator",
    "contract",
    "programs",
)
_CODE_SUFFIXES = (".py", ".so", ".pyd")


def digest(*values: object) -> str:
    return sha256(ascii(values).encode()).hexdigest()[:12]


def host_name() -> str:
    return os.environ.get(HOST_VARIABLE) or platform.node()


def usable_memory() -> int:
    """The machine's, or a container's share of it."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        return min(total, int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return total


def describe_machine() -> dict[str, Any]:
    from threadpoolctl import threadpool_info

    cpu, memory = _cpu_name(), usable_memory()
    blas = {
        f"{pool['internal_api']} {pool['version']}"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return {
        "cpu": cpu,
        "cores": os.cpu_count(),
        "memory": memory,
        "platform": f"{platform.system()} {platform.machine()}",
        "blas": ", ".join(sorted(blas)) or _blas_at_build(),
        "hardware": digest(cpu, platform.machine(), os.cpu_count()),
    }


def _blas_at_build() -> str:
    """For a BLAS that threadpoolctl cannot see, such as Apple's Accelerate."""
    import numpy as np

    return np.show_config(mode="dicts")["Build Dependencies"]["blas"]["name"]


def _cpu_name() -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        if sys.platform == "darwin":
            return subprocess.check_output(
                ["sysctl", "-n", "machdep.cpu.brand_string"], encoding="utf-8"
            ).strip()
        listing = Path("/proc/cpuinfo").read_text(encoding="utf-8")
        if named := re.search(r"^(?:model name|CPU part)\s*: (.+)", listing, re.MULTILINE):
            return named[1]
    return platform.processor() or platform.machine()


def core_packages() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _CORE_PACKAGES.values()}}


def core_digest() -> str:
    """Changes with the code that every solver's time includes, and with the libraries under it."""
    root = Path(__file__).parent.parent
    return digest(core_packages(), [_code_digest(root / name) for name in _CORE_CODE])


def solver_provenance(solver: Solver, extras: set[str], pickled: bytes) -> tuple[str, dict[str, str]]:
    """A digest of the solver's code, and the versions of the libraries that this imports.

    The code is the solver's whole file or package and the local code that it imports; for a solver that was
    given as an object, also its pickle. `extras` are the modules that any solver requires: to install
    another solver's changes nothing for this one.
    """
    packages = {name: _version(name) or "not installed" for name in solver.requires.values()}
    own = getattr(solver.function, "__module__", None) or "__main__"
    code, pending, seen = {sha256(pickled).hexdigest()}, [own], {own}
    ignored = {"__main__", *_CORE_PACKAGES, *extras, *sys.stdlib_module_names}
    while pending:
        top, *inner = pending.pop().split(".")
        if top in ignored or not (home := _location(top)):
            continue
        if _is_installed(home) and top != own.partition(".")[0]:
            packages |= _versions_behind(top)
            continue
        code.add(_code_digest(home))
        pending += _imports(home, *inner) - seen
        seen.update(pending)
    return digest(sorted(code), sorted(packages.items())), packages


def _version(package: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(package)
    return None


@cache
def _versions_behind(module: str) -> dict[str, str]:
    names = [module] if _version(module) else packages_distributions().get(module, [])  # the latter is slow
    return {name: version(name) for name in names}


@cache
def _location(module: str) -> Path | None:
    """The file or folder of a top-level module, found without importing it."""
    if file := getattr(sys.modules.get(module), "__file__", None):
        return Path(file).parent if Path(file).name == "__init__.py" else Path(file)
    with suppress(ValueError):
        if spec := find_spec(module):
            return Path(next(iter(spec.submodule_search_locations or [spec.origin or module])))
    return None


def _is_installed(place: Path) -> bool:
    return "site-packages" in place.parts or place.is_relative_to(sysconfig.get_path("purelib"))


@cache
def _code_digest(place: Path) -> str:
    files = [place] if place.is_file() else sorted(f for f in place.rglob("*") if f.suffix in _CODE_SUFFIXES)
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cache
def _imports(home: Path, *inner: str) -> set[str]:
    """The dotted names that a module of the package `home` imports, anywhere in its source."""
    module = home.joinpath(*inner)
    file = module / "__init__.py" if module.is_dir() else module.with_suffix(".py")
    names: set[str] = set()
    with suppress(OSError, SyntaxError, ImportError):  # it may be an attribute, or compiled
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = ".".join(file.parent.relative_to(home.parent).parts)
                origin = resolve_name("." * node.level + (node.module or ""), package)
                names.update([origin, *(f"{origin}.{alias.name}" for alias in node.names)])
    return names
