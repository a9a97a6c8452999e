"""Faults in a kernel with barriers, where no work-item may return on its own.

A work-item that faults is *dead*: it goes on to every barrier, but touches no array, and its loads
give zero. Its values are then *tainted*, and may differ from those of its group. So it leaves the
loops that it may leave alone, and before the group takes a branch as one on a tainted condition, or
turns a loop that might not end, it votes: if any work-item is dead, all return.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import ATOMICS, CONVERGENT, define
from spirula.ir.rewrite import rewrite
from spirula.passes import uniformity
from spirula.passes.checks import Lowering, check_rules, may_fault, report_buffer
from spirula.passes.dead_code import remove_dead_code
from spirula.passes.inline import inline_calls
from spirula.passes.loops import contains, counted, escapes

# Marks a place that may need a vote. Immediates: the construct that it stands before or heads.
_BALLOT = define("Ballot", CONVERGENT)
_DIVISIONS = (op.SDiv, op.UDiv, op.SRem, op.SMod, op.UMod, op.FloorDivide)


def lower_group_faults(lowering: Lowering) -> None:
    module = lowering.module
    inline_calls(module, _touches_group_or_memory)
    remove_dead_code(module)
    for function, _ in list(module.entries()):
        _Group(lowering, function).lower()


def _touches_group_or_memory(function: ir.Function) -> bool:
    return any(
        may_fault(i) or i.opcode in (op.Print, op.ControlBarrier) or _is_global(i)
        for i in function.instructions()
    ) or any(isinstance(parameter.type, ir.Pointer) for parameter in function.parameters)


def _is_global(instruction: ir.Instruction) -> bool:
    return any(operand.type is ir.global_pointer for operand in instruction.operands)


def _taints(value: ir.Value) -> bool:
    return isinstance(value, ir.Instruction) and (
        may_fault(value)
        or value.opcode in _DIVISIONS
        or (value.opcode == op.Load and _is_global(value))
    )


class _Group:
    def __init__(self, lowering: Lowering, function: ir.Function) -> None:
        self.lowering = lowering
        self.function = function
        self.tainted = uniformity.divergent(function, _taints)
        self.guarded = {
            i
            for i in function.instructions()
            if _is_global(i) or not self.tainted.isdisjoint(i.operands[:1])
        }
        self.place_ballots(function.body)
        self.uniformity = uniformity.analyze(function)
        ballots = (i for i in self.function.instructions() if i.opcode == _BALLOT)
        # A branch that differs between work-items anyway has no barrier that depends on it.
        self.needless = {i for i in ballots if self.uniformity.divergent.intersection(i.operands)}
        self.alive = ir.Builder(ir.Block()).variable(ir.i32)
        self.stop = ir.Global(ir.shared_pointer, ir.i32, "stop")
        self.voted = False

    def place_ballots(self, block: ir.Block) -> None:
        instructions = []
        for instruction in block.instructions:
            for region in instruction.regions:
                self.place_ballots(region)
            if instruction.opcode == op.Loop:
                bounds = counted(instruction)
                if not bounds or not self.tainted.isdisjoint((bounds.start, bounds.stop)):
                    ballot = ir.Instruction(_BALLOT, ir.void, (), (instruction,))
                    instruction.regions[0].instructions.insert(0, ballot)
            elif (
                instruction.regions
                and not self.tainted.isdisjoint(instruction.operands)
                and (
                    escapes(instruction)
                    or contains(instruction.regions, op.ControlBarrier, _BALLOT)
                )
            ):
                instructions.append(
                    ir.Instruction(_BALLOT, ir.void, instruction.operands, (instruction,))
                )
            instructions.append(instruction)
        block.instructions = instructions

    def lower(self) -> None:
        accesses = dict.fromkeys((op.Load, op.Store, op.FillMemory, op.Print, *ATOMICS), self.guard)
        rewrite(self.function, {**check_rules(self.require), **accesses, _BALLOT: self.ballot})
        builder = ir.Builder(ir.Block())
        builder.block.instructions.append(self.alive)
        builder.store(self.alive, ir.constant(ir.i32, 1))
        if self.voted:
            self.lowering.module.globals.append(self.stop)
            builder.store(self.stop, ir.zero(ir.i32))
            builder.barrier()
        self.function.body.instructions[:0] = builder.block.instructions

    def is_alive(self, builder: ir.Builder) -> ir.Value:
        return builder.compare(op.INotEqual, builder.load(ir.i32, self.alive), 0)

    def require(self, builder: ir.Builder, holds: ir.Value, cause: ir.Instruction) -> None:
        def die() -> None:
            self.lowering.report(builder, report_buffer(self.function), cause)
            builder.store(self.alive, ir.zero(ir.i32))

        builder.if_(holds, lambda: (), die)

    def guard(self, builder: ir.Builder, access: ir.Instruction) -> ir.Value | None:
        if access not in self.guarded and access.opcode != op.Print:
            return access
        gives = access.type is not ir.void

        def perform() -> list[ir.Value]:
            builder.block.instructions.append(access)
            return [access] if gives else []

        skip = (lambda: [ir.zero(access.type)]) if gives else None
        results = builder.if_(self.is_alive(builder), perform, skip)
        return results[0] if gives else None

    def ballot(self, builder: ir.Builder, ballot: ir.Instruction) -> None:
        construct = ballot.immediates[0]
        if ballot not in self.uniformity.partial:
            if ballot not in self.needless:
                self.vote(builder)
        elif construct.opcode == op.Loop:
            builder.if_(self.is_alive(builder), lambda: (), lambda: _leave(builder, construct))

    def vote(self, builder: ir.Builder) -> None:
        self.voted = True

        def object_() -> None:
            builder.store(self.stop, ir.constant(ir.i32, 1))

        builder.if_(self.is_alive(builder), lambda: (), object_)
        builder.barrier()
        stopped = builder.compare(op.INotEqual, builder.load(ir.i32, self.stop), 0)
        builder.barrier()
        builder.if_(stopped, lambda: builder.return_().operands)


def _leave(builder: ir.Builder, loop: ir.Construct) -> None:
    """Leaves a loop by a way that it already has, so that no new path skips a barrier."""
    own = [i for i in ir.walk(loop.regions) if i.opcode == op.Exit and i.immediates[0] is loop]
    ways = own or escapes(loop)
    if ways:
        zeros = tuple(ir.zero(value.type) for value in ways[0].operands)
        builder.append(ways[0].opcode, ir.void, zeros, ways[0].immediates)
    else:
        # Nothing ends this loop but a fault, so no barrier can follow for this work-item.
        builder.return_()
