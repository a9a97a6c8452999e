"""Writes function bodies: blocks, phis, branches, and instructions that need no translation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from spirula import ir
from spirula.backends.spirv.declarations import Declarations, Ids
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.effects import opcode_name
from spirula.spirv.emitter import Emitter
from spirula.spirv.tables.enums import LoopControl, MemoryAccess
from spirula.spirv.words import number_words

# Takes a writer and an instruction, writes it, and gives the id of its value, or 0 for none.
Handler = Callable[[Any, ir.Instruction], int]


def span(first: int, last: int) -> range:
    return range(first, last + 1)


class Writer(Declarations):
    """A flavour subclasses this and fills `handlers`, by opcode."""

    handlers: ClassVar[Mapping[int, Handler]]

    def __init__(self, out: Emitter) -> None:
        super().__init__(out)
        self.labels: Ids[ir.Block] = Ids(lambda _: out.new_id())
        # The ids that each edge, from a block to a block, gives to phis.
        self._edges: dict[tuple[ir.Block, ir.Block], list[int]] = {}

    def operand(self, value: ir.Value) -> int:
        """The id of a value, with the type that `types` gives for it."""
        return self.ids[value]

    def unhandled(self, instruction: ir.Instruction) -> int:
        raise CompileError(f"this target has no {opcode_name(instruction.opcode)}")

    def start_block(self, block: ir.Block) -> None:
        self.out.code += (2 << 16 | op.Label, self.labels[block])

    def write_merge(self, block: ir.Block) -> None:
        """Writes what must stand just before the block's terminator."""

    def write_blocks(self, blocks: list[ir.Block], started: bool = False) -> None:
        """Ends a function with its blocks. `started` says that the first has its label."""
        phis = []
        for block in blocks:
            if block is not blocks[0] or not started:
                self.start_block(block)
            if block.parameters:
                phis += self._reserve_phis(block)
            *body, last = block.instructions
            self.write_instructions(body)
            for successor in block.successors():
                if successor.parameters:
                    values = successor.incoming[block]
                    self._edges[block, successor] = [self.operand(value) for value in values]
            self.write_merge(block)
            self.handlers.get(last.opcode, Writer.unhandled)(self, last)
        code = self.out.code
        for position, block, index in phis:
            for predecessor in block.incoming:
                code[position] = self._edges[predecessor, block][index]
                position += 2
        self._edges.clear()
        self.out.statement(op.FunctionEnd)

    def write_instructions(self, instructions: list[ir.Instruction]) -> None:
        ids, handlers, unhandled = self.ids, self.handlers, type(self).unhandled
        try:
            for instruction in instructions:
                ids[instruction] = handlers.get(instruction.opcode, unhandled)(self, instruction)
        except CompileError as error:
            error.location = error.location or instruction.location
            raise

    def _reserve_phis(self, block: ir.Block) -> list[tuple[int, ir.Block, int]]:
        """Writes phis with gaps for their values, and gives where each one's gaps start."""
        if not block.incoming:
            for parameter in block.parameters:
                self.ids[parameter] = self.ids[ir.undefined(parameter.type)]
            return []
        pairs = [word for source in block.incoming for word in (0, self.labels[source])]
        gaps = []
        for index, parameter in enumerate(block.parameters):
            self.ids[parameter] = self.out.emit(op.Phi, self.types[parameter.type], *pairs)
            gaps.append((len(self.out.code) - len(pairs), block, index))
        return gaps


def write_plain(writer: Writer, instruction: ir.Instruction) -> int:
    """An instruction with a result, whose literals follow its ids."""
    return writer.out.emit(
        instruction.opcode,
        writer.types[instruction.type],
        *map(writer.ids.__getitem__, instruction.operands),
        *instruction.immediates,
    )


def write_group_operation(writer: Writer, instruction: ir.Instruction) -> int:
    """An instruction whose literals follow its scope."""
    scope, *values = map(writer.operand, instruction.operands)
    type = writer.types[instruction.type]
    return writer.out.emit(instruction.opcode, type, scope, *instruction.immediates, *values)


def write_statement(writer: Writer, instruction: ir.Instruction) -> int:
    writer.out.statement(instruction.opcode, *map(writer.operand, instruction.operands))
    return 0


def write_extended(writer: Writer, library: str, number: int, type: int, *words: int) -> int:
    return writer.out.emit(op.ExtInst, type, writer.out.instruction_set(library), number, *words)


def memory_access(instruction: ir.Instruction, alignment: int) -> tuple[int, ...]:
    """The memory operands of an access. An alignment of 0 is left unsaid."""
    mask = MemoryAccess.Volatile if instruction.flags & ir.VOLATILE else 0
    if alignment:
        return mask | MemoryAccess.Aligned, alignment
    return (mask,) if mask else ()


def loop_control(branch: ir.Instruction) -> tuple[int, ...]:
    """The hints that a branch's decorations give for its loop, as a mask and its literals."""
    decorations = branch.decorations or {}
    unroll = decorations.get("unroll")
    if unroll is None:
        return tuple(decorations.get("loop_control", (LoopControl.None_,)))
    if unroll is True:
        return (LoopControl.Unroll,)
    return (LoopControl.PartialCount, unroll) if unroll > 1 else (LoopControl.DontUnroll,)


def _branch(writer: Writer, branch: ir.Instruction) -> int:
    labels = [writer.labels[block] for block in branch.immediates]
    writer.out.statement(branch.opcode, *map(writer.operand, branch.operands), *labels)
    return 0


def _switch(writer: Writer, switch: ir.Instruction) -> int:
    (selector,), (default, *cases) = switch.operands, switch.immediates
    words = [writer.ids[selector], writer.labels[default]]
    for value, block in cases:
        words += (*number_words(value, 8 * selector.type.size), writer.labels[block])
    writer.out.statement(op.Switch, *words)
    return 0


COMMON_HANDLERS: dict[int, Handler] = {
    **dict.fromkeys(span(op.VectorExtractDynamic, op.CopyObject), write_plain),
    **dict.fromkeys(span(op.ConvertFToU, op.FConvert), write_plain),
    **dict.fromkeys(span(op.SNegate, op.BitCount), write_plain),
    **dict.fromkeys(
        span(op.GroupNonUniformElect, op.GroupNonUniformQuadSwap), write_group_operation
    ),
    **dict.fromkeys(span(op.GroupAll, op.GroupSMax), write_group_operation),
    **dict.fromkeys((op.Return, op.ReturnValue, op.Unreachable), write_statement),
    op.Branch: _branch,
    op.BranchConditional: _branch,
    op.Switch: _switch,
}
