"""Builds saturating and rounded conversions of scalars from plain ones.

A plain conversion to a float rounds to nearest. For another rounding, its result is compared with
the source and, if it lies on the wrong side, moved to its neighbour.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import cl, op
from spirula.passes.bits import integer_of
from spirula.spirv.tables.enums import Decoration, FPRoundingMode

_ROUNDINGS = {
    FPRoundingMode.RTE: cl.rint,
    FPRoundingMode.RTP: cl.ceil,
    FPRoundingMode.RTN: cl.floor,
}
_DIGITS: dict[ir.Type, int] = {ir.f32: 24, ir.f64: 53}
# Whether the source and the result are signed.
_INTEGER_CONVERSIONS = {
    op.SConvert: (True, True), op.UConvert: (False, False),
    op.SatConvertSToU: (True, False), op.SatConvertUToS: (False, True),
}  # fmt: skip


def convert(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    opcode, type, (value,) = old.opcode, old.type, old.operands
    (rounding,) = (old.decorations or {}).get(Decoration.FPRoundingMode, (None,))
    builder.float_flags = ir.EXACT
    if opcode == op.QuantizeToF16:
        return _quantize(builder, value)
    if opcode in _INTEGER_CONVERSIONS:
        return _clamp_integer(builder, value, type, *_INTEGER_CONVERSIONS[opcode])
    if opcode == op.FConvert:
        return round_float(builder, value, type, rounding)
    if opcode in (op.ConvertSToF, op.ConvertUToF):
        return _round_integer(builder, value, type, opcode == op.ConvertSToF, rounding)
    if rounding in _ROUNDINGS:
        rounded = builder.unary(_ROUNDINGS[rounding], value)
        return builder.emit(opcode, type, (rounded,), (), old.flags & ir.SATURATE)
    if old.flags & ir.SATURATE:
        return _saturate(builder, value, type, opcode == op.ConvertFToS)
    return builder.emit(opcode, type, (value,))


def _range(type: ir.Type, signed: bool) -> tuple[int, int]:
    half = 1 << 8 * type.size - 1
    return (-half, half - 1) if signed else (0, 2 * half - 1)


def _clamp_integer(
    builder: ir.Builder, value: ir.Value, type: ir.Type, signed: bool, result_signed: bool
) -> ir.Value:
    (least, most), (low, high) = _range(value.type, signed), _range(type, result_signed)
    if least < low:
        value = builder.binary(cl.s_max, value, low)
    if most > high:
        value = builder.binary(cl.s_min if signed else cl.u_min, value, high)
    return builder.resize(value, type, signed and result_signed)


def _saturate(builder: ir.Builder, value: ir.Value, type: ir.Type, signed: bool) -> ir.Value:
    if value.type is ir.f16:
        value = builder.emit(op.FConvert, ir.f32, (value,))
    low, high = _range(type, signed)
    # Both bounds are exact, as they are 0 or powers of two. NaN is neither below nor inside.
    above = builder.compare(op.FOrdGreaterThanEqual, value, float(high + 1))
    below = builder.compare(op.FOrdLessThan, value, float(low))
    inside = builder.compare(op.FOrdGreaterThanEqual, value, float(low))
    result = builder.emit(op.ConvertFToS if signed else op.ConvertFToU, type, (value,))
    outside = builder.select(below, ir.constant(type, low), ir.zero(type))
    return builder.select(above, ir.constant(type, high), builder.select(inside, result, outside))


def _step(
    builder: ir.Builder, close: ir.Value, too_high: ir.Value, too_low: ir.Value, rounding: int
) -> ir.Value:
    """`close` or its neighbour, whichever the rounding asks for."""
    integer = integer_of(close.type)
    bits = builder.bitcast(close, integer)
    negative = builder.compare(op.SLessThan, bits, 0)
    outwards, inwards = ir.constant(integer, 1), ir.constant(integer, -1)
    if rounding == FPRoundingMode.RTP:
        wrong, step = too_low, builder.select(negative, inwards, outwards)
    elif rounding == FPRoundingMode.RTN:
        wrong, step = too_high, builder.select(negative, outwards, inwards)
    else:
        wrong, step = builder.select(negative, too_low, too_high), inwards
    moved = builder.select(wrong, builder.binary(op.IAdd, bits, step), bits)
    return builder.bitcast(moved, close.type)


def round_float(
    builder: ir.Builder, value: ir.Value, type: ir.Type, rounding: int | None
) -> ir.Value:
    """A float at another width, rounded once. None rounds to nearest."""
    if value.type is ir.f64 and type is ir.f16:
        value = _round_to_odd(builder, value)
    nearest = builder.emit(op.FConvert, type, (value,))
    if rounding in (None, FPRoundingMode.RTE) or type.size > value.type.size:
        return nearest
    assert rounding is not None
    back = _widen(builder, nearest, value.type)
    too_high = builder.compare(op.FOrdGreaterThan, back, value)
    return _step(
        builder, nearest, too_high, builder.compare(op.FOrdLessThan, back, value), rounding
    )


def _widen(builder: ir.Builder, value: ir.Value, type: ir.Type) -> ir.Value:
    return builder.emit(op.FConvert, type, (value,))


def _round_to_odd(builder: ir.Builder, value: ir.Value) -> ir.Value:
    """A float64 as a float32 whose last bit says whether any were lost, so it can round again."""
    truncated = round_float(builder, value, ir.f32, FPRoundingMode.RTZ)
    inexact = builder.compare(op.FOrdNotEqual, _widen(builder, truncated, ir.f64), value)
    odd = builder.binary(op.BitwiseOr, builder.bitcast(truncated, ir.i32), 1)
    return builder.select(inexact, builder.bitcast(odd, ir.f32), truncated)


def _round_integer(
    builder: ir.Builder, value: ir.Value, type: ir.Type, signed: bool, rounding: int | None
) -> ir.Value:
    if rounding is None or rounding == FPRoundingMode.RTE or type.size > value.type.size:
        return builder.emit(op.ConvertSToF if signed else op.ConvertUToF, type, (value,))
    if type is ir.f16:
        # Two roundings in one direction are the same as one.
        wide = _round_integer(builder, value, ir.f32, signed, rounding)
        return round_float(builder, wide, type, rounding)
    # Drivers fold a conversion there and back, so the bits that do not fit are cut as integers.
    width, digits = 8 * value.type.size, _DIGITS[type]
    negative = builder.compare(op.SLessThan, value, 0) if signed else ir.false
    size = builder.unary(cl.s_abs, value) if signed else value
    room = builder.binary(cl.u_min, builder.unary(cl.clz, size), width - digits)
    spare = builder.binary(
        op.ShiftRightLogical, ir.constant(size.type, (1 << width - digits) - 1), room
    )
    lost = builder.binary(op.BitwiseAnd, size, spare)
    kept = builder.emit(op.ConvertUToF, type, (builder.binary(op.ISub, size, lost),))
    truncated = builder.select(negative, builder.unary(op.FNegate, kept), kept)
    inexact = builder.compare(op.INotEqual, lost, 0)
    too_high = builder.binary(op.LogicalAnd, inexact, negative)
    too_low = builder.binary(op.LogicalNotEqual, inexact, too_high)
    return _step(builder, truncated, too_high, too_low, rounding)


def _quantize(builder: ir.Builder, value: ir.Value) -> ir.Value:
    """The nearest float16's value, where a subnormal one becomes zero."""
    rounded = _widen(builder, builder.emit(op.FConvert, ir.f16, (value,)), value.type)
    tiny = builder.compare(op.FOrdLessThan, builder.unary(cl.fabs, value), 2.0**-14)
    return builder.select(tiny, builder.binary(op.FMul, value, 0.0), rounded)
