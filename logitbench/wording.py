"""Counts, lists and quotations, as every message writes them."""

from collections.abc import Iterable

_ELLIPSIS = "..."


def counted(count: int, noun: str) -> str:
    """`1 row`, or `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 8, *, prose: bool = False) -> str:
    """`a, b, c`, or in prose `a, b and c`. Past `most` names it is `a, b and 3 more`."""
    items = list(names)
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    if prose and len(items) > 1:
        return f"{', '.join(items[:-1])} and {items[-1]}"
    return ", ".join(items)


def quoted(value: object, most: int | None = 60) -> str:
    """A user's value, fit to go in a message. A text of over `most` characters is cut."""
    if isinstance(value, str) and most is not None and len(value) > most:
        value = value[: most - len(_ELLIPSIS)] + _ELLIPSIS
    return repr(value)
