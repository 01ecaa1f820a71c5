"""Makes a solver's caches useless: before each run, its Python state is put back as it was at first.

The state is whatever can be reached from the solver's functions without leaving its author's own code:
module globals, closures, default arguments, attributes of its classes and objects, and `functools` caches.
Code is never dropped, so a kernel or a library that the solver loads on first use stays loaded.
"""

from __future__ import annotations

import gc
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import BuiltinMethodType, CellType, FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logitbench.contract import Solver

_HANDLE_PACKAGES = {
    *("_io", "_thread", "concurrent", "ctypes", "functools", "logging", "multiprocessing", "pathlib"),
    *("socket", "subprocess", "tempfile", "threading"),
}
_NOT_NUMBERS = (int, str, bytes, type(None))  # a count or a flag saves a solver no work
_CONTAINERS = (dict, list, set, deque)
_MISSING = object()


class FirstState:
    """Take it before the solver's first run, and call `restore` before each."""

    def __init__(self, solver: Solver) -> None:
        functions = [f for f in (solver.function, solver.path_function, solver.cv_function) if f]
        self._packages = {_package(function) for function in functions} - {"logitbench"}
        self._caches: list[Any] = []
        self._places = [(place, _contents(place)) for place in self._reachable(functions)]

    def restore(self) -> None:
        for function in self._caches:
            if any(map(_holds_numbers, _cached(function))):
                function.cache_clear()
        changed = [(place, first, new) for place, first in self._places if (new := _new_values(place, first))]
        # All or nothing: a flag that says "the cache is ready" must go with the cache.
        if any(_holds_numbers(value) for _, _, new in changed for value in new):
            for place, first, _ in changed:
                _put_back(place, first)

    def _reachable(self, roots: Iterable[Any]) -> Iterator[Any]:
        """Each place that can be written to: a container, a closure's cell, or a class."""
        pending, seen = list(roots), {}
        while pending:
            value = pending.pop()
            if id(value) in seen:
                continue
            seen[id(value)] = value
            if isinstance(value, (*_CONTAINERS, CellType)) or (isinstance(value, type) and self._owns(value)):
                yield value
                pending += [held for key, held in _contents(value).items() if not _is_special(key)]
            else:
                pending += self._parts(value)

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, tuple):
            return list(value)
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, MethodType):
            return [value.__self__, value.__func__]
        if isinstance(value, FunctionType):  # another package's may be a decorator's wrapper round ours
            own = [value.__globals__] if self._owns_module(value.__globals__.get("__name__")) else []
            return [*own, value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
        if isinstance(value, ModuleType):
            return [vars(value)] if self._owns_module(value.__name__) else []
        if hasattr(type(value), "cache_clear") and hasattr(value, "__wrapped__"):
            self._caches += [value] if self._owns(value) else []
            return [value.__wrapped__]
        is_plain_object = self._owns(type(value)) or type(value).__name__ == "SimpleNamespace"
        return [type(value), getattr(value, "__dict__", None)] if is_plain_object else []

    def _owns(self, value: Any) -> bool:
        return self._owns_module(getattr(value, "__module__", None))

    def _owns_module(self, name: object) -> bool:
        top = str(name).partition(".")[0]
        return top in self._packages or _is_local(top)


def _package(function: Callable[..., Any]) -> str:
    return str(getattr(function, "__module__", None)).partition(".")[0]


@cache
def _is_local(module: str) -> bool:
    """Whether a top-level module is neither installed, nor part of Python, nor ours."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None or module in sys.stdlib_module_names or module.startswith("logitbench"):
        return False
    return not {"site-packages", "dist-packages"} & set(Path(file).parts)


def _is_special(key: object) -> bool:
    return isinstance(key, str) and key.startswith("__")


def _contents(place: Any) -> dict[Any, Any]:
    if isinstance(place, dict):
        return dict(place)
    if isinstance(place, type):
        return dict(vars(place))
    if isinstance(place, CellType):
        with suppress(ValueError):  # it is empty
            return {0: place.cell_contents}
        return {}
    return dict(enumerate(place))


def _new_values(place: Any, first: dict[Any, Any]) -> list[Any]:
    now = _contents(place)
    return [
        value for key, value in now.items() if value is not first.get(key, _MISSING) and not _is_special(key)
    ]


def _put_back(place: Any, first: dict[Any, Any]) -> None:
    if isinstance(place, list | set | deque):
        place.clear()
        (place.update if isinstance(place, set) else place.extend)(first.values())
        return
    for key, value in _contents(place).items():
        if value is first.get(key, _MISSING) or _is_special(key) or _is_code(value):
            continue
        if isinstance(place, CellType):
            place.cell_contents = first.get(key)
        elif isinstance(place, type):
            setattr(place, key, first[key]) if key in first else delattr(place, key)
        elif key in first:
            place[key] = first[key]
        else:
            del place[key]


def _cached(function: Any) -> list[Any]:
    """The keys and results that a `functools` cache holds, among other things of no interest."""
    if not function.cache_info().currsize:
        return []
    own = (vars(function), function.__wrapped__)
    return [held for held in gc.get_referents(function) if all(held is not part for part in own)]


def _is_code(value: Any) -> bool:
    """Whether it is code, or a handle such as a process or a file, with no numbers bound to it."""
    if isinstance(value, FunctionType):
        bound = [held for cell in value.__closure__ or () for held in _contents(cell).values()]
    elif isinstance(value, partial):
        bound = [*value.args, *value.keywords.values()]
    elif isinstance(value, MethodType | BuiltinMethodType):
        bound = [value.__self__]
    else:
        package = type(value).__module__.partition(".")[0]
        return isinstance(value, ModuleType) or callable(value) or package in _HANDLE_PACKAGES
    return not any(_holds_numbers(held) for held in bound if not callable(held))


def _holds_numbers(value: Any, depth: int = 4) -> bool:
    """Whether it may be, or hold, something that was computed from the data."""
    if isinstance(value, _NOT_NUMBERS) or type(value) is object or _is_code(value):
        return False
    if isinstance(value, (*_CONTAINERS, tuple)) and depth:
        held = value.values() if isinstance(value, dict) else value
        return any(_holds_numbers(item, depth - 1) for item in held)
    return True
