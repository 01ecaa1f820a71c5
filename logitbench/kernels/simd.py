"""The processor's vector registers, for the few loops that the compiler does not vectorise well by itself.

A value of `Lanes` holds as many numbers as one register. Arrays are contiguous and indexed as if flat. The
argument `like` is any array of the precision to compute in. `count` says how many numbers are left in the
array; lanes beyond it read as zero and are not written.
"""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

_HAS_AVX512 = not os.environ.get("NUMBA_CPU_NAME") and binding.get_host_cpu_features().get("avx512f", False)
REGISTER_BITS = 512 if _HAS_AVX512 else 256
_INT = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, number: Any) -> None:
        self.count = REGISTER_BITS // number.bitwidth
        self.number = number
        super().__init__(f"Lanes({number})")


def _vector_type(number: Any, count: int) -> Any:
    return ir.VectorType(ir.FloatType() if number.bitwidth == 32 else ir.DoubleType(), count)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _vector_type(lanes.number, lanes.count))


def _operation(typing: Callable[..., Any]) -> Any:
    """`typing` takes the arguments' types, and returns the signature and a function that emits the code."""
    return intrinsic(typing)


def _call(builder: Any, name: str, vector: Any, result: Any, arguments: list[Any], **options: Any) -> Any:
    suffix = f"v{vector.count}f{32 if vector.element == ir.FloatType() else 64}"
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, name.format(suffix))
    return builder.call(function, arguments, **options)


def _repeated(builder: Any, value: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, count), None)
    first = ir.Constant(ir.VectorType(_INT, count), None)
    return builder.shuffle_vector(builder.insert_element(empty, value, _INT(0)), empty, first)


def _mask(builder: Any, count: Any, lanes: int) -> Any:
    positions = ir.Constant(ir.VectorType(_INT, lanes), list(range(lanes)))
    return builder.icmp_signed("<", positions, _repeated(builder, builder.trunc(count, _INT), lanes))


def _converted(builder: Any, value: Any, wanted: Any) -> Any:
    return (builder.fptrunc if wanted.element == ir.FloatType() else builder.fpext)(value, wanted)


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any, vector: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


@_operation
def width(typing: Any, like: Any) -> Any:
    """The number of lanes."""
    return types.intp(like), lambda context, *_: context.get_constant(types.intp, Lanes(like.dtype).count)


@_operation
def repeat(typing: Any, like: Any, value: Any) -> Any:
    """`value` in every lane."""
    lanes = Lanes(like.dtype)
    return lanes(like, like.dtype), lambda _, builder, __, given: _repeated(builder, given[1], lanes.count)


@_operation
def load(typing: Any, like: Any, array: Any, at: Any, count: Any) -> Any:
    """array[at:at + count]"""
    lanes = Lanes(like.dtype)
    stored, wanted = _vector_type(array.dtype, lanes.count), _vector_type(like.dtype, lanes.count)

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        address = _address(context, builder, array, given[1], given[2], stored)
        is_full = builder.icmp_signed(">=", given[3], given[3].type(lanes.count))
        slot = cgutils.alloca_once(builder, stored)
        with builder.if_else(is_full, likely=True) as (full, partial):
            with full:
                builder.store(builder.load(address, align=4), slot)
            with partial:
                masked = [address, _INT(4), _mask(builder, given[3], lanes.count), ir.Constant(stored, None)]
                builder.store(_call(builder, "llvm.masked.load.{}.p0", stored, stored, masked), slot)
        return _converted(builder, builder.load(slot), wanted)

    return lanes(like, array, types.intp, types.intp), emit


@_operation
def store(typing: Any, array: Any, at: Any, count: Any, value: Any) -> Any:
    """array[at:at + count] = value"""
    vector = _vector_type(array.dtype, value.count)

    def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
        address = _address(context, builder, array, given[0], given[1], vector)
        converted = _converted(builder, given[3], vector)
        is_full = builder.icmp_signed(">=", given[2], given[2].type(value.count))
        with builder.if_else(is_full, likely=True) as (full, partial):
            with full:
                builder.store(converted, address, align=4)
            with partial:
                masked = [converted, address, _INT(4), _mask(builder, given[2], value.count)]
                _call(builder, "llvm.masked.store.{}.p0", vector, ir.VoidType(), masked)

    return types.void(array, types.intp, types.intp, value), emit


@_operation
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c"""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return _call(builder, "llvm.fmuladd.{}", given[0].type, given[0].type, list(given))

    return a(a, b, c), emit


@_operation
def total(typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        vector = given[0].type
        terms = [vector.element(-0.0), given[0]]
        return _call(
            builder, "llvm.vector.reduce.fadd.{}", vector, vector.element, terms, fastmath=("reassoc",)
        )

    return value.number(value), emit


@_operation
def four_totals(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The sums of the lanes of four values, in the first four lanes, in half the steps of four `total`s."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        def lanes_from(first: int) -> Any:
            return ir.Constant(ir.VectorType(_INT, a.count), list(range(first, 2 * a.count, 2)))

        def neighbours_added(one: Any, other: Any) -> Any:
            even, odd = (builder.shuffle_vector(one, other, lanes_from(first)) for first in (0, 1))
            return builder.fadd(even, odd)

        sums = neighbours_added(neighbours_added(given[0], given[1]), neighbours_added(given[2], given[3]))
        for _ in range(a.count.bit_length() - 3):
            sums = neighbours_added(sums, sums)
        return sums

    return a(a, b, c, d), emit


@_operation
def larger(typing: Any, a: Any, b: Any) -> Any:
    """The larger of two numbers, passing over a NaN. Unlike `max`, it lets a loop vectorise."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.maxnum.f64")
        return builder.call(function, list(given), fastmath=("nsz",))

    return types.float64(types.float64, types.float64), emit


@_operation
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Start bringing array[at] into the second cache, which leaves the first to the present work."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
        address = _address(context, builder, array, given[0], given[1], ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(2), _INT(1)])

    return types.void(array, types.intp), emit


def aligned(rows: int, columns: int, dtype: Any, zeroed: bool = False) -> Any:
    """A matrix that starts on a cache line, so that no register of it lies across two."""
    size = rows * columns * np.dtype(dtype).itemsize
    room = (np.zeros if zeroed else np.empty)(size + 64, np.uint8)
    first = -room.__array_interface__["data"][0] % 64
    return room[first : first + size].view(dtype).reshape(rows, columns)
