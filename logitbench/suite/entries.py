"""The members of `datasets`, `penalties` and `solvers`: each is a grid, sized first and expanded later."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from inspect import Parameter
from itertools import product
from math import prod
from typing import Any

from logitbench.suite.document import Item, refuse_unknown


@dataclass(frozen=True)
class Entry:
    """The keys of one member. A list under any key but the `fixed` ones is an axis of its grid."""

    item: Item
    fields: dict[str, Item]
    fixed: Collection[str] = ()

    @property
    def size(self) -> int:
        return prod(item.count for key, item in self.fields.items() if key not in self.fixed)

    def axis(self, key: str) -> list[Item]:
        return [self.fields[key]] if key in self.fixed else self.fields[key].choices()

    def required(self, key: str) -> list[Item]:
        if key not in self.fields:
            example = "{name: gd, learning_rate: 0.1}" if key == "name" else "{penalty: l2, C: 1}"
            self.item.fail(f"this entry needs the key {key!r}, as in {example}")
        return self.axis(key)


def entries_of(section: Item, bare_key: str, fixed: Collection[str] = ()) -> list[Entry]:
    """The section's entries. A bare word, such as `lbfgs`, is the value of `bare_key`."""
    if isinstance(section.value, str) and "," in section.value:
        section.fail(f"a list goes in brackets: [{section.value}]")
    members = section.choices()
    return [Entry(item, item.fields() if item.is_mapping else {bare_key: item}, fixed) for item in members]


def points(axes: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def folded(values: list[Any]) -> Any:
    """An axis as a suite would write it."""
    return values[0] if len(values) == 1 and not isinstance(values[0], list) else values


def option_axes(
    entry: Entry,
    keys: list[str],
    defaults: Mapping[str, Any],
    check: Callable[[Mapping[str, Any]], dict[str, Any]],
) -> dict[str, list[Any]]:
    """The values of a plugin function's options. Each is checked once, and not at every point of the grid."""
    refuse_unknown({key: entry.fields[key] for key in keys}, defaults, "option")
    required = {key: entry.axis(key)[0].plain() for key in keys if defaults[key] is Parameter.empty}
    with entry.item.blamed():
        check(required)
    axes: dict[str, list[Any]] = {key: [] for key in keys}
    for key in keys:
        for item in entry.axis(key):
            with item.blamed():
                axes[key].append(check(required | {key: item.plain()})[key])
    return axes
