"""Eight float32 values, or a multiple of that, as one value inside a kernel.

LLVM turns these into as many AVX or NEON registers as they need. Its own vectoriser will not keep a tile of sums in
registers, which is where the speed of a small matrix product comes from. Lanes take `+`, `-`, `*` and `/`. Nothing
checks bounds: `load` and `store` touch neighbours along the last axis of a C-contiguous array.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8

_INT = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(name=f"Lanes{count}")


register_model(Lanes)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(ir.FloatType(), kind.count))
)


def padded(count: int, multiple: int = LANES) -> int:
    """The smallest whole number of groups that holds `count` values, in values."""
    return -(-count // multiple) * multiple


def address(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    """Of a vector in the array that is an intrinsic's first argument, at the index that is its second."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    parts = zip(cgutils.unpack_tuple(builder, args[1]), index_type, strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(pointer, vector.as_pointer())


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def repeated(builder: Any, value: Any, count: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INT, count)(None))


def picked(builder: Any, a: Any, b: Any, places: Sequence[int]) -> Any:
    """These elements of two vectors that are laid end to end."""
    return builder.shuffle_vector(a, b, ir.VectorType(_INT, len(places))(list(places)))


def halves(builder: Any, vector: Any) -> list[Any]:
    half = vector.type.count // 2
    return [picked(builder, vector, vector, range(first, first + half)) for first in (0, half)]


def _holds_lanes(array: Any, index: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C" and array.ndim == len(index))


def of_width(count: int) -> tuple[Any, Any]:
    """`load` and `splat`, for so many lanes. All else takes any number."""

    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(
                address(context, builder, signature, args, context.get_value_type(Lanes(count))), align=4
            )

        return (Lanes(count)(array, index), emit) if _holds_lanes(array, index) else None

    @intrinsic
    def splat(_: Any, value: Any) -> Any:
        """The same value in every lane."""
        return Lanes(count)(types.float32), lambda context, builder, signature, args: repeated(builder, args[0], count)

    return load, splat


load, splat = of_width(LANES)


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], address(context, builder, signature, args, args[2].type), align=4)

    return (types.void(array, index, lanes), emit) if _holds_lanes(array, index) and isinstance(lanes, Lanes) else None


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call(builder, f"llvm.fmuladd.v{a.count}f32", args[0].type, *args)

    return a(a, a, a), emit


@intrinsic
def root(_: Any, a: Any) -> Any:
    return a(a), lambda context, builder, signature, args: call(
        builder, f"llvm.sqrt.v{a.count}f32", args[0].type, *args
    )


@intrinsic
def in_lane(_: Any, lanes: Any, number: Any) -> Any:
    return types.float32(lanes, types.intp), lambda context, builder, signature, args: builder.extract_element(*args)


@intrinsic
def any_below(_: Any, a: Any, b: Any) -> Any:
    """Whether a < b in some lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *args), ir.IntType(a.count))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(a, a), emit


def _woven(builder: Any, a: Any, b: Any) -> Any:
    count = a.type.count
    return picked(builder, a, b, [lane + first for lane in range(count) for first in (0, count)])


@intrinsic
def interleaved(_: Any, a: Any, b: Any) -> Any:
    """Twice as many lanes: the first of a, the first of b, the second of a, and so on."""
    return Lanes(2 * a.count)(a, a), lambda context, builder, signature, args: _woven(builder, *args)


@intrinsic
def columns(_: Any, array: Any, index: Any, apart: Any) -> Any:
    """A square of values, transposed: lane r of the nth Lanes is the value `r * apart + n` places after the index."""
    kind = types.UniTuple(Lanes(LANES), LANES)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(kind.dtype)
        first = builder.bitcast(address(context, builder, signature, args, vector), vector.element.as_pointer())
        starts = (builder.gep(first, [builder.mul(args[2], args[2].type(row))]) for row in range(LANES))
        rows = [builder.load(builder.bitcast(start, vector.as_pointer()), align=4) for start in starts]
        for _ in range(LANES.bit_length() - 1):  # three perfect shuffles
            pairs = zip(rows[: LANES // 2], rows[LANES // 2 :], strict=True)
            rows = [half for pair in pairs for half in halves(builder, _woven(builder, *pair))]
        return context.make_tuple(builder, kind, rows)

    return (kind(array, index, types.intp), emit) if _holds_lanes(array, index) else None


def _lanewise(operation: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return a(a, a), lambda context, builder, signature, args: operation(builder, *args)

    return apply


def _across(operation: Callable[[Any, Any, Any], Any]) -> Any:
    """One value from all the lanes, by combining their halves again and again."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = args[0]
        while lanes.type.count > 1:
            lanes = operation(builder, *halves(builder, lanes))
        return builder.extract_element(lanes, _INT(0))

    @intrinsic
    def apply(_: Any, lanes: Any) -> Any:
        return types.float32(lanes), emit

    return apply


def _define(symbol: Any, apply: Any) -> None:
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b and isinstance(a, Lanes) else None)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


minimum, maximum = _lanewise(_lesser), _lanewise(_greater)
lowest, highest, total = _across(_lesser), _across(_greater), _across(ir.IRBuilder.fadd)
_define(operator.add, _lanewise(ir.IRBuilder.fadd))
_define(operator.sub, _lanewise(ir.IRBuilder.fsub))
_define(operator.truediv, _lanewise(ir.IRBuilder.fdiv))
_define(operator.mul, _lanewise(ir.IRBuilder.fmul))
