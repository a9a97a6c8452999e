"""Replaces vector operations that processors lack, which LLVM would do lane by lane."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

from spirula import ir
from spirula.ir import cl, op, simd
from spirula.ir.rewrite import Rule, rewrite
from spirula.ir.simd import Machine
from spirula.passes.simd.lanes import DIVISIONS

# Adding this to a float64 of less than 2**51 in size leaves that number in the low bits.
_SHIFTER = 1.5 * 2.0**52
_SHIFTER_BITS = ir.constant(ir.f64, _SHIFTER).bits
_EXACT_BITS = 50
_SIGNED = (op.SDiv, op.SRem, op.SMod, op.ConvertSToF, op.ConvertFToS)


def replace_missing_operations(function: ir.Function, machine: Machine) -> bool:
    """Says whether it found any."""
    rules: dict[int, Rule] = dict.fromkeys(DIVISIONS, _divide)
    if not machine.wide_conversions:
        rules |= dict.fromkeys((op.ConvertSToF, op.ConvertUToF), _to_float)
        rules |= dict.fromkeys((op.ConvertFToS, op.ConvertFToU), _to_integer)
    rules[cl.rsqrt] = partial(_rsqrt, machine)
    found = any(
        i.opcode == cl.rsqrt or (i.opcode in rules and i.type.lanes > 1)
        for i in function.instructions()
    )
    if found:
        rewrite(function, rules)
    return found


def _rsqrt(machine: Machine, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    """AVX-512's estimate and a Newton step are as accurate as a root and a division, and faster."""
    (x,), type, count = old.operands, old.type, machine.vector_bytes // 4

    def divide() -> ir.Value:
        return builder.binary(op.FDiv, ir.splat(type, 1), builder.unary(cl.sqrt, x))

    def fused(left: ir.Value, right: ir.Value, addend: ir.Value) -> ir.Value:
        return builder.emit(cl.fma, type, (left, right, addend))

    if not 16 <= count <= type.lanes:
        return divide()

    def registers(vector: ir.Value) -> list[ir.Value]:
        lanes = (tuple(range(start, start + count)) for start in range(0, type.lanes, count))
        piece = ir.Vector(ir.f32, count)
        return [builder.emit(op.VectorShuffle, piece, (vector, vector), each) for each in lanes]

    y = builder.construct(type, [builder.unary(simd.EstimateRsqrt, part) for part in registers(x)])
    error = fused(builder.unary(op.FNegate, builder.binary(op.FMul, x, y)), y, ir.splat(type, 1))
    refined = fused(builder.binary(op.FMul, y, 0.5), error, y)
    # Zeros, infinities and negative numbers give an error of NaN.
    total = reduce(partial(builder.binary, op.FAdd), registers(error))

    def mend() -> ir.Value:
        return builder.select(builder.compare(op.FOrdGreaterThan, error, -1), refined, divide())

    return _mostly(builder, builder.compare(op.FOrdGreaterThan, total, -1), lambda: refined, mend)


def _mostly(
    builder: ir.Builder,
    holds: ir.Value,
    usual: Callable[[], ir.Value],
    rare: Callable[[], ir.Value],
) -> ir.Value:
    everywhere = builder.emit(op.All, ir.boolean, (holds,))
    (result,) = builder.if_(everywhere, lambda: [usual()], lambda: [rare()])
    builder.block.instructions[-1].decorations = {"likely": True}
    return result


def _as_double(builder: ir.Builder, integers: ir.Value, signed: bool = True) -> ir.Value:
    doubles = integers.type.with_scalar(ir.f64)
    if integers.type.scalar is not ir.i64:
        return builder.emit(op.ConvertSToF if signed else op.ConvertUToF, doubles, (integers,))
    shifted = builder.bitcast(builder.binary(op.IAdd, integers, _SHIFTER_BITS), doubles)
    return builder.binary(op.FSub, shifted, _SHIFTER, ir.EXACT)


def _as_integer(builder: ir.Builder, whole: ir.Value, type: ir.Type) -> ir.Value:
    shifted = builder.binary(op.FAdd, whole, _SHIFTER, ir.EXACT)
    bits = builder.bitcast(shifted, type.with_scalar(ir.i64))
    return builder.resize(builder.binary(op.ISub, bits, _SHIFTER_BITS), type, signed=True)


def _if_small(
    builder: ir.Builder, old: ir.Instruction, small: ir.Value, quick: Callable[[], ir.Value]
) -> ir.Value:
    def as_it_was() -> ir.Value:
        return builder.append(old.opcode, old.type, old.operands, old.immediates, old.flags)

    return _mostly(builder, small, quick, as_it_was)


