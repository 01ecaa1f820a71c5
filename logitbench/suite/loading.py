"""From a file, a bundled name or a dict to a checked suite."""

import os
from collections.abc import Iterable, Mapping
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ByteSize, Field, TypeAdapter
from pydantic_core import to_jsonable_python

from logitbench.errors import InputError, unknown_name
from logitbench.registry import Registry
from logitbench.suite.bundled import bundled_suites
from logitbench.suite.datasets import (
    ARRAY_KEYS,
    FIXED_KEYS,
    distinct_datasets,
    expand_datasets,
    with_names_and_files,
)
from logitbench.suite.document import Item, refuse_unknown
from logitbench.suite.entries import Entry, entries_of, folded
from logitbench.suite.model import Suite
from logitbench.suite.penalties import expand_penalties
from logitbench.suite.saved import plugin_advice, relocated
from logitbench.suite.solvers import Threads, expand_solvers, narrowed
from logitbench.suite.yaml_file import read_yaml
from logitbench.tasks.spec import PenaltySpec

MAX_RUNS = 100_000

_Seconds = Annotated[float, Field(gt=0, le=1e6, allow_inf_nan=False)]
_COORDINATE: TypeAdapter[float] = TypeAdapter(Annotated[float, Field(allow_inf_nan=False)])
_SECTIONS = ("datasets", "penalties", "solvers")
_GRIDS = ("fit_intercept", "multiclass", "seed")
_SETTINGS: dict[str, tuple[Any, Any]] = {  # the type and the default
    "fit_intercept": (bool, True),
    "multiclass": (Literal["multinomial", "ovr"], "multinomial"),
    "seed": (Annotated[int, Field(ge=0, lt=2**32)], 0),
    "target_gap": (Annotated[float, Field(gt=0, lt=1)], 1e-6),
    "timeout": (_Seconds, 10.0),
    "warmup_timeout": (_Seconds, 120.0),
    "optimum_timeout": (_Seconds, 60.0),
    "max_iter": (Annotated[int, Field(ge=1)] | None, None),
    "repeats": (Annotated[int, Field(ge=1, le=10_000)], 5),
    "threads": (Threads, 1),
    "memory_limit": (ByteSize | None, None),
    "solver_seeds": (Annotated[int, Field(ge=1, le=1000)], 1),
    "stop_behind": (Annotated[float, Field(ge=3, allow_inf_nan=False)] | None, None),
    "start": (None, None),  # or a list of numbers
}


def load_suite(
    source: str | os.PathLike[str] | Mapping[str, Any],
    registry: Registry,
    *,
    only_solvers: Iterable[str] = (),
) -> Suite:
    """Check a suite and expand its grids. `only_solvers`, if any, take the place of the suite's own."""
    if isinstance(source, Mapping):
        root, name, folder = Item(source, "suite"), "suite", Path.cwd()
    else:
        path = _find(source)
        root, name, folder = read_yaml(path), path.stem, path.parent
    if not root.is_mapping:
        root.fail("a suite is a YAML mapping with the key `datasets`; for a data file, give --target COLUMN")
    given = root.fields()
    refuse_unknown(given, ["name", *_SECTIONS, *_SETTINGS])
    if "datasets" not in given or given["datasets"].value is None:
        root.fail("the suite has no `datasets`")
    everyone = [Item(solver, f"{root.place} (no `solvers` given)") for solver in registry.default_solvers()]
    defaults = {"name": name, "penalties": "l2", "solvers": everyone}
    defaults |= {key: default for key, (_, default) in _SETTINGS.items()}
    if "solvers" in given and given["solvers"].value is None:
        del given["solvers"]
    if not (everyone or only_solvers or "solvers" in given):
        root.fail("the suite has no `solvers`, and the built-in ones are disabled")
    fields = {key: Item(value, root.place) for key, value in defaults.items()} | given
    try:
        return _expanded(fields, folder, registry, list(only_solvers))
    except InputError as error:
        raise InputError(f"{error}{plugin_advice(folder, registry)}") from None


def _find(source: str | os.PathLike[str]) -> Path:
    path, bundled = Path(os.path.expanduser(source)), bundled_suites()
    if os.path.exists(path) and not (path.is_dir() and str(source) in bundled):
        return path
    if str(source) in bundled:
        return bundled[str(source)]
    raise InputError(
        f"there is no file {str(source)!r}, and it is an {unknown_name('suite', path.stem, bundled)}"
    )


