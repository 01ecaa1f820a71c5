"""The content of run.json."""

from dataclasses import replace
from datetime import UTC, datetime
from inspect import Parameter
from typing import Any

from logitbench.registry import Registry
from logitbench.runner.messages import Began
from logitbench.suite import Suite


def run_record(
    suite: Suite,
    registry: Registry,
    datasets: dict[str, Any],
    missing: dict[str, str],
    earlier: dict[str, Any],
) -> dict[str, Any]:
    """What is known before anything runs, added to what an `earlier` run into the folder recorded.

    `missing` are the peers that were left out of the suite, each with how to install it.
    """
    resolved = suite.resolved()
    names = list(dict.fromkeys(spec.name for spec in suite.solvers))
    # The rows of earlier solvers stay in the folder, so the suite that it records still lists them.
    others = (_without(entry, names) for entry in earlier.get("suite", {}).get("solvers", []))
    resolved["solvers"] = [*filter(None, others), *resolved["solvers"]]
    return {
        "suite": resolved,
        "suite_yaml": replace(suite, written=resolved).to_yaml(),
        "started": earlier.get("started", datetime.now(UTC).isoformat(timespec="seconds")),
        "datasets": earlier.get("datasets", {}) | datasets,
        "solvers": earlier.get("solvers", {}) | {name: _solver_record(registry, name) for name in names},
        "packages": earlier.get("packages", {}),
        "hosts": earlier.get("hosts", {}),
        "environments": earlier.get("environments", {}),
        "not_installed": {
            name: advice
            for name, advice in (earlier.get("not_installed", {}) | missing).items()
            if name not in names
        },
        "threads": suite.threads,
        "jobs": earlier.get("jobs", 1),
    }


def with_host(run: dict[str, Any], began: Began) -> dict[str, Any]:
    inventory = began.inventory
    versions = {name: facts.version for (name, env), facts in inventory.solvers.items() if not env}
    return run | {
        "solvers": {
            name: solver | {"version": versions[name]} if name in versions else solver
            for name, solver in run["solvers"].items()
        },
        "environments": run["environments"] | began.environments,
        "packages": run["packages"] | inventory.packages,
        "hosts": run["hosts"] | {inventory.host: inventory.machine},
        "jobs": max(run["jobs"], began.jobs),
    }


def _solver_record(registry: Registry, name: str) -> dict[str, Any]:
    defaults = registry.solvers[name].defaults
    return {
        "defaults": {key: value for key, value in defaults.items() if value is not Parameter.empty},
        "role": registry.solvers[name].role,
        "plugin": registry.plugin_of(name).name,
        "from_file": registry.plugin_of(name).is_file,
    }


def _without(entry: str | dict[str, Any], names: list[str]) -> str | dict[str, Any] | None:
    """A member of a suite's `solvers`, less the solvers in `names`."""
    if isinstance(entry, str):
        return None if entry in names else entry
    listed = entry["name"] if isinstance(entry["name"], list) else [entry["name"]]
    left = [name for name in listed if name not in names]
    if left == listed:
        return entry
    return entry | {"name": left} if left else None
