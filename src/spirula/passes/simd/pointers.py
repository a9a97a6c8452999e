"""Fits OpenCL's pointers to one flat memory with 64-bit addresses, once calls are inlined."""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.ir.interface import Options
from spirula.ir.rewrite import rewrite
from spirula.passes.opencl.addresses import widen_addresses
from spirula.passes.retype import retype_values
from spirula.passes.vulkan.accesses import split_accesses
from spirula.spirv.tables.enums import MemorySemantics, StorageClass

_ACCESSES = (op.Load, op.Store, op.FillMemory, op.CopyMemorySized, *ATOMICS)
_OWN_SPACES = (
    StorageClass.Function, StorageClass.Private, StorageClass.Workgroup, StorageClass.Generic
)  # fmt: skip


def _specific(pointer: ir.Value) -> ir.Value:
    if isinstance(pointer, ir.Instruction) and pointer.opcode == op.PtrCastToGeneric:
        return pointer.operands[0]
    return pointer


def _space(pointer: ir.Value) -> int | None:
    return pointer.type.space if isinstance(pointer.type, ir.Pointer) else None


def see_through_generic(module: ir.Module) -> None:
    """Accesses memory by the pointers that generic ones came from, which analyses can follow."""

    def move(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        pointer, index = old.operands
        if _specific(pointer) is pointer:
            return old
        moved = builder.ptr_add(_specific(pointer), index, old.immediates[0])
        return builder.emit(op.PtrCastToGeneric, old.type, (moved,))

    def access(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        count = 2 if old.opcode == op.CopyMemorySized else 1
        old.operands = (*map(_specific, old.operands[:count]), *old.operands[count:])
        return old

    rewrite(module, {op.PtrAdd: move, **dict.fromkeys(_ACCESSES, access)})


def answer_space_queries(module: ir.Module) -> None:
    """Lowers `to_global`, `get_fence` and the like. An address does not show its space."""

    def is_in(builder: ir.Builder, pointer: ir.Value, space: int) -> ir.Value:
        while isinstance(pointer, ir.Instruction) and pointer.opcode in (
            op.PtrAdd,
            op.PtrCastToGeneric,
        ):
            pointer = pointer.operands[0]
        if isinstance(pointer, ir.Instruction) and pointer.opcode == op.Select:
            choice, *sides = pointer.operands
            return builder.select(choice, *(is_in(builder, side, space) for side in sides))
        if _space(pointer) == StorageClass.Generic and not isinstance(pointer, ir.Null):
            message = "cpu cannot tell which address space this generic pointer is in"
            raise CompileError(message, builder.location)
        return ir.constant(ir.boolean, _space(pointer) == space)

    def narrow(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        fits = is_in(builder, old.operands[0], old.immediates[0])
        cast = builder.emit(op.GenericCastToPtr, old.type, old.operands)
        return builder.select(fits, cast, ir.zero(old.type))

    def fence(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        kinds = MemorySemantics.WorkgroupMemory, MemorySemantics.CrossWorkgroupMemory
        shared = is_in(builder, old.operands[0], StorageClass.Workgroup)
        return builder.select(shared, *(ir.constant(old.type, kind) for kind in kinds))

    rewrite(module, {op.GenericCastToPtrExplicit: narrow, op.GenericPtrMemSemantics: fence})


def widen_pointers(module: ir.Module, options: Options) -> None:
    """For a 32-bit module. Only a pointer into an argument can be kept in 32 bits."""
    for function in module.definitions():
        for instruction in function.instructions():
            made = instruction.opcode in (op.Load, op.ConvertUToPtr, op.Bitcast)
            if made and _space(instruction) in _OWN_SPACES:
                message = "on cpu, a 32-bit pointer to local or private memory cannot be stored"
                raise CompileError(message, instruction.location, "Compile it for spir64.")
    split_accesses(module, options)
    widen_addresses(module, options)
    retype_values(module, {ir.Pointer(s, None, 32): ir.Pointer(s) for s in _OWN_SPACES})
    for variable in module.globals:
        variable.type = ir.Pointer(variable.type.space)
