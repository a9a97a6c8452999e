"""Keeps in a register an array element that a loop updates at every turn.

`for k in range(n): c[i, j] += ...` then loads and stores once. Drivers cannot do this, since they
do not know which arguments overlap. The variables that this makes are promoted afterwards.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.rewrite import rewrite
from spirula.passes.access import may_alias, root
from spirula.passes.loops import contains, counted, defined_in, escapes
from spirula.passes.reductions import REDUCTIONS, accumulate, blind_updates, update_if_changed

_MOST_ELEMENTS = 16


def keep_accumulators(module: ir.Module) -> None:
    changed = False
    for function, _ in module.entries():
        keeper = _Keeper(set(blind_updates(function.instructions())))
        keeper.block(function.body)
        if keeper.totals:
            rewrite(function, dict.fromkeys(REDUCTIONS, keeper.redirect))
        changed |= keeper.changed
    if changed:
        from spirula.passes.promote_variables import promote_variables

        promote_variables(module)


def hoist_pure(loop: ir.Instruction, value: ir.Value, inside: set[ir.Value], to: ir.Block) -> bool:
    """Moves the computation of a value out of a loop, if it is the same at every turn."""
    moving: set[ir.Value] = set()
    pending = [value]
    while pending:
        needed = pending.pop()
        if needed in inside and needed not in moving:
            if not isinstance(needed, ir.Instruction) or EFFECTS.get(needed.opcode) != PURE:
                return False
            moving.add(needed)
            pending += needed.operands
    if moving:
        everything = ir.walk(loop.regions)
        to.instructions += [i for i in everything if i in moving]
        for region in (region for i in (loop, *everything) for region in i.regions):
            region.instructions = [i for i in region.instructions if i not in moving]
        inside -= moving
    return True


class _Keeper:
    def __init__(self, blind: set[ir.Instruction]) -> None:
        self.blind = blind
        self.totals: dict[ir.Instruction, ir.Value] = {}
        self.changed = False

    def block(self, block: ir.Block) -> None:
        old, block.instructions = block.instructions, []
        for instruction in old:
            after = ir.Builder(ir.Block())
            if instruction.opcode == op.Loop:
                self.loop(instruction, ir.Builder(block), after)
            for region in instruction.regions:
                self.block(region)
            block.instructions += [instruction, *after.block.instructions]

    def redirect(self, builder: ir.Builder, update: ir.Instruction) -> ir.Value | None:
        if update not in self.totals:
            return update
        accumulate(builder, update, self.totals[update])
        return None

    def loop(self, loop: ir.Instruction, before: ir.Builder, after: ir.Builder) -> None:
        accesses: dict[ir.Value, list[ir.Instruction]] = {}
        for instruction in ir.walk(loop.regions):
            if instruction.opcode != op.PtrAdd and instruction not in self.totals:
                for operand in instruction.operands:
                    if operand.type is ir.global_pointer:
                        accesses.setdefault(operand, []).append(instruction)
        written = [
            p
            for p, uses in accesses.items()
            if any(u.opcode == op.Store or u in self.blind for u in uses)
        ]
        if not 0 < len(written) <= _MOST_ELEMENTS or escapes(loop):
            return
        if contains(loop.regions, op.ControlBarrier):
            return
        inside = defined_in(loop)
        before.location = after.location = loop.location
        for pointer in written:
            uses = accesses[pointer]
            near = [u for p in accesses if may_alias(root(p), root(pointer)) for u in accesses[p]]
            alike = all(
                u in self.blind and (u.opcode, u.type) == (uses[0].opcode, uses[0].type)
                for u in near
            )
            plain = len(near) == len(uses) and _is_plain(loop, uses)
            if (alike or plain) and hoist_pure(loop, pointer, inside, before.block):
                self.changed = True
                (self.keep_total if alike else _keep_element)(loop, uses, before, after)

    def keep_total(
        self,
        loop: ir.Instruction,
        uses: list[ir.Instruction],
        before: ir.Builder,
        after: ir.Builder,
    ) -> None:
        first = uses[0]
        total = before.variable(first.type)
        before.store(total, REDUCTIONS[first.opcode].start(first.type))
        self.totals.update(dict.fromkeys(uses, total))
        after.location = first.location
        update_if_changed(after, first.opcode, first.operands[0], after.load(first.type, total))


def _is_plain(loop: ir.Instruction, uses: list[ir.Instruction]) -> bool:
    """Whether these are loads and stores of one type, and a loop that starts is sure to store."""
    bounds = counted(loop)
    if bounds is None or any(use.opcode not in (op.Load, op.Store) for use in uses):
        return False
    if len(set(map(ir.accessed_type, uses))) > 1:
        return False
    for instruction in loop.regions[0].instructions:
        if instruction.opcode == op.Store and instruction in uses:
            return True
        if instruction.opcode == op.Check or (
            instruction is not bounds.guard and escapes(instruction)
        ):
            break
    return False


def _keep_element(
    loop: ir.Instruction, uses: list[ir.Instruction], before: ir.Builder, after: ir.Builder
) -> None:
    bounds = counted(loop)
    assert bounds
    store = next(use for use in uses if use.opcode == op.Store)
    (pointer, value), (alignment,) = store.operands, store.immediates
    type = value.type
    runs = before.compare(op.SLessThan, bounds.start, bounds.stop)
    (first,) = before.if_(
        runs, lambda: [before.load(type, pointer, alignment)], lambda: [ir.zero(type)]
    )
    element = before.variable(type)
    before.store(element, first)
    for use in uses:
        use.operands, use.immediates = (element, *use.operands[1:]), (type.alignment,)

    def write_back() -> None:
        after.store(pointer, after.load(type, element), alignment)

    after.if_(runs, write_back)
