"""Makes every exit one that a SPIR-V shader allows.

A shader may leave the construct that it is directly in, break from the innermost loop or switch,
continue the innermost loop, or return. (A `Scope` is written as a switch.) Any other exit becomes
a break that sets a flag, and code after that construct tests the flag and carries on:

    loop ^outer:                     loop ^outer:
      loop ^inner:                     flag, y = loop ^inner:
        if c: exit ^outer(x)             if c: exit ^inner(true, x)
        if d: exit ^inner                if d: exit ^inner(false, undefined)
                                       if flag: exit ^outer(y)

SPIR-V also allows a loop's break from inside a switch. GLSL never makes one and drivers have
miscompiled it, so it takes a flag too.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op

# An `Exit` or `Continue`, and its target.
_Jump = tuple[int, ir.Construct]


def legalize_exits(module: ir.Module) -> None:
    for function in module.definitions():
        left_from_afar: set[ir.Construct] = set()
        _find_distant_exits(function.body, None, left_from_afar)
        if left_from_afar:
            _Router(left_from_afar).block(function.body, None, None)


def _find_distant_exits(
    block: ir.Block, innermost: ir.Construct | None, found: set[ir.Construct]
) -> None:
    for instruction in block.instructions:
        if isinstance(instruction, ir.Construct):
            for region in instruction.regions:
                _find_distant_exits(region, instruction, found)
    last = block.instructions[-1]
    if last.opcode in (op.Exit, op.Continue) and last.immediates[0] is not innermost:
        found.add(last.immediates[0])


class _Router:
    def __init__(self, left_from_afar: set[ir.Construct]) -> None:
        self.left_from_afar = left_from_afar
        self.returning: set[ir.Construct] = set()
        # For each loop, switch and scope: its own exits, and the jumps that must pass through it.
        self.exits: dict[ir.Construct, list[ir.Instruction]] = {}
        self.passing: dict[ir.Construct, dict[_Jump, list[ir.Instruction]]] = {}

    def block(
        self, block: ir.Block, breakable: ir.Construct | None, loop: ir.Construct | None
    ) -> None:
        pending = block.instructions[::-1]
        block.instructions = []
        while pending:
            instruction = pending.pop()
            if isinstance(instruction, ir.Construct):
                if pending[-1].opcode == op.Return:
                    self.returning.add(instruction)
                if instruction.opcode == op.If and instruction in self.left_from_afar:
                    _wrap_in_scope(instruction)
                pending += self.construct(instruction, breakable, loop)
            elif instruction.opcode == op.Exit or instruction.opcode == op.Continue:
                self.jump(instruction, breakable, loop)
            block.instructions.append(instruction)

    def construct(
        self, construct: ir.Construct, breakable: ir.Construct | None, loop: ir.Construct | None
    ) -> list[ir.Instruction]:
        """Routes the jumps in a construct, and gives the tests that must follow it."""
        if construct.opcode != op.If:
            breakable = construct
            self.exits[construct], self.passing[construct] = [], {}
        for region in construct.regions:
            self.block(region, breakable, construct if construct.opcode == op.Loop else loop)
        if construct.opcode == op.If:
            return []
        return _pass_through(construct, self.exits.pop(construct), self.passing.pop(construct))

    def jump(
        self, jump: ir.Instruction, breakable: ir.Construct | None, loop: ir.Construct | None
    ) -> None:
        target = jump.immediates[0]
        if target.opcode == op.If or (jump.opcode == op.Continue and target is loop):
            return
        assert breakable
        if target is breakable:
            self.exits[breakable].append(jump)
        elif jump.opcode == op.Exit and target in self.returning:
            jump.opcode, jump.operands, jump.immediates = op.Return, (), ()
        else:
            self.passing[breakable].setdefault((jump.opcode, target), []).append(jump)


def _wrap_in_scope(construct: ir.Construct) -> None:
    """Turns an `If` into a `Scope` around an `If`. Its exits then name the scope."""
    inner = ir.Construct(op.If, construct.operands, (), construct.location)
    inner.regions, inner.decorations = construct.regions, construct.decorations
    construct.opcode, construct.operands, construct.decorations = op.Scope, (), None
    construct.regions = [ir.Block()]
    construct.regions[0].instructions = [inner, ir.Instruction(op.Unreachable, ir.void)]


def _pass_through(
    construct: ir.Construct,
    exits: list[ir.Instruction],
    passing: dict[_Jump, list[ir.Instruction]],
) -> list[ir.Instruction]:
    """Makes each passing jump an exit of `construct`, and gives the tests that resume them."""
    if not passing:
        return []
    builder = ir.Builder(ir.Block())
    builder.location = construct.location
    idle = [ir.undefined(result.type) for result in construct.results]
    starts = dict.fromkeys(exits, 0)
    for (opcode, target), jumps in passing.items():
        flag = ir.Parameter(ir.boolean)
        values = [ir.Parameter(value.type) for value in jumps[0].operands]
        for jump in jumps:
            starts[jump] = len(idle)
            jump.operands = (ir.true, *jump.operands)
        construct.results += (flag, *values)
        idle += (ir.false, *(ir.undefined(value.type) for value in values))
        test = builder.begin(op.If, (flag,))
        builder.enter_region(test)
        builder.append(opcode, ir.void, tuple(values), (target,))
        builder.leave()
        builder.enter_region(test)
        builder.exit(test)
        builder.leave()
    for jump, start in starts.items():
        jump.operands = (*idle[:start], *jump.operands, *idle[start + len(jump.operands) :])
        jump.opcode, jump.immediates = op.Exit, (construct,)
    return builder.block.instructions
