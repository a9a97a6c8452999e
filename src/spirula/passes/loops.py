"""Questions about nested control flow: counted loops, and the jumps that leave a construct."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import EFFECTS, PURE

RETURNS = (op.Return, op.ReturnValue)


class Counted(NamedTuple):
    """A loop in the form of `Builder.for_`, with a positive constant step.

    `guard` is the `If` that leaves the loop, and only pure instructions come before it.
    """

    counter: ir.Parameter
    start: ir.Value
    stop: ir.Value
    step: int
    guard: ir.Instruction
    finish: ir.Instruction  # The guard's `Exit`.


def falls_through(construct: ir.Instruction, region: ir.Block) -> bool:
    """Whether the region does nothing but end its construct."""
    first = region.instructions[0]
    return first.opcode == op.Exit and first.immediates[0] is construct


def continues(loop: ir.Instruction) -> list[ir.Instruction]:
    inside = ir.walk(loop.regions)
    return [i for i in inside if i.opcode == op.Continue and i.immediates[0] is loop]


def defined_in(construct: ir.Instruction) -> set[ir.Value]:
    """Every value that is defined inside the construct."""
    inside = ir.walk(construct.regions)
    values: set[ir.Value] = {*inside, *construct.regions[0].parameters}
    for instruction in inside:
        if isinstance(instruction, ir.Construct):
            values.update(instruction.results, instruction.regions[0].parameters)
    return values


def counted(loop: ir.Instruction) -> Counted | None:
    (body,) = loop.regions
    guard = next(i for i in body.instructions if EFFECTS.get(i.opcode) != PURE)
    if guard.opcode != op.If or not falls_through(guard, guard.regions[0]):
        return None
    finish, test = guard.regions[1].instructions[0], guard.operands[0]
    if finish.opcode != op.Exit or finish.immediates[0] is not loop:
        return None
    if not isinstance(test, ir.Instruction) or test.opcode != op.SLessThan:
        return None
    counter, stop = test.operands
    if not isinstance(counter, ir.Parameter) or counter not in body.parameters:
        return None
    position = body.parameters.index(counter)
    steps = {_step(jump.operands[position], counter) for jump in continues(loop)}
    if len(steps) != 1 or 0 in steps or stop in body.parameters or stop in body.instructions:
        return None
    return Counted(counter, loop.operands[position], stop, steps.pop(), guard, finish)


def _step(following: ir.Value, counter: ir.Value) -> int:
    if isinstance(following, ir.Instruction) and following.opcode == op.IAdd:
        left, right = following.operands
        if left is counter and isinstance(right, ir.Constant):
            return max(int(right.value), 0)
    return 0


def trip_count(loop: Counted) -> int | None:
    if isinstance(loop.start, ir.Constant) and isinstance(loop.stop, ir.Constant):
        return len(range(loop.start.value, loop.stop.value, loop.step))
    return None


def escapes(construct: ir.Instruction) -> list[ir.Instruction]:
    """The returns inside the construct, and the jumps to constructs around it."""
    inside = ir.walk(construct.regions)
    own = {construct, *inside}
    return [
        jump
        for jump in inside
        if jump.opcode in RETURNS
        or (jump.opcode in (op.Exit, op.Continue) and jump.immediates[0] not in own)
    ]


def contains(blocks: Sequence[ir.Block], *opcodes: int) -> bool:
    return any(instruction.opcode in opcodes for instruction in ir.walk(blocks))
