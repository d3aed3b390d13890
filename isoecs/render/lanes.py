"""Eight values side by side, for kernels to compute with as if they were one.

Lanes take Python's arithmetic, comparison and bit operators, and a plain number on either side stands for
eight of itself. They compile to LLVM's generic vectors, and so to AVX2, AVX-512 or NEON alike. Loads and
stores obey NUMBA_BOUNDSCHECK, and negative indices do not wrap.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numba.np.arrayobj import populate_array

from isoecs.jit import intrinsic

WIDTH = 8
Lanes: TypeAlias = Any


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, scalar: Any, element: Any) -> None:
        self.scalar = scalar
        self.vector = ir.VectorType(element, WIDTH)
        super().__init__(f"lanes({scalar})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, kind.vector)


_I32 = ir.IntType(32)
_FLOATS = LanesType(types.float32, ir.FloatType())
_INTS = LanesType(types.int32, _I32)
_WORDS = LanesType(types.uint64, ir.IntType(64))
_FLAGS = LanesType(types.boolean, ir.IntType(1))
_BYTES = ir.VectorType(ir.IntType(8), WIDTH)
_WORD_BYTES = ir.VectorType(ir.IntType(8), 8 * WIDTH)
_HALVES = ir.VectorType(ir.IntType(16), 2 * WIDTH)


def _kind(*operands: Any) -> LanesType | None:
    return next((operand for operand in operands if isinstance(operand, LanesType)), None)


def _spread(context: Any, builder: Any, value: Any, given: Any, kind: LanesType) -> Any:
    if isinstance(given, LanesType):
        return value
    single = builder.insert_element(
        kind.vector(None), context.cast(builder, value, given, kind.scalar), _I32(0)
    )
    return builder.shuffle_vector(single, single, _INTS.vector(None))


def _define(functions: list[Any], emit: Callable[..., Any], result: LanesType | None = None) -> None:
    """Teach numba a function of two operands: `emit(builder, is_float, a, b)` writes its instructions."""

    def typer(a: Any, b: Any) -> Any:
        alike = a == b or not (isinstance(a, LanesType) and isinstance(b, LanesType))
        return (result or kind) if (kind := _kind(a, b)) and alike else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = _kind(*signature.args)
        assert kind
        operands = (
            _spread(context, builder, *pair, kind) for pair in zip(values, signature.args, strict=True)
        )
        return emit(builder, kind == _FLOATS, *operands)

    for function in functions:
        type_callable(function)(lambda context: typer)
        for scalar in (types.Number, types.Boolean):
            lower_builtin(function, LanesType, scalar)(lower)
            lower_builtin(function, scalar, LanesType)(lower)
        lower_builtin(function, LanesType, LanesType)(lower)


def _instruction(on_floats: str, on_ints: str) -> Callable[..., Any]:
    def emit(builder: Any, is_float: bool, a: Any, b: Any) -> Any:
        return (
            getattr(builder, on_floats)(a, b, flags=["contract"])
            if is_float
            else getattr(builder, on_ints)(a, b)
        )

    return emit


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: (builder.fcmp_ordered if is_float else builder.icmp_signed)(
        symbol, a, b
    )


def _choice(symbol: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: builder.select(_comparison(symbol)(builder, is_float, a, b), a, b)


def minimum(a: Lanes, b: Lanes) -> Lanes:
    """The smaller in each lane; `b` where either is NaN."""


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The larger in each lane; `b` where either is NaN."""


_define([minimum], _choice("<"))
_define([maximum], _choice(">"))
for _name, _on_floats, _on_ints in [
    ("add", "fadd", "add"),
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", ""),
    ("and", "", "and_"),
    ("or", "", "or_"),
    ("xor", "", "xor"),
    ("lshift", "", "shl"),
    ("rshift", "", "lshr"),
]:
    _define([getattr(operator, f"__{i}{_name}__") for i in ("", "i")], _instruction(_on_floats, _on_ints))
for _name, _symbol in [("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "=="), ("ne", "!=")]:
    _define([getattr(operator, _name)], _comparison(_symbol), _FLAGS)


type_callable(operator.invert)(lambda context: lambda value: _kind(value))
lower_builtin(operator.invert, LanesType)(lambda context, builder, signature, values: builder.not_(values[0]))


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _unary(result: Any, emit: Callable[[Any, Any], Any]) -> Any:
    @intrinsic
    def function(typing: Any, value: Any) -> Any:
        return result(value), lambda context, builder, signature, values: emit(builder, values[0])

    return function


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))


