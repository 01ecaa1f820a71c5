"""Plugins that are not installed, packed so that a worker on any host can load them."""

import pickle
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from logitbench.contract import Solver
from logitbench.errors import InputError
from logitbench.hooks import hookimpl
from logitbench.registry import Plugin, Registry

OBJECTS = "(Python objects)"


def add_solvers(registry: Registry, solvers: Sequence[Solver]) -> None:
    """Register solvers that the caller holds as objects, as if they came from a plugin file."""
    new = [solver for solver in solvers if registry.solvers.get(solver.name) is not solver]
    if not new:
        return

    @hookimpl
    def logitbench_solvers() -> list[Solver]:
        return list({id(solver): solver for solver in new}.values())

    plugin = Plugin(OBJECTS, OBJECTS, is_file=True)
    registry._add(plugin, lambda: SimpleNamespace(logitbench_solvers=logitbench_solvers))
    if plugin.faults:
        raise InputError("; ".join(plugin.faults))


class PluginBundle(NamedTuple):
    """A snapshot: editing a file during a run does not change what is measured."""

    files: dict[str, bytes]
    objects: dict[str, bytes]
    disabled: frozenset[str]

    @classmethod
    def of(cls, registry: Registry, used: Iterable[str]) -> "PluginBundle":
        objects = [name for name in used if registry.plugin_of(name).name == OBJECTS]
        return cls(
            {str(file): file.read_bytes() for file in registry.files},
            {name: pickled(registry.solvers[name], f"solver {name!r}") for name in objects},
            frozenset(registry.disabled),
        )

    def load(self, scratch: Path) -> Registry:
        files = [
            _on_disk(Path(name), source, scratch / str(i))
            for i, (name, source) in enumerate(self.files.items())
        ]
        registry = Registry(files, self.disabled)
        add_solvers(registry, [pickle.loads(solver) for solver in self.objects.values()])
        return registry


def pickled(value: object, what: str) -> bytes:
    import cloudpickle

    try:
        return cloudpickle.dumps(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"{what} cannot be sent to a worker process: {error}") from None


def _on_disk(original: Path, source: bytes, folder: Path) -> Path:
    """The file itself if this host has it unchanged, so that it keeps its neighbours; or else a copy."""
    with suppress(OSError):
        if original.read_bytes() == source:
            return original
    folder.mkdir(parents=True, exist_ok=True)
    copy = folder / original.name
    copy.write_bytes(source)
    return copy