def _fit_doubles(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    """Whether the 64-bit operands are small enough to pass through float64 unchanged."""
    signed = old.opcode in _SIGNED
    bits = ir.zero(old.operands[0].type)
    for operand in old.operands:
        moved = builder.binary(op.IAdd, operand, 1 << _EXACT_BITS - 1) if signed else operand
        bits = builder.binary(op.BitwiseOr, bits, moved)
    return builder.compare(op.IEqual, builder.binary(op.ShiftRightLogical, bits, _EXACT_BITS), 0)


def _same_in_every_lane(vector: ir.Value) -> ir.Value | None:
    parts = vector.parts if isinstance(vector, ir.Composite) else ()
    if isinstance(vector, ir.Instruction) and vector.opcode == op.CompositeConstruct:
        parts = vector.operands
    return parts[0] if len(parts) == vector.type.lanes and len(set(parts)) == 1 else None


def _has_31_bits(vector: ir.Value) -> bool:
    """Whether this is plainly a small part of a wider number, as a random generator's output is."""
    if not isinstance(vector, ir.Instruction) or len(vector.operands) != 2:
        return False
    constant = _same_in_every_lane(vector.operands[1])
    if not isinstance(constant, ir.Constant):
        return False
    if vector.opcode == op.ShiftRightLogical:
        return 32 < constant.bits < 64
    return vector.opcode == op.BitwiseAnd and constant.bits < 1 << 31


def _divide(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    """A rounded quotient of such small integers never reaches the next whole number."""
    type, divisor = old.type, old.operands[1]
    wide, signed = type.scalar is ir.i64, old.opcode in _SIGNED
    if type.lanes == 1:
        return old
    if isinstance(divisor, ir.Composite):
        first = divisor.parts[0]
        assert isinstance(first, ir.Constant)
        # LLVM multiplies by a reciprocal, but has no instruction for that on 64-bit lanes.
        if not wide or first.bits.bit_count() == 1:
            return old

    def through_doubles() -> ir.Value:
        left, right = (_as_double(builder, v, signed) for v in old.operands)
        exact = builder.binary(op.FDiv, left, right, ir.EXACT)
        if (common := _same_in_every_lane(divisor)) is not None:
            # A reciprocal adds a rounding, which half a unit keeps from crossing a whole number.
            scalar = builder.emit(op.ConvertSToF if signed else op.ConvertUToF, ir.f64, (common,))
            inverse = builder.binary(op.FDiv, ir.constant(ir.f64, 1), scalar)
            half: ir.Value = ir.splat(left.type, 0.5)
            if signed:
                half = builder.binary(cl.copysign, half, right if old.opcode == op.SMod else left)
            factor = builder.construct(left.type, [inverse] * type.lanes)
            exact = builder.binary(op.FMul, builder.binary(op.FAdd, left, half), factor, ir.EXACT)
        quotient = builder.unary(cl.floor if old.opcode == op.SMod else cl.trunc, exact)
        if old.opcode in (op.SDiv, op.UDiv):
            return _as_integer(builder, quotient, type)
        rest = builder.binary(op.FSub, left, builder.binary(op.FMul, quotient, right))
        return _as_integer(builder, rest, type)

    if not wide:
        return through_doubles()
    return _if_small(builder, old, _fit_doubles(builder, old), through_doubles)


def _to_float(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    (value,) = old.operands
    if old.type.lanes == 1 or value.type.scalar is not ir.i64 or old.type.scalar is ir.f16:
        return old
    if _has_31_bits(value):
        narrow = builder.resize(value, value.type.with_scalar(ir.i32), signed=True)
        return builder.emit(op.ConvertSToF, old.type, (narrow,))
    if isinstance(value, ir.Instruction) and value.opcode in (op.SConvert, op.UConvert):
        if value.opcode == op.UConvert:
            return builder.emit(op.ConvertUToF, old.type, value.operands)
        if old.opcode == op.ConvertSToF:
            return builder.emit(op.ConvertSToF, old.type, value.operands)

    def through_doubles() -> ir.Value:
        double = _as_double(builder, value)
        return double if double.type is old.type else builder.emit(op.FConvert, old.type, (double,))

    return _if_small(builder, old, _fit_doubles(builder, old), through_doubles)


def _to_integer(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    (value,) = old.operands
    if old.type.lanes == 1 or old.type.scalar is not ir.i64 or value.type.scalar is ir.f16:
        return old

    def through_doubles() -> ir.Value:
        whole, doubles = builder.unary(cl.trunc, value), value.type.with_scalar(ir.f64)
        if whole.type is not doubles:
            whole = builder.emit(op.FConvert, doubles, (whole,))
        return _as_integer(builder, whole, old.type)

    size = builder.unary(cl.fabs, value)
    small = builder.compare(op.FOrdLessThan, size, 2.0**_EXACT_BITS)
    return _if_small(builder, old, small, through_doubles)
