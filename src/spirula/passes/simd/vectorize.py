"""Builds the code that runs one vector of work-items through a structured function.

Uniform branches stay branches. Lanes that take a divergent jump leave the mask, and what they carry
is blended into variables of the place where they will meet the others. When no lane is left, a real
jump goes to the nearest place where some may be waiting:

    loop:                            loop:
      if x > 4: exit loop(k)           result = select(mask, k, result)
      continue(x * x, k + 1)           mask &= ~(x > 4)
                                       if not any(mask): exit loop
                                       continue(x * x, k + 1)

Everything that crosses a jump is in a variable, which `promote_variables` then removes.

Where `emitter.retry` is set, an edge or a fault needs no mask: the code gives up instead.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import TERMINATORS
from spirula.passes.loops import escapes
from spirula.passes.simd.lanes import Emitter, Lanes, Mask, Operand, line_of
from spirula.passes.simd.operations import Caller, Operations
from spirula.passes.simd.prepare import is_cheap, leaving_side
from spirula.passes.simd.survey import Survey, Target, fault_check, target_of

_MOST_BLENDED_BYTES = 4


class _Meeting:
    """The end of a construct, or a loop's next turn.

    If it `gathers`, lanes arrive at different times. If it `leaks`, not all that entered arrive,
    and `arrived` holds those that do. `real` is the jump that leads there in the vector code.
    """

    __slots__ = ("gathers", "leaks", "values", "arrived", "full", "loops", "reached", "real")
    real: tuple[int, ir.Construct]

    def __init__(
        self,
        emitter: Emitter,
        survey: Survey,
        key: Target,
        values: Sequence[ir.Parameter],
        loops: int,
    ) -> None:
        self.gathers = key is None or key in survey.gathering
        self.leaks = key in survey.leaking
        types = (emitter.wide(v.type) if survey.varies(v) else v.type for v in values)
        self.values = list(zip(values, map(emitter.variable, types), strict=True))
        if self.leaks:
            self.arrived = emitter.variable(emitter.mask_type)
            self.full = emitter.variable(ir.boolean)
        self.loops = loops
        self.reached = False


def vectorize(
    emitter: Emitter,
    survey: Survey,
    values: Mapping[ir.Value, Operand],
    totals: Mapping[ir.Instruction, ir.Value],
    call: Caller,
) -> list[ir.Value]:
    """Builds `survey.function` for the lanes of `emitter.mask`, and gives its results' vectors.

    `values` has its parameters and positions, and `totals` a variable for each deferred atomic.
    """
    return _Vectorizer(emitter, survey, values, totals, call).run()


class _Vectorizer(Operations):
    def run(self) -> list[ir.Value]:
        emitter = self.emitter
        self.loops = 0
        end = _Meeting(emitter, self.survey, None, self.survey.results, 0)
        self.meetings: dict[Target, _Meeting] = {None: end}
        self.stack = [end]
        self.region(emitter.begin(op.Scope), end, self.survey.function.body)
        return [emitter.load(variable.immediates[0], variable) for _, variable in end.values]

    def region(self, real: ir.Construct, meeting: _Meeting, block: ir.Block) -> None:
        emitter = self.emitter
        mask, meeting.real = emitter.mask, (op.Exit, real)
        emitter.enter_region(real)
        self.block(block)
        emitter.leave()
        emitter.mask = mask

    def block(self, block: ir.Block) -> None:
        for instruction in block.instructions:
            if isinstance(instruction, ir.Construct):
                self.arrive(instruction)
                self.construct(instruction)
            elif instruction.opcode in TERMINATORS:
                self.jump(instruction)
            else:
                self.operation(instruction)

    # Jumps.

    def jump(self, jump: ir.Instruction) -> None:
        meeting = self.record(jump, self.emitter.mask.vector)
        if self.survey.varies(jump):
            self.idle()
        else:
            self.go(meeting)

    def go(self, meeting: _Meeting) -> None:
        self.emitter.append(meeting.real[0], ir.void, (), meeting.real[1:])

    def idle(self) -> None:
        self.go(next(meeting for meeting in reversed(self.stack) if meeting.gathers))

    def record(self, jump: ir.Instruction, leaving: ir.Value) -> _Meeting:
        """Hands over what the jump carries, for all active lanes: those that stay do so again."""
        emitter, meeting = self.emitter, self.meetings[target_of(jump)]
        shared = meeting.gathers and (meeting.reached or self.loops > meeting.loops)
        meeting.reached = True
        if jump.operands:
            self.carry(meeting, jump.operands, shared)
        if meeting.leaks:
            if shared:
                earlier = emitter.load(emitter.mask_type, meeting.arrived)
                leaving = emitter.logic(op.LogicalOr, earlier, leaving)
            emitter.store(meeting.arrived, leaving)
            emitter.store(meeting.full, emitter.mask.full)
        return meeting

    def carry(self, meeting: _Meeting, operands: Sequence[ir.Value], shared: bool) -> None:
        emitter = self.emitter
        for (parameter, variable), operand in zip(meeting.values, operands, strict=True):
            if not self.survey.varies(parameter):
                emitter.store(variable, self.uniform(operand))
            elif not isinstance(operand, ir.Undefined):
                vector = emitter.vector(self.get(operand))
                if shared:
                    vector = emitter.blend(vector, emitter.load(vector.type, variable))
                emitter.store(variable, vector)

    def open(self, jump: int, construct: ir.Construct, values: Sequence[ir.Parameter]) -> _Meeting:
        meeting = _Meeting(self.emitter, self.survey, (jump, construct), values, self.loops)
        self.meetings[jump, construct] = meeting
        self.stack.append(meeting)
        return meeting

    def expect(self, meeting: _Meeting) -> None:
        if meeting.leaks and meeting.gathers:
            self.emitter.store(meeting.arrived, ir.zero(self.emitter.mask_type))

    def count_arrivals(self, meeting: _Meeting) -> None:
        """Goes on only if some lane has arrived. The meeting is no longer on the stack."""
        emitter = self.emitter
        if meeting.leaks and meeting.gathers:
            arrived = emitter.load(emitter.mask_type, meeting.arrived)
            emitter.store(meeting.full, self.narrow(arrived).full)

    def narrow(self, vector: ir.Value) -> Mask:
        self.emitter.mostly(self.emitter.any(vector), lambda: (), self.idle)
        return self.emitter.masked(vector)

    def receive(self, meeting: _Meeting) -> None:
        emitter = self.emitter
        if meeting.leaks:
            arrived = emitter.load(emitter.mask_type, meeting.arrived)
            emitter.mask = Mask(arrived, emitter.load(ir.boolean, meeting.full))
        for parameter, variable in meeting.values:
            value = emitter.load(variable.immediates[0], variable)
            varies = self.survey.varies(parameter)
            self.values[parameter] = Lanes(parameter.type, value) if varies else value

    # Constructs.

    def construct(self, construct: ir.Construct) -> None:
        emitter, survey = self.emitter, self.survey
        if emitter.retry and (side := fault_check(construct)) is not None:
            self.insist(side, self.get(construct.operands[0]))
            return
        splits = construct.opcode == op.If and survey.varies(construct.operands[0])
        leaving = leaving_side(construct)
        if splits and leaving is not None and len(survey.jumps[op.Exit, construct]) == 1:
            self.guard(construct, 1 - leaving)
            return
        meeting = self.open(op.Exit, construct, construct.results)
        self.expect(meeting)
        if splits:
            self.both_sides(construct, meeting)
        elif construct.opcode == op.Loop:
            self.loop(construct, meeting)
        else:
            operands = [self.uniform(operand) for operand in construct.operands]
            real = emitter.begin(construct.opcode, operands, construct.immediates)
            usual = fault_check(construct)
            real.decorations = construct.decorations if usual is None else {"likely": not usual}
            for region in construct.regions:
                self.region(real, meeting, region)
        self.stack.pop()
        self.count_arrivals(meeting)
        self.receive(meeting)

    def loop(self, loop: ir.Construct, end: _Meeting) -> None:
        emitter, (body,) = self.emitter, loop.regions
        mask = emitter.mask
        self.loops += 1
        turn = self.open(op.Continue, loop, body.parameters)
        self.carry(turn, loop.operands, shared=False)
        if turn.leaks:
            emitter.store(turn.arrived, mask.vector)
            emitter.store(turn.full, mask.full)
        real = emitter.begin(op.Loop)
        real.decorations = loop.decorations
        end.real, turn.real = (op.Exit, real), (op.Continue, real)
        emitter.enter_region(real)
        self.receive(turn)
        if turn.gathers:
            self.expect(turn)
            self.region(emitter.begin(op.Scope), turn, body)
            self.stack.pop()
            self.count_arrivals(turn)
            emitter.continue_(real)
        else:
            self.block(body)
            self.stack.pop()
        emitter.leave()
        emitter.mask = mask
        self.loops -= 1

    def lanes_on(self, side: int, condition: Operand) -> ir.Value:
        """The active lanes that take the first or the second side of an `If`."""
        emitter = self.emitter
        chosen = emitter.vector(condition)
        if side:
            chosen = emitter.logic(op.LogicalNot, chosen)
        return emitter.logic(op.LogicalAnd, emitter.mask.vector, chosen)

    def all_take(self, side: int, condition: Operand) -> ir.Value:
        """A cheap test that, if true, says that every lane takes this side."""
        line = line_of(condition)
        if line is None:
            return ir.false
        taken = self.emitter.unary(op.LogicalNot, line.first) if side else line.first
        return self.emitter.all_of(line.guard, taken)

    def insist(self, side: int, condition: Operand) -> None:
        """Retries unless every active lane takes this side."""
        emitter, everyone = self.emitter, self.all_take(side, condition)
        if everyone is ir.false:
            everyone = emitter.unary(op.LogicalNot, emitter.any(self.lanes_on(1 - side, condition)))
        emitter.insist(everyone)

    def both_sides(self, branch: ir.Construct, meeting: _Meeting) -> None:
        emitter, condition = self.emitter, self.get(branch.operands[0])
        line = line_of(condition)
        if line and emitter.retry and isinstance(line.first, ir.Constant):
            emitter.insist(line.guard)
            self.region(emitter.begin(op.Scope), meeting, branch.regions[line.first is ir.false])
        elif line and line.first is emitter.mask.full is ir.true and _is_one_access(branch):
            # The usual case of a guarded load or store is worth a copy that keeps the mask.
            real = emitter.begin(op.If, (line.guard,))
            real.decorations = {"likely": True}
            self.region(real, meeting, branch.regions[0])
            meeting.reached = False
            emitter.enter_region(real)
            self.each_side(branch, meeting, Lanes(ir.boolean, emitter.vector(condition)))
            emitter.exit(real)
            emitter.leave()
        else:
            self.each_side(branch, meeting, condition)

    def each_side(self, branch: ir.Construct, meeting: _Meeting, condition: Operand) -> None:
        emitter, mask = self.emitter, self.emitter.mask
        for side, region in enumerate(branch.regions):
            if is_cheap(region):
                lanes = self.lanes_on(side, condition)
                # What the first side's lanes have handed over must stand.
                emitter.mask = Mask(lanes, ir.false) if side else mask
                self.speculate(region, lanes)
                emitter.mask = mask
                continue

            def compare(side: int = side) -> list[ir.Value]:
                lanes = self.lanes_on(side, condition)
                return [*emitter.masked(lanes), emitter.any(lanes)]

            vector, full, taken = emitter.mostly(
                self.all_take(side, condition), lambda: [*mask, ir.true], compare
            )
            real = emitter.begin(op.If, (taken,))
            emitter.mask = Mask(vector, full)
            self.region(real, meeting, region)
            emitter.mask = mask
            emitter.enter_region(real)
            emitter.exit(real)
            emitter.leave()

    def speculate(self, region: ir.Block, lanes: ir.Value) -> None:
        """Runs a cheap region for all lanes, since a branch around it would cost more."""
        for instruction in region.instructions[:-1]:
            self.operation(instruction)
        self.record(region.instructions[-1], lanes)

    def guard(self, branch: ir.Construct, staying: int) -> None:
        """An `If` with one empty side, and another whose lanes never come back."""
        emitter, condition = self.emitter, self.get(branch.operands[0])
        mask, region = emitter.mask, branch.regions[1 - staying]
        everyone = self.all_take(staying, condition)
        # A loop's own end comes to every vector, so it is no reason to retry.
        target = self.meetings.get(target_of(region.instructions[-1]))
        if emitter.retry and everyone is not ir.false and target and target.loops == self.loops:
            emitter.insist(everyone)
            return

        def part() -> Sequence[ir.Value]:
            leaving = self.lanes_on(1 - staying, condition)
            # A small blend at every turn of a loop beats a branch that is hard to predict.
            carried = sum(value.type.size for value in region.instructions[-1].operands)
            if is_cheap(region) and carried <= _MOST_BLENDED_BYTES:
                self.speculate(region, leaving)
                return self.narrow(self.lanes_on(staying, condition))
            some = emitter.any(leaving)
            if fault_check(branch) is None and not is_cheap(region):
                return emitter.if_(some, lambda: leave(leaving), lambda: mask)
            return emitter.mostly(
                emitter.unary(op.LogicalNot, some), lambda: mask, lambda: leave(leaving)
            )

        def leave(leaving: ir.Value) -> Mask:
            meeting = _Meeting(emitter, self.survey, None, (), self.loops)
            self.stack.append(meeting)
            emitter.mask = emitter.masked(leaving)
            self.region(emitter.begin(op.Scope), meeting, region)
            emitter.mask = mask
            self.stack.pop()
            return Mask(self.narrow(self.lanes_on(staying, condition)).vector, ir.false)

        emitter.mask = Mask(*emitter.mostly(everyone, lambda: mask, part))


def _is_one_access(branch: ir.Construct) -> bool:
    first, second = (region.instructions for region in branch.regions)
    small = len(first) <= 4 and len(second) == 1 and not any(i.regions for i in first)
    return small and not escapes(branch) and any(i.opcode in (op.Load, op.Store) for i in first)
