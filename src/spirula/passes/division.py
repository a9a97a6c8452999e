"""Lowers `FloorDivide`, and makes Python's `%` cheap where the divisor allows."""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite


def lower_floor_division(module: ir.Module) -> None:
    rewrite(module, {op.FloorDivide: _divide, op.SMod: _modulo})


def _shift_for(divisor: ir.Value) -> int | None:
    if isinstance(divisor, ir.Constant) and divisor.value > 0 and divisor.value.bit_count() == 1:
        return int(divisor.value).bit_length() - 1
    return None


def _divide(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    left, right = old.operands
    if (shift := _shift_for(right)) is not None:
        return builder.binary(op.ShiftRightArithmetic, left, shift)
    if isinstance(right, ir.Constant) and right.value > 0:
        # For a negative x, x // d is ~(~x // d).
        sign = builder.binary(op.ShiftRightArithmetic, left, old.type.size * 8 - 1)
        quotient = builder.binary(op.UDiv, builder.binary(op.BitwiseXor, left, sign), right)
        return builder.binary(op.BitwiseXor, quotient, sign)
    quotient = builder.binary(op.SDiv, left, right)
    inexact = builder.compare(op.INotEqual, builder.binary(op.IMul, quotient, right), left)
    negative = builder.compare(op.SLessThan, builder.binary(op.BitwiseXor, left, right), 0)
    rounded_up = builder.binary(op.LogicalAnd, inexact, negative)
    return builder.select(rounded_up, builder.binary(op.ISub, quotient, 1), quotient)


def _modulo(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    left, right = old.operands
    if (shift := _shift_for(right)) is not None:
        return builder.binary(op.BitwiseAnd, left, (1 << shift) - 1)
    return old
