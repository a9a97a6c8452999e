"""Spares atomics the cost of being atomic, where each thread can work on its own.

- A group runs on one thread, so updates of shared memory are plain ones.
- An array that the kernel only updates, never using the old values, need not be right until the
  launch ends. An update at one address becomes a total for each lane. Otherwise, if the array is
  small, each thread updates a copy, and merges it when it ends.
"""

from __future__ import annotations

from typing import NamedTuple

from spirula import ir
from spirula.ir import op, simd
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.interface import Options
from spirula.ir.rewrite import rewrite
from spirula.passes.access import is_object, may_alias, root, uses_by_root
from spirula.passes.entries import host_value
from spirula.passes.reductions import REDUCTIONS, blind_updates
from spirula.passes.simd.storage import is_shared

# In bytes. A larger copy is worth its clearing and merging only for as many work-items.
_ALWAYS_COPIED = 16 << 10
_LARGEST_COPY = 4 << 20
_STEPS = {op.AtomicIIncrement: 1, op.AtomicIDecrement: -1}


class Copy(NamedTuple):
    """An array of `nbytes`, which is at most `capacity`, whose updates are all like `atomic`."""

    array: ir.Parameter
    atomic: ir.Instruction
    nbytes: ir.Value
    capacity: int


class Deferred(NamedTuple):
    totals: list[ir.Instruction]
    copies: list[Copy]


def relieve_atomics(function: ir.Function, options: Options, totals_allowed: bool) -> Deferred:
    deferred = Deferred([], [])
    if not any(i.opcode in REDUCTIONS or i.opcode in _STEPS for i in function.instructions()):
        return deferred
    rewrite(function, dict.fromkeys((*_STEPS, op.AtomicISub), _as_addition))
    instructions = function.instructions()
    blind, uses = set(blind_updates(instructions)), uses_by_root(function)
    invariant: set[ir.Value] = set(function.parameters)
    for instruction in instructions:
        pure = EFFECTS.get(instruction.opcode) == PURE and instruction.opcode != simd.Position
        if pure and all(v in invariant or isinstance(v, ir.Constant) for v in instruction.operands):
            invariant.add(instruction)
    plain = {i for i in instructions if i.opcode in REDUCTIONS and is_shared(root(i.operands[0]))}
    for array in list(function.parameters):
        updates = uses.get(array, [])
        if not updates or not blind.issuperset(updates):
            continue
        fixed = all(update.operands[0] in invariant for update in updates)
        alike = len({(update.opcode, update.type) for update in updates}) == 1
        if not (alike or _are_apart(updates)) or not _stands_alone(function, array, uses, options):
            continue
        if fixed and totals_allowed:
            deferred.totals.extend(updates)
        elif alike and (copy := _copy(function, array, updates[0], options)):
            deferred.copies.append(copy)
            plain.update(updates)

    def make_plain(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        if old not in plain:
            return old
        operands = old.operands[0], old.operands[-1]
        return builder.append(simd.Update, old.type, operands, (old.opcode,))

    rewrite(function, dict.fromkeys(REDUCTIONS, make_plain))
    return deferred


def _as_addition(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    if old.opcode in _STEPS:
        step: ir.Value = ir.constant(old.type, _STEPS[old.opcode])
    else:
        step = builder.unary(op.SNegate, old.operands[3])
    return builder.append(op.AtomicIAdd, old.type, (*old.operands[:3], step))


def _are_apart(updates: list[ir.Instruction]) -> bool:
    """Whether unlike updates, which may not commute, are each at a constant offset of their own."""
    offsets: dict[int, int] = {}
    for update in updates:
        pointer, offset = update.operands[0], 0
        while isinstance(pointer, ir.Instruction) and pointer.opcode == op.PtrAdd:
            (scale,), (pointer, index) = pointer.immediates, pointer.operands
            if not isinstance(index, ir.Constant):
                return False
            offset += index.value * scale
        if offsets.setdefault(offset, update.opcode) != update.opcode:
            return False
    return True


def _array_name(parameter: ir.Value) -> str | None:
    source = parameter.source if isinstance(parameter, ir.Parameter) else ""
    name = source.removesuffix(".address")
    return name if name != source and name.isidentifier() else None


def _assume(function: ir.Function, options: Options, condition: str) -> bool:
    """Whether the condition holds for this launch. The code is then only for launches alike."""
    if options.example is None:
        return False
    holds = bool(options.example(condition))
    assert function.entry
    function.entry.assumptions.append(condition if holds else f"not ({condition})")
    return holds


def _stands_alone(
    function: ir.Function,
    array: ir.Parameter,
    uses: dict[ir.Value, list[ir.Instruction]],
    options: Options,
) -> bool:
    """Whether no other pointer of the kernel reaches the array."""
    assert function.entry
    others = [other for other in uses if other is not array]
    if function.entry.rank:
        return not any(may_alias(array, other) for other in others)
    others = [other for other in others if other.type.size and not is_shared(other)]
    if not all(map(is_object, others)):
        return False
    names = [_array_name(v) for v in others if isinstance(v, ir.Parameter) and v.source != "report"]
    name = _array_name(array)
    if name is None or None in names:
        return False
    apart = [f"not -{o}.nbytes < {o}.address - {name}.address < {name}.nbytes" for o in names]
    return not apart or _assume(function, options, " and ".join(apart))


def _copy(
    function: ir.Function, array: ir.Parameter, atomic: ir.Instruction, options: Options
) -> Copy | None:
    name, size = _array_name(array), atomic.type.size
    assert function.entry
    if name is None or options.example is None:
        return None
    nbytes = options.example(f"{name}.nbytes")
    capacity = _ALWAYS_COPIED if nbytes <= _ALWAYS_COPIED else _LARGEST_COPY
    conditions = [f"{name}.nbytes <= {capacity}"]
    if capacity > _ALWAYS_COPIED:
        conditions.append(f"{name}.nbytes <= grid[0] * grid[1] * grid[2]")
    if function.entry.rank:
        step = str(size)
        for axis in reversed(range(len(options.example(f"{name}.shape")))):
            conditions.append(f"{name}.strides[{axis}] == {step}")
            step += f" * {name}.shape[{axis}]"
    if not _assume(function, options, " and ".join(conditions)):
        return None
    return Copy(array, atomic, host_value(function, ir.i64, f"{name}.nbytes"), capacity)
