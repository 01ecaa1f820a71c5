"""Loops over whole vectors. NumPy's array expressions take numba many times longer to compile."""

import numpy as np

from logitbench.kernels import Array, Indices, kernel


@kernel
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@kernel
def moved(start: Array, by: float, direction: Array) -> Array:
    """start + by * direction"""
    out = np.empty(len(start))
    for j in range(len(start)):
        out[j] = start[j] + by * direction[j]
    return out


@kernel
def add(vector: Array, by: float, direction: Array) -> None:
    """vector += by * direction"""
    for j in range(len(vector)):
        vector[j] += by * direction[j]


@kernel
def shuffle(order: Indices, count: int, state: Indices) -> None:
    """Shuffle order[:count]. `state` holds one unsigned integer, that of Knuth's MMIX generator."""
    bits, half = state[0], np.uint64(32)
    for i in range(1, count):
        bits = bits * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        j = ((bits >> half) * np.uint64(i + 1)) >> half
        order[i], order[j] = order[j], order[i]
    state[0] = bits
