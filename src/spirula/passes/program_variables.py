"""Moves large tables, and globals that may change, into a buffer that the host keeps.

A kernel gets its address as the hidden argument `variables`.
"""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir.rewrite import substitute
from spirula.ir.types import align_up
from spirula.passes.constant_data import globals_in, write_constant
from spirula.passes.entries import host_value
from spirula.passes.limits import symbols_used
from spirula.spirv.tables.enums import StorageClass

_ADDRESSED = (StorageClass.CrossWorkgroup, StorageClass.UniformConstant)


def lay_out_variables(module: ir.Module, largest_table: int) -> dict[ir.Global, int]:
    """Each one's offset. Ask before any is removed, so that all entry points agree."""
    initializers = {found: found.initializer for found in module.globals if found.initializer}
    large = {found for found in initializers if found.stored.size > largest_table}
    for variable, initializer in initializers.items() if large else ():
        # The buffer's address is not known when an initialiser is written.
        if named := globals_in(initializer):
            large -= {variable, *named}
    offsets, end = {}, 0
    for variable in module.globals:
        space = variable.type.space
        changes = space == StorageClass.CrossWorkgroup and not variable.constant
        if changes or (variable in large and space in _ADDRESSED):
            offsets[variable] = align_up(end, variable.alignment)
            end = offsets[variable] + variable.stored.size
    return offsets


def move_variables(module: ir.Module, offsets: dict[ir.Global, int]) -> None:
    """Leaves the buffer's first contents in the module's note "variables", as hex."""
    if offsets.keys().isdisjoint(module.globals):
        return
    module.notes["variables"] = _contents(offsets).hex()
    pointer = ir.Pointer(StorageClass.CrossWorkgroup, None, module.pointer_width)
    private = ir.Pointer(StorageClass.Private, None, pointer.width)
    holder = ir.Global(private, pointer, "variables")
    users = [f for f, _ in module.entries() if not offsets.keys().isdisjoint(symbols_used(f))]
    module.globals = [holder, *(found for found in module.globals if found not in offsets)]
    for function in module.definitions():
        used = {value for instruction in function.instructions() for value in instruction.operands}
        builder = ir.Builder(ir.Block())
        if function in users:
            builder.store(holder, host_value(function, pointer, "variables"))
        addresses: dict[ir.Value, ir.Value] = {
            variable: builder.ptr_add(builder.load(variable.type, holder), offset)
            for variable, offset in offsets.items()
            if variable in used
        }
        substitute(function.blocks, addresses)
        function.body.instructions[:0] = builder.block.instructions


def _contents(offsets: dict[ir.Global, int]) -> bytes:
    def refuse(variable: ir.Global) -> int:
        raise CompileError(
            f"a global that may change starts as the address of {variable.name}, "
            "which is not known before a launch",
            hint="Set the pointer in a kernel.",
        )

    data = bytearray(max(1, *(offset + found.stored.size for found, offset in offsets.items())))
    for variable, offset in offsets.items():
        if variable.initializer:
            write_constant(data, offset, variable.initializer, refuse)
    return bytes(data)
