"""A kernel's function body, block for block. Blocks that nothing reaches are left out."""

from __future__ import annotations

from typing import Any

from spirula import ir
from spirula.frontends.spirv.context import Context
from spirula.frontends.spirv.operations import Operations
from spirula.ir import op
from spirula.ir.effects import TERMINATORS
from spirula.spirv.outline import Block, Function


def translate_flat(context: Context, source: Function) -> list[ir.Block]:
    values, names = context.values, context.outline.names
    blocks = {label: ir.Block((), names.get(label, "")) for label in source.order}
    builder = ir.Builder(ir.Block())
    operations = Operations(context, builder)
    for label, block in blocks.items():
        for phi in source.blocks[label].phis:
            values[phi.result] = parameter = ir.Parameter(context.types[phi.type])
            block.parameters.append(parameter)
        builder.enter(block)
        operations.translate(source.blocks[label].body)
        _terminate(operations, source.blocks[label], blocks)
        builder.leave()
        builder.location = None
    position = {label: index for index, label in enumerate(blocks)}
    for label, block in blocks.items():
        original, parents = source.blocks[label], source.predecessors[label]
        for parent in parents:
            if original.phis:
                block.incoming[blocks[parent]] = [values[id] for id in original.incoming(parent)]
            merge, is_back_edge = original.merge, position[parent] >= position[label]
            if is_back_edge and merge and merge.opcode == op.LoopMerge and merge.operands[2]:
                blocks[parent].instructions[-1].decorations = {"loop_control": merge.literals}
    return list(blocks.values())


def _terminate(operations: Operations, block: Block, blocks: dict[int, ir.Block]) -> None:
    last = block.terminator
    if last.opcode not in TERMINATORS:
        raise operations.context.refusal(last, "ray tracing or mesh shading")
    targets: tuple[Any, ...] = tuple([blocks[label] for label in block.successors()])
    ids = last.ids[: len(last.ids) - len(targets)]
    operands = tuple(map(operations.value, ids))
    if last.opcode == op.Switch:
        cases = [ir.from_bits(operands[0].type, bits).bits for bits in last.literals]
        targets = (targets[0], *zip(cases, targets[1:], strict=True))
    operations.builder.append(last.opcode, ir.void, operands, targets)
