"""The BLAS and LAPACK routines that kernels need and numba lacks. Triangles are upper, in C order."""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address

from logitbench.kernels import Array, kernel


def _routine(library: str, name: str, arguments: int) -> Any:
    # Called by name and not by address, or the kernel could not be cached.
    add_symbol(f"logitbench_{name}", get_cython_function_address(f"scipy.linalg.cython_{library}", name))
    return types.ExternalFunction(f"logitbench_{name}", types.void(*[types.voidptr] * arguments))


_ssyrk, _dsyrk = _routine("blas", "ssyrk", 10), _routine("blas", "dsyrk", 10)
_dpotrf = _routine("lapack", "dpotrf", 5)
_LOWER, _PLAIN = np.array([ord("L")], np.uint8), np.array([ord("N")], np.uint8)


@kernel
def add_gram(rows: Array, count: int, total: Array) -> None:
    """total += rows[:count]' rows[:count], in the precision of the two."""
    sizes, one = np.empty(2, np.int32), np.empty(1, rows.dtype)
    sizes[0], sizes[1], one[0] = len(total), count, 1.0
    n, k, unit = sizes.ctypes, sizes[1:].ctypes, one.ctypes
    if rows.itemsize == 4:
        _ssyrk(_LOWER.ctypes, _PLAIN.ctypes, n, k, unit, rows.ctypes, n, unit, total.ctypes, n)
    else:
        _dsyrk(_LOWER.ctypes, _PLAIN.ctypes, n, k, unit, rows.ctypes, n, unit, total.ctypes, n)


@kernel
def cholesky(matrix: Array) -> bool:
    """Overwrite the upper triangle with R, where matrix = R'R. False if there is no such R."""
    numbers = np.empty(2, np.int32)
    numbers[0] = len(matrix)
    _dpotrf(_LOWER.ctypes, numbers.ctypes, matrix.ctypes, numbers.ctypes, numbers[1:].ctypes)
    return numbers[1] == 0
