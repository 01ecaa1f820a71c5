"""Tells the running clock when a module is first imported, so that no solver pays for that.

No public hook says when an import ends, so this replaces a private function of importlib. Only our own
worker processes turn it on: a user's process is left as it is.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol


class Pausable(Protocol):
    def pause(self) -> None: ...

    def resume(self, is_free: bool) -> None: ...


listeners: list[Pausable] = []


@contextmanager
def watching_imports() -> Iterator[None]:
    importer: Any = sys.modules["importlib._bootstrap"]
    load = importer._find_and_load

    def watched_load(name: str, *arguments: Any) -> Any:
        if name in sys.modules or not listeners:
            return load(name, *arguments)
        clock = listeners[-1]
        clock.pause()
        try:
            return load(name, *arguments)
        finally:
            clock.resume(is_free=name in sys.modules)  # a failed import is paid for again in every run

    importer._find_and_load = watched_load
    try:
        yield
    finally:
        importer._find_and_load = load
