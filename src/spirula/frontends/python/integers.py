"""The integer operations that differ from the hardware's. Each rule's operands have its `kind`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import cast

from spirula import ir
from spirula.frontends.python.casts import as_number
from spirula.frontends.python.context import Context
from spirula.frontends.python.kinds import INT, Kind
from spirula.frontends.python.values import Number, Value
from spirula.ir import cl, op


def widened(context: Context, value: Number) -> ir.Value:
    return context.builder.resize(value.value, ir.i64, value.kind.category == "i")


def refuse_huge(context: Context, operands: Sequence[Value]) -> None:
    for operand in operands:
        if type(operand) is int and not INT.lowest <= operand <= INT.highest:
            raise context.error(
                f"{operand} does not fit the 64 bits of a kernel's int",
                "Work in np.uint64, which wraps modulo 2**64 by itself.",
            )


def check_divisor(context: Context, divisor: Value) -> None:
    nonzero = context.builder.compare(op.INotEqual, as_number(context, divisor).value, 0)
    context.check(nonzero, ZeroDivisionError, "integer division or modulo by zero")


def _division(*opcodes: tuple[int, int]) -> Callable[..., Value]:
    def rule(context: Context, kind: Kind, left: Value, right: Value) -> Value:
        check_divisor(context, right)
        values = as_number(context, left).value, as_number(context, right).value
        results = tuple(
            Number(kind, context.builder.emit(pair[kind.category == "u"], kind.type, values))
            for pair in opcodes
        )
        return results if len(results) > 1 else results[0]

    return rule


def _is_below(value: ir.Value, limit: int) -> bool:
    """Whether an integer is plainly in [0, limit), as a masked count is."""
    while value.opcode in (op.SConvert, op.UConvert):
        value = cast(ir.Instruction, value).operands[0]
    if value.opcode not in (op.BitwiseAnd, op.SMod, op.UMod):
        return isinstance(value, ir.Constant) and value.bits < limit
    bound = cast(ir.Instruction, value).operands[1]
    return isinstance(bound, ir.Constant) and 0 < bound.bits < limit + (
        value.opcode != op.BitwiseAnd
    )


def _shift(signed: int, unsigned: int) -> Callable[..., Value]:
    """A count of the width or more shifts every bit out, as does a negative NumPy one."""

    def rule(context: Context, kind: Kind, left: Value, right: Value) -> Value:
        builder, width = context.builder, 8 * kind.type.size
        value, count = as_number(context, left).value, as_number(context, right).value
        opcode = unsigned if kind.category == "u" else signed
        if _is_below(count, width):
            return Number(kind, builder.binary(opcode, value, count))
        if kind is INT:
            positive = builder.compare(op.SGreaterThanEqual, count, 0)
            context.check(positive, ValueError, "negative shift count")
        within = builder.compare(op.ULessThan, count, width)
        if opcode == op.ShiftRightArithmetic:
            count = builder.select(within, count, ir.constant(kind.type, width - 1))
            return Number(kind, builder.binary(opcode, value, count))
        shifted = builder.binary(opcode, value, count)
        return Number(kind, builder.select(within, shifted, ir.zero(kind.type)))

    return rule


def _absolute(context: Context, kind: Kind, operand: Value) -> Value:
    if kind.category != "i":
        return operand
    builder, value = context.builder, as_number(context, operand).value
    return Number(kind, builder.binary(cl.s_max, value, builder.unary(op.SNegate, value)))


_QUOTIENT, _REMAINDER = (op.FloorDivide, op.UDiv), (op.SMod, op.UMod)
RULES: dict[str, Callable[..., Value]] = {
    "floor_divide": _division(_QUOTIENT),
    "remainder": _division(_REMAINDER),
    "divmod": _division(_QUOTIENT, _REMAINDER),
    "left_shift": _shift(op.ShiftLeftLogical, op.ShiftLeftLogical),
    "right_shift": _shift(op.ShiftRightArithmetic, op.ShiftRightLogical),
    "absolute": _absolute,
    "isnan": lambda context, kind, value: False,
    "isinf": lambda context, kind, value: False,
    "isfinite": lambda context, kind, value: True,
    **dict.fromkeys(("floor", "ceil", "trunc"), lambda context, kind, value: value),
}
