"""A short vector of float32 for kernels, which LLVM maps onto whatever SIMD the machine has.

Lanes add, subtract and multiply with each other and with numbers, and `lanes[i]` reads one.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

Lanes: TypeAlias = Any
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Lanes({count})")


register_model(_LanesType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(_FLOAT, kind.count))
)


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any, count: int) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(array_type.dtype), count)
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _spread(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as vectors, with each plain number copied to all lanes."""
    count = signature.return_type.count
    vectors = []
    for kind, value in zip(signature.args, values, strict=True):
        if not isinstance(kind, _LanesType):
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(ir.VectorType(_FLOAT, count)(None), number, _INT(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(_INT, count)(None))
        vectors.append(value)
    return vectors


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_spread(context, builder, signature, values))

    return next(kind for kind in kinds if isinstance(kind, _LanesType))(*kinds), generate


@_intrinsic
def load(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """`count` elements of a contiguous float32 or uint8 array, from a flat index on."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    width = count.literal_value

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_pointer(context, builder, array, values[0], values[1], width), align=1)
        return builder.uitofp(loaded, ir.VectorType(_FLOAT, width)) if array.dtype == types.uint8 else loaded

    return _LanesType(width)(array, types.intp, count), generate


@_intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The reverse of `load`. For a uint8 array the lanes must be within 0..255, and are rounded down."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, vector = _pointer(context, builder, array, values[0], values[1], lanes.count), values[2]
        if array.dtype == types.uint8:
            whole = builder.fptosi(vector, ir.VectorType(_INT, lanes.count))
            vector = builder.trunc(whole, ir.VectorType(ir.IntType(8), lanes.count))
        builder.store(vector, pointer, align=1)
        return context.get_dummy_value()

    return types.none(array, types.intp, lanes), generate


@_intrinsic
def if_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then if left < right else otherwise`."""

    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)

    return _lanewise(emit, left, right, then, otherwise)


@_intrinsic
def _lane(typing: Any, lanes: Any, index: Any) -> Any:
    return types.float32(lanes, types.intp), lambda context, builder, _, values: builder.extract_element(
        *values
    )


def _define(operation: Callable[..., Any], implementation: Callable[..., Any]) -> None:
    def choose(left: Any, right: Any) -> Any:
        if isinstance(left, _LanesType):
            return lambda left, right: implementation(left, right)
        return None

    overload(operation, jit_options={"forceinline": True, "_nrt": False}, strict=False)(choose)


_define(operator.getitem, _lane)
_define(operator.add, _intrinsic(lambda typing, a, b: _lanewise(ir.IRBuilder.fadd, a, b)))
_define(operator.sub, _intrinsic(lambda typing, a, b: _lanewise(ir.IRBuilder.fsub, a, b)))
_define(operator.mul, _intrinsic(lambda typing, a, b: _lanewise(ir.IRBuilder.fmul, a, b)))
