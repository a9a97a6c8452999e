"""Order and dominance in the control-flow graph of a flat function."""

from __future__ import annotations

from spirula.ir.code import Block
from spirula.spirv import graph


def reverse_postorder(start: Block) -> list[Block]:
    """The reachable blocks, each after those that dominate it."""
    return graph.reverse_postorder(start, Block.successors)


def predecessors(blocks: list[Block]) -> dict[Block, list[Block]]:
    """Each block's predecessors, listed once however many edges come from them."""
    found: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in dict.fromkeys(block.successors()):
            found[successor].append(block)
    return found


def immediate_dominators(order: list[Block]) -> dict[Block, Block]:
    """Given a reverse postorder. The start maps to itself."""
    return graph.immediate_dominators(order, predecessors(order))
