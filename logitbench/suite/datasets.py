"""The `datasets` of a suite."""

import os
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from inspect import Parameter
from pathlib import Path
from types import NoneType
from typing import Any

from pydantic import ValidationError

from logitbench.datasets import LIST_VALUED, DatasetSpec
from logitbench.errors import unknown_name
from logitbench.hooks import Data
from logitbench.options import checked_options, declared_options
from logitbench.registry import Registry
from logitbench.suite.document import Item, refuse_unknown
from logitbench.suite.entries import Entry, option_axes, points

DATA_VARIABLE = "LOGITBENCH_DATA"
PATH_KEYS = ("path", "test_path")
ARRAY_KEYS = ("X", "y", "sample_weight", "feature_names")
FIXED_KEYS = {*LIST_VALUED, *ARRAY_KEYS, "penalties"}
_SPEC_KEYS = [key for key in DatasetSpec.model_fields if key not in ("data", "options")]
# The keys that hold text, each with the types that mean something else there, such as a column's number.
_TEXT_KEYS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(LIST_VALUED, (int,)),
    **dict.fromkeys(("target", "weight"), (int, NoneType)),
    **dict.fromkeys(("name", "sheet", "member", "test_member", *PATH_KEYS), (NoneType,)),
    "missing": (),
}


def with_names_and_files(entry: Entry, folder: Path) -> Entry:
    """The entry with its names as they were typed, and each of its paths made whole."""
    fields = {
        key: item.as_written(*_TEXT_KEYS[key]) if key in _TEXT_KEYS else item
        for key, item in entry.fields.items()
    }
    for key in fields.keys() & PATH_KEYS:
        found = [Item(str(_find(item, folder)), item.place) for item in fields[key].choices()]
        fields[key] = Item(found, fields[key].place)
    return Entry(entry.item, fields, entry.fixed)


def _find(item: Item, folder: Path) -> Path:
    if not isinstance(item.value, str | os.PathLike):
        item.fail(f"a path is text, not {item.plain()!r}")
    written = os.path.expanduser(item.value)
    folders = [folder, Path(shared)] if (shared := os.environ.get(DATA_VARIABLE)) else [folder]
    # macOS stores an accent apart from its letter, and a file or a suite may have come from there.
    spellings = [written, *(unicodedata.normalize(form, written) for form in ("NFC", "NFD"))]
    candidates = (Path(place, spelling).absolute() for place in folders for spelling in spellings)
    path = next(filter(os.path.isfile, candidates), None)
    if path is None:
        tried = dict.fromkeys(Path(place, written).absolute() for place in folders)
        hint = "" if len(folders) > 1 or os.path.isabs(written) else f"; ${DATA_VARIABLE} is not set"
        item.fail(f"there is no file {written!r}: looked for {' and '.join(map(str, tried))}{hint}")
    return path.parent.resolve() / path.name  # a link keeps its name, which tells the format


def expand_datasets(entry: Entry, registry: Registry) -> list[DatasetSpec]:
    entry = replace(entry, fields={key: item for key, item in entry.fields.items() if key != "penalties"})
    axes = {key: [item.plain() for item in entry.axis(key)] for key in entry.fields if key in _SPEC_KEYS}
    if entry.fields.keys() & {"X", "y"}:
        data = _arrays(entry)
        return [_spec(entry, data=data, **point) for point in points(axes)]
    if "path" in entry.fields:
        refuse_unknown(entry.fields, _SPEC_KEYS)
        return [_spec(entry, **point) for point in points(axes)]
    if "name" not in entry.fields:
        refuse_unknown(entry.fields, _SPEC_KEYS)
        entry.item.fail("a data set needs a name or a path")
    specs = []
    for item in entry.axis("name"):
        options = _source_options(entry, item, registry)
        for point in points(axes | {"name": [item.plain()]}):
            specs += [_spec(entry, options=chosen, **point) for chosen in points(options)]
    return specs


def _arrays(entry: Entry) -> Data:
    refuse_unknown(entry.fields, [*_SPEC_KEYS, *ARRAY_KEYS])
    if "X" not in entry.fields or not entry.fields.keys() & {"y", "target"}:
        entry.item.fail("data in memory needs X, and y or a target column")
    arrays = {key: item.value for key, item in entry.fields.items() if key in ARRAY_KEYS}
    if isinstance(arrays["X"], list) and any(isinstance(row, Item) for row in arrays["X"]):
        entry.item.fail("X and y are for suites made in Python; in a file, give a path")
    return Data(**{"y": None, **arrays})


def _source_options(entry: Entry, name: Item, registry: Registry) -> dict[str, list[Any]]:
    source = registry.datasets.get(str(name.plain()))
    if source is None:
        hint = [f"For a file, write {{path: {name.plain()}}}."] if "." in str(name.plain()) else []
        name.fail(
            "\n".join([unknown_name("data set", name.plain(), registry.datasets), *hint, *registry.faults])
        )
    defaults = {key: parameter.default for key, parameter in declared_options(source.function).items()}
    refuse_unknown(entry.fields, [*_SPEC_KEYS, *defaults])
    seed = {"seed": 0} if defaults.get("seed") is Parameter.empty else {}  # the suite's will stand in

    def check(options: Mapping[str, Any]) -> dict[str, Any]:
        return checked_options(source.function, {**seed, **options})

    return option_axes(entry, sorted(entry.fields.keys() - _SPEC_KEYS), defaults, check)


def _spec(entry: Entry, /, **values: Any) -> DatasetSpec:
    try:
        return DatasetSpec(**values)
    except ValidationError as error:
        fault = error.errors()[-1]
        if not fault["loc"]:
            entry.item.fail(fault["msg"].removeprefix("Value error, "))
        key = str(fault["loc"][0])
        entry.fields[key].fail(f"{key} is {values[key]!r}: {fault['msg'].removeprefix('Value error, ')}")


def distinct_datasets(specs: list[tuple[Entry, DatasetSpec]]) -> list[tuple[Entry, DatasetSpec]]:
    """Each data set once, under a label of its own. Nameless files that would share one show their folder."""
    distinct = {(s.label, s.path, s.test_path, _identity(entry, s.data)): (entry, s) for entry, s in specs}
    uses = Counter(label for label, *_ in distinct)
    labelled: dict[str, tuple[Entry, DatasetSpec]] = {}
    for (label, *_), (entry, spec) in distinct.items():
        if uses[label] > 1 and spec.path and not spec.name:
            spec = spec.model_copy(update={"name": f"{spec.path.parent.name}/{spec.path.name}"})
        if spec.label in labelled:
            entry.item.fail(f"two different data sets are called {spec.label!r}; give each its own name")
        labelled[spec.label] = entry, spec
    return list(labelled.values())


def _identity(entry: Entry, data: Data | None) -> tuple[object, ...]:
    own = repr(entry.fields["penalties"].plain()) if "penalties" in entry.fields else None
    return (own,) if data is None else (own, id(data.X), id(data.y), id(data.sample_weight))
