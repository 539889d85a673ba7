"""A vector of 16 floats for Numba, with `+`, `*`, `lesser` and `greater`.

The kernel's loops run a handful of times each, too few for the compiler to vectorise. With this type their
running maxima stay in registers. LLVM splits it into whatever vectors the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The index-th vector of a contiguous float32 array, whatever its shape. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_VECTOR)

    return Lanes()(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, Lanes()), emit


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)([0] * WIDTH))

    return Lanes()(types.float32), emit


def _lane_by_lane(build: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def operation(_: Any, first: Any, second: Any) -> Any:
        return Lanes()(Lanes(), Lanes()), lambda context, builder, signature, arguments: build(builder, *arguments)

    return operation


lesser = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greater = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_add = _lane_by_lane(lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_multiply = _lane_by_lane(lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))


@overload(operator.add)
def _overload_add(a, b):  # type: ignore[no-untyped-def]  # Numba wants the signature of the lambda
    return (lambda a, b: _add(a, b)) if isinstance(a, Lanes) else None


@overload(operator.mul)
def _overload_multiply(a, b):  # type: ignore[no-untyped-def]  # Numba wants the signature of the lambda
    return (lambda a, b: _multiply(a, b)) if isinstance(a, Lanes) else None
