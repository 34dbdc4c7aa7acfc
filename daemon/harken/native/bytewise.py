"""A matrix product in 8-bit weights and 7-bit inputs, for the integer dot products of AVX2, VNNI and NEON.

With seven bits, two products add up within 16 bits, so every processor gets exactly the same sums.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.native.dense import COLUMNS, ROWS, aligned_zeros
from harken.native.jit import inlined, kernel
from harken.native.lanes import LANES, LANES_TYPE, address, fma, load, maximum, minimum, splat, store

_TOP = 127
_GROUP = 4  # bytes in a lane

Bytes = NDArray[np.uint8]
Layer = tuple[NDArray[np.int32], Floats]


def _vector(bits: int, count: int) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


_WORDS = _vector(32, LANES)


class _SumsType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Sums")


_SUMS = _SumsType()
register_model(_SumsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WORDS))


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _picked(builder: Any, a: Any, b: Any, places: range) -> Any:
    return builder.shuffle_vector(a, b, _vector(32, len(places))(list(places)))


def _emit_dot(builder: Any, features: list[str], sums: Any, inputs: Any, weights: Any) -> Any:
    if "+avxvnni" in features or {"+avx512vnni", "+avx512vl"} <= set(features):
        return _call(builder, "llvm.x86.avx512.vpdpbusd.256", _WORDS, sums, inputs, weights)
    inputs, weights = (builder.bitcast(words, _vector(8, 32)) for words in (inputs, weights))
    if "+avx2" in features:
        pairs = _call(builder, "llvm.x86.avx2.pmadd.ub.sw", _vector(16, 16), inputs, weights)
        return builder.add(sums, _call(builder, "llvm.x86.avx2.pmadd.wd", _WORDS, pairs, _vector(16, 16)([1] * 16)))
    if "+dotprod" in features:
        halves = []
        for half in (0, 1):
            counts = (v.type.count // 2 for v in (sums, inputs, weights))
            parts = [
                _picked(builder, v, v, range(half * n, half * n + n))
                for v, n in zip((sums, inputs, weights), counts, strict=True)
            ]
            halves.append(_call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", _vector(32, 4), *parts))
        return _picked(builder, halves[0], halves[1], range(LANES))
    products = builder.mul(builder.sext(inputs, _vector(16, 32)), builder.sext(weights, _vector(16, 32)))
    pairs = builder.add(*(_picked(builder, products, products, range(first, 32, 2)) for first in (0, 1)))
    halves = [builder.sext(_picked(builder, pairs, pairs, range(first, 16, 2)), _WORDS) for first in (0, 1)]
    return builder.add(sums, builder.add(*halves))


@intrinsic
def _dot(_: Any, panels: Any, index: Any, four: Any, sums: Any) -> Any:
    """Add to each lane the product of the four bytes in `four` with the lane's own four in `panels`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        weights = builder.load(
            builder.bitcast(address(context, builder, signature, args), _WORDS.as_pointer()), align=4
        )
        one = builder.insert_element(_WORDS(ir.Undefined), args[2], ir.IntType(32)(0))
        features = context.codegen().magic_tuple()[2].split(",")
        return _emit_dot(builder, features, args[3], builder.shuffle_vector(one, one, _WORDS(None)), weights)

    return _SUMS(panels, index, types.int32, _SUMS), emit


@intrinsic
def _no_sums(_: Any) -> Any:
    return _SUMS(), lambda *_: _WORDS(None)


