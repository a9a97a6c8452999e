"""Makes a compute shader's `Private` variables and built-in inputs local to its entry point.

Calls must have been inlined, and layouts lowered. A built-in's variable is filled from `BuiltIn`.
"""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir.rewrite import substitute
from spirula.passes.type_mapping import move_spaces
from spirula.spirv.grammar import enumerant_name
from spirula.spirv.tables.enums import BuiltIn, Decoration, StorageClass

_POSITIONS = (
    *range(BuiltIn.NumWorkgroups, BuiltIn.LocalInvocationIndex + 1),
    *range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1),
    BuiltIn.SubgroupSize,
    BuiltIn.NumSubgroups,
    BuiltIn.SubgroupId,
    BuiltIn.SubgroupLocalInvocationId,
)


def localize_private(module: ir.Module) -> None:
    _localize(module, StorageClass.Private)


def localize_builtins(module: ir.Module) -> None:
    _localize(module, StorageClass.Input)


def _localize(module: ir.Module, space: int) -> None:
    variables = [variable for variable in module.globals if variable.type.space == space]
    if not variables:
        return
    module.globals = [variable for variable in module.globals if variable.type.space != space]
    for function, _ in module.entries():
        builder = ir.Builder(ir.Block())
        local: dict[ir.Value, ir.Value] = {v: builder.variable(v.stored) for v in variables}
        for variable in variables:
            is_input = space == StorageClass.Input
            if value := _builtin(builder, variable) if is_input else variable.initializer:
                builder.store(local[variable], value)
        function.body.instructions[:0] = builder.block.instructions
        substitute(function.blocks, local)
    move_spaces(module, {space: StorageClass.Function})


def _builtin(builder: ir.Builder, variable: ir.Global) -> ir.Value:
    type, (builtin,) = variable.stored, variable.decorations.get(Decoration.BuiltIn, (None,))
    if builtin == BuiltIn.DeviceIndex:
        return ir.zero(type)
    if builtin not in _POSITIONS or type.scalar is not ir.i32 or type.lanes > 4:
        name = variable.name if builtin is None else enumerant_name("BuiltIn", builtin)
        raise CompileError(f"a compute shader has no input {name} of type {type}")
    parts = [builder.builtin(builtin, axis) for axis in range(type.lanes)]
    return builder.construct(type, parts) if type.lanes > 1 else parts[0]
