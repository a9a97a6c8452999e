"""Bounds the integers that a loop carries, before its body is analysed.

A guess is an interval that holds the first value. It is right if, cut down by the tests at the top
of the loop, it gives next values inside itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from spirula import ir
from spirula.ir import op
from spirula.passes.loops import continues
from spirula.passes.ranges import intervals
from spirula.passes.ranges.conditions import Conditions, Relation
from spirula.passes.ranges.intervals import WHOLE, Interval, hull, within

_DEPTH = 4


class Carried(NamedTuple):
    """`direction` is 1 if the value never falls, -1 if it never rises, and otherwise 0."""

    interval: Interval
    direction: int


def _width(interval: Interval) -> int:
    return interval[1] - interval[0]


class Induction:
    def __init__(
        self,
        loop: ir.Construct,
        conditions: Conditions,
        known: Callable[[ir.Value], Interval | None],
    ) -> None:
        self.known = known
        self.jumps = continues(loop)
        self.guards = [r for r in self._guards(loop, conditions) if r and r.kind == "signed"]

    def _guards(self, loop: ir.Construct, conditions: Conditions) -> Iterator[Relation | None]:
        """What holds on every path to the next turn."""
        for instruction in loop.regions[0].instructions:
            if any(jump in self.jumps for jump in ir.walk(instruction.regions)):
                return
            if instruction.opcode == op.If:
                for taken, region in zip((True, False), instruction.regions, strict=True):
                    straight = not any(i.regions for i in region.instructions)
                    if straight and region.instructions[-1].immediates != (instruction,):
                        yield from conditions.implied(instruction.operands[0], not taken)

    def estimate(
        self, value: ir.Value, guess: dict[ir.Value, Interval], depth: int = _DEPTH
    ) -> Interval:
        whole = WHOLE[value.type]
        found = guess.get(value) or self.known(value)
        if found is None and depth and isinstance(value, ir.Instruction):
            found = intervals.result(value, lambda v: self.estimate(v, guess, depth - 1))
        return found if found and within(found, whole) else whole

    def bound(self, parameter: ir.Value, position: int, first: Interval) -> Carried:
        whole = low, high = WHOLE[parameter.type]
        for _, left, right, gap in self.guards:
            if left is parameter:
                high = min(high, self.estimate(right, {})[1] - gap)
            elif right is parameter:
                low = max(low, self.estimate(left, {})[0] + gap)
        following = [jump.operands[position] for jump in self.jumps]
        best = Carried(whole, 0)
        for least, most in (
            (first[0], high),
            (low, first[1]),
            (min(first[0], 0), first[1]),
            (low, high),
        ):
            inside = max(least, low), min(most, high)
            if inside[0] > inside[1]:
                continue
            guess = {parameter: inside}
            found = hull([first, *(self.estimate(value, guess) for value in following)])
            if _width(found) < _width(best.interval) and within(
                (max(found[0], low), min(found[1], high)), inside
            ):
                directions = {self._direction(value, parameter, inside) for value in following}
                best = Carried(found, directions.pop() if len(directions) == 1 else 0)
        return best

    def _direction(self, following: ir.Value, parameter: ir.Value, inside: Interval) -> int:
        if not isinstance(following, ir.Instruction) or following.opcode not in (op.IAdd, op.ISub):
            return 0
        left, right = following.operands
        if left is not parameter:
            return 0
        low, high = self.estimate(right, {})
        return (1 if low >= 0 else -1 if high <= 0 else 0) * (
            1 if following.opcode == op.IAdd else -1
        )