@intrinsic
def _as_lanes(_: Any, sums: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sitofp(args[0], context.get_value_type(LANES_TYPE))

    return LANES_TYPE(_SUMS), emit


@intrinsic
def _store_bytes(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Each lane's whole part."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        small = builder.trunc(builder.fptosi(args[2], _WORDS), _vector(8, LANES))
        builder.store(small, builder.bitcast(address(context, builder, signature, args), small.type.as_pointer()), 1)

    return types.void(array, index, LANES_TYPE), emit


def pack(weights: Floats, bias: Floats) -> Layer:
    """Round (inputs, outputs) to bytes, and lay them out as (panels, inputs / 4, COLUMNS) groups of four.

    With them come three values for each output: the size of its weights' step, their sum, and its bias.
    """
    inputs, outputs = weights.shape
    steps = np.maximum(abs(weights).max(axis=0), 1e-9).astype(np.float32) / _TOP
    rounded = np.rint(weights / steps).astype(np.int8)
    panels = aligned_zeros(outputs // COLUMNS, inputs // _GROUP, COLUMNS).view(np.int32)
    grouped = rounded.reshape(-1, _GROUP, len(panels), COLUMNS).transpose(2, 0, 3, 1)
    panels[:] = np.ascontiguousarray(grouped).view(np.int32)[..., 0]
    return panels, np.array([steps, rounded.sum(axis=0) * steps, bias], np.float32)


@inlined
def _round_rows(x: Floats, rounded: Bytes, ranges: Floats) -> None:
    """Each row gets its own least value and step."""
    for row in range(ROWS):
        low = high = load(x, (row, 0))
        for c in range(LANES, x.shape[1], LANES):
            low, high = minimum(low, load(x, (row, c))), maximum(high, load(x, (row, c)))
        store(ranges, (row, 0), low)
        store(ranges, (row, LANES), high)
        least, most = ranges[row, 0], ranges[row, LANES]
        for lane in range(LANES):
            least, most = min(least, ranges[row, lane]), max(most, ranges[row, LANES + lane])
        step = (most - least) / np.float32(_TOP) + np.float32(1e-9)
        inverse = splat(np.float32(1) / step)
        for c in range(0, x.shape[1], LANES):
            _store_bytes(rounded, (row, c), (load(x, (row, c)) - splat(least)) * inverse + splat(0.5))
        ranges[row, 0], ranges[row, 1] = least, step


@inlined
def _finish(sums: Any, scales: Floats, ranges: Floats, floor: float, out: Floats, row: int, c: int) -> None:
    offset = fma(load(scales, (1, c)), splat(ranges[row, 0]), load(scales, (2, c)))
    value = fma(_as_lanes(sums), load(scales, (0, c)) * splat(ranges[row, 1]), offset)
    store(out, (row, c), maximum(value, splat(floor)))


def scratch(widest: int) -> tuple[Bytes, Floats]:
    """Working space for `apply`, on layers with up to this many inputs."""
    return np.zeros((ROWS, widest), np.uint8), aligned_zeros(ROWS, 2 * LANES)


@kernel
def apply(
    x: Floats, panels: NDArray[np.int32], scales: Floats, floor: float, work: tuple[Bytes, Floats], out: Floats
) -> None:
    """out = max(x @ weights + bias, floor), for ROWS rows and a layer from `pack`."""
    rounded, ranges = work
    _round_rows(x, rounded, ranges)
    fours = rounded.view(np.int32)
    for panel in range(len(panels)):
        a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = _no_sums()
        for k in range(np.uint64(panels.shape[1])):
            left, right = (panel, k, 0), (panel, k, LANES)
            a0, a1 = _dot(panels, left, fours[0, k], a0), _dot(panels, right, fours[0, k], a1)
            b0, b1 = _dot(panels, left, fours[1, k], b0), _dot(panels, right, fours[1, k], b1)
            c0, c1 = _dot(panels, left, fours[2, k], c0), _dot(panels, right, fours[2, k], c1)
            d0, d1 = _dot(panels, left, fours[3, k], d0), _dot(panels, right, fours[3, k], d1)
        for row, (first, second) in enumerate(((a0, a1), (b0, b1), (c0, c1), (d0, d1))):
            _finish(first, scales, ranges, floor, out, row, panel * COLUMNS)
            _finish(second, scales, ranges, floor, out, row, panel * COLUMNS + LANES)
