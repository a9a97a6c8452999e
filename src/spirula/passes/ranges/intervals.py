"""The least and greatest result of each integer operation, with values read as signed.

A rule works on unbounded integers. If its answer does not fit the type, the operation may wrap.
"""

from __future__ import annotations

from collections.abc import Callable

from spirula import ir
from spirula.ir import cl, op

Interval = tuple[int, int]
Rule = Callable[[ir.Instruction, list[Interval]], Interval | None]

WHOLE: dict[ir.Type, Interval] = {
    type: (-(1 << type.width - 1), (1 << type.width - 1) - 1)
    for type in (ir.i8, ir.i16, ir.i32, ir.i64)
}


def within(inner: Interval, outer: Interval) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def hull(intervals: list[Interval]) -> Interval:
    return min(low for low, _ in intervals), max(high for _, high in intervals)


def _corners(compute: Callable[[int, int], int], left: Interval, right: Interval) -> Interval:
    values = [compute(a, b) for a in left for b in right]
    return min(values), max(values)


def _unsigned(interval: Interval, type: ir.Type) -> Interval:
    return interval if interval[0] >= 0 else (0, (1 << type.size * 8) - 1)


def _divide(instruction: ir.Instruction, bounds: list[Interval]) -> Interval | None:
    left, right = bounds
    if instruction.opcode == op.UDiv:
        left = _unsigned(left, instruction.type)
    if right[0] > 0 and (left[0] >= 0 or instruction.opcode == op.FloorDivide):
        return _corners(int.__floordiv__, left, right)
    # The divisor has been checked: in a kernel that checks nothing, zero is the user's fault.
    most = max(-left[0], left[1])
    return -most, most


def _modulo(instruction: ir.Instruction, bounds: list[Interval]) -> Interval | None:
    low, high = bounds[1]
    if instruction.opcode == op.UMod and low < 0:
        return None
    return min(low + 1, 0), max(high - 1, 0)


def _shift(instruction: ir.Instruction, bounds: list[Interval]) -> Interval | None:
    left, right = bounds
    if not within(right, (0, instruction.type.size * 8 - 1)):
        return None
    if instruction.opcode == op.ShiftLeftLogical:
        return _corners(int.__lshift__, left, right)
    if instruction.opcode == op.ShiftRightLogical:
        left = _unsigned(left, instruction.type)
    return _corners(int.__rshift__, left, right)


def _bits(instruction: ir.Instruction, bounds: list[Interval]) -> Interval | None:
    naturals = [high for low, high in bounds if low >= 0]
    if naturals and instruction.opcode == op.BitwiseAnd:
        return 0, min(naturals)
    limit = 1 << max((~end if end < 0 else end).bit_length() for pair in bounds for end in pair)
    return 0 if len(naturals) == 2 else -limit, limit - 1


def _convert(instruction: ir.Instruction, bounds: list[Interval]) -> Interval | None:
    source = instruction.operands[0].type
    if instruction.flags & ir.SATURATE:
        return None
    if instruction.opcode == op.UConvert and instruction.type.size > source.size:
        return _unsigned(bounds[0], source)
    return bounds[0]


def _count(instruction: ir.Instruction, bounds: list[Interval]) -> Interval | None:
    return 0, 64


RULES: dict[int, Rule] = {
    op.IAdd: lambda _, b: (b[0][0] + b[1][0], b[0][1] + b[1][1]),
    op.ISub: lambda _, b: (b[0][0] - b[1][1], b[0][1] - b[1][0]),
    op.IMul: lambda _, b: _corners(int.__mul__, *b),
    op.SNegate: lambda _, b: (-b[0][1], -b[0][0]),
    op.Not: lambda _, b: (~b[0][1], ~b[0][0]),
    op.Select: lambda _, b: hull(b),
    cl.s_min: lambda _, b: _corners(min, *b),
    cl.s_max: lambda _, b: _corners(max, *b),
    cl.s_abs: lambda _, b: (0, max(-b[0][0], b[0][1])),
    **dict.fromkeys((op.FloorDivide, op.SDiv, op.UDiv), _divide),
    **dict.fromkeys((op.SMod, op.UMod), _modulo),
    **dict.fromkeys((op.ShiftLeftLogical, op.ShiftRightLogical, op.ShiftRightArithmetic), _shift),
    **dict.fromkeys((op.BitwiseAnd, op.BitwiseOr, op.BitwiseXor), _bits),
    **dict.fromkeys((op.SConvert, op.UConvert), _convert),
    **dict.fromkeys((op.BitCount, cl.popcount, cl.clz), _count),
}


def result(
    instruction: ir.Instruction, interval: Callable[[ir.Value], Interval]
) -> Interval | None:
    """The operation's unbounded result, given a way to bound its integer operands."""
    rule = RULES.get(instruction.opcode)
    if rule is None:
        return None
    return rule(instruction, [interval(v) for v in instruction.operands if v.type in WHOLE])
