"""The error that bad input raises, and the hint that goes with a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A suite, file or option is wrong. The message names the cause; the command exits with status 2."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> str:
    """A sentence that rejects `name` and offers the nearest valid one, or else lists them."""
    names = list(valid)
    if nearest := get_close_matches(str(name).lower(), names, n=1):
        return f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?"
    listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return f"unknown {kind} {name!r}; " + (f"choose from {listed}" if names else "there are none")