sqrt = _unary(_FLOATS, lambda builder, value: call(builder, "llvm.sqrt.v8f32", _FLOATS.vector, value))
absolute = _unary(_FLOATS, lambda builder, value: call(builder, "llvm.fabs.v8f32", _FLOATS.vector, value))
to_floats = _unary(_FLOATS, lambda builder, value: builder.sitofp(value, _FLOATS.vector))
truncate = _unary(_INTS, lambda builder, value: builder.fptosi(value, _INTS.vector))
bits_as_floats = _unary(_FLOATS, lambda builder, value: builder.bitcast(value, _FLOATS.vector))
to_bits = _unary(types.int64, _bits)
"""Eight flags as the low bits of an integer, which is 0 where none is set."""
lowest_bit = _unary(types.int64, lambda builder, bits: builder.cttz(bits, ir.IntType(1)(1)))
"""The place of the lowest bit that is set in an integer other than 0."""
bit_length = _unary(
    types.int64, lambda builder, bits: builder.sub(bits.type(64), builder.ctlz(bits, ir.IntType(1)(0)))
)


def _in_parts(kind: LanesType, parts: Any, emit: Callable[..., Any]) -> Any:
    """A function of two sets of lanes that treats each lane as several smaller, unsigned numbers."""

    @intrinsic
    def function(typing: Any, a: Any, b: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            split = (builder.bitcast(value, parts) for value in values)
            return builder.bitcast(emit(context, builder, *split), kind.vector)

        return kind(kind, kind), lower

    return function


def _by_name(name: str) -> Callable[..., Any]:
    return lambda context, builder, a, b: call(builder, name, a.type, a, b)


def _high_product(context: Any, builder: Any, a: Any, b: Any) -> Any:
    if "+avx2" in context.codegen().magic_tuple()[2]:  # LLVM loses sight of this instruction inside loops
        return call(builder, "llvm.x86.avx2.pmulhu.w", _HALVES, a, b)
    wide = ir.VectorType(_I32, _HALVES.count)
    product = builder.mul(builder.zext(a, wide), builder.zext(b, wide))
    return builder.trunc(builder.lshr(product, wide([16] * wide.count)), _HALVES)


scale_halves = _in_parts(_INTS, _HALVES, _high_product)
"""a * b / 65536, rounded down, in each 16-bit half of each int."""
add_halves = _in_parts(_INTS, _HALVES, _by_name("llvm.uadd.sat.v16i16"))
"""a + b, stopping at 65535."""
minimum_halves = _in_parts(_INTS, _HALVES, _by_name("llvm.umin.v16i16"))
maximum_halves = _in_parts(_INTS, _HALVES, _by_name("llvm.umax.v16i16"))
minimum_bytes = _in_parts(_WORDS, _WORD_BYTES, _by_name("llvm.umin.v64i8"))
equal_bytes = _in_parts(
    _WORDS, _WORD_BYTES, lambda _, builder, a, b: builder.sext(builder.icmp_signed("==", a, b), a.type)
)
"""255 in each byte that two sets of words have alike, else 0."""


def byte_shuffle(*sources: int | None) -> Any:
    """A function that rearranges each int's four bytes, lowest first. None gives a zero."""
    kind = ir.VectorType(ir.IntType(8), 4 * WIDTH)
    order = [kind.count if n is None else 4 * lane + n for lane in range(WIDTH) for n in sources]

    def emit(builder: Any, value: Any) -> Any:
        shuffled = builder.shuffle_vector(
            builder.bitcast(value, kind), kind(None), ir.VectorType(_I32, kind.count)(order)
        )
        return builder.bitcast(shuffled, _INTS.vector)

    return _unary(_INTS, emit)


def _reduction(name: str) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        result = call(builder, f"llvm.vector.reduce.{name}.v8f32", ir.FloatType(), value)
        result.fastmath.add("nnan")
        return result

    return _unary(types.float32, emit)


least = _reduction("fmin")
greatest = _reduction("fmax")


sum_of = _unary(
    types.uint64, lambda builder, value: call(builder, "llvm.vector.reduce.add.v8i64", ir.IntType(64), value)
)
"""Of words."""


def _spreader(kind: LanesType) -> Any:
    @intrinsic
    def function(typing: Any, value: Any) -> Any:
        return kind(value), lambda context, builder, signature, values: _spread(
            context, builder, values[0], value, kind
        )

    return function


floats = _spreader(_FLOATS)
ints = _spreader(_INTS)
words = _spreader(_WORDS)


@intrinsic
def ramp(typing: Any) -> Any:
    """0.0, 1.0, ... 7.0."""
    return _FLOATS(), lambda *_: _FLOATS.vector([float(lane) for lane in range(WIDTH)])


@intrinsic
def where(typing: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    kind = _kind(chosen, otherwise) or _FLOATS

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sides = (_spread(context, builder, values[n], signature.args[n], kind) for n in (1, 2))
        return builder.select(values[0], *sides)

    return kind(flags, chosen, otherwise), lower


def address_of(context: Any, builder: Any, kind: Any, values: Any, count: int) -> Any:
    """Where `count` elements begin, counting through a contiguous array as if it were flat."""
    array, index = context.make_array(kind)(context, builder, values[0]), values[1]
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.gep(array.data, [index])


def _lanes_of(array: Any) -> LanesType:
    return {types.float32: _FLOATS, types.uint64: _WORDS}.get(array.dtype, _INTS)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """Eight elements from a flat index. Bytes widen to ints."""
    kind, is_bytes = _lanes_of(array), array.dtype == types.uint8

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = address_of(context, builder, array, values, WIDTH)
        return _widened(builder, address) if is_bytes else _read(builder, address, kind.vector)

    return (kind(array, types.intp), lower) if array.layout == "C" else None


@intrinsic
def load_bytes(typing: Any, array: Any, index: Any) -> Any:
    """The eight bytes of one word, as ints."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _widened(builder, address_of(context, builder, array, values, 1))

    return (_INTS(array, types.intp), lower) if array.dtype == types.uint64 else None


@intrinsic
def store_bytes(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Ints, as the eight bytes of one word."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _write(builder, address_of(context, builder, array, values, 1), builder.trunc(values[2], _BYTES))

    return (types.none(array, types.intp, _INTS), lower) if array.dtype == types.uint64 else None


def _write(builder: Any, address: Any, value: Any, align: int = 1) -> Any:
    return builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=align)


def _read(builder: Any, address: Any, vector: Any) -> Any:
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)


def _widened(builder: Any, address: Any) -> Any:
    return builder.zext(_read(builder, address, _BYTES), _INTS.vector)


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write eight elements at a flat index. Ints narrow to bytes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = address_of(context, builder, array, values, WIDTH)
        _write(
            builder, address, builder.trunc(values[2], _BYTES) if array.dtype == types.uint8 else values[2]
        )

    fits = array.layout == "C" and lanes == _lanes_of(array)
    return (types.none(array, types.intp, lanes), lower) if fits else None


@intrinsic
def stream(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Store ints, on a boundary of their own size, past the cache. Fill whole lines: then none is read first."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        written = _write(builder, address_of(context, builder, array, values, WIDTH), values[2], 4 * WIDTH)
        written.set_metadata("nontemporal", builder.module.add_metadata([_I32(1)]))

    return types.none(array, types.intp, _INTS), lower


@intrinsic
def element(typing: Any, array: Any, index: Any) -> Any:
    """One element from a flat index, without the cost of wrapping negative ones."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(address_of(context, builder, array, values, 1))

    return array.dtype(array, types.intp), lower


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring an element into the cache. An index outside the array does no harm."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        call(
            builder,
            "llvm.prefetch.p0",
            ir.VoidType(),
            builder.bitcast(address, cgutils.voidptr_t),
            _I32(0),
            _I32(3),
            _I32(1),
        )

    return types.none(array, types.intp), lower


def _gathered(context: Any, builder: Any, array: Any, values: Any, vector: Any, count: int) -> Any:
    """Fill each lane of a vector with `count` elements, from a start plus that lane's offset."""
    result, (source, start, offsets) = vector(None), values
    for lane in map(_I32, range(WIDTH)):
        index = builder.add(start, builder.sext(builder.extract_element(offsets, lane), start.type))
        address = address_of(context, builder, array, [source, index], count)
        result = builder.insert_element(result, _read(builder, address, vector.element), lane)
    return result


@intrinsic
def gather(typing: Any, array: Any, start: Any, offsets: Any) -> Any:
    """The element at `start` plus each lane's offset."""
    kind = _lanes_of(array)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _gathered(context, builder, array, values, kind.vector, 1)

    return kind(array, types.intp, offsets), lower


@intrinsic
def gather_pairs(typing: Any, array: Any, start: Any, offsets: Any) -> Any:
    """As `gather` for 32-bit elements, and those just after them too, in no more reads."""
    kind = _lanes_of(array)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = _gathered(context, builder, array, values, _WORDS.vector, 2)
        both = builder.bitcast(pairs, ir.VectorType(kind.vector.element, 2 * WIDTH))
        halves = [
            builder.shuffle_vector(both, both, _INTS.vector(list(range(n, 2 * WIDTH, 2)))) for n in (0, 1)
        ]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(kind, 2)(array, types.intp, offsets), lower


@intrinsic
def scratch(typing: Any, count: Any, dtype: Any) -> Any:
    """An uninitialised array on the kernel's stack. Make it once, at the top and not in a loop."""
    kind = types.Array(dtype.dtype, 1, "C")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = context.get_data_type(kind.dtype)
        data = builder.alloca(item, size=values[0])
        data.align = 64
        size = context.get_constant(types.intp, kind.dtype.bitwidth // 8)
        array = context.make_array(kind)(context, builder)
        populate_array(array, data=data, shape=[values[0]], strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return kind(types.intp, dtype), lower
