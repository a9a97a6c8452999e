"""Uses constant bounds, such as a local id's or a short loop's, to decide comparisons.

Shaders guard every access to shared memory, and C's and GLSL's index arithmetic may wrap. Most such
guards always hold, and most such sums cannot wrap, which spares the tests on their strides.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from itertools import product

from spirula import ir
from spirula.ir import op, simd
from spirula.ir.rewrite import substitute
from spirula.passes.fold_branches import copy_folded
from spirula.passes.loops import counted
from spirula.passes.simd.positions import Layout
from spirula.spirv.tables.enums import BuiltIn

# The least and the greatest value, as signed numbers.
Interval = tuple[int, int]

# Each takes its extremes at the ends of its operands' intervals.
_ARITHMETIC: dict[int, Callable[[int, int], int]] = {
    op.IAdd: operator.add,
    op.ISub: operator.sub,
    op.IMul: operator.mul,
    op.ShiftLeftLogical: lambda value, count: value << count,
    op.ShiftRightArithmetic: lambda value, count: value >> count,
}
_ORDERS: dict[int, Callable[[int, int], bool]] = {
    **dict.fromkeys((op.SLessThan, op.ULessThan), operator.lt),
    **dict.fromkeys((op.SLessThanEqual, op.ULessThanEqual), operator.le),
    **dict.fromkeys((op.SGreaterThan, op.UGreaterThan), operator.gt),
    **dict.fromkeys((op.SGreaterThanEqual, op.UGreaterThanEqual), operator.ge),
}
_UNSIGNED = (op.ULessThan, op.ULessThanEqual, op.UGreaterThan, op.UGreaterThanEqual)
_SHIFTS = (op.ShiftLeftLogical, op.ShiftRightArithmetic)


def use_intervals(function: ir.Function, layout: Layout) -> None:
    known: dict[ir.Value, Interval] = {}
    decided: dict[ir.Value, ir.Value] = {}
    # What holds once the walk has passed a loop's test.
    narrowed: dict[ir.Instruction, tuple[ir.Value, Interval]] = {}

    def bounds(value: ir.Value) -> Interval | None:
        if isinstance(value, ir.Constant) and isinstance(value.type, ir.Int):
            return value.value, value.value
        return known.get(value)

    for instruction in function.instructions():
        opcode = instruction.opcode
        if opcode == simd.Position:
            kind, axis = instruction.immediates
            if layout.group and kind == BuiltIn.LocalInvocationId:
                known[instruction] = 0, layout.group[axis] - 1
            elif layout.counter is ir.i32:
                size = layout.group[axis] if layout.group and kind == BuiltIn.WorkgroupId else 1
                known[instruction] = 0, (1 << 30) // size + 1024
        elif opcode == op.Loop and (loop := counted(instruction)):
            start, stop = bounds(loop.start), bounds(loop.stop)
            if start and stop and _fits(loop.counter.type, (start[0], stop[1] + loop.step)):
                body = instruction.regions[0].instructions
                narrowed[body[body.index(loop.guard) + 1]] = loop.counter, (start[0], stop[1] - 1)
        if instruction in narrowed:
            counter, (low, high) = narrowed[instruction]
            known[counter] = low, max(low, high)
        found = [interval for interval in map(bounds, instruction.operands) if interval]
        if found and len(found) == len(instruction.operands):
            if opcode in _ORDERS:
                answers = {_ORDERS[opcode](*pair) for pair in product(*found)}
                if len(answers) == 1 and (opcode not in _UNSIGNED or min(found)[0] >= 0):
                    decided[instruction] = ir.constant(ir.boolean, answers.pop())
            elif interval := _result(instruction, found):
                known[instruction] = interval
    if decided:
        substitute(function.blocks, decided)
        builder = ir.Builder(ir.Block())
        copy_folded(builder, function.body, {})
        function.blocks = [builder.block]


def _fits(type: ir.Type, interval: Interval) -> bool:
    return all(ir.constant(type, end).value == end for end in interval)


def _result(instruction: ir.Instruction, operands: list[Interval]) -> Interval | None:
    """Also notes on the instruction that it does not wrap."""
    opcode, type, (low, high) = instruction.opcode, instruction.type, operands[-1]
    if opcode in (op.SConvert, op.UConvert):
        if not _fits(type, (low, high)) or (opcode == op.UConvert and low < 0):
            return None
        instruction.opcode = op.SConvert
        return low, high
    if opcode not in _ARITHMETIC or (opcode in _SHIFTS and not 0 <= low <= high < 8 * type.size):
        return None
    ends = [_ARITHMETIC[opcode](*pair) for pair in product(*operands)]
    if not _fits(type, (min(ends), max(ends))):
        return None
    instruction.flags |= ir.NO_SIGNED_WRAP
    return min(ends), max(ends)
