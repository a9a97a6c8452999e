"""Splits a flat function at its barriers, so that a thread can take a group's vectors in turn.

The function gains a first parameter, its *context*. At a barrier it notes where it stands and gives
true; called again, it goes on from there. At its end it gives false, then and ever after. Variables
live in the context. So does each value that is needed after a barrier, unless it is cheap to work
out again from the parameters.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.graph import immediate_dominators, reverse_postorder
from spirula.ir.types import align_up

ALIGNMENT = 64
_FINISHED = -1
_MOST_RECOMPUTED = 4


def split_at_barriers(function: ir.Function) -> int:
    """Gives the size of a context. Its first i32 must be 0 for the first call."""
    context = ir.Parameter(ir.local_pointer, "context")
    function.parameters.insert(0, context)
    function.result = ir.boolean
    start = ir.Block()
    resumptions = [function.body]
    for block in function.blocks:
        _split_block(block, context, resumptions)
    builder, finished = ir.Builder(start), ir.Block()
    ir.Builder(finished).return_(ir.false)
    state = builder.load(ir.i32, context)
    builder.append(op.Switch, ir.void, (state,), (finished, *enumerate(resumptions)))
    function.blocks = reverse_postorder(start)
    return _Saver(function, context).run()


def _suspend(block: ir.Block, context: ir.Value, state: int) -> None:
    builder = ir.Builder(block)
    builder.store(context, ir.constant(ir.i32, state))
    builder.return_(ir.false if state == _FINISHED else ir.true)


def _split_block(block: ir.Block, context: ir.Value, resumptions: list[ir.Block]) -> None:
    successors = block.successors()
    instructions, block.instructions = block.instructions, []
    block.merge = block.continuing = None
    last = block
    for instruction in instructions:
        if instruction.opcode == op.ControlBarrier:
            _suspend(last, context, len(resumptions))
            last = ir.Block()
            resumptions.append(last)
        elif instruction.opcode == op.Return:
            _suspend(last, context, _FINISHED)
        else:
            last.instructions.append(instruction)
    for successor in successors:
        if block in successor.incoming:
            successor.incoming[last] = successor.incoming.pop(block)


class _Saver:
    """Mends each use that its definition no longer dominates."""

    def __init__(self, function: ir.Function, context: ir.Value) -> None:
        self.blocks = function.blocks
        self.context = context
        self.size = ir.i32.size
        self.offsets: dict[ir.Value, int] = {}
        self.homes: dict[ir.Value, ir.Block] = {}
        self.costs: dict[ir.Value, int] = {}
        self.originals: dict[ir.Value, tuple[ir.Value, ...]] = {}
        self.spans = _dominance_spans(self.blocks)
        for block in self.blocks:
            block.incoming = {b: v for b, v in block.incoming.items() if b in self.spans}
            for value in (*block.parameters, *block.instructions):
                self.homes[value] = block
                self.costs[value] = self.cost(value)

    def cost(self, value: ir.Value) -> int:
        """The instructions that it takes to work a value out again."""
        if value.opcode == op.Variable:
            return 0
        if not isinstance(value, ir.Instruction) or EFFECTS.get(value.opcode) != PURE:
            return _MOST_RECOMPUTED + 1
        return 1 + sum(self.costs.get(operand, 0) for operand in set(value.operands))

    def run(self) -> int:
        for block in self.blocks:
            self.mend(block)
        for block in self.blocks:
            self.save(block)
        return align_up(self.size, ALIGNMENT)

    def place(self, builder: ir.Builder, value: ir.Value, type: ir.Type) -> ir.Value:
        if value not in self.offsets:
            natural = value.opcode != op.Variable and type.alignment < ALIGNMENT
            self.offsets[value] = align_up(self.size, type.alignment if natural else ALIGNMENT)
            self.size = self.offsets[value] + type.size
        return builder.ptr_add(self.context, self.offsets[value])

    def mend(self, block: ir.Block) -> None:
        successors = dict.fromkeys(block.successors())
        instructions, block.instructions = block.instructions, []
        builder, position = ir.Builder(block), self.spans[block].start
        restored: dict[ir.Value, ir.Value] = {}

        def available(value: ir.Value) -> ir.Value:
            home = self.homes.get(value)
            if home is None or (position in self.spans[home] and value.opcode != op.Variable):
                return value
            if value not in restored:
                restored[value] = restore(value)
            return restored[value]

        def restore(value: ir.Value) -> ir.Value:
            if not isinstance(value, ir.Instruction) or self.costs[value] > _MOST_RECOMPUTED:
                place = self.place(builder, value, value.type)
                return builder.load(value.type, place, min(value.type.alignment, ALIGNMENT))
            if value.opcode == op.Variable:
                return self.place(builder, value, value.immediates[0])
            operands = tuple(map(available, self.originals.get(value, value.operands)))
            return builder.emit(value.opcode, value.type, operands, value.immediates, value.flags)

        for instruction in instructions:
            if instruction.opcode == op.Variable:
                continue
            self.originals[instruction] = instruction.operands
            instruction.operands = tuple(map(available, instruction.operands))
            if instruction is instructions[-1]:
                for successor in successors:
                    values = successor.incoming.get(block, ())
                    successor.incoming[block] = [available(value) for value in values]
            block.instructions.append(instruction)

    def save(self, block: ir.Block) -> None:
        instructions, block.instructions = block.instructions, []
        builder = ir.Builder(block)
        for value in (*block.parameters, *instructions):
            if isinstance(value, ir.Instruction):
                block.instructions.append(value)
            if value in self.offsets:
                place = self.place(builder, value, value.type)
                builder.store(place, value, min(value.type.alignment, ALIGNMENT))


def _dominance_spans(order: list[ir.Block]) -> dict[ir.Block, range]:
    """A block dominates those whose spans start within its own."""
    dominators = immediate_dominators(order)
    sizes = dict.fromkeys(order, 1)
    for block in reversed(order[1:]):
        sizes[dominators[block]] += sizes[block]
    spans, free = {order[0]: range(len(order))}, {order[0]: 1}
    for block in order[1:]:
        start = free[dominators[block]]
        free[dominators[block]] += sizes[block]
        spans[block], free[block] = range(start, start + sizes[block]), start + 1
    return spans
