"""Loops over whole vectors."""

from typing import Any

import numpy as np

from logitbench.kernels import Array, Indices, bare_kernel, inlined, inlined_in_order
from logitbench.kernels.simd import load, multiply_add, repeat, store, total, width

COARSE = 4.0  # adding it rounds a number between 0 and 1 to a multiple of 2^-50


@inlined_in_order
def coarse_and_fine(weight: Any) -> tuple[Any, Any]:
    """Two parts of a weight. A running sum gains error with every term, but as long as it stays under 1 the
    coarse parts add up exactly, and the fine ones are too small to matter."""
    coarse = (weight + COARSE) - COARSE
    return coarse, weight - coarse


@bare_kernel
def dot(a: Array, b: Array) -> float:
    """a @ b, summed in double precision and without BLAS's threads"""
    product = 0.0
    for j in range(len(a)):
        product += a[j] * b[j]
    return product


@bare_kernel
def add(vector: Array, by: float, direction: Array) -> None:
    """vector += by * direction"""
    factor = vector.dtype.type(by)
    for j in range(len(vector)):
        vector[j] += factor * direction[j]


def moved(start: Array, by: float, direction: Array) -> Array:
    """start + by * direction"""
    if by == 1:
        return start + direction
    out = direction * by
    out += start
    return out


@bare_kernel
def shuffle(order: Indices, count: int, state: Indices) -> None:
    """Shuffle order[:count]. `state` holds one unsigned integer, that of Knuth's MMIX generator."""
    bits, half = state[0], np.uint64(32)
    for i in range(1, count):
        bits = bits * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        j = ((bits >> half) * np.uint64(i + 1)) >> half
        order[i], order[j] = order[j], order[i]
    state[0] = bits


@inlined
def add_span(out: Array, out_at: int, by: float, source: Array, source_at: int, count: int) -> None:
    """out[out_at:][:count] += by * source[source_at:][:count], with both arrays taken as flat"""
    factor = repeat(out, by)
    for j in range(0, count, width(out)):
        term = load(out, source, source_at + j, count - j)
        store(out, out_at + j, count - j, multiply_add(factor, term, load(out, out, out_at + j, count - j)))


@inlined
def dot_span(a: Array, a_at: int, b: Array, b_at: int, count: int) -> float:
    """a[a_at:][:count] @ b[b_at:][:count], with both arrays taken as flat"""
    sums = repeat(a, 0.0)
    for j in range(0, count, width(a)):
        sums = multiply_add(load(a, a, a_at + j, count - j), load(a, b, b_at + j, count - j), sums)
    return total(sums)
