"""Variables, pointer arithmetic and casts, loads, stores, copies and atomics."""

from __future__ import annotations

from spirula import ir
from spirula.backends.spirv.opencl.base import OpenCLWriter, as_pointee
from spirula.backends.spirv.writer import Handler, memory_access, write_plain
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.spirv.tables.enums import Capability, Decoration, MemoryAccess, StorageClass

_FLAGS = (op.AtomicFlagTestAndSet, op.AtomicFlagClear)


def _operands(access: ir.Instruction) -> tuple[int, ...]:
    words = memory_access(access, min(access.immediates))
    if access.flags & ir.NONTEMPORAL:
        return (words[0] if words else 0) | MemoryAccess.Nontemporal, *words[1:]
    return words


def _variable(writer: OpenCLWriter, variable: ir.Instruction) -> int:
    stored, alignment = variable.immediates
    pointee = writer.pointees[variable] = as_pointee(stored)
    type = writer.pointer_to(variable.type, pointee)
    initializer = map(writer.constant_part, variable.operands)
    result = writer.out.emit(op.Variable, type, StorageClass.Function, *initializer)
    if Decoration.Alignment not in (variable.decorations or ()):
        writer.out.add_decoration(result, Decoration.Alignment, alignment)
    return result


def _load(writer: OpenCLWriter, load: ir.Instruction) -> int:
    pointer = writer.cast(load.operands[0], load.type)
    return writer.out.emit(op.Load, writer.types[load.type], pointer, *_operands(load))


def _store(writer: OpenCLWriter, store: ir.Instruction) -> int:
    pointer, value = store.operands
    words = writer.cast(pointer, value.type), writer.operand(value)
    writer.out.statement(op.Store, *words, *_operands(store))
    return 0


def _copy(writer: OpenCLWriter, copy: ir.Instruction) -> int:
    size = copy.operands[2]
    if not isinstance(size, ir.Constant) or size.bits:
        words = [writer.operand(value) for value in copy.operands]
        writer.out.statement(op.CopyMemorySized, *words, *_operands(copy))
    return 0


def _ptr_add(writer: OpenCLWriter, move: ir.Instruction) -> int:
    (pointer, index), (scale,) = move.operands, move.immediates
    element, steps = writer.pointee(pointer), writer.ids[index]
    if element.size != scale or not isinstance(element.scalar, ir.Number):
        element = ir.Array(ir.i8, scale) if scale > 1 else ir.i8
    if scale < 1:
        factor = writer.ids[ir.constant(index.type, scale)]
        steps = writer.out.emit(op.IMul, writer.types[index.type], steps, factor)
    writer.pointees[move] = element
    opcode = op.InBoundsPtrAccessChain if move.flags & ir.NO_SIGNED_WRAP else op.PtrAccessChain
    start = writer.cast(pointer, element)
    return writer.out.emit(opcode, writer.pointer_to(move.type, element), start, steps)


def _change_space(writer: OpenCLWriter, cast: ir.Instruction) -> int:
    assert isinstance(cast.type, ir.Pointer)
    source = writer.ids[cast.operands[0]]
    pointee = writer.pointees[cast] = writer.pointee(cast.operands[0])
    space = (cast.type.space,) if cast.opcode == op.GenericCastToPtrExplicit else ()
    return writer.out.emit(cast.opcode, writer.pointer_to(cast.type, pointee), source, *space)


def _compare(writer: OpenCLWriter, comparison: ir.Instruction) -> int:
    """Goes through integers, because the instructions for pointers need SPIR-V 1.4."""
    emit, size = writer.out.emit, writer.types[writer.size_type]
    addresses = [emit(op.ConvertPtrToU, size, writer.ids[value]) for value in comparison.operands]
    opcode = {op.PtrEqual: op.IEqual, op.PtrNotEqual: op.INotEqual}.get(comparison.opcode, op.ISub)
    return emit(opcode, writer.types[comparison.type], *addresses)


def _atomic(writer: OpenCLWriter, atomic: ir.Instruction) -> int:
    pointer, *others = atomic.operands
    type = ir.i32 if atomic.opcode in _FLAGS else ir.accessed_type(atomic)
    if type.size == 8 and atomic.opcode in (op.AtomicLoad, op.AtomicStore, op.AtomicExchange):
        writer.out.capabilities.add(Capability.Int64Atomics)
    words = writer.cast(pointer, type), *map(writer.operand, others)
    if atomic.type is ir.void:
        writer.out.statement(atomic.opcode, *words)
        return 0
    # The weak form is the same operation, and is missing from SPIR-V 1.4.
    weak = atomic.opcode == op.AtomicCompareExchangeWeak
    opcode = op.AtomicCompareExchange if weak else atomic.opcode
    return writer.out.emit(opcode, writer.types[atomic.type], *words)


def _lifetime(writer: OpenCLWriter, marker: ir.Instruction) -> int:
    writer.out.statement(marker.opcode, writer.ids[marker.operands[0]], 0)
    return 0


HANDLERS: dict[int, Handler] = {
    op.Variable: _variable,
    op.Load: _load,
    op.Store: _store,
    op.CopyMemorySized: _copy,
    op.PtrAdd: _ptr_add,
    **dict.fromkeys((op.ConvertPtrToU, op.ConvertUToPtr), write_plain),
    **dict.fromkeys(range(op.PtrCastToGeneric, op.GenericCastToPtrExplicit + 1), _change_space),
    **dict.fromkeys((op.PtrEqual, op.PtrNotEqual, op.PtrDiff), _compare),
    **dict.fromkeys((*ATOMICS, *_FLAGS), _atomic),
    **dict.fromkeys((op.LifetimeStart, op.LifetimeStop), _lifetime),
}
