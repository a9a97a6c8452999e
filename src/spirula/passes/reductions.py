"""The atomics that may be combined in any order, and how to do each without memory."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from spirula import ir
from spirula.ir import cl, op


class Reduction(NamedTuple):
    """`identity` gives, for a width in bits, the value that changes nothing."""

    combine: int
    in_subgroup: int
    identity: Callable[[int], float]

    def start(self, type: ir.Type) -> ir.Constant:
        return ir.constant(type, self.identity(type.size * 8))


REDUCTIONS = {
    op.AtomicIAdd: Reduction(op.IAdd, op.GroupNonUniformIAdd, lambda _: 0),
    op.AtomicISub: Reduction(op.IAdd, op.GroupNonUniformIAdd, lambda _: 0),
    op.AtomicFAddEXT: Reduction(op.FAdd, op.GroupNonUniformFAdd, lambda _: -0.0),
    op.AtomicAnd: Reduction(op.BitwiseAnd, op.GroupNonUniformBitwiseAnd, lambda _: -1),
    op.AtomicOr: Reduction(op.BitwiseOr, op.GroupNonUniformBitwiseOr, lambda _: 0),
    op.AtomicXor: Reduction(op.BitwiseXor, op.GroupNonUniformBitwiseXor, lambda _: 0),
    op.AtomicSMin: Reduction(cl.s_min, op.GroupNonUniformSMin, lambda bits: (1 << bits - 1) - 1),
    op.AtomicSMax: Reduction(cl.s_max, op.GroupNonUniformSMax, lambda bits: -1 << bits - 1),
    op.AtomicUMin: Reduction(cl.u_min, op.GroupNonUniformUMin, lambda _: -1),
    op.AtomicUMax: Reduction(cl.u_max, op.GroupNonUniformUMax, lambda _: 0),
    op.AtomicFMinEXT: Reduction(cl.fmin, op.GroupNonUniformFMin, lambda _: math.nan),
    op.AtomicFMaxEXT: Reduction(cl.fmax, op.GroupNonUniformFMax, lambda _: math.nan),
}


def blind_updates(instructions: list[ir.Instruction]) -> list[ir.Instruction]:
    """Among all of a function's instructions, the reductions whose old value nothing uses."""
    updates = [i for i in instructions if i.opcode in REDUCTIONS]
    used = {value for i in instructions for value in i.operands} if updates else set()
    return [update for update in updates if update not in used]


def update_if_changed(builder: ir.Builder, opcode: int, pointer: ir.Value, total: ir.Value) -> None:
    """Applies a combined value. An update that never ran may have no valid address, and is left."""
    bits = ir.Int(total.type.size * 8)
    start = builder.bitcast(REDUCTIONS[opcode].start(total.type), bits)
    changed = builder.compare(op.INotEqual, builder.bitcast(total, bits), start)

    def apply() -> None:
        builder.atomic(opcode, total.type, pointer, total)

    builder.if_(changed, apply)


def accumulate(builder: ir.Builder, update: ir.Instruction, total: ir.Value) -> None:
    """Does an update in a variable that holds the combined operands so far."""
    so_far = builder.load(update.type, total)
    builder.store(
        total, builder.binary(REDUCTIONS[update.opcode].combine, so_far, update.operands[-1])
    )
