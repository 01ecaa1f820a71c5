"""The `penalties` of a suite."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from logitbench.contract import PENALTIES
from logitbench.errors import unknown_name
from logitbench.suite.document import Item, refuse_unknown
from logitbench.suite.entries import Entry, points
from logitbench.suite.paths import read_folds, read_path
from logitbench.tasks.spec import STRENGTHS, PathSpec, PenaltySpec

_POSITIVE: TypeAdapter[float] = TypeAdapter(Annotated[float, Field(gt=0, allow_inf_nan=False)])
_NUMBERS: dict[str, TypeAdapter[float]] = {
    "alpha": TypeAdapter(Annotated[float, Field(ge=0, allow_inf_nan=False)]),
    "C": _POSITIVE,
    "alpha_ratio": _POSITIVE,
    "l1_ratio": TypeAdapter(Annotated[float, Field(ge=0, le=1)]),
}
_L1_RATIO = {"l2": 0.0, "l1": 1.0}


def expand_penalties(entry: Entry) -> list[PenaltySpec]:
    refuse_unknown(entry.fields, ["penalty", *_NUMBERS, "path", "cv"])
    axes: dict[str, list[Any]] = {"penalty": [_name(item) for item in entry.required("penalty")]}
    for key in entry.fields:
        if key in _NUMBERS:
            axes[key] = [item.read(key, _NUMBERS[key]) for item in entry.axis(key)]
    _refuse_contradictions(entry, axes)
    paths = [read_path(item) for item in entry.axis("path")] if "path" in entry.fields else [None]
    folds = [read_folds(item) for item in entry.axis("cv")] if "cv" in entry.fields else [0]
    if any(paths) or any(folds):
        _refuse_a_strength_on_a_path(entry, axes)
    specs = [_spec(**point) for point in points(axes | {"path": paths, "folds": folds})]
    if any(spec.alpha_ratio and spec.l1_ratio == 0 for spec in specs):
        entry.fields["alpha_ratio"].fail(
            "alpha_ratio needs an l1 term: no alpha gives w=0 under l2. Use alpha or C"
        )
    return specs


def _name(item: Item) -> str:
    name = str(item.plain()).lower()
    if name not in PENALTIES:
        item.fail(unknown_name("penalty", item.plain(), PENALTIES))
    return name


def _refuse_contradictions(entry: Entry, axes: dict[str, list[Any]]) -> None:
    """In a grid of penalties, a key is for those that have a use for it. It must be of use to one."""
    names = set(axes["penalty"])
    strengths = [key for key in axes if key in STRENGTHS]
    if len(strengths) > 1:
        entry.fields[strengths[1]].fail(f"{' and '.join(strengths)} each set the strength; give only one")
    if names == {"none"} and strengths and axes[strengths[0]] != [0]:
        entry.fields[strengths[0]].fail(f"the penalty none has no strength, so it takes no {strengths[0]}")
    if "l1_ratio" in axes and "elasticnet" not in names:
        implied = {_L1_RATIO[name] for name in names - {"none"}}
        if len(implied) != 1 or set(axes["l1_ratio"]) != implied:
            entry.fields["l1_ratio"].fail(f"l1_ratio is for elasticnet, not for {' or '.join(sorted(names))}")


def _refuse_a_strength_on_a_path(entry: Entry, axes: dict[str, list[Any]]) -> None:
    if "none" in axes["penalty"]:
        entry.fields["penalty"].fail("the penalty none has no strength, so it has no path or cv")
    for key in axes.keys() & STRENGTHS:
        entry.fields[key].fail(
            f"{key} is the strength of one fit; a path takes a list, as in path: {{Cs: [0.1, 1, 10]}}"
        )


def _spec(
    penalty: str, path: PathSpec | None, folds: int, l1_ratio: float = 0.5, **strength: Any
) -> PenaltySpec:
    """The penalty under its plainest name, so that one problem is never counted twice."""
    if penalty == "none" or strength.get("alpha") == 0:
        return PenaltySpec("none")
    l1_ratio = _L1_RATIO.get(penalty, l1_ratio)
    name = {0.0: "l2", 1.0: "l1"}.get(l1_ratio, "elasticnet")
    if path or folds:
        return PenaltySpec(name, l1_ratio, path=path or PathSpec(), folds=folds)
    return PenaltySpec(name, l1_ratio, **(strength or {"C": 1.0}))
