"""Walks a function with its intervals and facts, and removes the checks that cannot fail.

It flags arithmetic that cannot wrap, and an `Index` that stays but is never negative. Nothing is
learnt from a check that stays, or from the way that a loop ends, because a work-item that faults
in a kernel with barriers runs on (see `group_faults`).
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from spirula import ir
from spirula.ir import cl, op
from spirula.passes.access import root
from spirula.passes.polynomials import ONE, Polynomial, Polynomials, add, multiply, number, top_atom
from spirula.passes.ranges import intervals
from spirula.passes.ranges.conditions import Conditions, Relation
from spirula.passes.ranges.induction import Induction
from spirula.passes.ranges.intervals import WHOLE, Interval, hull, within
from spirula.passes.ranges.launch import HUGE, SMALL, Launch
from spirula.passes.ranges.prover import Case, Fact, Prover
from spirula.spirv.tables.enums import BuiltIn

ARITHMETIC = frozenset((op.IAdd, op.ISub, op.IMul, op.SNegate, op.ShiftLeftLogical))
_UNSIGNED = {op.FloorDivide: op.UDiv, op.SMod: op.UMod}
_INT32 = WHOLE[ir.i32]
_MOST_WRAPS = 2


class _Arrival(NamedTuple):
    """An exit from a construct. `facts` is None if it comes from inside a loop."""

    values: tuple[ir.Value, ...]
    facts: list[Fact] | None


class Analysis:
    def __init__(self, function: ir.Function, example: Callable[[str], Any] | None) -> None:
        self.function = function
        self.table = Polynomials()
        self.launch = Launch(self.table, example)
        self.prover = Prover(self.launch)
        self.intervals: dict[ir.Value, Interval] = {}
        self.replaced: dict[ir.Value, ir.Value] = {}
        # The divisions whose operands are not negative, with the divisor if the host knows it.
        self.natural: dict[ir.Value, str] = {}
        # The remainders whose quotient is known to lie in a short range.
        self.wraps: dict[ir.Value, range] = {}
        instructions = function.instructions()
        self.conditions = Conditions(instructions)
        self.offsets = self._find_offsets(instructions)
        self._indices: dict[tuple[ir.Value, ...], ir.Value] = {}
        self._open: dict[ir.Instruction, tuple[int, int, list[_Arrival]]] = {}
        self._loops = 0

    def run(self) -> None:
        for parameter in self.function.parameters:
            if parameter.type in WHOLE:
                self._record(parameter, self.launch.bind(parameter))
        if self.function.entry:
            self._bind_grid(self.function.entry)
        self._block(self.function.body)

    def known(self, value: ir.Value) -> Interval | None:
        if isinstance(value, ir.Constant):
            return value.value, value.value
        return self.intervals.get(self.replaced.get(value, value))

    def interval(self, value: ir.Value) -> Interval:
        return self.known(value) or WHOLE[value.type]

    def _find_offsets(self, instructions: list[ir.Instruction]) -> dict[ir.Value, set[str]]:
        """The values that only add up to offsets into small arrays, each with what makes them so.

        Such a value is right modulo 2^32 however large its terms may seem.
        """
        offsets: dict[ir.Value, set[str]] = {}
        others: set[ir.Value] = set()
        for instruction in reversed(instructions):
            opcode, operands, conditions = instruction.opcode, instruction.operands, None
            if opcode == op.PtrAdd:
                if span := self.launch.span(root(instruction), instruction.immediates[0]):
                    conditions = {span}
            elif opcode in (op.IAdd, op.IMul) and instruction not in others:
                conditions = offsets.get(instruction)
            if conditions is None:
                others.update(operands)
            else:
                for operand in operands:
                    offsets[operand] = offsets.get(operand, conditions) | conditions
        return {v: c for v, c in offsets.items() if v not in others and v.type is ir.i64}

    def _record(self, value: ir.Value, interval: Interval) -> int:
        """Notes a value's interval, and gives its atom, or 0 if it is made of others."""
        self.intervals[value] = interval
        self.table.of(value)
        atom = self.table.atoms.get(value, 0)
        self.prover.intervals[atom] = interval
        return atom

    def _between(self, atom: int, least: Polynomial | None, most: Polynomial | None) -> None:
        itself: Polynomial = {(atom,): 1}
        if least is not None:
            self.prover.define(atom, 1, ONE, add(itself, least, -1))
        if most is not None:
            self.prover.define(atom, -1, ONE, add(most, itself, -1))

    def _bind_grid(self, entry: ir.Entry) -> None:
        self._built_ins: dict[tuple[int, int], tuple[Polynomial, Interval]] = {}
        table, small = self.table, True
        for axis in range(entry.rank):
            _, most = extent = self.launch.size(f"grid[{axis}]", 1)
            grid, small = table.atom(f"grid[{axis}]"), small and most < SMALL
            self._built_ins[BuiltIn.GlobalSize, axis] = grid, extent
            self._built_ins[BuiltIn.NumWorkgroups, axis] = (
                self._position(BuiltIn.NumWorkgroups, axis, most + 1),
                extent,
            )
            size = entry.group[axis] if entry.group else 1
            outer = self._position(
                BuiltIn.WorkgroupId if entry.group else BuiltIn.GlobalInvocationId,
                axis,
                most // size,
            )
            self.prover.define(top_atom(outer), -1, number(size), add(grid, add(outer, ONE), -size))
            inner = self._position(BuiltIn.LocalInvocationId, axis, size) if size > 1 else {}
            self._built_ins[BuiltIn.GlobalInvocationId, axis] = (
                add(inner, outer, size),
                (0, most - 1),
            )
        self.function.decorations["small grid"] = small

    def _position(self, kind: int, axis: int, count: int) -> Polynomial:
        atom = self.table.atom((kind, axis))
        self.prover.intervals[top_atom(atom)] = interval = 0, count - 1
        self._built_ins[kind, axis] = atom, interval
        return atom

    def _block(self, block: ir.Block) -> None:
        depth, indices = len(self.prover.context), len(self._indices)
        replaced, old = self.replaced, block.instructions
        kept: list[ir.Instruction] = []
        for instruction in old:
            if replaced:
                instruction.operands = tuple([replaced.get(v, v) for v in instruction.operands])
            opcode = instruction.opcode
            if opcode == op.Index:
                if not self._index(instruction):
                    continue
            elif instruction.type in WHOLE:
                self._integer(instruction)
            elif isinstance(instruction, ir.Construct):
                self._construct(instruction)
            elif opcode == op.Exit:
                entered, loops, arrivals = self._open[instruction.immediates[0]]
                facts = self.prover.facts_since(entered) if loops == self._loops else None
                arrivals.append(_Arrival(instruction.operands, facts))
            elif opcode == op.Check and self._holds(instruction.operands[0]):
                continue
            kept.append(instruction)
        block.instructions = kept
        self.prover.pop_to(depth)
        while len(self._indices) > indices:
            self._indices.popitem()

    # Conditions.

    def _difference(self, relation: Relation) -> Polynomial:
        of, new = self.table.of, self.replaced.get
        _, left, right, gap = relation
        return add(add(of(new(right, right)), of(new(left, left)), -1), ONE, -gap)

    def _facts(self, condition: ir.Value, truth: bool) -> list[Fact]:
        facts = []
        for relation in filter(None, self.conditions.implied(condition, truth)):
            difference = self._difference(relation)
            opposite = add({}, difference, -1)
            if relation.kind == "signed":
                facts.append(Fact(difference))
            elif relation.kind == "equal":
                facts += [Fact(difference), Fact(opposite)]
            elif relation.kind == "unsigned":
                if self.interval(relation.right)[0] >= 0:
                    left = self.replaced.get(relation.left, relation.left)
                    facts += [Fact(difference), Fact(self.table.of(left))]
            else:
                for side in (difference, opposite):
                    if (needs := self.prover.attempt(side)) is not None:
                        facts.append(Fact(add(side, ONE, -1), needs))
        return facts

    def _holds(self, condition: ir.Value) -> bool:
        goals = []
        for relation in self.conditions.implied(condition, True):
            if relation is None:
                return condition is ir.true
            difference = self._difference(relation)
            opposite = add({}, difference, -1)
            if relation.kind == "unequal":
                above = add(opposite, ONE, -1)
                goals.append(
                    add(difference, ONE, -1) if self.prover.attempt(above) is None else above
                )
            else:
                goals.append(difference)
            if relation.kind == "equal":
                goals.append(opposite)
            elif relation.kind == "unsigned":
                goals.append(self.table.of(self.replaced.get(relation.left, relation.left)))
        return self.prover.prove(*goals)

    # Instructions.

    def _is_natural(self, value: ir.Value) -> bool:
        return self.interval(value)[0] >= 0 or self.prover.prove(self.table.of(value))

    def _index(self, instruction: ir.Instruction) -> bool:
        """Simplifies an `Index`, and tells whether the instruction is still needed."""
        index, length = operands = instruction.operands
        if operands not in self._indices:
            self._indices[operands] = self._wrapped(instruction, index, length)
        result = self._indices[operands]
        if result is not instruction:
            self.replaced[instruction] = result
        return result is instruction

    def _wrapped(self, instruction: ir.Instruction, index: ir.Value, length: ir.Value) -> ir.Value:
        position, count = self.table.of(index), self.table.of(length)
        unchecked, last = instruction.immediates[0] is None, add(count, ONE, -1)
        (_, high), (shortest, longest) = self.interval(index), self.interval(length)
        if self._is_natural(index):
            if unchecked or high < shortest or self.prover.prove(add(last, position, -1)):
                return index
            instruction.flags |= ir.NO_UNSIGNED_WRAP
        elif high < 0 and (unchecked or self.prover.prove(add(position, count))):
            instruction.opcode, instruction.immediates = op.IAdd, ()
            self._integer(instruction)
            return instruction
        elif not unchecked and self.prover.prove(add(position, count), add(last, position, -1)):
            # Python's x[i - 1] reaches the last element from the first work-item.
            instruction.immediates = (None,)
        self.table.define(instruction)
        self._record(instruction, (0, max(longest - 1, 0)))
        return instruction

    def _integer(self, instruction: ir.Instruction) -> None:
        opcode, whole = instruction.opcode, WHOLE[instruction.type]
        if opcode == op.BuiltIn:
            found = self._built_ins.get(instruction.immediates) if self.function.entry else None
            if found:
                self.table.known[instruction], self.intervals[instruction] = found
            else:
                subgroup = instruction.immediates[0] in (
                    BuiltIn.SubgroupSize,
                    BuiltIn.SubgroupLocalInvocationId,
                )
                self._record(instruction, (0, 1024 if subgroup else min(HUGE, whole[1])))
            return
        interval = intervals.result(instruction, self.interval)
        if opcode in ARITHMETIC and interval:
            interval = self._arithmetic(instruction, interval)
        exact = interval is not None and within(interval, whole)
        if (
            exact
            and opcode in (op.SConvert, op.UConvert)
            and interval == self.interval(instruction.operands[0])
        ):
            self.table.known[instruction] = self.table.of(instruction.operands[0])
        else:
            self.table.define(instruction)
        if atom := self._record(instruction, interval if interval and exact else whole):
            self._relate(instruction, atom)

    def _arithmetic(self, instruction: ir.Instruction, interval: Interval) -> Interval:
        """Flags an operation that cannot wrap, and tries to show that its result is small."""
        whole = WHOLE[instruction.type]
        if instruction in self.offsets:
            if not within(interval, _INT32):
                self.launch.conditions += sorted(self.offsets[instruction])
            instruction.flags |= ir.NO_SIGNED_WRAP
            return interval if within(interval, _INT32) else _INT32
        if not within(interval, _INT32) and self._may_be_small(instruction):
            instruction.flags |= ir.NO_SIGNED_WRAP
            value = self.table.define(instruction)
            low = 0 if interval[0] >= 0 else -SMALL
            goals = [add(number(SMALL), value, -1), *([add(value, ONE, SMALL)] if low else [])]
            if instruction not in self.table.atoms and self.prover.prove(*goals):
                return low, SMALL
            instruction.flags &= ~ir.NO_SIGNED_WRAP
        if not within(interval, _INT32) and self._is_guarded_step(instruction, interval):
            interval = max(interval[0], _INT32[0]), min(interval[1], _INT32[1])
        if within(interval, whole):
            instruction.flags |= ir.NO_SIGNED_WRAP
        return interval

    def _is_guarded_step(self, instruction: ir.Instruction, interval: Interval) -> bool:
        """Whether this is like `k + 1` under `k < stop`, which fits 32 bits if `stop` does."""
        if instruction.opcode != op.IAdd or not within(interval, (_INT32[0] - 1, _INT32[1] + 1)):
            return False
        left, right = map(self.table.of, instruction.operands)
        total = add(left, right)
        above, below = add(number(_INT32[1]), total, -1), add(total, number(_INT32[0]), -1)
        return self.prover.prove(above, below)

    def _may_be_small(self, instruction: ir.Instruction) -> bool:
        """Whether a proof is worth trying: it is not for hashes, or for values from memory."""
        bounds = map(self.interval, instruction.operands)
        return instruction.type.size >= 4 and all(
            low > _INT32[0] and (high < 1 << 20 if low == high else high <= _INT32[1])
            for low, high in bounds
        )

    def _relate(self, instruction: ir.Instruction, atom: int) -> None:
        """Tells the prover how an opaque result relates to its operands."""
        opcode, operands, of = instruction.opcode, instruction.operands, self.table.of
        if opcode == op.Select:
            condition, yes, no = operands
            self.prover.cases[atom] = [
                Case(of(yes), self._facts(condition, True)),
                Case(of(no), self._facts(condition, False)),
            ]
        elif opcode in (cl.s_min, cl.s_max):
            sign = 1 if opcode == cl.s_min else -1
            cases = self.prover.cases[atom] = []
            for chosen, other in (map(of, operands), map(of, operands[::-1])):
                cases.append(Case(chosen, [Fact(add({}, add(other, chosen, -1), sign))]))
                self._between(atom, *(None, chosen)[::sign])
        elif opcode in (op.FloorDivide, op.SMod):
            self._division(instruction, atom)
        elif opcode == op.ShiftRightArithmetic and isinstance(shift := operands[1], ir.Constant):
            self._quotient(atom, of(operands[0]), number(1 << shift.bits % 64))
        elif opcode == op.BitwiseAnd:
            for operand in operands:
                if self.interval(operand)[0] >= 0:
                    self._between(atom, None, of(operand))

    def _division(self, instruction: ir.Instruction, atom: int) -> None:
        left, right = instruction.operands
        divisor = self.table.of(right)
        if not self.prover.prove(add(divisor, ONE, -1)):
            return
        natural = self._is_natural(left)
        if instruction.opcode == op.SMod:
            self._between(atom, None, add(divisor, ONE, -1))
            self._find_wraps(instruction, divisor, natural)
        else:
            self._quotient(atom, self.table.of(left), divisor)
        if natural or instruction.opcode == op.SMod:
            self._record(instruction, (0, max(self.interval(instruction)[1], 0)))
        if natural:
            instruction.opcode = _UNSIGNED[instruction.opcode]
            from_host = top_atom(divisor) < 0 and any(divisor) and self.function.entry
            self.natural[instruction] = self.table.text(divisor) if from_host else ""

    def _find_wraps(self, remainder: ir.Instruction, divisor: Polynomial, natural: bool) -> None:
        """`(i + 1) % n` is a comparison and a subtraction, which is rarely needed."""
        dividend = self.table.of(remainder.operands[0])
        least, most = self.interval(remainder.operands[1])
        if least == most and least.bit_count() == 1:
            return
        for limit in range(1, _MOST_WRAPS + 2):
            below = add(add(number(-1), divisor, limit), dividend, -1)
            if self.prover.prove(below, *([] if natural else [add(dividend, divisor)])):
                self.wraps[remainder] = range(0 if natural else -1, limit)
                return

    def _quotient(self, atom: int, dividend: Polynomial, divisor: Polynomial) -> None:
        remainder = add(dividend, multiply(divisor, {(atom,): 1}), -1)
        self.prover.define(atom, -1, divisor, remainder)
        self.prover.define(atom, 1, divisor, add(add(divisor, ONE, -1), remainder, -1))

    # Constructs.

    def _construct(self, construct: ir.Construct) -> None:
        prover = self.prover
        depth, arrivals = len(prover.context), list[_Arrival]()
        self._open[construct] = depth, self._loops, arrivals
        if construct.opcode == op.Loop:
            self._loop(construct)
        else:
            for truth, region in enumerate(construct.regions):
                for fact in (
                    self._facts(construct.operands[0], not truth)
                    if construct.opcode == op.If
                    else ()
                ):
                    prover.push(fact)
                self._block(region)
                prover.pop_to(depth)
        for position, result in enumerate(construct.results):
            if result.type in WHOLE and arrivals:
                self._result(result, position, arrivals)
        if len(arrivals) == 1:
            for fact in arrivals[0].facts or ():
                prover.push(fact)

    def _result(self, result: ir.Value, position: int, arrivals: list[_Arrival]) -> None:
        values = [arrival.values[position] for arrival in arrivals]
        bounds = [self.interval(value) for value in values]
        if any(arrival.facts is None for arrival in arrivals):
            self._record(result, hull([*bounds, (0, 0)]))
        else:
            pairs = zip(values, arrivals, strict=True)
            cases = [Case(self.table.of(value), arrival.facts or []) for value, arrival in pairs]
            self.prover.cases[self._record(result, hull(bounds))] = cases

    def _loop(self, loop: ir.Construct) -> None:
        (body,) = loop.regions
        induction = Induction(loop, self.conditions, self.known)
        for position, parameter in enumerate(body.parameters):
            if parameter.type in WHOLE:
                start = loop.operands[position]
                interval, direction = induction.bound(parameter, position, self.interval(start))
                first = self.table.of(start)
                atom = self._record(parameter, interval)
                self._between(
                    atom, first if direction > 0 else None, first if direction < 0 else None
                )
        self._loops += 1
        self._block(body)
        self._loops -= 1
