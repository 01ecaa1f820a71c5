"""The `solvers` of a suite."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from logitbench.registry import Registry
from logitbench.suite.document import Item, refuse_unknown
from logitbench.suite.entries import Entry, option_axes, points
from logitbench.suite.model import SolverSpec

Threads = Annotated[int, Field(ge=1, le=1024)]
# The keys that the harness reads. A solver that has an option of one of these names gets it instead.
_Word = Annotated[str, Field(min_length=1)]
_HARNESS_KEYS: dict[str, TypeAdapter[Any]] = {
    "defaults": TypeAdapter(bool),
    "dtype": TypeAdapter(Literal["float64", "float32"]),
    "storage": TypeAdapter(Literal["sparse", "dense", "centred"]),
    "threads": TypeAdapter(Threads),
    "env": TypeAdapter(_Word),
    "label": TypeAdapter(_Word),
}


def expand_solvers(entry: Entry, registry: Registry) -> list[SolverSpec]:
    specs = []
    for item in entry.required("name"):
        with item.blamed():
            solver = registry.solver(str(item.plain()))
        declared = solver.defaults
        read = [key for key in entry.fields if key in _HARNESS_KEYS and key not in declared]
        keys = [key for key in entry.fields if key not in ("name", *read)]
        refuse_unknown({key: entry.fields[key] for key in keys}, {**declared, **_HARNESS_KEYS}, "option")
        axes = option_axes(entry, keys, declared, solver.checked_options)
        for chosen in points({key: _harness_axis(entry, key) for key in read}):
            label = chosen.pop("label", "")
            specs += [SolverSpec(solver.name, options, shown_as=label, **chosen) for options in points(axes)]
    return specs


def _harness_axis(entry: Entry, key: str) -> list[Any]:
    items = [item.as_written() if key in ("env", "label") else item for item in entry.axis(key)]
    if key == "label" and len(items) > 1:
        entry.fields[key].fail("label takes one value; to give each setting its own, write an entry for each")
    return [item.read(key, _HARNESS_KEYS[key]) for item in items]


def narrowed(entries: list[Entry], names: Iterable[str]) -> list[Entry]:
    """The entries of these solvers alone. A solver that the suite does not list runs with its defaults."""
    kept = []
    for name in dict.fromkeys(names):
        item = Item(name, "--solver")
        listed = [entry for entry in entries if name in [n.plain() for n in entry.required("name")]]
        kept += [replace(entry, fields=entry.fields | {"name": item}) for entry in listed]
        kept += [] if listed else [Entry(item, {"name": item})]
    return kept
