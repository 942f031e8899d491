"""SIMD vectors as values in compiled code.

A vector has a fixed number of lanes and lives in registers. LLVM splits one that is wider than
the machine's, so the same code runs on AVX-512, AVX2 and NEON. Arithmetic and bit operators work
lane by lane, and a number on the right of one is spread over the lanes.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils, registry
from numba.extending import lower_builtin, models, register_model, type_callable

from hopkit.engine.compiler import instruction
from hopkit.primitives.access import address

Vector: TypeAlias = Any

_FEATURES = registry.cpu_target.target_context.codegen().magic_tuple()[2].split(",")
# How many float32 values fit in one register.
LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: VectorType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.lanes))


register_model(VectorType)(_VectorModel)


def shuffled(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    """LLVM code that picks lanes from two vectors laid end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(cgutils.int32_t, len(lanes))(lanes))


def spread(context: Any, builder: Any, value: Any, source: Any, kind: VectorType) -> Any:
    """LLVM code that makes a vector of `kind` from a number. A vector passes unchanged."""
    if isinstance(source, VectorType):
        return value
    number = context.cast(builder, value, source, kind.dtype)
    first = builder.insert_element(context.get_value_type(kind)(None), number, cgutils.int32_t(0))
    return shuffled(builder, first, first, [0] * kind.lanes)


def call_llvm(builder: Any, name: str, *values: Any) -> Any:
    """LLVM code for a lane-wise intrinsic, such as fmuladd, whose operands share one type."""
    kind = values[0].type
    function = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(kind, [kind] * len(values)),
        f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}",
    )
    return builder.call(function, values)


@instruction
def zeros(_: Any, array: Any, lanes: Any) -> Any:
    """A zero vector of an array's dtype. `lanes` must be a constant."""
    kind = VectorType(array.dtype, lanes.literal_value)
    return kind(array, lanes), lambda context, *_: context.get_value_type(kind)(None)


def _pointer(context: Any, builder: Any, array: Any, kind: VectorType, values: Any) -> Any:
    start = address(context, builder, array, values[0], values[1], values[1].type(kind.lanes))
    return builder.bitcast(start, context.get_value_type(kind).as_pointer())


@instruction
def load(_: Any, array: Any, start: Any, like: Any) -> Any:
    """As many elements as `like` has lanes, from a flat position of an array."""
    kind = VectorType(array.dtype, like.lanes)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, array, kind, values), align=1)

    return kind(array, types.intp, like), emit


@instruction
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    """Write a vector at a flat position of an array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, vector, values), align=1)

    return types.void(array, types.intp, vector), emit


@instruction
def fma(_: Any, vector: Any, factor: Any, addend: Any) -> Any:
    """``vector * factor + addend`` in one instruction. The last two may be numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        return call_llvm(
            builder, "fmuladd", *(spread(context, builder, *pair, vector) for pair in operands)
        )

    return vector(vector, factor, addend), emit


@instruction
def signs(_: Any, vector: Any) -> Any:
    """1 or -1 for each lane of a float vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return call_llvm(builder, "copysign", values[0].type([1.0] * vector.lanes), values[0])

    return vector(vector), emit


@instruction
def blend(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """The lanes of `chosen` where an integer has its bits set, and elsewhere those of `other`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.trunc(values[0], ir.IntType(chosen.lanes))
        flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), chosen.lanes))
        return builder.select(flags, values[1], spread(context, builder, values[2], other, chosen))

    return chosen(types.int64, chosen, other), emit


@instruction
def nonzero_lanes(_: Any, vector: Any) -> Any:
    """An integer with a bit for each lane of a float vector that is not zero."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_bits(builder, builder.fcmp_unordered("!=", values[0], values[0].type(None)))

    return types.int64(vector), emit


@instruction
def at_least(_: Any, vector: Any, bars: Any) -> Any:
    """An integer with a bit for each lane of a float vector that reaches that of another."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_bits(builder, builder.fcmp_ordered(">=", *values))

    return types.int64(vector, bars), emit


def _as_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), cgutils.intp_t)


@instruction
def count_bits(_: Any, vector: Any) -> Any:
    """The number of set bits in an int64 vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        counts = call_llvm(builder, "ctpop", values[0])
        kind = ir.FunctionType(counts.type.element, [counts.type])
        name = f"llvm.vector.reduce.add.v{vector.lanes}i64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [counts])

    return types.int64(vector), emit


@instruction
def larger(_: Any, first: Any, second: Any) -> Any:
    """The lane-wise maximum of two unsigned vectors."""
    return first(first, second), lambda _, builder, __, values: call_llvm(builder, "umax", *values)


def _fold(builder: Any, vectors: list[Any]) -> Any:
    """LLVM code for a vector of the totals of `vectors`, whose number is a power of two."""
    count, width = len(vectors), vectors[0].type.count
    while width > 1:
        # Halve the run of lanes that belongs to each total, packing two registers into one.
        pairs = zip(vectors[::2], vectors[1::2] or [None], strict=True)
        vectors = []
        for first, second in pairs:
            lanes = range(first.type.count * (1 if second is None else 2))
            low = [lane for lane in lanes if lane % width < width // 2]
            high = [lane + width // 2 for lane in low]
            halves = (shuffled(builder, first, second or first, part) for part in (low, high))
            vectors.append(builder.fadd(*halves))
        width //= 2
    while vectors[0].type.count < count:
        joined = list(range(2 * vectors[0].type.count))
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [shuffled(builder, first, second, joined) for first, second in pairs]
    return vectors[0]


@instruction
def totals(_: Any, vectors: Any) -> Any:
    """A vector whose lane i is the sum of the i-th float vector of a tuple."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _fold(builder, cgutils.unpack_tuple(builder, values[0]))

    return VectorType(vectors.dtype.dtype, vectors.count)(vectors), emit


@instruction
def total(_: Any, vector: Any) -> Any:
    """The sum of a float vector's lanes, in a fixed order."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(_fold(builder, list(values)), cgutils.int32_t(0))

    return vector.dtype(vector), emit


@instruction
def least(_: Any, vector: Any) -> Any:
    """The smallest lane of a float vector without NaN."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        [lanes] = values
        while (half := lanes.type.count // 2) > 0:
            low, high = (shuffled(builder, lanes, lanes, [*range(x, x + half)]) for x in (0, half))
            lanes = builder.select(builder.fcmp_ordered("<", low, high), low, high)
        return builder.extract_element(lanes, cgutils.int32_t(0))

    return vector.dtype(vector), emit


def _define(function: Callable[..., Any], on_floats: str, on_integers: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        fits = right == left or isinstance(right, types.Number)
        return left if isinstance(left, VectorType) and fits else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, other = signature.args
        name = on_floats if isinstance(kind.dtype, types.Float) else on_integers
        return getattr(builder, name)(values[0], spread(context, builder, values[1], other, kind))

    type_callable(function)(lambda _: typer)
    lower_builtin(function, VectorType, types.Any)(emit)


for _name, _on_floats, _on_integers in [
    ("add", "fadd", "add"),
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", ""),
    ("and", "", "and_"),
    ("or", "", "or_"),
    ("xor", "", "xor"),
]:
    _define(getattr(operator, f"__{_name}__"), _on_floats, _on_integers)
    _define(getattr(operator, f"__i{_name}__"), _on_floats, _on_integers)
