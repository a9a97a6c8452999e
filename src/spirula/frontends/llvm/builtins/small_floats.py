"""Conversions to and from floats of 8 and 4 bits, which LLVM holds as integers."""

from __future__ import annotations

import math
from typing import NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, bits, types
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.ir import cl, op

family = Family()


class _Format(NamedTuple):
    """`largest` is the pattern of the largest finite number, and `nan` one of a NaN, if any."""

    width: int
    mantissa: int
    bias: int
    largest: int
    has_infinity: bool = False
    nan: int = 0


_FORMATS = {
    "E4M3": _Format(8, 3, 7, 0x7E, nan=0x7F),
    "E5M2": _Format(8, 2, 15, 0x7B, has_infinity=True, nan=0x7E),
    "E2M1": _Format(4, 1, 1, 0x7),
}
_SINGLE = _Format(32, 23, 127, 0x7F7FFFFF)


def _decode(builder: ir.Builder, pattern: ir.Value, format: _Format) -> ir.Value:
    """From an i32 to a float."""
    sign = 1 << format.width - 1
    magnitude = builder.binary(op.BitwiseAnd, pattern, sign - 1)
    steps = builder.emit(op.ConvertUToF, ir.f32, (magnitude,))
    subnormal = builder.binary(op.FMul, steps, 2.0 ** (1 - format.bias - format.mantissa))
    rebiased = builder.binary(op.IAdd, magnitude, _SINGLE.bias - format.bias << format.mantissa)
    normal = builder.binary(op.ShiftLeftLogical, rebiased, _SINGLE.mantissa - format.mantissa)
    is_small = builder.compare(op.ULessThan, magnitude, 1 << format.mantissa)
    value = builder.select(is_small, subnormal, builder.bitcast(normal, ir.f32))
    specials = [math.inf] * format.has_infinity + [math.nan] * bool(format.nan)
    for last, special in enumerate(specials, format.largest):
        beyond = builder.compare(op.UGreaterThan, magnitude, last)
        value = builder.select(beyond, ir.constant(ir.f32, special), value)
    negative = builder.compare(op.UGreaterThanEqual, pattern, sign)
    return builder.select(negative, builder.unary(op.FNegate, value), value)


def _encode(builder: ir.Builder, value: ir.Value, format: _Format, clamps: bool) -> ir.Value:
    """From a float to an i32, rounding to even."""
    size, dropped = builder.unary(cl.fabs, value), _SINGLE.mantissa - format.mantissa
    steps = builder.binary(op.FMul, size, 2.0 ** (format.bias + format.mantissa - 1))
    subnormal = builder.emit(op.ConvertFToU, ir.i32, (builder.unary(cl.rint, steps),))
    rounded = bits.round_off(builder, builder.bitcast(size, ir.i32), dropped)
    normal = builder.binary(op.ISub, rounded, _SINGLE.bias - format.bias << format.mantissa)
    is_small = builder.compare(op.FOrdLessThan, size, 2.0 ** (1 - format.bias))
    limit = format.largest + (bool(format.nan) and not clamps)
    pattern = builder.binary(cl.u_min, builder.select(is_small, subnormal, normal), limit)
    is_nan = builder.compare(op.FUnordNotEqual, value, value)
    pattern = builder.select(is_nan, ir.constant(ir.i32, format.nan), pattern)
    sign = builder.binary(op.ShiftRightLogical, builder.bitcast(value, ir.i32), _SINGLE.width - 1)
    sign = builder.binary(op.ShiftLeftLogical, sign, format.width - 1)
    return builder.binary(op.BitwiseOr, pattern, sign)


@family(
    r"__builtin_spirv_(Clamp)?Convert(E4M3|E5M2|E2M1|FP16|BF16)To(E4M3|E5M2|E2M1|FP16|BF16)(?:EXT|INTEL)"
)
def _convert(call: Call) -> ir.Value:
    """Several narrow numbers may be packed in one integer, the first in its low bits."""
    builder, (clamps, source, target) = call.builder, call.words
    if isinstance(call.type, ir.Opaque):
        raise CompileError(f"{call.name} of a cooperative matrix is not supported")
    values = bits.lanes_of(builder, call.numbers()[0])
    if format := _FORMATS.get(source):
        count = types.bit_width(call.types[0]) * call.types[0].lanes // format.width
        fields = arithmetic.to_fields(builder, call.arguments[0], call.types[0])
        patterns = bits.repack(builder, fields, [format.width] * count)
        values = [_decode(builder, builder.resize(p, ir.i32, False), format) for p in patterns]
    elif source == "FP16":
        values = [builder.emit(op.FConvert, ir.f32, (value,)) for value in values]
    if format := _FORMATS.get(target):
        fields = [(_encode(builder, value, format, bool(clamps)), format.width) for value in values]
        return arithmetic.from_fields(builder, fields, call.type)
    floats = bits.from_lanes(builder, values[: call.result.lanes])
    return arithmetic.cast(builder, "fptrunc", floats, floats.type, call.type)
