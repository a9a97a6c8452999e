"""Reads a condition as comparisons of integers."""

from __future__ import annotations

from typing import NamedTuple

from spirula import ir
from spirula.ir import op
from spirula.passes.loops import escapes

_DEPTH = 8


class Relation(NamedTuple):
    """`left + gap <= right` for the kinds "signed" and "unsigned"; or "equal" or "unequal"."""

    kind: str
    left: ir.Value
    right: ir.Value
    gap: int


# The kind, whether the operands swap, and the gap.
_ORDERS = {
    op.SLessThan: ("signed", False, 1),
    op.SLessThanEqual: ("signed", False, 0),
    op.SGreaterThan: ("signed", True, 1),
    op.SGreaterThanEqual: ("signed", True, 0),
    op.ULessThan: ("unsigned", False, 1),
    op.ULessThanEqual: ("unsigned", False, 0),
    op.UGreaterThan: ("unsigned", True, 1),
    op.UGreaterThanEqual: ("unsigned", True, 0),
}
COMPARISONS = frozenset((*_ORDERS, op.IEqual, op.INotEqual))


class Conditions:
    def __init__(self, instructions: list[ir.Instruction]) -> None:
        # Python's `and` and `or` are `If`s with a bool result.
        self.branches: dict[ir.Value, ir.Construct] = {
            result: construct
            for construct in instructions
            if isinstance(construct, ir.Construct) and construct.opcode == op.If
            for result in construct.results
            if result.type is ir.boolean
        }

    def implied(
        self, condition: ir.Value, truth: bool, depth: int = _DEPTH
    ) -> list[Relation | None]:
        """What holds if the condition has this truth. Each part that is not understood gives None,
        so that the relations imply the condition in turn if there is none."""
        if not depth:
            return [None]
        if isinstance(condition, ir.Instruction):
            opcode, operands = condition.opcode, condition.operands
            if opcode in COMPARISONS:
                return [read_comparison(condition, truth)]
            if opcode == op.LogicalNot:
                return self.implied(operands[0], not truth, depth)
            if opcode == (op.LogicalAnd if truth else op.LogicalOr):
                return [r for part in operands for r in self.implied(part, truth, depth - 1)]
        elif condition in self.branches:
            return self._through_branch(condition, truth, depth - 1)
        return [None]

    def _through_branch(self, result: ir.Value, truth: bool, depth: int) -> list[Relation | None]:
        construct = self.branches[result]
        (test,), position = construct.operands, construct.results.index(result)  # type: ignore[arg-type]
        possible = []
        for region, taken in zip(construct.regions, (True, False), strict=True):
            *inner, last = region.instructions
            if last.immediates != (construct,) or any(escapes(i) for i in inner if i.regions):
                return [None]
            value = last.operands[position]
            if value is not ir.constant(ir.boolean, not truth) and (value, taken) != (
                test,
                not truth,
            ):
                possible.append((taken, value))
        if len(possible) != 1:
            return [None]
        ((taken, value),) = possible
        return self.implied(test, taken, depth) + self.implied(value, truth, depth)


def read_comparison(comparison: ir.Instruction, truth: bool) -> Relation:
    left, right = comparison.operands
    if comparison.opcode not in _ORDERS:
        return Relation(
            "equal" if (comparison.opcode == op.IEqual) == truth else "unequal", left, right, 0
        )
    kind, swap, gap = _ORDERS[comparison.opcode]
    if swap == truth:
        left, right = right, left
    return Relation(kind, left, right, gap if truth else 1 - gap)
