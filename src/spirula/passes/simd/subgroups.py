"""Operations across the lanes of a vector, which is one subgroup.

Reductions and scans are built here. `passes.subgroups` makes all the others from the primitives of
`ir.lanes`.
"""

from __future__ import annotations

from collections.abc import Callable

from spirula import ir
from spirula.ir import lanes, op, simd
from spirula.ir.rewrite import rewrite
from spirula.passes import subgroups
from spirula.passes.simd import memory
from spirula.passes.simd.lanes import Emitter, Lanes, Operand, Recipe
from spirula.passes.simd.serial import reader
from spirula.spirv.tables.enums import GroupOperation, Scope

SIZE = simd.LIMITS.subgroup_size


def lower_subgroups(module: ir.Module) -> None:
    def fold(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        (scope, value, *_), (kind,) = old.operands, old.immediates
        whole = scope is ir.constant(scope.type, Scope.Subgroup)
        if not whole or kind > GroupOperation.ExclusiveScan or value.type is ir.boolean:
            return old
        combine, identity = subgroups.ARITHMETIC[old.opcode]
        start = ir.constant(old.type, identity(8 * old.type.size))
        return builder.append(simd.Fold, old.type, (value,), (kind, combine, start))

    rewrite(module, dict.fromkeys(subgroups.ARITHMETIC, fold))
    subgroups.lower_subgroups(module, SIZE)


def is_uniform(value: ir.Value) -> bool:
    if isinstance(value, ir.Instruction) and value.opcode == simd.Fold:
        return bool(value.immediates[0] == GroupOperation.Reduce)
    return value.opcode in (lanes.ACTIVE, lanes.BALLOT, lanes.READ)


def _active(emitter: Emitter, value: Operand, identity: ir.Value) -> ir.Value:
    return emitter.blend(emitter.vector(value), emitter.vector(identity))


def reduce(emitter: Emitter, combine: int, identity: ir.Value, value: Operand) -> ir.Value:
    return emitter.combine(combine, _active(emitter, value, identity))


def scan(
    emitter: Emitter, combine: int, identity: ir.Value, value: Operand, inclusive: bool
) -> ir.Value:
    vector, width = _active(emitter, value, identity), emitter.width

    def shifted(distance: int) -> ir.Value:
        picked = range(width - distance, 2 * width - distance)
        return emitter.shuffle(emitter.vector(identity), vector, picked)

    for level in range(width.bit_length() - 1):
        vector = emitter.binary(combine, shifted(1 << level), vector)
    return vector if inclusive else shifted(1)


def _fold(emitter: Emitter, old: ir.Instruction, operands: list[Operand]) -> Operand:
    (kind, combine, identity), (value,) = old.immediates, operands
    if kind == GroupOperation.Reduce:
        return reduce(emitter, combine, identity, value)
    inclusive = kind == GroupOperation.InclusiveScan
    return Lanes(old.type, scan(emitter, combine, identity, value, inclusive))


def _ballot(emitter: Emitter, old: ir.Instruction, operands: list[Operand]) -> Operand:
    mask = emitter.mask.vector
    if old.opcode == lanes.BALLOT:
        mask = emitter.logic(op.LogicalAnd, mask, emitter.vector(operands[1]))
    return emitter.resize(emitter.bits(mask), old.type, signed=False)


def _read(emitter: Emitter, old: ir.Instruction, operands: list[Operand]) -> Operand:
    _, value, source = operands
    lane = reader(emitter, source)(emitter.first_active())
    return reader(emitter, value)(emitter.resize(lane, ir.i64, signed=False))


def _butterfly(emitter: Emitter, old: ir.Instruction, operands: list[Operand]) -> Operand:
    vector = emitter.vector(operands[1])
    partners = [lane ^ old.immediates[0] for lane in range(emitter.width)]
    return Lanes(old.type, emitter.shuffle(vector, vector, partners))


def _shuffle(emitter: Emitter, old: ir.Instruction, operands: list[Operand]) -> Operand:
    _, value, source = operands
    if not isinstance(source, Lanes):
        return _read(emitter, old, operands)
    vector, alignment = emitter.vector(value), emitter.machine.vector_bytes
    buffer = emitter.variable(vector.type, alignment)
    emitter.store(buffer, vector, alignment)
    pointer = Lanes(buffer.type, recipe=Recipe(op.PtrAdd, (buffer, source), (old.type.size,)))
    return Lanes(old.type, memory.load(emitter, old.type, pointer, old.type.size))


RULES: dict[int, Callable[[Emitter, ir.Instruction, list[Operand]], Operand]] = {
    simd.Fold: _fold,
    lanes.ACTIVE: _ballot,
    lanes.BALLOT: _ballot,
    lanes.READ: _read,
    lanes.BUTTERFLY: _butterfly,
    lanes.SHUFFLE: _shuffle,
}
