"""Builds the atomic operations that a target lacks from those that it has.

The target must have integer loads, stores, exchanges and compare-and-swap of 32 bits, and of 64
if 64-bit atomics occur. An 8 or 16-bit atomic works on the aligned word around it, and leaves the
word's other bytes as they are.
"""

from __future__ import annotations

from collections.abc import Callable

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.ir.rewrite import rewrite
from spirula.passes import bits
from spirula.spirv.tables.enums import MemorySemantics

Native = Callable[[ir.Instruction], bool]

_COMPARING = (op.AtomicCompareExchange, op.AtomicCompareExchangeWeak)
# These only move bits, so the integer form serves for any type of the same width.
_MOVES = frozenset((op.AtomicLoad, op.AtomicStore, op.AtomicExchange, *_COMPARING))
_ARITHMETIC = {
    op.AtomicIAdd: op.IAdd, op.AtomicISub: op.ISub, op.AtomicFAddEXT: op.FAdd,
    op.AtomicIIncrement: op.IAdd, op.AtomicIDecrement: op.ISub,
    op.AtomicAnd: op.BitwiseAnd, op.AtomicOr: op.BitwiseOr, op.AtomicXor: op.BitwiseXor,
}  # fmt: skip
# The comparison under which the new value replaces the old.
_ORDERINGS = {
    op.AtomicSMin: op.SLessThan, op.AtomicUMin: op.ULessThan, op.AtomicFMinEXT: op.FOrdLessThan,
    op.AtomicSMax: op.SGreaterThan, op.AtomicUMax: op.UGreaterThan,
    op.AtomicFMaxEXT: op.FOrdGreaterThan,
}  # fmt: skip
_RELAXED = ir.constant(ir.i32, MemorySemantics.None_)


def emulate_atomics(module: ir.Module, native: Native) -> None:
    """Replaces each atomic operation for which `native` is false."""

    def emulate(builder: ir.Builder, atomic: ir.Instruction) -> ir.Value | None:
        if native(atomic):
            return atomic
        pointer, type = atomic.operands[0], ir.accessed_type(atomic)
        if type.size < 4:
            return on_word(builder, atomic, *bits.containing_word(builder, pointer))
        return on_word(builder, atomic, pointer, ir.zero(bits.integer_of(type)))

    rewrite(module, dict.fromkeys(ATOMICS, emulate))


def updated(builder: ir.Builder, atomic: ir.Instruction, old: ir.Value) -> ir.Value:
    """What an atomic operation leaves in memory that held `old`."""
    opcode, values = atomic.opcode, atomic.operands[3:]
    if opcode in _ARITHMETIC:
        return builder.binary(_ARITHMETIC[opcode], old, values[0] if values else 1)
    if opcode in _ORDERINGS:
        wins = builder.compare(_ORDERINGS[opcode], values[0], old)
        if isinstance(old.type, ir.Float):
            wins = builder.binary(op.LogicalOr, wins, builder.compare(op.FUnordNotEqual, old, old))
        return builder.select(wins, values[0], old)
    if opcode in _COMPARING:
        found, expected = (bits.to_integer(builder, value) for value in (old, values[2]))
        return builder.select(builder.compare(op.IEqual, found, expected), values[1], old)
    return values[0] if values else old


def on_word(
    builder: ir.Builder, atomic: ir.Instruction, pointer: ir.Value, shift: ir.Value
) -> ir.Value | None:
    """Does an atomic operation on the field at bit `shift` of a word, which has `shift`'s type."""
    opcode, type, word = atomic.opcode, ir.accessed_type(atomic), shift.type
    count = 4 if opcode in _COMPARING else 3
    _, scope, *semantics = atomic.operands[:count]
    result: ir.Value
    if opcode == op.AtomicLoad or (opcode in _MOVES and type.size == word.size):
        values = [bits.to_integer(builder, value) for value in atomic.operands[count:]]
        gives = ir.void if opcode == op.AtomicStore else word
        result = builder.append(opcode, gives, (pointer, scope, *semantics, *values))
    else:

        def update(old: ir.Value) -> ir.Value:
            new = updated(builder, atomic, bits.read_field(builder, old, shift, type))
            return bits.replace_field(builder, old, shift, new)

        result = _retry(builder, pointer, word, scope, semantics[0], update)
    return None if opcode == op.AtomicStore else bits.read_field(builder, result, shift, type)


def store_field(builder: ir.Builder, pointer: ir.Value, shift: ir.Value, value: ir.Value) -> None:
    """Stores into a word whose other fields other work-items may be writing.

    Clearing the field and then setting it would be shorter, but two racing stores would then leave
    a mixture of their values.
    """
    store = ir.Builder(ir.Block()).atomic(op.AtomicStore, ir.void, pointer, value)
    on_word(builder, store, pointer, shift)


def _retry(
    builder: ir.Builder,
    pointer: ir.Value,
    word: ir.Type,
    scope: ir.Value,
    semantics: ir.Value,
    update: Callable[[ir.Value], ir.Value],
) -> ir.Value:
    """Swaps in `update(old)` until no other write comes between, and gives that `old`."""
    first = builder.append(op.AtomicLoad, word, (pointer, scope, _RELAXED))
    loop = builder.begin(op.Loop, (first,))
    (old,) = builder.enter_region(loop).parameters
    operands = (pointer, scope, semantics, _RELAXED, update(old), old)
    found = builder.append(op.AtomicCompareExchange, word, operands)
    builder.exit_if(builder.compare(op.IEqual, found, old), loop, (old,))
    builder.continue_(loop, (found,))
    builder.leave()
    return loop.results[0]
