"""Which variables each statement assigns, and which may be read after it.

One backward pass, which ignores the back edges of loops: inside a loop, whatever is `carried` by
it or by a loop around it is live too.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

Names = frozenset[str]
NOTHING: Names = frozenset()

_CHANGING_METHODS = ("append", "extend", "insert", "pop", "reverse", "sort", "fill")
_GROWING = (ast.Add, ast.Sub, ast.Mult, ast.LShift, ast.Pow)


class Liveness:
    """`changed` counts a store to an element as a change of the variable that is indexed."""

    __slots__ = (
        "after", "reads", "changed", "carried", "assigned", "captured", "accumulated", "named",
        "jumps", "returns",
    )  # fmt: skip

    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.after: dict[ast.AST, Names] = {}
        # What a statement's own expressions read, once for each time that they do.
        self.reads: dict[ast.AST, list[str]] = {}
        self.changed: dict[ast.AST, set[str]] = {}
        # What is live at the top of each loop.
        self.carried: dict[ast.AST, Names] = {}
        self.assigned: set[str] = set()
        # What nested functions read, whenever they are called.
        self.captured: set[str] = set()
        # Variables that grow out of their own earlier value, as in `s += x`.
        self.accumulated: set[str] = set()
        # The targets of `:=`.
        self.named: set[str] = set()
        # Whether there is any `break` or `continue`, and how many `return`s there are.
        self.jumps = False
        self.returns = 0
        self._block(body, NOTHING, NOTHING, set())

    def _block(self, body: Sequence[ast.stmt], live: Names, broken: Names, out: set[str]) -> Names:
        """What is live before the statements, given what is after them and after their loop."""
        for statement in reversed(body):
            self.after[statement] = live
            self.reads[statement] = []
            changed = self.changed[statement] = set()
            live = self._statement(statement, live, broken, changed)
            out |= changed
        return live

    def _statement(self, node: Any, live: Names, broken: Names, changed: set[str]) -> Names:
        kind, reads = type(node), self.reads[node]
        if kind is ast.If:
            live = self._branches(node, live, broken)
        elif kind is ast.For or kind is ast.While:
            carried = self._block(node.orelse, live, broken, changed)
            inside = self._block(node.body, NOTHING, live, changed)
            if kind is ast.For:
                carried |= inside.difference(self._scan([node.target], reads, changed))
                self.carried[node] = carried.union(reads)
                self._scan([node.iter], reads, changed)
            else:
                self._scan([node.test], reads, changed)
                self.carried[node] = carried.union(inside, reads)
            live = self.carried[node]
        elif kind is ast.Match:
            for case in node.cases:
                live |= self._block(case.body, self.after[node], broken, changed)
                self._scan([case.pattern, case.guard], reads, changed)
            self._scan([node.subject], reads, changed)
        elif kind is ast.Break or kind is ast.Continue:
            self.jumps = True
            return broken if kind is ast.Break else NOTHING
        else:
            self.returns += kind is ast.Return
            stored = self._scan([node], reads, changed)
            if kind is ast.AugAssign:
                reads += stored
            if stored:
                self._note_growth(node, stored, reads)
            live = NOTHING if kind is ast.Return else live.difference(stored)
        return live.union(reads)

    def _branches(self, node: ast.If, after: Names, broken: Names) -> Names:
        """Takes a whole `elif` chain at once, as it may be long."""
        reads, changed = self.reads[node], self.changed[node]
        live = NOTHING
        while True:
            live |= self._block(node.body, after, broken, changed)
            self._scan([node.test], reads, changed)
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                return live | self._block(node.orelse, after, broken, changed)
            node = node.orelse[0]

    def _note_growth(self, node: Any, stored: list[str], reads: list[str]) -> None:
        operation = node if type(node) is ast.AugAssign else getattr(node, "value", None)
        if isinstance(getattr(operation, "op", None), _GROWING):
            self.accumulated.update(name for name in stored if name in reads)

    def _scan(self, pending: list[Any], reads: list[str], changed: set[str]) -> list[str]:
        """Notes what the nodes read and change, and gives the names that they always assign."""
        stored: list[str] = []
        for node in pending:
            kind = type(node)
            if kind is ast.Name:
                (reads if type(node.ctx) is ast.Load else stored).append(node.id)
            elif kind is ast.BinOp:
                pending += (node.left, node.right)
            elif kind is ast.Constant or node is None:
                continue
            elif kind is ast.Subscript or kind is ast.Attribute:
                pending += (node.value, getattr(node, "slice", None))
                if type(node.ctx) is ast.Store:
                    while type(node) is ast.Subscript or type(node) is ast.Attribute:
                        node = node.value
                    if type(node) is ast.Name:
                        changed.add(node.id)
            elif kind is ast.Call:
                pending += (node.func, *node.args, *node.keywords)
                if getattr(node.func, "attr", None) in _CHANGING_METHODS:
                    changed.add(getattr(node.func.value, "id", ""))
            elif kind is ast.Assign:
                pending += (node.value, *node.targets)
            elif kind is ast.AugAssign:
                pending += (node.value, node.target)
            elif kind is ast.Tuple:
                pending += node.elts
            elif kind is ast.Compare:
                pending += (node.left, *node.comparators)
            else:
                pending += self._scan_rare(node, stored, changed)
        changed.update(stored)
        self.assigned.update(stored)
        return stored

    def _scan_rare(self, node: ast.AST, stored: list[str], changed: set[str]) -> list[Any]:
        """Gives the children that remain to be scanned."""
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            self.captured.update(n.id for n in ast.walk(node) if isinstance(n, ast.Name))
            if isinstance(node, ast.FunctionDef):
                stored.append(node.name)
            return []
        if isinstance(node, ast.alias):
            stored.append(node.asname or node.name.partition(".")[0])
        if isinstance(node, ast.comprehension):
            return [node.iter, *node.ifs]
        if isinstance(node, ast.AnnAssign):
            return [node.value, node.target] if node.value else []
        if isinstance(node, ast.NamedExpr):
            changed.add(node.target.id)
            self.assigned.add(node.target.id)
            self.named.add(node.target.id)
            return [node.value]
        if isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
            stored.append(node.name)
        return list(ast.iter_child_nodes(node))
