"""Rewrites the operations that Vulkan lacks or leaves undefined, or that a driver gets wrong."""

from __future__ import annotations

from spirula import ir
from spirula.ir import cl, glsl, op
from spirula.ir.rewrite import Rule, rewrite

# From here up, every float64 is a whole number.
_WHOLE = 2.0**52
_WIDENED = [
    type
    for scalar in (ir.i32, ir.i64)
    for type in (scalar, *(ir.Vector(scalar, n) for n in (2, 3, 4)))
]
# The constants that move a value left by one bit less than half its width.
_HALFWAY = {
    op.ShiftLeftLogical: {ir.splat(type, 4 * type.scalar.size - 1) for type in _WIDENED},
    op.IMul: {
        ir.splat(type, sign << 4 * type.scalar.size - 1) for type in _WIDENED for sign in (1, -1)
    },
}
# The constants that leave only a value's lowest bit.
_PARITY = {
    op.BitwiseAnd: {ir.splat(type, 1) for type in _WIDENED},
    op.UMod: {ir.splat(type, 2) for type in _WIDENED},
}
_TRIGGERS = _HALFWAY | _PARITY


def needs_lowering(instruction: ir.Instruction) -> bool:
    if instruction.opcode in _TRIGGERS:
        return not _TRIGGERS[instruction.opcode].isdisjoint(instruction.operands)
    return instruction.opcode in RULES


def lower_operations(module: ir.Module) -> None:
    rewrite(module, RULES)


def _remainder(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    """Vulkan leaves `SRem` and `SMod` undefined for negative operands, but not `SDiv`."""
    dividend, divisor = old.operands
    whole = builder.binary(op.IMul, builder.binary(op.SDiv, dividend, divisor), divisor)
    remainder = builder.binary(op.ISub, dividend, whole)
    if old.opcode == op.SRem:
        return remainder
    opposite = builder.compare(op.SLessThan, builder.binary(op.BitwiseXor, remainder, divisor), 0)
    wrong_side = builder.binary(
        op.LogicalAnd, opposite, builder.compare(op.INotEqual, remainder, 0)
    )
    return builder.select(wrong_side, builder.binary(op.IAdd, remainder, divisor), remainder)


def _leading_zeros(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    highest = builder.unary(glsl.FindUMsb, old.operands[0])
    return builder.binary(op.ISub, ir.splat(old.type, 31), highest)


def _trailing_zeros(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    return builder.binary(glsl.UMin, builder.unary(glsl.FindILsb, old.operands[0]), 32)


def _reciprocal(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    return builder.binary(op.FDiv, ir.splat(old.type, 1), old.operands[0], ir.FAST)


def _to_whole(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    """Lavapipe's float64 `Trunc` and `RoundEven` leave anything from 2^24 up as it is."""
    if old.type.scalar is not ir.f64:
        return old
    (value,), integer = old.operands, old.type.with_scalar(ir.i64)
    magnitude = builder.unary(cl.fabs, value)
    if old.opcode in (cl.trunc, glsl.Trunc):
        whole = builder.unary(cl.floor, magnitude)
    else:
        builder.float_flags = ir.EXACT
        rounded = builder.binary(op.FSub, builder.binary(op.FAdd, magnitude, _WHOLE), _WHOLE)
        whole = builder.select(builder.compare(op.FOrdLessThan, magnitude, _WHOLE), rounded, value)
    sign = builder.binary(op.BitwiseAnd, builder.bitcast(value, integer), 1 << 63)
    signed = builder.binary(op.BitwiseOr, builder.bitcast(whole, integer), sign)
    return builder.bitcast(signed, old.type)


def _round_to_half(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    """NVIDIA's driver skips the rounding if the result is widened again. A sum stops that."""
    if old.type.scalar is not ir.f16:
        return old
    half = builder.append(op.FConvert, old.type, old.operands)
    return builder.append(op.FAdd, old.type, (half, ir.splat(old.type, -0.0)), (), ir.EXACT)


def _split_trigger(old: ir.Instruction) -> tuple[ir.Value, ir.Value] | None:
    """The other operand and the constant, if this has one of its opcode's `_TRIGGERS`."""
    left, right = old.operands
    if right in _TRIGGERS[old.opcode]:
        return left, right
    commutes = old.opcode in (op.IMul, op.BitwiseAnd)
    return (right, left) if commutes and left in _TRIGGERS[old.opcode] else None


def _lowest_bit(builder: ir.Builder, value: ir.Value) -> ir.Value:
    """`value & 1`, by an instruction that NVIDIA's optimiser does not look through."""
    word = builder.resize(value, value.type.with_scalar(ir.i32), signed=False)
    field = (word, ir.zero(ir.i32), ir.constant(ir.i32, 1))
    return builder.resize(builder.emit(op.BitFieldUExtract, word.type, field), value.type, False)


def _parity(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    """NVIDIA's driver may take `x & 1` for 1 when it is multiplied, as an index is."""
    found = _split_trigger(old)
    return _lowest_bit(builder, found[0]) if found else old


def _shift_halfway(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    """NVIDIA's driver takes the 2^31 in `int64(x) << 31` for an int32, and so flips the sign.

    The lowest bit and the rest are moved apart, so that it cannot put that product together again.
    """
    found = _split_trigger(old)
    if found is None:
        return old
    (value, constant), half, binary = found, 4 * old.type.scalar.size, builder.binary
    high = binary(op.ShiftLeftLogical, binary(op.ShiftRightLogical, value, 1), half)
    low = binary(op.ShiftLeftLogical, _lowest_bit(builder, value), half - 1)
    shifted = binary(op.BitwiseOr, high, low)
    negative = constant is ir.splat(old.type, -1 << half - 1)
    return builder.unary(op.SNegate, shifted) if negative else shifted


def _set_flag(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    before = builder.append(op.AtomicExchange, ir.i32, (*old.operands, ir.constant(ir.i32, 1)))
    return builder.compare(op.INotEqual, before, 0)


def _clear_flag(builder: ir.Builder, old: ir.Instruction) -> None:
    builder.append(op.AtomicStore, ir.void, (*old.operands, ir.zero(ir.i32)))


_HINTS = (op.Nop, op.LifetimeStart, op.LifetimeStop, op.AssumeTrueKHR, cl.prefetch)

RULES: dict[int, Rule] = {
    op.SRem: _remainder,
    op.SMod: _remainder,
    op.FConvert: _round_to_half,
    cl.clz: _leading_zeros,
    cl.ctz: _trailing_zeros,
    cl.popcount: lambda builder, old: builder.unary(op.BitCount, old.operands[0]),
    cl.native_recip: _reciprocal,
    op.AtomicFlagTestAndSet: _set_flag,
    op.AtomicFlagClear: _clear_flag,
    op.ExpectKHR: lambda _, old: old.operands[0],
    **dict.fromkeys((cl.trunc, cl.rint, glsl.Trunc, glsl.Round, glsl.RoundEven), _to_whole),
    **dict.fromkeys(_HALFWAY, _shift_halfway),
    **dict.fromkeys(_PARITY, _parity),
    **dict.fromkeys(_HINTS, lambda _, old: None),
}
