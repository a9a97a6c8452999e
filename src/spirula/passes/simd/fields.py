"""Joins a work-item's accesses to neighbouring elements, such as a pixel's channels.

One field of neighbouring records can only be stored lane by lane, but all the fields together are
consecutive memory: they become a `StoreFields`. Loads that must go lane by lane anyway become loads
of 16 bytes.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from spirula import ir
from spirula.ir import op, simd
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.rewrite import substitute
from spirula.passes.access import may_alias, root
from spirula.passes.loops import escapes
from spirula.passes.polynomials import Polynomials, variable_part

_MOST_FIELDS = 4
_WIDE = 16
_JUMPS = (op.Exit, op.Continue)


def join_fields(function: ir.Function, steps: Mapping[ir.Value, float]) -> None:
    """`steps` has the bytes by which each address moves from lane to lane."""
    instructions = function.instructions()
    counts = {}
    for store in instructions:
        if store.opcode == op.Store and not store.flags & ir.VOLATILE:
            pointer, value = store.operands
            count = steps.get(pointer, 0) / value.type.size
            if count in range(2, _MOST_FIELDS + 1) and isinstance(value.type, ir.Number):
                counts[store] = int(count)
    loads = {
        load
        for load in instructions
        if load.opcode == op.Load
        and isinstance(load.type, ir.Number)
        and load.type.size >= 4
        and abs(steps.get(load.operands[0], 0)) >= _WIDE
        and not load.flags & ir.VOLATILE
        and root(load.operands[0]).opcode != op.Variable
    }
    if len(counts) > 1 or len(loads) > 1:
        joiner = _Joiner(function, counts)
        for block in (function.body, *(region for i in instructions for region in i.regions)):
            joiner.join_loads(block, loads)
            joiner.join_stores(block)
        substitute(function.blocks, joiner.replaced)


class _Joiner:
    def __init__(self, function: ir.Function, counts: dict[ir.Instruction, int]) -> None:
        self.counts = counts
        self.replaced: dict[ir.Value, ir.Value] = {}
        self.polynomials = Polynomials.of_function(function)
        self.knows_overlaps = bool(function.entry and function.entry.rank)

    def place(self, pointer: ir.Value) -> tuple[ir.Value, Hashable, int]:
        base, offset = self.polynomials.address(pointer)
        return base, variable_part(offset), offset.get((), 0)

    def may_pass(self, store: ir.Instruction, other: ir.Instruction) -> bool:
        """Whether the store may be put off until after the other instruction."""
        if other.regions:
            work = (i for i in ir.walk(other.regions) if not i.regions and i.opcode not in _JUMPS)
            return not escapes(other) and all(self.may_pass(store, inner) for inner in work)
        if other.opcode not in (op.Load, op.Store):
            return EFFECTS.get(other.opcode) == PURE
        base, moving, start = self.place(store.operands[0])
        other_base, other_moving, other_start = self.place(other.operands[0])
        if base is not other_base:
            return self.knows_overlaps and not may_alias(base, other_base)
        size = (other if other.opcode == op.Load else other.operands[1]).type.size
        apart = not -size < other_start - start < store.operands[1].type.size
        return moving == other_moving and apart

    def join_loads(self, block: ir.Block, loads: set[ir.Instruction]) -> None:
        """A wide load stands where its first part did, so nothing may write or leave in between."""
        runs: dict[Hashable, dict[int, ir.Instruction]] = {}
        wide: dict[ir.Instruction, list[ir.Instruction]] = {}
        for instruction in block.instructions:
            if instruction in loads:
                (base, moving, start), type = self.place(instruction.operands[0]), instruction.type
                run = runs.setdefault((base, moving, type), {})
                run.setdefault(start, instruction)
                offsets = range(start + type.size - _WIDE, start + 1, type.size)
                if all(offset in run for offset in offsets):
                    first, builder = min(offsets, key=list(run).index), ir.Builder(ir.Block())
                    lowest = builder.ptr_add(run[first].operands[0], offsets[0] - first)
                    alignment = min(run[offsets[0]].immediates[0], type.size)
                    whole = builder.load(ir.Vector(type, len(offsets)), lowest, alignment)
                    wide[run[first]] = builder.block.instructions
                    for index, offset in enumerate(offsets):
                        self.replaced[run.pop(offset)] = builder.extract(whole, index)
            elif not _only_reads(instruction):
                runs.clear()
        block.instructions = [
            new for old in block.instructions for new in (*wide.get(old, ()), old)
        ]

    def join_stores(self, block: ir.Block) -> None:
        waiting: dict[Hashable, dict[int, ir.Instruction]] = {}
        joined: dict[ir.Instruction, ir.Instruction | None] = {}
        for instruction in block.instructions:
            waiting = {
                key: fields
                for key, fields in waiting.items()
                if all(self.may_pass(store, instruction) for store in fields.values())
            }
            if instruction not in self.counts:
                continue
            (base, moving, start), type = (
                self.place(instruction.operands[0]),
                instruction.operands[1].type,
            )
            fields = waiting.setdefault((base, moving, type), {})
            fields[start] = instruction
            first, count = min(fields), self.counts[instruction]
            if sorted(fields) == list(range(first, first + count * type.size, type.size)):
                del waiting[base, moving, type]
                values = [fields[offset].operands[1] for offset in sorted(fields)]
                operands = (fields[first].operands[0], *values)
                joined |= dict.fromkeys(fields.values())
                joined[instruction] = ir.Instruction(
                    simd.StoreFields, ir.void, operands, fields[first].immediates
                )
        kept = (joined.get(instruction, instruction) for instruction in block.instructions)
        block.instructions = [instruction for instruction in kept if instruction]


def _only_reads(instruction: ir.Instruction) -> bool:
    if instruction.regions:
        inside = (
            i for i in ir.walk(instruction.regions) if not i.regions and i.opcode not in _JUMPS
        )
        return not escapes(instruction) and all(map(_only_reads, inside))
    return instruction.opcode == op.Load or EFFECTS.get(instruction.opcode) == PURE
