"""Expands copies and fills of memory into loads and stores, for targets that have no `memcpy`.

Each moves the widest pieces that its alignment allows, up to 32 bits. Where a variable holds only
one type of number, the pieces are of that type, so that the variable can stay an array of it.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import Rule, rewrite
from spirula.passes import bits
from spirula.passes.access import root

# More pieces than this take a loop.
_UNROLLED = 64


def expand_memory_intrinsics(module: ir.Module, has_memcpy: bool = False) -> None:
    """With `has_memcpy`, copies that cannot overlap remain, as do stores of zero arrays."""

    def move(builder: ir.Builder, copy: ir.Instruction) -> ir.Value | None:
        if not _may_overlap(copy):
            return copy
        _copy(builder, copy)
        return None

    rules: dict[int, Rule] = {op.CopyMemorySized: move, op.FillMemory: _fill}
    if not has_memcpy:
        rules |= {op.CopyMemorySized: _copy, op.Store: _store}
    for function in module.definitions():
        if not rules.keys().isdisjoint([found.opcode for found in function.instructions()]):
            rewrite(function, rules)


def _numbers(type: ir.Type) -> set[ir.Type]:
    if isinstance(type, ir.Struct):
        return set().union(*map(_numbers, type.members))
    return _numbers(type.element) if isinstance(type, ir.Array) else {type.scalar}


def _piece(pointers: tuple[ir.Value, ...], size: ir.Value, alignment: int) -> ir.Type:
    grain = math.gcd(alignment, size.bits) if isinstance(size, ir.Constant) else alignment
    for variable in map(root, pointers):
        held: set[ir.Type] = set()
        if isinstance(variable, ir.Global):
            held = _numbers(variable.stored)
        elif isinstance(variable, ir.Instruction) and variable.opcode == op.Variable:
            held = _numbers(variable.immediates[0])
        # LLVM 22 may describe any variable as bytes.
        only = held.pop() if len(held) == 1 else None
        if isinstance(only, ir.Number) and 1 < only.size <= grain:
            return only
    return ir.Int(8 * min(grain, 4))


def _count(builder: ir.Builder, size: ir.Value, piece: ir.Type) -> ir.Value:
    return builder.binary(op.ShiftRightLogical, size, piece.size.bit_length() - 1)


def _index_size(builder: ir.Builder, size: ir.Value) -> ir.Value:
    """A size as an i32 or i64, and the narrower where that is known to serve."""
    small = size.type.size < 4 or (isinstance(size, ir.Constant) and size.bits < 1 << 31)
    return builder.resize(size, ir.i32, signed=False) if small else size


def _repeat(
    builder: ir.Builder, start: ir.Value, stop: ir.Value, step: Callable[[ir.Value], None]
) -> None:
    if isinstance(start, ir.Constant) and isinstance(stop, ir.Constant) and stop.bits <= _UNROLLED:
        for index in range(start.bits, stop.bits):
            step(ir.constant(stop.type, index))
    else:
        builder.for_(start, stop, 1, step)


def _parts(
    builder: ir.Builder, size: ir.Value, piece: ir.Type
) -> list[tuple[ir.Type, ir.Value, ir.Value]]:
    """Ranges of indices that cover `size` bytes: whole pieces, then any bytes left over."""
    count = _count(builder, size, piece)
    parts = [(piece, ir.zero(size.type), count)]
    if piece.size > 1 and not isinstance(size, ir.Constant):
        parts.append((ir.i8, builder.binary(op.IMul, count, piece.size), size))
    return parts


def _store(builder: ir.Builder, store: ir.Instruction) -> ir.Value | None:
    pointer, value = store.operands
    if not (isinstance(value, ir.Null) and isinstance(value.type, ir.Array)):
        return store
    store.operands = (pointer, ir.zero(ir.i8), ir.constant(ir.i64, value.type.size))
    _fill(builder, store)
    return None


def _fill(builder: ir.Builder, fill: ir.Instruction) -> None:
    target, byte, size = fill.operands
    size = _index_size(builder, size)
    for piece, start, stop in _parts(builder, size, _piece((target,), size, fill.immediates[0])):
        value = bits.join(builder, [byte] * piece.size, piece)

        def step(index: ir.Value, value: ir.Value = value) -> None:
            builder.store(builder.ptr_add(target, index, value.type.size), value, 0, fill.flags)

        _repeat(builder, start, stop, step)


def _may_overlap(copy: ir.Instruction) -> bool:
    target, source, _ = copy.operands
    if "disjoint" in (copy.decorations or ()):
        return False
    roots = root(target), root(source)
    variables = [isinstance(found, ir.Global) or found.opcode == op.Variable for found in roots]
    return target.type is source.type and (roots[0] is roots[1] or not all(variables))


def _copy(builder: ir.Builder, copy: ir.Instruction) -> None:
    target, source, size = copy.operands
    size = _index_size(builder, size)
    piece = _piece((target, source), size, min(copy.immediates) or 1)

    def load(piece: ir.Type, index: ir.Value | int) -> ir.Value:
        return builder.load(piece, builder.ptr_add(source, index, piece.size), 0, copy.flags)

    def store(value: ir.Value, index: ir.Value | int) -> None:
        builder.store(builder.ptr_add(target, index, value.type.size), value, 0, copy.flags)

    def run(backwards: bool) -> None:
        parts = _parts(builder, size, piece)
        for type, start, stop in reversed(parts) if backwards else parts:
            mirror = builder.binary(op.IAdd, start, builder.binary(op.ISub, stop, 1))

            def step(index: ir.Value, type: ir.Type = type, mirror: ir.Value = mirror) -> None:
                index = builder.binary(op.ISub, mirror, index) if backwards else index
                store(load(type, index), index)

            builder.for_(start, stop, 1, step)

    if isinstance(size, ir.Constant) and size.bits <= _UNROLLED * piece.size:
        values = [load(piece, index) for index in range(size.bits // piece.size)]
        for index, value in enumerate(values):
            store(value, index)
    elif _may_overlap(copy):
        ahead = builder.emit(op.PtrDiff, bits.integer_of(target.type), (target, source))
        later = builder.compare(op.SGreaterThan, ahead, 0)
        builder.if_(later, lambda: run(backwards=True), lambda: run(backwards=False))
    else:
        run(backwards=False)
