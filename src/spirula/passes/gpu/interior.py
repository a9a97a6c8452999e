"""Makes the version of a kernel for work-items away from the grid's edges.

A test such as `0 < i < n - 1`, a clamp or a wrap-around goes the same way for nearly all. In the
interior version it is gone, and the few inequalities under which that is right are kept apart.
"""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

from spirula import ir
from spirula.ir import cl, op
from spirula.passes.dead_code import clean_function
from spirula.passes.fold_branches import copy_folded
from spirula.passes.gpu.kernel import Kernel
from spirula.passes.polynomials import (
    ONE,
    Polynomial,
    Polynomials,
    add,
    as_number,
    split,
    top_atom,
    variable_part,
)
from spirula.passes.ranges.conditions import COMPARISONS, read_comparison
from spirula.spirv.tables.enums import BuiltIn

_DECIDABLE = frozenset((*COMPARISONS, cl.s_min, cl.s_max, op.Index))


class Edge(NamedTuple):
    """The sum of `steps` times the position, and of the host expression `rest`, is at least 0."""

    steps: tuple[int, ...]
    rest: str


class Interior(NamedTuple):
    function: ir.Function
    edges: list[Edge]


def find_interior(kernel: Kernel) -> Interior:
    original = kernel.function
    if not any(instruction.opcode in _DECIDABLE for instruction in original.instructions()):
        return Interior(original, [])
    decider, builder = _Decider(kernel), ir.Builder(ir.Block())
    copy_folded(builder, original.body, {}, decider.decide)
    function = ir.Function(original.name, original.parameters)
    function.blocks = [builder.block]
    clean_function(function)
    return Interior(function, [edge for _, edge in decider.edges.values()])


class _Decider:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.table = Polynomials.of_function(kernel.function)
        positions = ((BuiltIn.GlobalInvocationId, axis) for axis in range(kernel.entry.rank))
        self.atoms = [top_atom(self.table.atom(position)) for position in positions]
        self.corners = list(itertools.product(*((n // 16, n - 1 - n // 16) for n in kernel.grid)))
        self.edges: dict[Any, tuple[int, Edge]] = {}

    def nearly_always(self, *polynomials: Polynomial) -> bool:
        """Whether each is at least 0 in all the interior. If so, they become edges."""
        found = []
        for polynomial in polynomials:
            steps, rest = [], polynomial
            for atom in self.atoms:
                slope, rest = split(rest, atom)
                if (step := as_number(slope)) is None or abs(step) > 1 << 16:
                    return False
                steps.append(step)
            if top_atom(rest) > 0 or not any(steps):
                return False
            base = self.kernel.evaluate(self.table, rest)
            if any(base + sum(map(int.__mul__, steps, corner)) < 0 for corner in self.corners):
                return False
            found.append(
                (variable_part(polynomial), base, Edge(tuple(steps), self.table.text(rest)))
            )
        for key, base, edge in found:
            if key not in self.edges or base < self.edges[key][0]:
                self.edges[key] = base, edge
        return True

    def decide(self, old: ir.Instruction, operands: list[ir.Value]) -> ir.Value | None:
        table, opcode = self.table, old.opcode
        if opcode in COMPARISONS:
            return self.compare(old)
        if not isinstance(old.type, ir.Int):
            return None
        chosen = None
        if opcode == op.Select and isinstance(operands[0], ir.Constant):
            chosen = 1 if operands[0] is ir.true else 2
        elif opcode in _DECIDABLE:
            first, second = map(table.of, old.operands)
            room = add(second, first, -1)
            if opcode in (cl.s_min, cl.s_max):
                if self.nearly_always(room):
                    chosen = int(opcode == cl.s_max)
                elif self.nearly_always(add({}, room, -1)):
                    chosen = int(opcode == cl.s_min)
            elif self.nearly_always(first, add(room, ONE, -1)):
                chosen = 0
        if chosen is None:
            table.define(old)
            return None
        table.known[old] = table.of(old.operands[chosen])
        return operands[chosen]

    def compare(self, comparison: ir.Instruction) -> ir.Value | None:
        for truth in (True, False):
            kind, left, right, gap = read_comparison(comparison, truth)
            difference = add(add(self.table.of(right), self.table.of(left), -1), ONE, -gap)
            if kind == "unequal":
                sides = (add(add({}, difference, sign), ONE, -1) for sign in (1, -1))
                holds = any(map(self.nearly_always, sides))
            else:
                holds = kind == "signed" and self.nearly_always(difference)
            if holds:
                return ir.constant(ir.boolean, truth)
        return None
