"""The `solvers` of a suite."""

from collections.abc import Iterable
from dataclasses import replace

from logitbench.registry import Registry
from logitbench.suite.document import Item
from logitbench.suite.entries import Entry, option_axes, points
from logitbench.suite.model import SolverSpec


def expand_solvers(entry: Entry, registry: Registry) -> list[SolverSpec]:
    keys = [key for key in entry.fields if key != "name"]
    specs = []
    for item in entry.required("name"):
        with item.blamed():
            solver = registry.solver(str(item.plain()))
        axes = option_axes(entry, keys, solver.defaults, solver.checked_options)
        specs += [SolverSpec(solver.name, options) for options in points(axes)]
    return specs


def narrowed(entries: list[Entry], names: Iterable[str]) -> list[Entry]:
    """The entries of these solvers alone. A solver that the suite does not list runs with its defaults."""
    kept = []
    for name in dict.fromkeys(names):
        item = Item(name, "--solver")
        listed = [entry for entry in entries if name in [n.plain() for n in entry.required("name")]]
        kept += [replace(entry, fields=entry.fields | {"name": item}) for entry in listed]
        kept += [] if listed else [Entry(item, {"name": item})]
    return kept
