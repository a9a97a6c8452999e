"""Atomics, and the plain updates that stand for them in memory that one thread has to itself."""

from __future__ import annotations

from spirula import ir
from spirula.ir import simd
from spirula.passes.reductions import REDUCTIONS
from spirula.passes.simd import memory, subgroups
from spirula.passes.simd.lanes import Emitter, Lanes, Operand
from spirula.passes.simd.serial import each_lane, each_lane_quickly


def update(
    emitter: Emitter, old: ir.Instruction, operands: list[Operand], used: bool
) -> Operand | None:
    """Does an atomic or an `Update` for each active lane, and gives the old values if `used`."""
    plain, type = old.opcode == simd.Update, old.type
    reduction = REDUCTIONS.get(old.immediates[0] if plain else old.opcode)

    def perform(*scalars: ir.Value) -> ir.Value:
        if not plain:
            return emitter.append(old.opcode, type, scalars, old.immediates, old.flags)
        assert reduction
        before = emitter.load(type, scalars[0])
        emitter.store(scalars[0], emitter.binary(reduction.combine, before, scalars[1]))
        return before

    pointer, value = operands[0], operands[-1]
    uniform = [operand for operand in operands[:-1] if not isinstance(operand, Lanes)]
    if emitter.width == 1:
        return perform(*[operand for operand in operands if not isinstance(operand, Lanes)])
    if (
        reduction
        and len(uniform) == len(operands) - 1
        and not (used and isinstance(type, ir.Float))
    ):
        # One update serves all the lanes, and each one's old value follows from those before it.
        combine, start = reduction.combine, reduction.start(type)
        before = perform(*uniform, subgroups.reduce(emitter, combine, start, value))
        if not used:
            return None
        earlier = subgroups.scan(emitter, combine, start, value, inclusive=False)
        return Lanes(type, emitter.binary(combine, emitter.vector(before), earlier))
    if used or not plain:
        vector = each_lane(emitter, type if used else ir.void, operands, perform)
        return vector and Lanes(type, vector)
    assert reduction and isinstance(pointer, Lanes)
    line, combine = pointer.line, reduction.combine

    def apart() -> None:
        assert line
        exact = Lanes(pointer.type, line=line._replace(guard=ir.true))
        before = memory.load(emitter, type, exact, type.size)
        after = Lanes(type, emitter.binary(combine, before, emitter.vector(value)))
        memory.store(emitter, exact, after, type.size, own=False)

    distinct = line.guard if line and abs(line.stride) == type.size else ir.false
    emitter.mostly(distinct, apart, lambda: each_lane_quickly(emitter, operands, perform))
    return None


def start_total(emitter: Emitter, atomic: ir.Instruction) -> ir.Instruction:
    """A variable in which each lane combines the operands of an atomic."""
    start: ir.Value = REDUCTIONS[atomic.opcode].start(atomic.type)
    if emitter.width > 1:
        start = emitter.vector(start)
    total = emitter.variable(start.type)
    emitter.store(total, start)
    return total


def accumulate(emitter: Emitter, atomic: ir.Instruction, total: ir.Value, value: Operand) -> None:
    if emitter.width > 1 or isinstance(value, Lanes):
        value = emitter.vector(value)
    before = emitter.load(value.type, total)
    after = emitter.binary(REDUCTIONS[atomic.opcode].combine, before, value)
    emitter.store(total, emitter.blend(after, before))


def sum_up(emitter: Emitter, atomic: ir.Instruction, total: ir.Instruction) -> ir.Value:
    lanes = emitter.load(total.immediates[0], total)
    return emitter.combine(REDUCTIONS[atomic.opcode].combine, lanes) if emitter.width > 1 else lanes
