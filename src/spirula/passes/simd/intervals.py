"""Uses constant bounds, such as a local id's or a short loop's, to simplify integers.

Shaders guard every access to shared memory, and C's and GLSL's index arithmetic may wrap. Most such
guards always hold, and most such sums cannot wrap, which spares the tests on their strides.
Arithmetic on bytes mostly fits 16 bits, of which a vector holds twice as many.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from itertools import product

from spirula import ir
from spirula.ir import cl, op, simd
from spirula.ir.rewrite import rewrite, substitute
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
    op.ShiftLeftLogical: operator.lshift,
    **dict.fromkeys((op.ShiftRightArithmetic, op.ShiftRightLogical), operator.rshift),
    op.UDiv: operator.floordiv,
    cl.s_min: min,
    cl.s_max: max,
}
_MODULAR = (op.IAdd, op.ISub, op.IMul, op.ShiftLeftLogical)
_AS_UNSIGNED = {
    op.ShiftRightArithmetic: op.ShiftRightLogical, cl.s_min: cl.u_min, cl.s_max: cl.u_max
}  # fmt: skip
_ORDERS: dict[int, Callable[[int, int], bool]] = {
    **dict.fromkeys((op.SLessThan, op.ULessThan), operator.lt),
    **dict.fromkeys((op.SLessThanEqual, op.ULessThanEqual), operator.le),
    **dict.fromkeys((op.SGreaterThan, op.UGreaterThan), operator.gt),
    **dict.fromkeys((op.SGreaterThanEqual, op.UGreaterThanEqual), operator.ge),
}
_UNSIGNED = (op.ULessThan, op.ULessThanEqual, op.UGreaterThan, op.UGreaterThanEqual)
_SHIFTS = (op.ShiftLeftLogical, op.ShiftRightArithmetic, op.ShiftRightLogical)


def use_intervals(function: ir.Function, layout: Layout) -> bool:
    """Says whether any comparison was decided."""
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
        if opcode == op.UConvert and instruction.operands[0].type is ir.i8:
            known[instruction] = 0, 255
            continue
        found = [interval for interval in map(bounds, instruction.operands) if interval]
        if found and len(found) == len(instruction.operands):
            if opcode in _ORDERS:
                answers = {_ORDERS[opcode](*pair) for pair in product(*found)}
                if len(answers) == 1 and (opcode not in _UNSIGNED or min(found)[0] >= 0):
                    decided[instruction] = ir.constant(ir.boolean, answers.pop())
            elif interval := _result(instruction, found):
                known[instruction] = interval
    if any(v.opcode == op.UConvert for v in known):
        _narrow(function, bounds)
    if decided:
        substitute(function.blocks, decided)
        builder = ir.Builder(ir.Block())
        copy_folded(builder, function.body, {})
        function.blocks = [builder.block]
    return bool(decided)


def _narrow(function: ir.Function, bounds: Callable[[ir.Value], Interval | None]) -> None:
    """Works in 16 bits on what comes from bytes and constants alone, for as long as it fits."""
    wider: dict[ir.Value, Interval] = {}

    def is_narrow(value: ir.Value) -> bool:
        from_byte = value.opcode == op.UConvert and bounds(value) is not None
        return from_byte or value in wider or isinstance(value, ir.Constant)

    def narrow(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        values = (old, *old.operands)
        spans = [span for value in values if (span := wider.get(value) or bounds(value))]
        if len(spans) < len(values) or old.type.size < 4 or not all(map(is_narrow, old.operands)):
            return old
        needed = spans[:1] if old.opcode in _MODULAR else spans
        signed = any(low < 0 for low, _ in needed)
        least, most = (-(1 << 15), (1 << 15) - 1) if signed else (0, (1 << 16) - 1)
        if not all(least <= low and high <= most for low, high in needed):
            return old
        if old.opcode in _SHIFTS and spans[2][1] >= 16:
            return old
        opcode = old.opcode if signed else _AS_UNSIGNED.get(old.opcode, old.opcode)
        operands = tuple([builder.resize(value, ir.i16, signed=True) for value in old.operands])
        result = builder.resize(builder.emit(opcode, ir.i16, operands), old.type, signed)
        wider[result] = spans[0]
        return result

    rewrite(function, dict.fromkeys(_ARITHMETIC, narrow))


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
    if opcode in (op.UDiv, op.ShiftRightLogical) and (
        operands[0][0] < 0 or low < (opcode == op.UDiv)
    ):
        return None
    ends = [_ARITHMETIC[opcode](*pair) for pair in product(*operands)]
    if not _fits(type, (min(ends), max(ends))):
        return None
    if opcode in _MODULAR:
        instruction.flags |= ir.NO_SIGNED_WRAP
    return min(ends), max(ends)
