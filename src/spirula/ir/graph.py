"""Order and dominance in the control-flow graph of a flat function."""

from __future__ import annotations

from spirula.ir.code import Block


def reverse_postorder(start: Block) -> list[Block]:
    """The reachable blocks, each after those that dominate it."""
    order, seen = [], {start}
    stack = [(start, start.successors())]
    while stack:
        block, pending = stack[-1]
        if not pending:
            order.append(block)
            stack.pop()
        elif (successor := pending.pop()) not in seen:
            seen.add(successor)
            stack.append((successor, successor.successors()))
    return order[::-1]


def predecessors(blocks: list[Block]) -> dict[Block, list[Block]]:
    """Each block's predecessors, listed once however many edges come from them."""
    found: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in dict.fromkeys(block.successors()):
            found[successor].append(block)
    return found


def immediate_dominators(order: list[Block]) -> dict[Block, Block]:
    """Cooper, Harvey and Kennedy's algorithm, on a reverse postorder. The start maps to itself."""
    position = {block: index for index, block in enumerate(order)}
    sources = predecessors(order)
    dominators = {order[0]: order[0]}
    changed = True
    while changed:
        changed = False
        for block in order[1:]:
            common, *others = (source for source in sources[block] if source in dominators)
            for other in others:
                while other is not common:
                    if position[other] > position[common]:
                        other = dominators[other]
                    else:
                        common = dominators[common]
            if dominators.get(block) is not common:
                dominators[block] = common
                changed = True
    return dominators
