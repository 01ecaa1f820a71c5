"""Finds plugins and collects what they offer. A broken plugin costs only itself."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from importlib.metadata import entry_points
from inspect import isfunction
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any

import pluggy

from logitbench.contract import Solver
from logitbench.errors import InputError, unknown_name
from logitbench.hooks import DatasetSource, HookSpec, Metric

GROUP = "logitbench"
BUILTIN = "builtin"
DISABLE_VARIABLE = "LOGITBENCH_DISABLE"
_KINDS: dict[str, Any] = {"solvers": Solver, "datasets": DatasetSource, "metrics": Metric}


@dataclass
class Plugin:
    name: str
    origin: str  # a distribution with its version, or a file's path
    is_file: bool = False
    disabled: bool = False
    faults: list[str] = field(default_factory=list)
    offers: dict[str, list[str]] = field(default_factory=lambda: {kind: [] for kind in _KINDS})


class Registry:
    """The installed plugins, less those in `disabled` or $LOGITBENCH_DISABLE, and the plugins in `files`."""

    def __init__(self, files: Iterable[str | Path] = (), disabled: Iterable[str] = ()) -> None:
        self.solvers: dict[str, Solver] = {}
        self.datasets: dict[str, DatasetSource] = {}
        self.metrics: dict[str, Metric] = {}
        self.plugins: list[Plugin] = []
        self.files = list(dict.fromkeys(map(_resolved, files)))
        self.disabled = {*disabled, *os.environ.get(DISABLE_VARIABLE, "").replace(",", " ").split()}

        # pluggy's own loader hides a duplicate name and stops at the first import error.
        # Ours come first, so that no other plugin can take a built-in name.
        installed = [(point.dist.name, point) for point in entry_points(group=GROUP) if point.dist]
        for package, point in sorted(installed, key=lambda pair: (pair[0] != GROUP, pair[0], pair[1].name)):
            assert point.dist
            self._add(Plugin(point.name, f"{package} {point.dist.version}"), point.load)
        for file in self.files:
            plugin = Plugin(file.name, str(file), is_file=True)
            self._add(plugin, partial(_import_file, file))
            if not plugin.faults and not plugin.disabled and not any(plugin.offers.values()):
                plugin.faults.append(
                    "it offers nothing; mark logitbench_solvers with @lb.hookimpl, and return a list from it"
                )
            if plugin.faults:  # asked for by name, so not something to carry on without
                raise InputError(f"plugin {file}: {'; '.join(plugin.faults)}")

    @property
    def faults(self) -> list[str]:
        return [f"plugin {p.name} ({p.origin}): {fault}" for p in self.plugins for fault in p.faults]

    def solver(self, name: str) -> Solver:
        if name not in self.solvers:
            raise InputError("\n".join([unknown_name("solver", name, self.solvers), *self.faults]))
        return self.solvers[name]

    def plugin_of(self, name: str, kind: str = "solvers") -> Plugin:
        return next(plugin for plugin in self.plugins if name in plugin.offers[kind])

    def default_solvers(self) -> list[str]:
        """What a suite that names no solver runs: the built-ins, and those of plugin files."""
        chosen = (plugin for plugin in self.plugins if plugin.is_file or plugin.name == BUILTIN)
        return [name for plugin in chosen for name in plugin.offers["solvers"]]

    def _add(self, plugin: Plugin, load: Callable[[], object]) -> None:
        twin = next((p for p in self.plugins if p.name == plugin.name and not p.is_file), None)
        self.plugins.append(plugin)
        plugin.disabled = plugin.name in self.disabled
        if plugin.disabled:
            return
        if twin:
            plugin.faults.append(f"its entry-point name is already used by {twin.origin}")
            return
        try:
            offered = _ask(load(), plugin.name)
        except (Exception, SystemExit) as error:
            plugin.faults.append(_described(error, plugin))
            return
        for kind, item in offered:
            known = getattr(self, kind)
            if not isinstance(item, _KINDS[kind]):
                label = getattr(item, "__name__", repr(item))
                plugin.faults.append(f"logitbench_{kind} gave {label}, which lacks @lb.{kind[:-1]}(...)")
            elif item.name in known:
                owner = self.plugin_of(item.name, kind).name
                plugin.faults.append(f"the name {item.name!r} is already used by plugin {owner}")
            else:
                known[item.name] = item
                plugin.offers[kind].append(item.name)


def _ask(module: object, name: str) -> list[tuple[str, Any]]:
    """Call one plugin's hooks. It has a manager to itself, so its faults are known to be its own."""
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(HookSpec)
    manager.register(module, name)
    hooks = {f"{GROUP}_{kind}": kind for kind in _KINDS}
    for attribute in dir(module):
        if attribute.startswith(f"{GROUP}_") and isfunction(getattr(module, attribute)):
            marks = manager.parse_hookimpl_opts(module, attribute)
            if marks is None:
                raise InputError(f"{attribute} is not marked with @lb.hookimpl")
            if attribute not in hooks and not marks["specname"] and not marks["optionalhook"]:
                raise InputError(unknown_name("hook", attribute, hooks))
    manager.check_pending()
    offered = []
    for hook, kind in hooks.items():
        for items in getattr(manager.hook, hook)():
            if not isinstance(items, Iterable):
                raise InputError(f"{hook} must return a list, even of one")
            offered += [(kind, item) for item in items]
    return offered


def _described(error: BaseException, plugin: Plugin) -> str:
    message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == plugin.origin]
    return f"line {lines[-1]}: {message}" if lines else message


def _resolved(file: object) -> Path:
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"a plugin is given as the path of its file, not as a {type(file).__name__}")
    return Path(file).resolve()


def _import_file(file: Path) -> ModuleType:
    # Compiled from the source each time: a .pyc misses an edit of the same size within the same second.
    module = ModuleType(f"logitbench_file_{sha256(bytes(file)).hexdigest()[:12]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), file, "exec"), module.__dict__)
    return module
