"""Unrolls the loops whose loads can then be shared or widened. Drivers unroll the others.

A short loop, such as a filter's, is unrolled whole, on the assumption that its bounds stay as they
are. A long one that walks along an array takes four turns at a time.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.passes.fold_branches import copy_folded
from spirula.passes.gpu.kernel import Kernel
from spirula.passes.loops import Counted, contains, counted, escapes
from spirula.passes.polynomials import Polynomials, as_number, split, top_atom
from spirula.passes.unrolling import TURNS_AT_ONCE, unroll_ahead, unroll_whole

_MOST_TURNS = 11
_MOST_INSTRUCTIONS = 4000
_SMALL_BODY = 80


def unroll_loops(kernel: Kernel) -> None:
    function = kernel.function
    if not contains(function.blocks, op.Loop):
        return
    unroller = _Unroller(kernel)
    unroller.block(function.body)
    if unroller.changed:
        builder = ir.Builder(ir.Block())
        copy_folded(builder, function.body, {})
        function.blocks = [builder.block]


class _Unroller:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.table = Polynomials.of_function(kernel.function)
        self.room = _MOST_INSTRUCTIONS
        self.changed = False

    def block(self, block: ir.Block) -> None:
        old, block.instructions = block.instructions, []
        for instruction in old:
            for region in instruction.regions:
                self.block(region)
            if isinstance(instruction, ir.Construct) and instruction.opcode == op.Loop:
                builder = ir.Builder(block)
                builder.location = instruction.location
                if self.loop(builder, instruction):
                    continue
            block.instructions.append(instruction)

    def loop(self, builder: ir.Builder, loop: ir.Construct) -> bool:
        """Builds what goes before the loop, and tells whether that takes its place."""
        bounds, inside = counted(loop), ir.walk(loop.regions)
        loads = [
            i for i in inside if i.opcode == op.Load and i.operands[0].type is ir.global_pointer
        ]
        exits = [i for i in inside if i.opcode == op.Exit and i.immediates[0] is loop]
        if not bounds or not loads or len(exits) > 1 or escapes(loop):
            return False
        if contains(loop.regions, op.ControlBarrier, op.FunctionCall, op.Loop):
            return False
        turns = self.turns(bounds, min(_MOST_TURNS, self.room // len(inside)))
        if turns is not None:
            self.room -= len(turns) * len(inside)
            unroll_whole(builder, loop, bounds, turns)
        elif len(inside) <= _SMALL_BODY and any(self.is_walking(load, bounds) for load in loads):
            unroll_ahead(builder, loop, bounds)
        else:
            return False
        self.changed = True
        return turns is not None

    def turns(self, bounds: Counted, most: int) -> range | None:
        kernel, ends = self.kernel, [self.table.of(end) for end in (bounds.start, bounds.stop)]
        if any(top_atom(end) > 0 for end in ends):
            return None
        values = [kernel.evaluate(self.table, end) for end in ends]
        turns = range(values[0], values[1], bounds.step)
        unknown = [(e, v) for e, v in zip(ends, values, strict=True) if as_number(e) is None]
        if not 0 < len(turns) <= most or (unknown and not kernel.may_specialize):
            return None
        for end, value in unknown:
            kernel.assume(f"{self.table.text(end)} == {value}")
        return turns

    def is_walking(self, load: ir.Instruction, bounds: Counted) -> bool:
        """Whether each turn's address lies just after the last one's, from an aligned start."""
        _, offset = self.table.address(load.operands[0])
        step = as_number(split(offset, self.table.atoms.get(bounds.counter, 0))[0])
        start = bounds.start
        aligned = isinstance(start, ir.Constant) and start.value % TURNS_AT_ONCE == 0
        return aligned and bounds.step == 1 and step is not None and 0 < step < 16
