"""Addresses whose stride is the same for all lanes but known only at run time, as down a column.

Each lane's address then costs one scalar addition, where a gather would take it out of a vector.
"""

from __future__ import annotations

from typing import NamedTuple

from spirula import ir
from spirula.ir import op
from spirula.passes.simd.lanes import Emitter, Lanes, Operand, Recipe, line_of

_LINEAR = frozenset((op.IAdd, op.ISub, op.IMul, op.SConvert, op.UConvert, op.PtrAdd))


class Progression(NamedTuple):
    """A `Line` whose stride is a value. A pointer's is an i64."""

    first: ir.Value
    step: ir.Value
    guard: ir.Value
    signed: bool


def is_linear(recipe: Recipe) -> bool:
    varying = [operand for operand in recipe.operands if isinstance(operand, Lanes)]
    if recipe.opcode not in _LINEAR or (recipe.opcode == op.IMul and len(varying) > 1):
        return False
    return all(value.line or value.linear for value in varying)


def progression(emitter: Emitter, value: Operand) -> Progression:
    """For a value that has a line or is `linear`, while every lane is active."""
    type = ir.i64 if isinstance(value.type, ir.Pointer) else value.type
    if line := line_of(value):
        return Progression(line.first, ir.constant(type, line.stride), line.guard, line.signed)
    assert isinstance(value, Lanes) and value.recipe
    opcode, operands, immediates, flags = value.recipe
    parts = [progression(emitter, operand) for operand in operands]
    if opcode in (op.SConvert, op.UConvert):
        return _resize(emitter, parts[0], type, opcode == op.SConvert)
    left, right = parts
    if opcode == op.PtrAdd:
        right = _resize(emitter, right, ir.i64, signed=True)
        step = emitter.binary(
            op.IAdd, left.step, emitter.binary(op.IMul, right.step, immediates[0])
        )
    elif opcode == op.IMul:
        moving, factor = (left, right) if isinstance(operands[0], Lanes) else (right, left)
        step = emitter.binary(op.IMul, moving.step, factor.first)
    else:
        step = emitter.binary(opcode, left.step, right.step)
    signed = bool(flags & ir.NO_SIGNED_WRAP) and left.signed and right.signed
    first = emitter.emit(opcode, value.type, (left.first, right.first), immediates)
    return Progression(first, step, emitter.all_of(left.guard, right.guard), signed)


def _resize(emitter: Emitter, old: Progression, type: ir.Type, signed: bool) -> Progression:
    first, step = emitter.resize(old.first, type, signed), emitter.resize(old.step, type, True)
    if type.size <= old.first.type.size:
        return Progression(first, step, old.guard, old.signed and type is old.first.type)
    if (signed and old.signed) or old.step is ir.zero(old.step.type):
        return Progression(first, step, old.guard, True)

    def last(first: ir.Value, step: ir.Value) -> ir.Value:
        return emitter.binary(op.IAdd, first, emitter.binary(op.IMul, step, emitter.width - 1))

    narrow = emitter.resize(last(old.first, old.step), ir.i64, signed)
    exact = last(emitter.resize(old.first, ir.i64, signed), emitter.resize(old.step, ir.i64, True))
    unwrapped = emitter.compare(op.IEqual, narrow, exact)
    return Progression(first, step, emitter.all_of(old.guard, unwrapped), True)


def addresses(emitter: Emitter, pointer: Lanes) -> list[ir.Value] | None:
    """Each lane's address, if they are sure to form a progression."""
    if not (pointer.line or pointer.linear) or emitter.mask.full is not ir.true:
        return None
    first, step, guard, _ = progression(emitter, pointer)
    if emitter.settle(guard) is not ir.true:
        return None
    return [emitter.ptr_add(first, emitter.binary(op.IMul, step, k)) for k in range(emitter.width)]
