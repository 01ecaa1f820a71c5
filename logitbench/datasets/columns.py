"""Finding a column by its name or its number."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import overload

from logitbench.datasets.spec import Column
from logitbench.datasets.text import name_key
from logitbench.errors import InputError, unknown_name
from logitbench.wording import quoted


@dataclass(frozen=True)
class NumberedNames(Sequence[str]):
    """x1, x2, ... without the memory that millions of strings would take."""

    width: int

    def __len__(self) -> int:
        return self.width

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        numbers = range(1, self.width + 1)[at]
        return f"x{numbers}" if isinstance(numbers, int) else [f"x{number}" for number in numbers]


def find_column(column: Column, names: Sequence[str], origin: str) -> int:
    """The position of a column given by name or by number. A name wins over a number."""
    if isinstance(column, str):
        key = name_key(column)
        if isinstance(names, NumberedNames):  # which may be too many to search
            if not (numbered := re.fullmatch(r"x?(-?\d+)", key.lower())):
                raise InputError(
                    f"{origin}: there is no column {quoted(column)}; they are called x1, x2, ..."
                )
            return find_column(int(numbered[1]), names, origin)
        found = [j for j, name in enumerate(names) if name == column]
        found = found or [j for j, name in enumerate(names) if name_key(name) == key]
        if len(found) > 1:
            raise InputError(
                f"{origin}: columns {found[0] + 1} and {found[1] + 1} are both called {quoted(column)}; "
                "give the column's number"
            )
        if found:
            return found[0]
        if not key.removeprefix("-").isdecimal():
            raise InputError(f"{origin}: {unknown_name('column', column, names[:10_000])}")
    if not 1 <= abs(number := int(column)) <= len(names):
        raise InputError(
            f"{origin}: there is no column {number}; they go from 1 to {len(names)}, and -1 is the last"
        )
    return number - 1 if number > 0 else len(names) + number


def find_columns(columns: Iterable[Column], names: Sequence[str], origin: str) -> list[int]:
    return list(dict.fromkeys(find_column(column, names, origin) for column in columns))
