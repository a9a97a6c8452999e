"""Builds unrolled copies of a counted loop that has no exit but its guard's.

Each turn is a `Scope`, which `fold_branches.copy_folded` then removes.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import copy_instructions
from spirula.passes.loops import Counted

TURNS_AT_ONCE = 4


def _turn(
    builder: ir.Builder,
    loop: ir.Construct,
    bounds: Counted,
    counter: ir.Value,
    carried: Sequence[ir.Value],
) -> list[ir.Value]:
    """Builds one turn without its guard, and gives the values that it carries on."""
    (body,) = loop.regions
    scope = builder.begin(op.Scope)
    scope.results = [ir.Parameter(parameter.type) for parameter in body.parameters]
    copies: dict[Any, Any] = {**dict(zip(body.parameters, carried, strict=True)), loop: scope}
    copies[bounds.counter] = counter
    builder.enter_region(scope)
    copy_instructions(builder, [i for i in body.instructions if i is not bounds.guard], copies)
    builder.leave()
    for jump in ir.walk(scope.regions):
        if jump.opcode == op.Continue and jump.immediates[0] is scope:
            jump.opcode = op.Exit
    return list(scope.results)


def unroll_whole(builder: ir.Builder, loop: ir.Construct, bounds: Counted, turns: range) -> None:
    (body,) = loop.regions
    whole = builder.begin(op.Scope)
    whole.results = loop.results
    builder.enter_region(whole)
    carried: Sequence[ir.Value] = loop.operands
    for turn in turns:
        carried = _turn(builder, loop, bounds, ir.constant(bounds.counter.type, turn), carried)
    copies: dict[Any, Any] = {**dict(zip(body.parameters, carried, strict=True)), loop: whole}
    head = body.instructions[: body.instructions.index(bounds.guard)]
    copy_instructions(builder, [*head, bounds.finish], copies)
    builder.leave()


def unroll_ahead(builder: ir.Builder, loop: ir.Construct, bounds: Counted) -> None:
    """Builds a loop that takes several turns at once, and leaves the last few to the original."""
    position = loop.regions[0].parameters.index(bounds.counter)
    flags = ir.NO_SIGNED_WRAP
    # Rounding down cannot overflow, and the start is a multiple too.
    last = builder.binary(op.BitwiseAnd, bounds.stop, -TURNS_AT_ONCE)
    ahead = builder.begin(op.Loop, loop.operands)
    carried: list[ir.Value] = list(builder.enter_region(ahead).parameters)
    counter = carried[position]
    builder.exit_unless(builder.compare(op.SLessThan, counter, last), ahead, carried)
    for turn in range(TURNS_AT_ONCE):
        carried = _turn(
            builder, loop, bounds, builder.binary(op.IAdd, counter, turn, flags), carried
        )
    carried[position] = builder.binary(op.IAdd, counter, TURNS_AT_ONCE, flags)
    builder.continue_(ahead, carried)
    builder.leave()
    loop.operands = tuple(ahead.results)
    loop.decorations = {"remainder": True}
