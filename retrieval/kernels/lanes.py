"""A vector of 16 floats for Numba, with `+`, `*` and `greater`.

The kernel's loops run a handful of times each, too few for the compiler to vectorise. With this type they
are vectorised all the same. LLVM splits it into whatever vectors the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

from retrieval.arrays import Floats

intrinsic: Any = extending.intrinsic  # untyped, since Numba's stubs count the typing context as an argument

WIDTH = 16
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


def aligned(shape: tuple[int, ...]) -> Floats:
    """An empty table whose vectors don't straddle cache lines."""
    size = math.prod(shape)
    memory = np.empty(size + WIDTH, np.float32)
    start = -memory.ctypes.data // 4 % WIDTH
    return memory[start : start + size].reshape(shape)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, VECTOR)


# These emit LLVM code.


def pointer(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, builder, array).data


def _vector(builder: Any, start: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(start, VECTOR.as_pointer()), [index])


def read(builder: Any, start: Any, index: Any) -> Any:
    return builder.load(_vector(builder, start, index), align=4)


def write(builder: Any, start: Any, index: Any, value: Any) -> None:
    builder.store(value, _vector(builder, start, index), align=4)


def broadcast(builder: Any, number: Any) -> Any:
    first = builder.insert_element(VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)([0] * WIDTH))


def plus(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=["contract"])


def times(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b, flags=["contract"])


def minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


# These are called from Numba functions.


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The index-th vector of a contiguous float32 array, whatever its shape. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return read(builder, pointer(context, builder, array, arguments[0]), arguments[1])

    return Lanes()(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        write(builder, pointer(context, builder, array, arguments[0]), *arguments[1:])

    return types.void(array, types.intp, Lanes()), emit


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return broadcast(builder, arguments[0])

    return Lanes()(types.float32), emit


def _lane_by_lane(build: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def operation(_: Any, first: Any, second: Any) -> Any:
        return Lanes()(Lanes(), Lanes()), lambda context, builder, signature, arguments: build(builder, *arguments)

    return operation


greater, _add, _multiply = map(_lane_by_lane, (maximum, plus, times))


@overload(operator.add)
def _overload_add(a, b):  # type: ignore[no-untyped-def]  # Numba wants the signature of the lambda
    return (lambda a, b: _add(a, b)) if isinstance(a, Lanes) else None


@overload(operator.mul)
def _overload_multiply(a, b):  # type: ignore[no-untyped-def]  # Numba wants the signature of the lambda
    return (lambda a, b: _multiply(a, b)) if isinstance(a, Lanes) else None
