"""How loops are compiled, and every compiled function that a kernel in another file may call."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[Any]

# numba notices edits only in a kernel's own file, so this folder's contents go into each cache name.
_SHARED = sha256(b"".join(f.read_bytes() for f in sorted(Path(__file__).parent.glob("*.py")))).hexdigest()[:8]

# Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile at the first call, once per install. The kernel runs without the GIL."""
    function.__qualname__ += f"_{_SHARED}"
    return numba.njit(cache=True, nogil=True, fastmath=_REORDER, error_model="numpy")(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A part of kernels."""
    return numba.njit(forceinline=True, fastmath=_REORDER, error_model="numpy")(function)


def inlined_in_order(function: Callable[..., Any]) -> Any:
    """A part of kernels whose accuracy rests on the order of its operations."""
    return numba.njit(forceinline=True, fastmath={"contract"}, error_model="numpy")(function)
