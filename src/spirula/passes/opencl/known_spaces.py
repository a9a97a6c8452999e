"""Accesses memory through a pointer's own address space, where a cast to generic hides it.

CUDA C and OpenCL C 2.0 cast nearly every pointer. Without the casts, variables can be promoted and
arguments are seen to be read or written. Pointers that meet in phis or calls stay generic.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.ir.rewrite import rewrite
from spirula.passes.dead_code import clean_function


def use_known_spaces(module: ir.Module) -> None:
    rules = {
        **dict.fromkeys((op.Load, op.Store, op.FillMemory, op.CopyMemorySized, *ATOMICS), _access),
        op.PtrAdd: _move,
        op.GenericCastToPtr: _cast_back,
    }
    for function in module.definitions():
        rewrite(function, rules)
        clean_function(function)


def _uncast(pointer: ir.Value) -> ir.Value:
    if isinstance(pointer, ir.Instruction) and pointer.opcode == op.PtrCastToGeneric:
        return pointer.operands[0]
    return pointer


def _access(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    count = 2 if old.opcode == op.CopyMemorySized else 1
    old.operands = (*map(_uncast, old.operands[:count]), *old.operands[count:])
    return old


def _move(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    pointer, index = old.operands
    own = _uncast(pointer)
    if own is pointer or old.type.lanes > 1:
        return old
    moved = builder.emit(op.PtrAdd, own.type, (own, index), old.immediates, old.flags)
    return builder.emit(op.PtrCastToGeneric, old.type, (moved,))


def _cast_back(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    own = _uncast(old.operands[0])
    return own if own.type is old.type else old
