"""Brings the branches and loops of a structured function into the forms that vectorise well."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence, Set
from functools import partial, reduce

from spirula import ir
from spirula.ir import cl, op
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.rewrite import copy_instructions, substitute
from spirula.passes.loops import continues, falls_through
from spirula.passes.simd.lanes import DIVISIONS

# Code up to this cost is run for all lanes, since testing for active ones would cost as much.
_CHEAP = 10
_COSTS = {
    **dict.fromkeys(DIVISIONS, _CHEAP + 1),
    op.FDiv: 4,
    cl.sqrt: 4,
}


def _cost(instructions: Sequence[ir.Instruction]) -> int:
    return sum(
        _COSTS.get(i.opcode, 1) if EFFECTS.get(i.opcode) == PURE else _CHEAP + 1
        for i in instructions
    )


def is_cheap(region: ir.Block) -> bool:
    """Whether all before the region's jump is quick, and safe to run for any lane."""
    return _cost(region.instructions[:-1]) <= _CHEAP


def simplify_branches(function: ir.Function) -> None:
    """Turns cheap branches into selects, and a branch with a side that leaves into a *guard*, whose
    other side is empty."""
    exits = Counter(i.immediates[0] for i in function.instructions() if i.opcode == op.Exit)
    _Simplifier(exits).block(function.body)


class _Simplifier:
    def __init__(self, exits: Counter[ir.Construct]) -> None:
        self.exits = exits
        self.replaced: dict[ir.Value, ir.Value] = {}

    def block(self, block: ir.Block) -> None:
        instructions, block.instructions = block.instructions, []
        builder, replaced = ir.Builder(block), self.replaced
        for instruction in instructions:
            if replaced:
                instruction.operands = tuple([replaced.get(v, v) for v in instruction.operands])
            for region in instruction.regions:
                self.block(region)
            if isinstance(instruction, ir.Construct) and instruction.opcode in (op.If, op.Scope):
                builder.location = instruction.location
                if not self.select(builder, instruction):
                    self.hoist(builder, instruction)
                if builder.terminated:
                    break
            else:
                block.instructions.append(instruction)

    def select(self, builder: ir.Builder, construct: ir.Construct) -> bool:
        """Replaces a construct that only computes a little and exits, perhaps early."""
        work: list[ir.Instruction] = []
        sides = []
        for region in construct.regions:
            *body, last = region.instructions
            ways = []
            for instruction in body:
                side = leaving_side(instruction)
                if side is None:
                    work.append(instruction)
                else:
                    *early, jump = instruction.regions[side].instructions
                    work += early
                    ways.append((instruction.operands[0], side, jump))
            if not all(_exits(jump, construct) for jump in (last, *(way[2] for way in ways))):
                return False
            sides.append((ways, last))
        if _cost(work) > _CHEAP:
            return False
        builder.block.instructions += work
        for index, result in enumerate(construct.results):
            values = []
            for ways, last in sides:
                value = last.operands[index]
                for condition, side, jump in reversed(ways):
                    pair = (value, jump.operands[index]) if side else (jump.operands[index], value)
                    value = _select(builder, condition, *pair)
                values.append(value)
            chosen = _select(builder, construct.operands[0], *values) if values[1:] else values[0]
            self.replaced[result] = chosen
        return True

    def hoist(self, builder: ir.Builder, construct: ir.Construct) -> None:
        """Moves the only region that comes back, or else the longer one, after its construct."""
        regions, instructions = construct.regions, builder.block.instructions
        returning = [region for region in regions if _exits(region.instructions[-1], construct)]
        if len(returning) > 1 or len(returning) != self.exits[construct]:
            instructions.append(construct)
            return
        region = returning[0] if returning else max(regions, key=lambda r: len(r.instructions))
        moved = region.instructions
        if returning:
            self.replaced.update(zip(construct.results, moved.pop().operands, strict=True))
        if construct.opcode == op.If:
            region.instructions = [ir.Instruction(op.Exit, ir.void, (), (construct,))]
            construct.results = []
            instructions.append(construct)
        instructions += moved


def _exits(jump: ir.Instruction, construct: ir.Instruction) -> bool:
    return jump.opcode == op.Exit and jump.immediates[0] is construct


