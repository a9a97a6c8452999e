"""Moves the globals in constant and global memory to spaces that need no addresses.

A table goes to private memory, and a buffer that has a binding becomes a storage buffer. A pointer
of their old type may still be a device address, so it becomes generic, for `generic` to resolve.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite, substitute
from spirula.passes.retype import retype_values
from spirula.spirv.tables.enums import Decoration, MemorySemantics, StorageClass

_ADDRESSED = (StorageClass.UniformConstant, StorageClass.CrossWorkgroup)
_CASTS = (op.PtrCastToGeneric, op.GenericCastToPtr, op.GenericCastToPtrExplicit)


def relocate_globals(module: ir.Module) -> None:
    tables = [variable for variable in module.globals if variable.type.space in _ADDRESSED]
    arguments = [parameter for function, _ in module.entries() for parameter in function.parameters]
    shared = {variable.type for variable in tables}
    if not shared:
        return
    private, buffer, generic, device = (
        ir.Pointer(space, None, module.pointer_width)
        for space in (
            StorageClass.Private,
            StorageClass.StorageBuffer,
            StorageClass.Generic,
            StorageClass.CrossWorkgroup,
        )
    )
    origins: list[ir.Value] = [*tables, *(found for found in arguments if found.type in shared)]
    retype_values(module, dict.fromkeys(shared, generic))
    for origin in origins:
        origin.type = device
    for table in tables:
        table.type = buffer if Decoration.Binding in table.decorations else private
    for variable in module.globals:
        if variable.initializer:
            variable.initializer = _cast_tables(variable.initializer, set(tables), generic)
    for function in module.definitions():
        used = {value for instruction in function.instructions() for value in instruction.operands}
        casts: dict[ir.Value, ir.Instruction] = {
            origin: ir.Instruction(op.PtrCastToGeneric, generic, (origin,))
            for origin in origins
            if origin in used
        }
        substitute(function.blocks, casts)
        function.body.instructions[:0] = casts.values()
    rewrite(module, dict.fromkeys(_CASTS, _drop_cast))


def _drop_cast(builder: ir.Builder, cast: ir.Instruction) -> ir.Value:
    """A cast between global and generic pointers now has generic ones on both sides."""
    (pointer,) = cast.operands
    if pointer.type is not cast.type:
        return cast
    if cast.opcode != op.GenericCastToPtrExplicit:
        return pointer
    memory = builder.append(op.GenericPtrMemSemantics, ir.i32, (pointer,))
    is_global = builder.compare(op.IEqual, memory, MemorySemantics.CrossWorkgroupMemory)
    return builder.select(is_global, pointer, ir.zero(pointer.type))


def _cast_tables(value: ir.Value, tables: set[ir.Global], generic: ir.Pointer) -> ir.Value:
    if value in tables:
        return ir.Expression(op.PtrCastToGeneric, generic, (value,))
    if isinstance(value, ir.Expression):
        operands = [_cast_tables(operand, tables, generic) for operand in value.operands]
        return ir.Expression(value.operation, value.type, operands, value.immediates)
    if isinstance(value, ir.Composite) and not isinstance(value.type.scalar, ir.Number):
        return ir.composite(value.type, [_cast_tables(p, tables, generic) for p in value.parts])
    return value
