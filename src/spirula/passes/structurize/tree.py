"""The dominator tree of a graph whose loops are normalised."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping

from spirula import ir
from spirula.ir.graph import immediate_dominators, reverse_postorder
from spirula.passes.structurize.graph import Graph
from spirula.passes.structurize.loops import Loop

# Each merge of a block adds a level of nesting.
_MOST_MERGES = 16


class Tree:
    """A loop's exit is a child of its header, and never a merge.

    `merges` lists those among a block's children, each before any that it can reach. `weight`
    counts the blocks of a subtree.
    """

    def __init__(self, graph: Graph, loops: Mapping[ir.Block, Loop]) -> None:
        self.graph = graph
        order = reverse_postorder(graph.start)
        exits = {loop.exit: header for header, loop in loops.items() if loop.exit}
        parents = immediate_dominators(order) | exits
        self.children: dict[ir.Block, list[ir.Block]] = {block: [] for block in order}
        self.merges: dict[ir.Block, list[ir.Block]] = {block: [] for block in order}
        for block in order[1:]:
            self.children[parents[block]].append(block)
            if len(graph.sources[block]) > 1 and block not in loops and block not in exits:
                self.merges[parents[block]].append(block)
        self.weight = dict.fromkeys(order, 1)
        for block in reversed(order[1:]):
            self.weight[parents[block]] += self.weight[block]
        self._number = {graph.start: 0}
        for block in order:
            following = self._number[block] + 1
            for child in self.children[block]:
                self._number[child] = following
                following += self.weight[child]
        self._source_numbers: dict[ir.Block, list[int]] = {}

    def dominates(self, root: ir.Block, block: ir.Block) -> bool:
        return 0 <= self._number[block] - self._number[root] < self.weight[root]

    def reaches(self, root: ir.Block, target: ir.Block) -> bool:
        """Whether a block of the subtree branches to the target."""
        if target not in self._source_numbers:
            self._source_numbers[target] = sorted(
                self._number[s] for s in self.graph.sources[target]
            )
        numbers, first = self._source_numbers[target], self._number[root]
        return bisect_left(numbers, first) != bisect_left(numbers, first + self.weight[root])

    def edges_into(self, roots: list[ir.Block]) -> list[tuple[ir.Block, ir.Block]]:
        """The edges to these siblings, which are in order, from outside all their subtrees."""
        starts = [self._number[root] for root in roots]
        edges = ((source, root) for root in roots for source in self.graph.sources[root])
        return [
            (source, root)
            for source, root in edges
            if not self.dominates(roots[bisect_left(starts, self._number[source] + 1) - 1], source)
        ]


def shallow_tree(graph: Graph, loops: Mapping[ir.Block, Loop]) -> Tree:
    """Where a block has too many merges, the later half wait behind a selector."""
    while True:
        tree = Tree(graph, loops)
        crowded = [merges for merges in tree.merges.values() if len(merges) > _MOST_MERGES]
        if not crowded:
            return tree
        for edges in [tree.edges_into(merges[len(merges) // 2 :]) for merges in crowded]:
            graph.funnel(edges)
