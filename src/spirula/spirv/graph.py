"""Order and dominance in a directed graph of any kind of node."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reverse_postorder(start: Node, successors: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The reachable nodes, each after those that dominate it."""
    order, seen = [], {start}
    stack = [(start, list(successors(start)))]
    while stack:
        node, pending = stack[-1]
        if not pending:
            order.append(node)
            stack.pop()
        elif (successor := pending.pop()) not in seen:
            seen.add(successor)
            stack.append((successor, list(successors(successor))))
    return order[::-1]


def immediate_dominators(
    order: Sequence[Node], predecessors: Mapping[Node, Sequence[Node]]
) -> dict[Node, Node]:
    """Cooper, Harvey and Kennedy's algorithm, on a reverse postorder. The start maps to itself."""
    position = {node: index for index, node in enumerate(order)}
    dominators = {order[0]: order[0]}
    changed = True
    while changed:
        changed = False
        for node in order[1:]:
            # Starting from the latest predecessor climbs a long chain of exits only once.
            common, *others = (p for p in reversed(predecessors[node]) if p in dominators)
            for other in others:
                while other != common:
                    if position[other] > position[common]:
                        other = dominators[other]
                    else:
                        common = dominators[common]
            if dominators.get(node) != common:
                dominators[node] = common
                changed = True
    return dominators
