"""Replaces a construct by its contents where the way through it is known."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import copy_instructions

# Gives what stands for an instruction with these operands, or None to copy it.
Oracle = Callable[[ir.Instruction, list[ir.Value]], ir.Value | None]


def copy_folded(
    builder: ir.Builder, block: ir.Block, copies: dict[Any, Any], oracle: Oracle | None = None
) -> None:
    """Like `copy_instructions`, but drops the `If`s and `Scope`s that turn out straight."""
    for old in block.instructions:
        operands = [copies.get(value, value) for value in old.operands]
        if not isinstance(old, ir.Construct):
            builder.location = old.location
            known = oracle(old, operands) if oracle else None
            if known is None:
                copy_instructions(builder, (old,), copies)
            else:
                copies[old] = known
        elif old.opcode == op.Scope:
            _copy_straight(builder, old, old.regions[0], copies, oracle)
        elif old.opcode == op.If and isinstance(operands[0], ir.Constant):
            _copy_straight(builder, old, old.regions[operands[0] is ir.false], copies, oracle)
        else:
            new = _begin(builder, old, old.opcode, operands, copies)
            new.immediates, new.decorations = old.immediates, old.decorations
            for region in old.regions:
                copies.update(
                    zip(region.parameters, builder.enter_region(new).parameters, strict=True)
                )
                copy_folded(builder, region, copies, oracle)
                builder.leave()
        if builder.terminated:
            return


def _begin(
    builder: ir.Builder,
    old: ir.Construct,
    opcode: int,
    operands: list[ir.Value],
    copies: dict[Any, Any],
) -> ir.Construct:
    builder.location = old.location
    new = copies[old] = builder.begin(opcode, operands)
    new.results = [ir.Parameter(result.type) for result in old.results]
    copies.update(zip(old.results, new.results, strict=True))
    return new


def _copy_straight(
    builder: ir.Builder,
    old: ir.Construct,
    region: ir.Block,
    copies: dict[Any, Any],
    oracle: Oracle | None,
) -> None:
    scope = _begin(builder, old, op.Scope, [], copies)
    inner = builder.enter_region(scope)
    copy_folded(builder, region, copies, oracle)
    builder.leave()
    last = inner.instructions[-1]
    if any(i.opcode == op.Exit and i.immediates[0] is scope for i in ir.walk([inner])[:-1]):
        return
    if last.opcode == op.Exit and last.immediates[0] is scope:
        copies.update(zip(old.results, inner.instructions.pop().operands, strict=True))
    builder.block.instructions[-1:] = inner.instructions
