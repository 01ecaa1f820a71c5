"""The ways in: a spec, or a path with a spec's keys."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from logitbench.datasets.arrays import Arrays
from logitbench.datasets.dataset import Dataset
from logitbench.datasets.formats.readers import read_files
from logitbench.datasets.from_arrays import from_arrays
from logitbench.datasets.spec import DatasetSpec, checked_spec
from logitbench.errors import InputError, unknown_name
from logitbench.hooks import Data, DatasetSource
from logitbench.options import checked_options, declared_options


def load_dataset(
    spec: DatasetSpec, sources: Mapping[str, DatasetSource], seed: int, progress: bool = False
) -> Dataset:
    """Read, split and encode. `seed` chooses the test rows, and is the default seed of a generator."""
    train: Any
    data = spec.data
    if spec.is_named_source:
        made = _call_source(spec, sources, seed)
        if isinstance(made, Data):
            data = made
        else:
            spec = _with_files(spec, made)
    with ExitStack() as open_files:  # kept open to the end, to find the line of a bad value
        if data is None:
            train, test = read_files(spec, open_files, progress)
        else:
            train, test = _in_memory(data, spec), None
        if isinstance(train, Arrays):
            return from_arrays(train, test, spec, seed)
        from logitbench.datasets.from_table import from_table

        return from_table(train, test, spec, seed)


def read_data(path: str | Path, *, seed: int = 0, **keys: Any) -> Dataset:
    """Read a file just as a suite would. `keys` are those of a suite's data set, such as `target`."""
    return load_dataset(spec_for_file(path, **keys), {}, seed)


def read_table(path: str | Path, **keys: Any) -> tuple[Any, Any]:
    """Read a table for a pipeline that begins with `TableEncoder`. `keys` are those of `read_data`.

    Returns a DataFrame of the columns that would be used, not yet encoded, and a Series of the labels. They
    have every row that has a label.
    """
    from logitbench.datasets.from_table import frame_and_labels

    spec = spec_for_file(path, **keys)
    with ExitStack() as open_files:
        table, _ = read_files(spec.model_copy(update={"test_path": None}), open_files, progress=False)
        if isinstance(table, Arrays):
            raise InputError(f"{path} holds a matrix and not a table; use read_data")
        return frame_and_labels(table, spec)


def spec_for_file(path: str | Path, **keys: Any) -> DatasetSpec:
    known = [key for key in DatasetSpec.model_fields if key not in ("data", "options")]
    if unknown := [key for key in keys if key not in known]:
        raise InputError(unknown_name("key", unknown[0], known))
    return checked_spec(path=Path(path), **keys)


def _call_source(
    spec: DatasetSpec, sources: Mapping[str, DatasetSource], seed: int
) -> Data | Mapping[str, Any]:
    if spec.title not in sources:
        raise InputError(unknown_name("data set", spec.title, sources))
    function = sources[spec.title].function
    defaults = {"seed": seed} if "seed" in declared_options(function) else {}
    try:
        data = function(**checked_options(function, {**defaults, **spec.options}))
    except (InputError, MemoryError) as error:
        raise InputError(f"data set {spec.title!r}: {error}") from None
    if not isinstance(data, Data) and not (isinstance(data, Mapping) and "path" in data):
        raise InputError(f"data set {spec.title!r} returned a {type(data).__name__}, not lb.Data")
    return data


def _with_files(spec: DatasetSpec, source_keys: Mapping[str, Any]) -> DatasetSpec:
    """For a source that names its files. The suite's keys win over the source's, or add to its `drop`."""
    if "target" in source_keys and source_keys["target"] is None and spec.target is None:
        raise InputError(f"data set {spec.label} has no default target, or has several; give `target`")
    own_keys = spec.model_dump(exclude_defaults=True, exclude={"options"})
    asked_for = {spec.target, spec.weight, *spec.keep, *spec.columns}
    dropped = [column for column in source_keys.get("drop", ()) if column not in asked_for]
    return spec_for_file(**{**source_keys, **own_keys, "drop": [*dropped, *spec.drop]})


def _in_memory(data: Data, spec: DatasetSpec) -> Any:
    origin = f"data set {spec.title!r}"
    for key, other, given in (("target", "y", data.y), ("weight", "sample_weight", data.sample_weight)):
        if given is not None and getattr(spec, key) is not None:
            raise InputError(f"{origin} has its own {other}, so it takes no {key}")
    fills = {getattr(kind, "fill_value", None) for kind in getattr(data.X, "dtypes", ())}
    if fills == {0} and data.y is not None:  # a DataFrame of sparse columns
        return Arrays(origin, data.X.sparse.to_coo(), data.y, data.sample_weight, list(data.X.columns))
    kind = getattr(getattr(data.X, "dtype", None), "kind", "")
    if (
        hasattr(data.X, "columns")
        or kind in ("O", "U")
        or (spec.categorical and not hasattr(data.X, "tocsr"))
    ):
        from logitbench.datasets.tables.frames import table_of_data

        return table_of_data(data, origin)
    return Arrays(origin, data.X, data.y, data.sample_weight, data.feature_names)
