"""How loops are compiled, and the small parts that kernels are made of.

Our kernels return only numbers, and write arrays into their arguments. To return an array numba calls back
into Python, where a Ctrl-C would come out as a SystemError.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
Indices = NDArray[Any]

# Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}
_modules_with_parts = {"logitbench.kernels.simd"}

# numba tests a signed index for being negative, which keeps a loop from vectorising.
index: Any = np.uint64


def _imported_digests(names: dict[str, Any]) -> bytes:
    modules = {getattr(value, "__module__", "") for value in names.values() if callable(value)}
    return b"".join(map(_digest, sorted(modules & _modules_with_parts - {names["__name__"]})))


@cache
def _digest(module: str) -> bytes:
    names = vars(sys.modules[module])
    return sha256(Path(names["__file__"]).read_bytes() + _imported_digests(names)).digest()


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    # numba notices edits only in a kernel's own file, so the files that it calls into go into the cache name.
    function.__qualname__ += f"_{sha256(_imported_digests(function.__globals__)).hexdigest()[:8]}"
    _modules_with_parts.add(function.__module__)
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(fastmath=_REORDER, **options)(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
        compiled.enable_caching()
    return compiled


def kernel(function: Callable[..., Any]) -> Any:
    """Compile at the first call, once per install. The kernel runs without the GIL."""
    return _compiled(function)


def bare_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that makes no arrays. With no references to count, it compiles and starts sooner."""
    return _compiled(function, _nrt=False)


def hot_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that does little but call others, all of which numba would compile again inside it.

    Its first call in a process runs as plain Python, so that a single small fit is spared that wait.
    """
    compiled, is_first = kernel(function), iter([True])

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return function(*arguments) if next(is_first, False) else compiled(*arguments)

    return call


def _part(function: Callable[..., Any], fastmath: set[str]) -> Any:
    _modules_with_parts.add(function.__module__)
    options = {"forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return register_jitable(fastmath=fastmath, **options)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A part of kernels."""
    return _part(function, _REORDER)


def inlined_in_order(function: Callable[..., Any]) -> Any:
    """A part of kernels whose accuracy rests on the order of its operations."""
    return _part(function, {"contract"})
