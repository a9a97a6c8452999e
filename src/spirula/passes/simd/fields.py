"""Joins the stores that fill a small record, such as a pixel's channels, into one `StoreFields`.

One field of neighbouring records can only be stored lane by lane. All the fields together are
consecutive memory.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from spirula import ir
from spirula.ir import op, simd
from spirula.ir.effects import EFFECTS, PURE
from spirula.passes.access import may_alias
from spirula.passes.loops import escapes
from spirula.passes.polynomials import Polynomials, variable_part

_MOST_FIELDS = 4


def join_field_stores(function: ir.Function, steps: Mapping[ir.Value, float]) -> None:
    """`steps` has the bytes by which each address moves from lane to lane."""
    instructions = function.instructions()
    counts = {}
    for store in instructions:
        if store.opcode == op.Store and not store.flags & ir.VOLATILE:
            pointer, value = store.operands
            count = steps.get(pointer, 0) / value.type.size
            if count in range(2, _MOST_FIELDS + 1) and isinstance(value.type, ir.Number):
                counts[store] = int(count)
    if len(counts) > 1:
        joiner = _Joiner(function, counts)
        for block in (function.body, *(region for i in instructions for region in i.regions)):
            joiner.join(block)


class _Joiner:
    def __init__(self, function: ir.Function, counts: dict[ir.Instruction, int]) -> None:
        self.counts = counts
        self.polynomials = Polynomials.of_function(function)
        self.knows_overlaps = bool(function.entry and function.entry.rank)

    def place(self, pointer: ir.Value) -> tuple[ir.Value, Hashable, int]:
        root, offset = self.polynomials.address(pointer)
        return root, variable_part(offset), offset.get((), 0)

    def may_pass(self, store: ir.Instruction, other: ir.Instruction) -> bool:
        """Whether the store may be put off until after the other instruction."""
        if other.regions:
            work = (i for i in ir.walk(other.regions) if not i.regions and i.opcode not in _JUMPS)
            return not escapes(other) and all(self.may_pass(store, inner) for inner in work)
        if other.opcode not in (op.Load, op.Store):
            return EFFECTS.get(other.opcode) == PURE
        root, moving, start = self.place(store.operands[0])
        other_root, other_moving, other_start = self.place(other.operands[0])
        if root is not other_root:
            return self.knows_overlaps and not may_alias(root, other_root)
        size = (other if other.opcode == op.Load else other.operands[1]).type.size
        apart = not -size < other_start - start < store.operands[1].type.size
        return moving == other_moving and apart

    def join(self, block: ir.Block) -> None:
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
            (root, moving, start), type = (
                self.place(instruction.operands[0]),
                instruction.operands[1].type,
            )
            fields = waiting.setdefault((root, moving, type), {})
            fields[start] = instruction
            first, count = min(fields), self.counts[instruction]
            if sorted(fields) == list(range(first, first + count * type.size, type.size)):
                del waiting[root, moving, type]
                values = [fields[offset].operands[1] for offset in sorted(fields)]
                operands = (fields[first].operands[0], *values)
                joined |= dict.fromkeys(fields.values())
                joined[instruction] = ir.Instruction(
                    simd.StoreFields, ir.void, operands, fields[first].immediates
                )
        kept = (joined.get(instruction, instruction) for instruction in block.instructions)
        block.instructions = [instruction for instruction in kept if instruction]


_JUMPS = (op.Exit, op.Continue)