def _expanded(fields: dict[str, Item], folder: Path, registry: Registry, only_solvers: list[str]) -> Suite:
    for key in ("datasets", "penalties") if only_solvers else _SECTIONS:
        _refuse_huge({key: fields[key].count}, fields)
    datasets = entries_of(fields["datasets"], "name", FIXED_KEYS)
    penalties = entries_of(fields["penalties"], "penalty")
    solvers = entries_of(fields["solvers"], "name")
    if only_solvers:
        solvers = narrowed(solvers, only_solvers)
    sections = dict(zip(_SECTIONS, (datasets, penalties, solvers), strict=True))
    sizes = {key: sum(entry.size for entry in entries) for key, entries in sections.items()}
    own = [
        entries_of(entry.fields["penalties"], "penalty") for entry in datasets if "penalties" in entry.fields
    ]
    sizes["penalties"] = max(sum(entry.size for entry in entries) for entries in [penalties, *own])
    sizes |= {key: fields[key].count for key in _GRIDS}
    _refuse_huge(sizes, fields)

    sections["datasets"] = datasets = [
        with_names_and_files(relocated(entry, folder), folder) for entry in datasets
    ]
    name = _name(fields["name"])
    settings = {key: _setting(key, fields[key]) for key in _SETTINGS}
    specs = distinct_datasets(
        [(entry, spec) for entry in datasets for spec in expand_datasets(entry, registry)]
    )
    return Suite(
        name,
        [spec for _, spec in specs],
        _penalties(penalties),
        {
            spec.label: _penalties(entries_of(entry.fields["penalties"], "penalty"))
            for entry, spec in specs
            if "penalties" in entry.fields
        },
        list({spec.label: spec for entry in solvers for spec in expand_solvers(entry, registry)}.values()),
        **settings,
        written={
            "name": name,
            **{key: [_written(entry) for entry in entries] for key, entries in sections.items()},
            **{
                key: folded(list(value)) if isinstance(value, list | tuple) else value
                for key, value in settings.items()
            },
        },
    )


def _penalties(entries: list[Entry]) -> list[PenaltySpec]:
    specs: dict[str, PenaltySpec] = {}
    for entry in entries:
        for spec in expand_penalties(entry):
            if specs.setdefault(spec.label, spec).path != spec.path:
                entry.item.fail(f"two different paths would both be called {spec.label!r}; keep one of them")
    return list(specs.values())


def _refuse_huge(sizes: dict[str, int], fields: dict[str, Item]) -> None:
    runs = prod(sizes.values())
    if runs > MAX_RUNS:
        factors = " x ".join(f"{size:,} {key}" for key, size in sizes.items() if size > 1)
        largest = fields[max(sizes, key=sizes.__getitem__)]
        largest.fail(f"the grid has {runs:,} runs ({factors}); the limit is {MAX_RUNS:,}")


def _name(item: Item) -> str:
    if item.is_list or item.is_mapping or item.value is None or not str(item.value).strip():
        item.fail(f"name is {item.plain()!r}: it should be a word or a few")
    return item.text or str(item.value)


def _setting(key: str, item: Item) -> Any:
    kind = TypeAdapter(_SETTINGS[key][0])
    if key in _GRIDS:
        values = list(dict.fromkeys(choice.read(key, kind) for choice in item.choices()))
        return sorted(values) if key == "multiclass" else values  # of two-class twins, the first is kept
    if key == "start" and item.value is not None:
        return tuple(choice.read(key, _COORDINATE) for choice in item.choices()) if item.count else None
    if item.count > 1:
        item.fail(f"{key} takes one value; of the settings, only {', '.join(_GRIDS)} make a grid")
    value = item.choices()[0].read(key, kind)
    if key == "memory_limit" and value is not None:
        if value < 1e6:
            item.fail(f"memory_limit is {int(value)} bytes; give a unit, as in 4GB")
        return int(value)
    return value


def _written(entry: Entry) -> Any:
    """The entry as JSON types, without any arrays."""
    values = {
        key: item.plain() if key in entry.fixed else folded([choice.plain() for choice in item.choices()])
        for key, item in entry.fields.items()
        if key not in ARRAY_KEYS or key not in entry.fixed
    }
    values = to_jsonable_python(values, fallback=str)
    if len(entry.fields) == 1 and isinstance(bare := values.get("name", values.get("penalty")), str):
        return bare
    return values
