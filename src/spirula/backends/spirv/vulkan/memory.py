"""Variables, addresses, loads and stores.

A device address is an integer until an access casts it. SPIR-V can say that memory is read-only or
coherent only of a block's member, so such an access goes through a block of one member.
"""

from __future__ import annotations

from spirula import ir
from spirula.backends.spirv.vulkan.base import VulkanWriter
from spirula.backends.spirv.writer import Handler, memory_access, write_plain
from spirula.ir import op
from spirula.spirv.tables.enums import Decoration, StorageClass

_FIRST = ir.zero(ir.i32)


def is_address(pointer: ir.Value) -> bool:
    return isinstance(pointer.type, ir.Pointer) and pointer.type.pointee is None


def typed_pointer(
    writer: VulkanWriter, pointer: ir.Value, type: ir.Type, qualifier: int | None = None
) -> int:
    """The id of a pointer through which a `type` can be accessed."""
    if not is_address(pointer):
        return writer.ids[pointer]
    emit, types = writer.out.emit, writer.device_pointers
    cast = emit(op.ConvertUToPtr, types[type, qualifier], writer.ids[pointer])
    if qualifier is None:
        return cast
    return emit(op.AccessChain, types[type, None], cast, writer.ids[_FIRST])


def _qualifier(writer: VulkanWriter, access: ir.Instruction) -> int | None:
    if access.flags & ir.INVARIANT:
        return Decoration.NonWritable
    if access.flags & ir.VOLATILE:
        return Decoration.Coherent
    if not writer.communicates:
        return None
    root = access.operands[0]
    while isinstance(root, ir.Instruction) and root.opcode == op.PtrAdd:
        root = root.operands[0]
    notes = root.decorations if isinstance(root, ir.Parameter) else {}
    return None if notes.get("access") == "read" and "overlap" not in notes else Decoration.Coherent


def _access(writer: VulkanWriter, access: ir.Instruction, type: ir.Type) -> tuple[int, ...]:
    """An access's pointer, then its memory operands."""
    pointer = access.operands[0]
    if not is_address(pointer):
        return writer.ids[pointer], *memory_access(access, 0)
    typed = typed_pointer(writer, pointer, type, _qualifier(writer, access))
    return typed, *memory_access(access, access.immediates[0])


def _load(writer: VulkanWriter, load: ir.Instruction) -> int:
    return writer.out.emit(op.Load, writer.types[load.type], *_access(writer, load, load.type))


def _store(writer: VulkanWriter, store: ir.Instruction) -> int:
    value = store.operands[1]
    pointer, *operands = _access(writer, store, value.type)
    writer.out.statement(op.Store, pointer, writer.ids[value], *operands)
    return 0


def _variable(writer: VulkanWriter, variable: ir.Instruction) -> int:
    return writer.out.emit(op.Variable, writer.types[variable.type], StorageClass.Function)


def _ptr_add(writer: VulkanWriter, move: ir.Instruction) -> int:
    (pointer, index), (scale,) = move.operands, move.immediates
    emit, ids, address = writer.out.emit, writer.ids, writer.types[ir.i64]
    if isinstance(index, ir.Constant):
        distance = ids[ir.from_bits(ir.i64, index.value * scale)]
    else:
        distance = ids[index] if index.type is ir.i64 else emit(op.SConvert, address, ids[index])
        if scale != 1:
            distance = emit(op.IMul, address, distance, ids[ir.from_bits(ir.i64, scale)])
    return emit(op.IAdd, address, ids[pointer], distance)


def _convert_address(writer: VulkanWriter, cast: ir.Instruction) -> int:
    (value,) = cast.operands
    if value.type.size == cast.type.size:
        return writer.ids[value]
    return writer.out.emit(op.UConvert, writer.types[cast.type], writer.ids[value])


def _bitcast(writer: VulkanWriter, cast: ir.Instruction) -> int:
    (value,) = cast.operands
    if writer.types[value.type] == writer.types[cast.type]:
        return writer.ids[value]
    return write_plain(writer, cast)


_ON_ADDRESSES = {op.PtrEqual: op.IEqual, op.PtrNotEqual: op.INotEqual, op.PtrDiff: op.ISub}


def _on_addresses(writer: VulkanWriter, instruction: ir.Instruction) -> int:
    opcode, type = _ON_ADDRESSES[instruction.opcode], writer.types[instruction.type]
    return writer.out.emit(opcode, type, *map(writer.operand, instruction.operands))


HANDLERS: dict[int, Handler] = {
    op.Load: _load,
    op.Store: _store,
    op.Variable: _variable,
    op.PtrAdd: _ptr_add,
    op.Bitcast: _bitcast,
    **dict.fromkeys((op.AccessChain, op.ArrayLength), write_plain),
    **dict.fromkeys((op.ConvertPtrToU, op.ConvertUToPtr), _convert_address),
    **dict.fromkeys(_ON_ADDRESSES, _on_addresses),
}
