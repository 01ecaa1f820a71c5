"""A suite as it was written: values, each of which can say where it came from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn

from pydantic import TypeAdapter, ValidationError

from logitbench.errors import InputError, unknown_name


@dataclass(frozen=True)
class Item:
    """A value with its place: a file and a line, or else the keys that lead to it in a dict."""

    value: Any
    place: str
    text: str | None = None  # how a file spells a single value

    def fail(self, message: str) -> NoReturn:
        raise InputError(f"{self.place}: {message}") from None

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give any InputError that is raised inside this item's place."""
        try:
            yield
        except InputError as error:
            self.fail(str(error))

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, Mapping)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list | tuple | range) or getattr(self.value, "ndim", 0) > 0

    @property
    def count(self) -> int:
        """How many values this stands for. A single value counts as a list of one."""
        if self.is_list and len(self.value) == 0:
            self.fail("the list is empty")
        return len(self.value) if self.is_list else 1

    def choices(self) -> list[Item]:
        if not self.is_list:
            return [self]
        return [self._part(index, value) for index, value in enumerate(self.value)]

    def fields(self) -> dict[str, Item]:
        return {str(key): self._part(key, value) for key, value in self.value.items()}

    def plain(self) -> Any:
        """The value in built-in types."""
        if hasattr(self.value, "tolist"):
            return self.value.tolist()
        if self.is_mapping:
            return {key: item.plain() for key, item in self.fields().items()}
        return [item.plain() for item in self.choices()] if self.is_list else self.value

    def as_written(self, *kept: type) -> Item:
        """Names as they were typed: `1.10` is not 1.1, nor `true` a truth. The types `kept` stay."""
        if self.is_list:
            return Item([choice.as_written(*kept) for choice in self.choices()], self.place)
        return self if self.text is None or type(self.value) in kept else Item(self.text, self.place)

    def read(self, key: str, kind: TypeAdapter[Any]) -> Any:
        """The value, converted to `kind`."""
        value = self.plain()
        try:
            converted = kind.validate_python(value)
        except ValidationError as error:
            self.fail(f"{key} is {value!r}: {error.errors()[-1]['msg']}")
        if isinstance(value, bool) and not isinstance(converted, bool):
            self.fail(f"{key} is {value!r}: Input should be a number")
        return converted

    def _part(self, key: object, value: Any) -> Item:
        return value if isinstance(value, Item) else Item(value, f"{self.place}[{key!r}]")


def refuse_unknown(fields: Mapping[str, Item], valid: Iterable[str], kind: str = "key") -> None:
    names = list(valid)
    for key, item in fields.items():
        if key not in names:
            item.fail(unknown_name(kind, key, names))
