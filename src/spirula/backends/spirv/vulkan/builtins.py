"""Built-in variables."""

from __future__ import annotations

from spirula import ir
from spirula.backends.spirv.vulkan.base import VulkanWriter
from spirula.errors import CompileError
from spirula.ir import op
from spirula.spirv.tables.enums import BuiltIn, Decoration, StorageClass

TRIPLE = ir.Vector(ir.i32, 3)
_POSITIONS = (
    BuiltIn.LocalInvocationId, BuiltIn.WorkgroupId, BuiltIn.GlobalInvocationId,
    BuiltIn.NumWorkgroups, BuiltIn.WorkgroupSize,
)  # fmt: skip
_SUBGROUP_NUMBERS = (
    BuiltIn.SubgroupSize, BuiltIn.SubgroupLocalInvocationId, BuiltIn.SubgroupId,
    BuiltIn.NumSubgroups,
)  # fmt: skip
_SUBGROUP_MASKS = range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1)
TYPES: dict[int, ir.Type] = {
    **dict.fromkeys(_POSITIONS, TRIPLE),
    **dict.fromkeys((BuiltIn.LocalInvocationIndex, *_SUBGROUP_NUMBERS), ir.i32),
    **dict.fromkeys(_SUBGROUP_MASKS, ir.Vector(ir.i32, 4)),
}


def variable(writer: VulkanWriter, builtin: int) -> int:
    """A built-in's variable. `WorkgroupSize` has none in Vulkan: each entry point sets ours."""
    if builtin not in writer.builtins:
        own = builtin == BuiltIn.WorkgroupSize
        space = StorageClass.Private if own else StorageClass.Input
        type = writer.pointer_type(space, writer.types[TYPES[builtin]])
        writer.builtins[builtin] = writer.out.add_global(op.Variable, type, space)
        if not own:
            writer.out.add_decoration(writer.builtins[builtin], Decoration.BuiltIn, builtin)
    return writer.builtins[builtin]


def write_builtin(writer: VulkanWriter, instruction: ir.Instruction) -> int:
    builtin, axis = instruction.immediates
    if builtin not in TYPES:
        name = next(name for name, number in vars(BuiltIn).items() if number == builtin)
        raise CompileError(f"a Vulkan compute shader has no built-in {name}")
    if builtin in _SUBGROUP_NUMBERS or builtin in _SUBGROUP_MASKS:
        writer.require("subgroups", "a subgroup's size or lane")
    emit, types = writer.out.emit, writer.types
    if builtin == BuiltIn.WorkgroupSize and writer.group:
        result = writer.ids[writer.group]
    else:
        result = emit(op.Load, types[TYPES[builtin]], variable(writer, builtin))
    if TYPES[builtin] is not ir.i32:
        result = emit(op.CompositeExtract, types[ir.i32], result, axis)
    if instruction.type is not ir.i32:
        result = emit(op.UConvert, types[instruction.type], result)
    return result
