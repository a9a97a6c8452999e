"""Moves large tables, and globals that may change, into a buffer that the host keeps.

A kernel gets its address as the hidden argument `variables`.
"""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir.rewrite import substitute
from spirula.ir.types import align_up
from spirula.passes.entries import host_value
from spirula.passes.limits import symbols_used
from spirula.passes.vulkan.constant_data import globals_in, scalars_in, write_constant
from spirula.spirv.tables.enums import StorageClass

_ADDRESSED = (StorageClass.CrossWorkgroup, StorageClass.UniformConstant)


def lay_out_variables(module: ir.Module, largest_table: int) -> dict[ir.Global, int]:
    """Each one's offset. Ask before any is removed, so that all entry points agree."""
    movable = [variable for variable in module.globals if variable.type.space in _ADDRESSED]
    neighbours: dict[ir.Global, list[ir.Global]] = {variable: [] for variable in movable}
    for variable in movable:
        for named in globals_in(variable.initializer) if variable.initializer else ():
            if named in neighbours:
                neighbours[variable].append(named)
                neighbours[named].append(variable)
    # A global moves with any whose address it holds, and with any that holds its address.
    pending = [
        found for found in movable if _may_change(found) or found.stored.size > largest_table
    ]
    moved = set(pending)
    while pending:
        fresh = set(neighbours[pending.pop()]) - moved
        moved |= fresh
        pending += fresh
    offsets, end = {}, 0
    for variable in filter(moved.__contains__, movable):
        offsets[variable] = align_up(end, variable.alignment)
        end = offsets[variable] + variable.stored.size
    return offsets


def _may_change(variable: ir.Global) -> bool:
    return variable.type.space == StorageClass.CrossWorkgroup and not variable.constant


def move_variables(module: ir.Module, offsets: dict[ir.Global, int]) -> None:
    """Leaves two notes on the module: "variables", the buffer's first bytes in hex, and
    "relocations", the offsets of the 64-bit words to which the host adds the buffer's address."""
    if offsets.keys().isdisjoint(module.globals):
        return
    data, module.notes["relocations"] = _contents(offsets)
    module.notes["variables"] = data.hex()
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


def _contents(offsets: dict[ir.Global, int]) -> tuple[bytes, list[int]]:
    """The buffer's first bytes, and where among them an offset must become an address."""

    def offset_of(variable: ir.Global) -> int:
        if variable not in offsets:
            raise CompileError(f"a global starts as the address of {variable.name}, which has none")
        return offsets[variable]

    data = bytearray(max(1, *(offset + found.stored.size for found, offset in offsets.items())))
    relocations = []
    for variable, start in offsets.items():
        if variable.initializer is None:
            continue
        write_constant(data, start, variable.initializer, offset_of)
        for offset, scalar in scalars_in(variable.initializer, start):
            if named := globals_in(scalar):
                if len(named) > 1 or scalar.type.size != 8:
                    message = f"{variable.name} can start with whole 64-bit addresses only"
                    raise CompileError(message, variable.location, "Set it in a kernel.")
                relocations.append(offset)
    return bytes(data), relocations
