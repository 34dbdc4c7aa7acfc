"""A matrix product in 8-bit weights and 7-bit inputs, for the integer dot products of AVX2, VNNI and NEON.

With seven bits, two products add up within 16 bits, so every processor gets exactly the same sums.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.native.dense import ROWS
from harken.native.jit import inlined
from harken.native.lanes import (
    Lanes,
    address,
    call,
    fma,
    halves,
    highest,
    lowest,
    maximum,
    minimum,
    of_width,
    picked,
    repeated,
    store,
)

_TOP = 127
_GROUP = 4  # bytes in a lane

_FEATURES = set((get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(","))
# Outputs that are summed at once. With ROWS rows they fill eight x86 registers, which keeps the multipliers busy.
_PANEL = 32 if "+avx512vnni" in _FEATURES else 16
_load, _splat = of_width(_PANEL)

Fours = NDArray[np.int32]  # groups of four bytes


def _vector(bits: int, count: int) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


_WORDS = _vector(32, _PANEL)


class _SumsType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Sums")


_SUMS = _SumsType()
register_model(_SumsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WORDS))


def _emit_dot(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    count = sums.type.count
    if count > (4 if "+dotprod" in _FEATURES else _PANEL // 2):  # more than one instruction takes
        parts = zip(*(halves(builder, vector) for vector in (sums, inputs, weights)), strict=True)
        low, high = (_emit_dot(builder, *part) for part in parts)
        return picked(builder, low, high, range(count))
    if _FEATURES & {"+avxvnni", "+avx512vnni"}:
        return call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * count}", sums.type, sums, inputs, weights)
    inputs, weights = (builder.bitcast(words, _vector(8, _GROUP * count)) for words in (inputs, weights))
    if "+avx2" in _FEATURES:
        pairs = call(builder, "llvm.x86.avx2.pmadd.ub.sw", _vector(16, 16), inputs, weights)
        return builder.add(sums, call(builder, "llvm.x86.avx2.pmadd.wd", sums.type, pairs, _vector(16, 16)([1] * 16)))
    if "+dotprod" in _FEATURES:
        return call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", sums.type, sums, inputs, weights)
    products = builder.mul(builder.sext(inputs, _vector(16, 32)), builder.sext(weights, _vector(16, 32)))
    pairs = builder.add(*(picked(builder, products, products, range(first, 32, 2)) for first in (0, 1)))
    even, odd = (builder.sext(picked(builder, pairs, pairs, range(first, 16, 2)), sums.type) for first in (0, 1))
    return builder.add(sums, builder.add(even, odd))


@intrinsic
def _dot(_: Any, panels: Any, index: Any, four: Any, sums: Any) -> Any:
    """Add to each lane the product of the four bytes in `four` with the lane's own four in `panels`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        weights = builder.load(address(context, builder, signature, args, _WORDS), align=4)
        return _emit_dot(builder, args[3], repeated(builder, args[2], _PANEL), weights)

    return _SUMS(panels, index, types.int32, _SUMS), emit


@intrinsic
def _no_sums(_: Any) -> Any:
    return _SUMS(), lambda *_: _WORDS(None)


@intrinsic
def _as_lanes(_: Any, sums: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sitofp(args[0], context.get_value_type(signature.return_type))

    return Lanes(_PANEL)(_SUMS), emit


@intrinsic
def _store_bytes(_: Any, fours: Any, index: Any, lanes: Any) -> Any:
    """Each lane's whole part."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        small = builder.trunc(builder.fptosi(args[2], _WORDS), _vector(8, _PANEL))
        builder.store(small, address(context, builder, signature, args, small.type), 1)

    return types.void(fours, index, Lanes(_PANEL)), emit


def pack(weights: Floats, bias: Floats) -> tuple[Fours, Floats]:
    """Round (inputs, outputs) to bytes, and lay them out as (panels, inputs / 4, outputs of a panel) groups of four.

    With them come three values for each output: the size of its weights' step, their sum, and its bias.
    """
    (inputs, outputs), weights = weights.shape, weights.astype(np.float32)
    if inputs % 32 or outputs % 32:  # whatever this processor needs, so that the same layers work on all
        raise ValueError(f"expected a multiple of 32 inputs and of 32 outputs, got {weights.shape}")
    steps = np.maximum(abs(weights).max(axis=0), 1e-9).astype(np.float32) / _TOP
    rounded = np.rint(weights / steps).astype(np.int8)
    grouped = rounded.reshape(-1, _GROUP, outputs // _PANEL, _PANEL).transpose(2, 0, 3, 1)
    panels = np.ascontiguousarray(grouped).view(np.int32)[..., 0]
    return panels, np.array([steps, rounded.sum(axis=0) * steps, bias], np.float32)


@inlined
def _range(x: Floats, row: int) -> tuple[Any, Any]:
    """A row's least value, and the step that takes it to the greatest in 7 bits."""
    low = high = _load(x, (row, 0))
    for c in range(_PANEL, x.shape[1], _PANEL):
        low, high = minimum(low, _load(x, (row, c))), maximum(high, _load(x, (row, c)))
    return lowest(low), (highest(high) - lowest(low)) / np.float32(_TOP) + np.float32(1e-9)


def scratch(widest: int) -> Fours:
    """Working space for `apply`, on layers with up to this many inputs."""
    return np.zeros((ROWS, widest // _GROUP), np.int32)


@inlined
def apply(x: Floats, panels: Fours, scales: Floats, floor: float, fours: Fours, out: Floats) -> None:
    """out = max(x @ weights + bias, floor), for ROWS rows and a layer from `pack`."""
    ranges = _range(x, 0), _range(x, 1), _range(x, 2), _range(x, 3)
    for row, (least, step) in enumerate(ranges):
        inverse = _splat(np.float32(1) / step)
        for at in range(0, x.shape[1], _PANEL):
            _store_bytes(fours, (row, at // _GROUP), (_load(x, (row, at)) - _splat(least)) * inverse + _splat(0.5))
    for panel in range(len(panels)):
        a = b = c = d = _no_sums()
        for k in range(np.uint64(panels.shape[1])):
            a, b = _dot(panels, (panel, k, 0), fours[0, k], a), _dot(panels, (panel, k, 0), fours[1, k], b)
            c, d = _dot(panels, (panel, k, 0), fours[2, k], c), _dot(panels, (panel, k, 0), fours[3, k], d)
        at = panel * _PANEL
        steps, sums, bias = _load(scales, (0, at)), _load(scales, (1, at)), _load(scales, (2, at))
        for row, products in enumerate((a, b, c, d)):
            least, step = ranges[row]
            value = fma(_as_lanes(products), steps * _splat(step), fma(sums, _splat(least), bias))
            store(out, (row, at), maximum(value, _splat(floor)))