def leaving_side(instruction: ir.Instruction) -> int | None:
    """If this is an `If` with no results and an empty side, the other side."""
    if isinstance(instruction, ir.Construct) and instruction.opcode == op.If:
        for side, region in enumerate(instruction.regions):
            if falls_through(instruction, region) and not instruction.results:
                return 1 - side
    return None


def _select(builder: ir.Builder, condition: ir.Value, yes: ir.Value, no: ir.Value) -> ir.Value:
    if isinstance(yes, ir.Undefined) or isinstance(no, ir.Undefined):
        return no if isinstance(yes, ir.Undefined) else yes
    if no is ir.false or no is condition:
        return builder.binary(op.LogicalAnd, condition, yes)
    if yes is ir.true or yes is condition:
        return builder.binary(op.LogicalOr, condition, no)
    return builder.select(condition, yes, no)


def prepare_divergent(function: ir.Function, divergent: Set[ir.Value]) -> None:
    """Takes apart divergent `Match`es, and finds the uniform part of loops' counters and tests."""
    for construct in function.instructions():
        if isinstance(construct, ir.Construct):
            if construct.opcode == op.Match and construct.operands[0] in divergent:
                _match_to_guards(construct)
            elif construct.opcode == op.Loop:
                _count_uniformly(construct, divergent)
                _test_uniformly(construct.regions[0], divergent)


def _test_uniformly(body: ir.Block, divergent: Set[ir.Value]) -> None:
    """`while n < most and x < 4` gets a real branch for its uniform half."""
    instructions, body.instructions = body.instructions, []
    builder = ir.Builder(body)
    for guard in instructions:
        test = guard.operands[0] if leaving_side(guard) == 1 else guard
        if isinstance(test, ir.Instruction) and test.opcode == op.LogicalAnd and test is not guard:
            uniform, other = sorted(test.operands, key=divergent.__contains__)
            if uniform not in divergent and other in divergent and is_cheap(guard.regions[1]):
                guard.operands = (uniform,)
                copy_instructions(builder, [guard], {})
                guard.operands = (other,)
        body.instructions.append(guard)


def _match_to_guards(match: ir.Construct) -> None:
    (selector,), (*cases, default) = match.operands, match.regions
    builder = ir.Builder(ir.Block())
    for values, region in zip(match.immediates, cases, strict=True):
        tests = [
            builder.compare(op.IEqual, selector, ir.from_bits(selector.type, v)) for v in values
        ]
        chosen = reduce(partial(builder.binary, op.LogicalOr), tests or [ir.false])
        guard = builder.begin(op.If, (chosen,))
        guard.regions.append(region)
        builder.enter_region(guard)
        builder.exit(guard)
        builder.leave()
    builder.block.instructions += default.instructions
    match.opcode, match.operands, match.immediates = op.Scope, (), ()
    match.regions = [builder.block]


def _count_uniformly(loop: ir.Construct, divergent: Set[ir.Value]) -> None:
    """`i = start; i += step` with a uniform step becomes `i = start + d; d += step`, so that `i`
    keeps the stride of `start`."""
    (body,), jumps = loop.regions, continues(loop)
    for index, counter in enumerate(body.parameters):
        start, following = loop.operands[index], {jump.operands[index] for jump in jumps}
        if start not in divergent or len(following) != 1:
            continue
        step = following.pop()
        if not isinstance(step, ir.Instruction) or step.opcode not in (op.IAdd, op.ISub, op.PtrAdd):
            continue
        left, right = step.operands
        if step.opcode == op.IAdd and right is counter:
            left, right = right, left
        if left is not counter or right in divergent:
            continue
        type = ir.i64 if step.opcode == op.PtrAdd else right.type
        distance = body.parameters[index] = ir.Parameter(type)
        loop.operands = (*loop.operands[:index], ir.zero(type), *loop.operands[index + 1 :])
        current = ir.Instruction(
            step.opcode, step.type, (start, distance), step.immediates, step.flags, step.location
        )
        substitute([body], {counter: current})
        body.instructions.insert(0, current)
        for block in (body, *(region for i in ir.walk([body]) for region in i.regions)):
            if block.instructions[-1] in jumps:
                jump, builder = block.instructions.pop(), ir.Builder(block)
                further = builder.binary(
                    op.IAdd, distance, builder.resize(right, type, signed=True)
                )
                jump.operands = (*jump.operands[:index], further, *jump.operands[index + 1 :])
                block.instructions.append(jump)
