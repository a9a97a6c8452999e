"""Turns constructs into flat blocks, the last step before either writer.

A construct's results become the parameters of its merge block, and a loop's parameters those of
its header, so no operand changes. Headers record their `merge` and `continuing` blocks and come in
SPIR-V's order. A merge or continuing block that nothing reaches is kept, with no `incoming`.
Variables move to the start of the function.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op


def flatten(module: ir.Module) -> None:
    for function in module.definitions():
        flattener = _Flattener()
        for block in function.blocks:
            successors = block.successors()
            last = flattener.fill(block)
            if last is not block:
                for successor in successors:
                    if block in successor.incoming:
                        successor.incoming[last] = successor.incoming.pop(block)
        function.blocks = flattener.blocks
        function.body.instructions[:0] = flattener.variables


def _branch(block: ir.Block, target: ir.Block, values: tuple[ir.Value, ...] = ()) -> None:
    block.instructions.append(ir.Instruction(op.Branch, ir.void, (), (target,)))
    target.incoming[block] = values


class _Flattener:
    def __init__(self) -> None:
        self.blocks: list[ir.Block] = []
        self.variables: list[ir.Instruction] = []
        self.targets: dict[tuple[int, ir.Instruction], ir.Block] = {}

    def fill(self, block: ir.Block) -> ir.Block:
        """Lays out a block and what nests in it, and gives the block that holds its terminator."""
        instructions, block.instructions = block.instructions, []
        self.blocks.append(block)
        for instruction in instructions:
            opcode = instruction.opcode
            if isinstance(instruction, ir.Construct):
                block = self.construct(block, instruction)
            elif opcode == op.Exit or opcode == op.Continue:
                _branch(
                    block, self.targets[opcode, instruction.immediates[0]], instruction.operands
                )
            elif opcode == op.Variable:
                self.variables.append(instruction)
            else:
                block.instructions.append(instruction)
        return block

    def construct(self, block: ir.Block, construct: ir.Construct) -> ir.Block:
        merge = self.targets[op.Exit, construct] = ir.Block(construct.results)
        if construct.opcode == op.Loop:
            self.loop(block, construct, merge)
        else:
            self.selection(block, construct, merge)
        self.blocks.append(merge)
        return merge

    def selection(self, block: ir.Block, construct: ir.Construct, merge: ir.Block) -> None:
        regions, operands = construct.regions, construct.operands
        if construct.opcode == op.If:
            branch = ir.Instruction(op.BranchConditional, ir.void, operands, tuple(regions))
        else:
            # A scope is a switch with only a default: SPIR-V lets nested code leave a switch.
            cases = zip(construct.immediates, regions, strict=False)
            targets = (
                regions[-1],
                *((value, region) for values, region in cases for value in values),
            )
            branch = ir.Instruction(op.Switch, ir.void, operands or (ir.zero(ir.i32),), targets)
        branch.location, branch.decorations = construct.location, construct.decorations
        block.instructions.append(branch)
        block.merge = merge
        for region in regions:
            self.fill(region)

    def loop(self, block: ir.Block, loop: ir.Construct, merge: ir.Block) -> None:
        (body,) = loop.regions
        header = ir.Block(body.parameters)
        body.parameters = []
        continuing = self.targets[op.Continue, loop] = ir.Block()
        header.merge, header.continuing = merge, continuing
        _branch(block, header, loop.operands)
        _branch(header, body)
        header.instructions[0].decorations = loop.decorations
        self.blocks.append(header)
        self.fill(body)
        self.blocks.append(continuing)
        if len(continuing.incoming) > 1:
            continuing.parameters = [ir.Parameter(p.type) for p in header.parameters]
            values: tuple[ir.Value, ...] = tuple(continuing.parameters)
        else:
            values = tuple(next(iter(continuing.incoming.values()), loop.operands))
            continuing.incoming = dict.fromkeys(continuing.incoming, ())
        _branch(continuing, header, values)
