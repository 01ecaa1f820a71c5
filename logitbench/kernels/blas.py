"""LAPACK's Cholesky factorisation, for kernels."""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address

from logitbench.kernels import Array, Indices, inlined

# Called by name and not by address, or the kernel could not be cached.
add_symbol("logitbench_dpotrf", get_cython_function_address("scipy.linalg.cython_lapack", "dpotrf"))
_dpotrf: Any = types.ExternalFunction("logitbench_dpotrf", types.void(*[types.uintp] * 5))
_LOWER = ord("L")  # Fortran's lower triangle is the upper one in C order


def lapack_arguments() -> Indices:
    """Room for the scalars that LAPACK takes by address."""
    return np.array([_LOWER, 0, 0, 0], np.int32)


@inlined
def cholesky(matrix: Array, size: int, scalars: Indices) -> bool:
    """Overwrite the upper triangle of matrix[:size, :size] with R, where it is R'R. False if there is
    none."""
    scalars[1], scalars[2] = size, len(matrix)
    triangle, step = np.uintp(scalars.ctypes.data), np.uintp(scalars.itemsize)
    rows, stride, status = triangle + step, triangle + step + step, triangle + step + step + step
    _dpotrf(triangle, rows, matrix.ctypes.data, stride, status)
    return scalars[3] == 0
