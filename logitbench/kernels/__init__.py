"""How loops are compiled, and the small parts that kernels are made of."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[Any]

# Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}

# glibc hands freed memory back, to be faulted in again page by page, until it has once freed a larger block.
np.empty(30_000_000, np.uint8)


def _imported_digests(names: dict[str, Any]) -> bytes:
    modules = {value.__module__ for value in names.values() if is_jitted(value)} - {names["__name__"]}
    return b"".join(map(_digest, sorted(modules)))


@cache
def _digest(module: str) -> bytes:
    names = vars(sys.modules[module])
    return sha256(Path(names["__file__"]).read_bytes() + _imported_digests(names)).digest()


def kernel(function: Callable[..., Any]) -> Any:
    """Compile at the first call, once per install. The kernel runs without the GIL."""
    # numba notices edits only in a kernel's own file, so the files that it calls into go into the cache name.
    function.__qualname__ += f"_{sha256(_imported_digests(function.__globals__)).hexdigest()[:8]}"
    compiled = numba.njit(nogil=True, fastmath=_REORDER, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
        compiled.enable_caching()
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """A part of kernels."""
    return numba.njit(forceinline=True, fastmath=_REORDER, error_model="numpy")(function)


def inlined_in_order(function: Callable[..., Any]) -> Any:
    """A part of kernels whose accuracy rests on the order of its operations."""
    return numba.njit(forceinline=True, fastmath={"contract"}, error_model="numpy")(function)
