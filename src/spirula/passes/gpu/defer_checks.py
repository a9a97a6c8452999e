"""Takes the branches out of the index checks that come before a work-item's first write.

A branch between two loads keeps the second from starting early. So up to the first write, an index
is only clamped, and a flag notes whether any was negative or too large. If one was, the work-item
has changed nothing yet, and starts again in a copy of the kernel that checks as usual. For an index
that is a loop's counter, the loop's bounds are clamped instead.
"""

from __future__ import annotations

from typing import cast

from spirula import ir
from spirula.ir import cl, op
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.rewrite import copy_instructions, rewrite
from spirula.passes.checks import may_fault
from spirula.passes.gpu.kernel import Kernel
from spirula.passes.loops import counted, escapes

_FEWEST_CHECKS = 3
_CHECK_IN_A_LOOP = 3
_MOST_CODE = 1000


def defer_checks(kernel: Kernel) -> bool:
    """Tells whether it changed the kernel, which then has a variable to promote."""
    function = kernel.function
    instructions = function.instructions()
    if len(instructions) > _MOST_CODE or not any(map(may_fault, instructions)):
        return False
    prefix = _Prefix(kernel)
    prefix.scan(function.body)
    if prefix.weight < _FEWEST_CHECKS:
        return False
    for index in prefix.indices:
        if source := _length_source(index):
            kernel.assume(f"{source} > 0")

    builder = ir.Builder(ir.Block())
    doubt = builder.variable(ir.boolean)
    builder.store(doubt, ir.false)
    fast = builder.begin(op.Scope)
    copy_instructions(builder, function.body.instructions, {})
    for block, position in prefix.ends:
        test = ir.Builder(ir.Block())
        test.exit_if(test.load(ir.boolean, doubt), fast)
        block.instructions[position:position] = test.block.instructions

    fast.regions, function.blocks = [function.body], [builder.block]
    clamper = _Clamper(doubt, set(prefix.indices))
    rewrite(function, {op.Loop: clamper.loop})
    rewrite(function, {op.Index: clamper.index})
    return True


class _Clamper:
    def __init__(self, doubt: ir.Value, indices: set[ir.Instruction]) -> None:
        self.doubt = doubt
        self.indices = indices
        self.hoisted: set[ir.Instruction] = set()

    def note(self, builder: ir.Builder, outside: ir.Value) -> None:
        so_far = builder.load(ir.boolean, self.doubt)
        builder.store(self.doubt, builder.binary(op.LogicalOr, so_far, outside))

    def loop(self, builder: ir.Builder, loop: ir.Instruction) -> ir.Value:
        (body,), bounds = loop.regions, counted(loop)
        if bounds is None:
            return loop
        start, stop = bounds.start, bounds.stop
        for check in body.instructions:
            if check in self.indices and check.operands[0] is bounds.counter:
                length = check.operands[1]
                if not isinstance(length, ir.Instruction):
                    self.hoisted.add(check)
                    start = builder.binary(cl.s_max, bounds.start, 0)
                    stop = builder.binary(cl.s_min, stop, length)
        if start is not bounds.start or stop is not bounds.stop:
            self.note(builder, builder.compare(op.INotEqual, start, bounds.start))
            self.note(builder, builder.compare(op.INotEqual, stop, bounds.stop))
            loop.decorations = {"unroll": 4}
            pairs = zip(body.parameters, loop.operands, strict=True)
            loop.operands = tuple(start if p is bounds.counter else value for p, value in pairs)
            cast(ir.Instruction, bounds.guard.operands[0]).operands = bounds.counter, stop
        return loop

    def index(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        index, length = old.operands
        if old not in self.indices:
            return old
        if old in self.hoisted:
            return index
        self.note(builder, builder.compare(op.UGreaterThanEqual, index, length))
        return builder.binary(cl.u_min, index, builder.binary(op.ISub, length, 1))


def _length_source(index: ir.Instruction) -> str:
    length = index.operands[1]
    if isinstance(length, ir.Instruction) and length.opcode == op.SConvert:
        length = length.operands[0]
    return length.decorations.get("host integer", "") if isinstance(length, ir.Parameter) else ""


class _Prefix:
    """The code that may be run twice: its checks, and each place where it ends."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.indices: dict[ir.Instruction, None] = {}
        self.weight = 0
        self.ends: list[tuple[ir.Block, int]] = []

    def scan(self, block: ir.Block) -> None:
        for position, instruction in enumerate(block.instructions):
            inside = [instruction, *ir.walk(instruction.regions)]
            ends_here = instruction is block.instructions[-1] or escapes(instruction)
            if not ends_here and all(map(self.is_harmless, inside)):
                checks = dict.fromkeys(filter(may_fault, inside))
                self.indices |= checks
                self.weight += len(checks) * (
                    _CHECK_IN_A_LOOP if instruction.opcode == op.Loop else 1
                )
            elif instruction.opcode == op.If:
                for region in instruction.regions:
                    self.scan(region)
                return
            else:
                self.ends.append((block, position))
                return

    def is_harmless(self, instruction: ir.Instruction) -> bool:
        """Whether it writes nothing and ends, whatever values a clamped index may have led to."""
        opcode = instruction.opcode
        if opcode == op.Loop:
            return counted(instruction) is not None
        if opcode == op.Index and may_fault(instruction):
            length, source = instruction.operands[1], _length_source(instruction)
            if isinstance(length, ir.Constant):
                return bool(length.value > 0)
            return bool(source and self.kernel.example(source) > 0)
        passive = (op.Load, op.Index, op.If, op.Match, op.Scope, op.Exit, op.Continue)
        return opcode in passive or EFFECTS.get(opcode) == PURE
