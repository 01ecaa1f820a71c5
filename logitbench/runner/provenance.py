"""What a timing depends on besides the problem: the machine, the solver's code and the libraries."""

import os
import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psutil

from logitbench.contract import Solver

HOST_VARIABLE = "LOGITBENCH_HOST"
CORE_PACKAGES = ("logitbench", "numpy", "scipy", "numba")
_CORE_CODE = ("objective", "numerics", "optimum", "trial", "estimator.py", "compiled", "contract.py")
_DISTRIBUTIONS = {"sklearn": "scikit-learn"}
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)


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


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
        "cores": usable_cores(),
        "memory": memory,
        "platform": f"{platform.system()} {platform.machine()}",
        "blas": ", ".join(sorted(blas)),
        "hardware": digest(cpu, platform.machine(), os.cpu_count()),
    }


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
    return {"python": platform.python_version(), **{name: version(name) for name in CORE_PACKAGES}}


def core_digest() -> str:
    """Changes with the code that every solver's time includes, and with the libraries under it."""
    root = Path(__file__).parent.parent
    return digest(core_packages(), [_sources(root / name)[0] for name in _CORE_CODE])


def solver_provenance(solver: Solver, extras: set[str], pickled: bytes) -> tuple[str, dict[str, str]]:
    """A digest of the solver's code, and the versions of the libraries that it may use.

    The code is the solver's whole file or package and the local code that it imports; for a solver that
    was given as an object, also its pickle. `extras` are the modules that any solver requires: to install
    another solver's changes nothing for this one.
    """
    packages = {name: _version(name) or "not installed" for name in solver.requires.values()}
    module = getattr(solver.function, "__module__", None) or "__main__"
    home = None if module == "__main__" else _location(module.partition(".")[0])
    digests, pending, seen = [sha256(pickled).hexdigest()], [home] if home else [], {home}
    while pending:
        code, imports = _sources(pending.pop())
        digests.append(code)
        for name in sorted(imports - {*CORE_PACKAGES, *extras, *sys.stdlib_module_names}):
            place = _location(name)
            if place is None or place in seen:
                continue
            seen.add(place)
            package = _DISTRIBUTIONS.get(name, name)
            if not _is_installed(place):
                pending.append(place)
            elif installed := _version(package):
                packages[package] = installed
    return digest(digests, sorted(packages.items())), packages


@cache
def _version(package: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(package)
    return None


@cache
def _location(module: str) -> Path | None:
    """The file or folder of a top-level module, found without importing it."""
    if not (file := getattr(sys.modules.get(module), "__file__", None)):
        with suppress(ValueError):
            file = (spec := find_spec(module)) and spec.has_location and spec.origin
    if not file:
        return None
    return Path(file).parent if Path(file).name == "__init__.py" else Path(file)


def _is_installed(place: Path) -> bool:
    return "site-packages" in place.parts or place.is_relative_to(sysconfig.get_path("purelib"))


@cache
def _sources(place: Path) -> tuple[str, set[str]]:
    """A digest of the code in a file or package, and the top-level modules that it imports."""
    files: Iterable[Path] = [place] if place.is_file() else sorted(place.rglob("*"))
    code, imports = sha256(), set()
    for file in files:
        if file == place or file.suffix in (".py", ".so", ".pyd"):
            source = file.read_bytes()
            code.update(source)
            for origin, names in _IMPORT.findall(source):
                imports.update(re.findall(r"(?:^|,)\s*(\w+)", (origin or names).decode()))
    return code.hexdigest(), imports
