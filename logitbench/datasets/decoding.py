"""Bytes to text: by the byte-order mark, else as UTF-8, else as Windows-1252."""

from math import inf
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch


def decoded(content: bytes) -> "CharsetMatch | None":
    """The text (by `str`) and its `encoding`, or None if the bytes fit no part of the rule."""
    from charset_normalizer import from_bytes

    # UTF-16 and UTF-32 are tried only after their mark. With a sample of one character and no threshold,
    # how plausible the text looks plays no part: all that counts is whether the whole of it decodes.
    return from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=inf,
        preemptive_behaviour=False,
        enable_fallback=False,
    ).best()
