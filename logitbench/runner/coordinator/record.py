"""The content of run.json."""

from dataclasses import replace
from datetime import UTC, datetime
from inspect import Parameter
from typing import Any

from logitbench.registry import Registry
from logitbench.runner.messages import Inventory
from logitbench.suite import Suite


def run_record(
    suite: Suite, registry: Registry, datasets: dict[str, Any], earlier: dict[str, Any]
) -> dict[str, Any]:
    """What is known before anything runs, added to what an `earlier` run into the folder recorded."""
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
        "threads": suite.threads,
        "jobs": earlier.get("jobs", 1),
    }


def with_host(run: dict[str, Any], inventory: Inventory, jobs: int) -> dict[str, Any]:
    return run | {
        "packages": run["packages"] | inventory.packages,
        "hosts": run["hosts"] | {inventory.host: inventory.machine},
        "jobs": max(run["jobs"], jobs),
    }


def _solver_record(registry: Registry, name: str) -> dict[str, Any]:
    defaults = registry.solvers[name].defaults
    return {
        "defaults": {key: value for key, value in defaults.items() if value is not Parameter.empty},
        "plugin": registry.plugin_of(name).name,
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
