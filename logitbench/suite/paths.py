"""The `path` and `cv` of a penalty."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from logitbench.suite.document import Item, refuse_unknown
from logitbench.tasks.spec import PathSpec

MAX_ALPHAS = 10_000
MAX_FOLDS = 1_000
DEFAULT_FOLDS = 5

_STRENGTH: TypeAdapter[float] = TypeAdapter(Annotated[float, Field(gt=0, allow_inf_nan=False)])
_FOLDS: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=2, le=MAX_FOLDS)])
_GRID: dict[str, TypeAdapter[Any]] = {
    "n_alphas": TypeAdapter(Annotated[int, Field(ge=1, le=MAX_ALPHAS)]),
    "min_ratio": TypeAdapter(Annotated[float, Field(gt=0, lt=1)] | None),
}
_LISTS = ("alphas", "Cs")


def read_path(item: Item) -> PathSpec | None:
    if isinstance(item.value, bool):
        return PathSpec() if item.value else None
    if not item.is_mapping:
        item.fail(f"path is {item.plain()!r}: write true, {{n_alphas: 100}} or {{Cs: [0.1, 1, 10]}}")
    fields = item.fields()
    refuse_unknown(fields, [*_GRID, *_LISTS])
    listed = next((key for key in _LISTS if key in fields), None)
    if listed is None:
        return PathSpec(**{key: field.read(key, _GRID[key]) for key, field in fields.items()})
    if len(fields) > 1:
        item.fail(f"{' and '.join(fields)} each set the strengths; give {listed} alone, or leave it out")
    if fields[listed].count > MAX_ALPHAS:
        item.fail(f"{listed} has {fields[listed].count:,} values; the limit is {MAX_ALPHAS:,}")
    values = sorted({choice.read(listed, _STRENGTH) for choice in fields[listed].choices()})
    return PathSpec(Cs=tuple(values)) if listed == "Cs" else PathSpec(alphas=tuple(reversed(values)))


def read_folds(item: Item) -> int:
    if isinstance(item.value, bool):
        return DEFAULT_FOLDS if item.value else 0
    return item.read("cv", _FOLDS)
