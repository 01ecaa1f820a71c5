"""The versions of the libraries behind each side of a comparison."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from logitbench.results.format import read_run


def read_versions(path: Path) -> dict[str, str]:
    """By package, for a path that `read_cases` has accepted. A baseline has none."""
    if path.is_dir():
        run = read_run(path)
        in_environments = {
            f"{package} in {name}": version
            for name, packages in run.get("environments", {}).items()
            for package, version in packages.items()
        }
        solvers = _by_library(about.get("version") for about in run.get("solvers", {}).values())
        return solvers | run.get("packages", {}) | in_environments
    content = json.loads(path.read_bytes())
    python = content.get("machine_info", {}).get("python_version")
    cases = (case.get("extra_info") or {} for case in content.get("benchmarks", ()))
    return ({"python": python} if python else {}) | _by_library(case.get("version") for case in cases)


def _by_library(versions: Iterable[object]) -> dict[str, str]:
    """A solver gives its version as, for one, `scikit-learn 1.9.1`."""
    parts = (str(version).rpartition(" ") for version in versions if version)
    return {library or "solver": number for library, _, number in parts}


def about_versions(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[str]:
    both = [name for name in old if name in new]
    groups = {
        "Versions that changed": [
            f"{name} {old[name]} -> {new[name]}" for name in both if old[name] != new[name]
        ],
        "Versions on both sides": [f"{name} {old[name]}" for name in both if old[name] == new[name]],
        "Versions on the old side only": [f"{name} {old[name]}" for name in old if name not in new],
        "Versions on the new side only": [f"{name} {new[name]}" for name in new if name not in old],
    }
    return (f"{title}: {', '.join(versions)}." for title, versions in groups.items() if versions)
