"""The passes that only loaded modules need on their way to Vulkan."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.effects import opcode_name
from spirula.ir.interface import Options
from spirula.passes.dead_code import remove_dead_code
from spirula.passes.inline import inline_calls
from spirula.passes.positions import derive_positions
from spirula.passes.scalarize import scalarize
from spirula.passes.vulkan.program_variables import lay_out_variables, move_variables
from spirula.spirv.tables.enums import ExecutionMode, StorageClass
from spirula.targets.pipeline import Pass

_LACKING = {
    **dict.fromkeys(range(op.ReadPipe, op.GroupCommitWritePipe + 1), "pipes"),
    **dict.fromkeys(range(op.EnqueueMarker, op.BuildNDRange + 1), "device-side queues"),
}
_LACKING_TYPES = {
    op.TypePipe: "pipes", op.TypeReserveId: "pipes",
    op.TypeQueue: "device-side queues", op.TypeDeviceEvent: "device-side queues",
}  # fmt: skip
# A helper that takes a pointer to a variable is inlined up to this many instructions, so that its
# callers' variables stay apart, and can live in registers.
_INLINED = 300
# SPIR-V's limit, which split vectors can pass.
_MOST_PARAMETERS = 255
# The largest table that stays in the shader, in bytes. Drivers compile large ones slowly, but a
# file that needs no second buffer is easier on another host.
_TABLE_AT_LAUNCH, _TABLE_IN_FILE = 2 << 10, 32 << 10
_VARIABLE_SPACES = (StorageClass.Function, StorageClass.Private, StorageClass.Workgroup)


def lower(
    module: ir.Module, options: Options, shared: Iterator[Pass], standalone: bool
) -> Iterator[Pass]:
    """Surrounds the passes that all targets share. `standalone` code is for another host.

    Afterwards each pointer is a 64-bit device address or leads to a variable.
    """
    offsets = lay_out_variables(module, _TABLE_IN_FILE if standalone else _TABLE_AT_LAUNCH)
    yield from shared
    yield _refuse_unsupported
    yield "limits.refuse_unfit"
    yield _derive_positions
    if offsets:
        yield lambda module: move_variables(module, offsets)
    yield split_wide_vectors
    yield "memory_intrinsics.expand_memory_intrinsics"
    yield "vulkan.accesses.split_accesses"
    if standalone and options.arguments == "push" and module.flavour == "kernel":
        yield "vulkan.bound_buffers.bind_buffers"
    yield "vulkan.tables.relocate_globals"
    if _has_generic_pointers(module):
        yield "vulkan.generic.resolve_generic"
    if module.pointer_width == 32:
        yield "opencl.addresses.widen_addresses"
    yield _inline_variable_users
    yield remove_dead_code


def _refuse_unsupported(module: ir.Module, options: Options) -> None:
    actual = options.limits.subgroup_size
    for function, entry in module.entries():
        (wanted,) = entry.modes.get(ExecutionMode.SubgroupSize, (actual,))
        if actual and wanted != actual:
            message = f"{function.name} needs subgroups of {wanted}, and this device has {actual}"
            raise CompileError(message, function.location)
    for function in module.definitions():
        for parameter in function.parameters:
            if isinstance(parameter.type, ir.Opaque) and parameter.type.opcode in _LACKING_TYPES:
                lacking = _LACKING_TYPES[parameter.type.opcode]
                message = f"{function.name} uses {lacking}, and Vulkan has none"
                raise CompileError(message, function.location)
        for instruction in function.instructions():
            if lacking := _lacking(instruction):
                message = f"{function.name} uses {lacking}, and Vulkan has none"
                raise CompileError(message, instruction.location)


def _lacking(instruction: ir.Instruction) -> str:
    opcode, operands = instruction.opcode, instruction.operands
    if opcode in _LACKING:
        return f"{_LACKING[opcode]} ({opcode_name(opcode)})"
    if opcode == op.FunctionCall:
        if not isinstance(operands[0], ir.Function):
            return "function pointers"
        operands = operands[1:]
    return "function pointers" if ir.Function in map(type, operands) else ""


def _derive_positions(module: ir.Module, options: Options) -> None:
    derive_positions(module, 0, options.group, ragged=False)


@cache
def _is_wide(type: ir.Type) -> bool:
    return type.lanes > 4 or (type.lanes > 1 and isinstance(type.scalar, ir.Pointer))


def split_wide_vectors(module: ir.Module) -> None:
    scalarize(module, _is_wide)


def _has_generic_pointers(module: ir.Module) -> bool:
    generic = ir.Pointer(StorageClass.Generic, None, module.pointer_width)
    return any(
        value.type is generic
        for function in module.functions
        for value in (*function.parameters, *function.instructions())
    )


def _inline_variable_users(module: ir.Module) -> None:
    def wanted(function: ir.Function) -> bool:
        types = (parameter.type for parameter in function.parameters)
        spaces = {type.space for type in types if isinstance(type, ir.Pointer)}
        if StorageClass.StorageBuffer in spaces or len(function.parameters) > _MOST_PARAMETERS:
            return True
        return not spaces.isdisjoint(_VARIABLE_SPACES) and len(function.instructions()) <= _INLINED

    inline_calls(module, wanted)
