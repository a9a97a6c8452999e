"""A work-item's position, and the `__spirv_BuiltIn*` variables that hold it."""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import bits
from spirula.ir import op
from spirula.ir.rewrite import rewrite
from spirula.spirv.tables.enums import BuiltIn

_PREFIX = "__spirv_BuiltIn"
_SIZES = (
    BuiltIn.GlobalSize, BuiltIn.WorkgroupSize, BuiltIn.EnqueuedWorkgroupSize, BuiltIn.NumWorkgroups
)  # fmt: skip
_TRIPLES = (
    *_SIZES, BuiltIn.GlobalInvocationId, BuiltIn.LocalInvocationId, BuiltIn.WorkgroupId,
    BuiltIn.GlobalOffset,
)  # fmt: skip
_POINTER_WIDE = (*_TRIPLES, BuiltIn.GlobalLinearId, BuiltIn.LocalInvocationIndex)
_MASKS = range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1)


def builtin_named(name: str) -> int:
    kind = vars(BuiltIn).get(name)
    if not isinstance(kind, int):
        raise CompileError(f"the built-in variable {name} is not supported")
    return kind


def position(
    builder: ir.Builder, kind: int, axis: ir.Value | int, type: ir.Type, size_type: ir.Type
) -> ir.Value:
    """A built-in's components from `axis` on, as many as `type` has lanes.

    Past the last axis a size is 1 and a position 0, as in OpenCL C.
    """
    count = 3 if kind in _TRIPLES else 4 if kind in _MASKS else 1
    own = size_type if kind in _POINTER_WIDE else ir.i32

    def component(index: int) -> ir.Value:
        if index >= count:
            return ir.constant(type.scalar, kind in _SIZES)
        return builder.resize(builder.builtin(kind, index, own), type.scalar, signed=False)

    if not isinstance(type.scalar, ir.Int):
        raise CompileError(f"a built-in variable is read as {type}")
    if isinstance(axis, ir.Value) and not isinstance(axis.type, ir.Int):
        raise CompileError(f"an axis must be an integer, not {axis.type}")
    if isinstance(axis, int | ir.Constant):
        first = axis if isinstance(axis, int) else axis.bits
        return bits.from_lanes(builder, [component(first + k) for k in range(type.lanes)])
    chosen = component(count)
    for index in range(count):
        chosen = builder.select(builder.compare(op.IEqual, axis, index), component(index), chosen)
    return chosen


def read_position_variables(module: ir.Module) -> None:
    """Replaces each load from such a variable, through any casts and offsets."""
    variables = [variable for variable in module.globals if variable.name.startswith(_PREFIX)]
    if not variables:
        return
    module.globals = [variable for variable in module.globals if variable not in variables]
    size_type = ir.Int(module.pointer_width)
    places: dict[ir.Value, tuple[ir.Global, ir.Value]] = {
        v: (v, ir.zero(ir.i32)) for v in variables
    }

    def follow(builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        if old.operands[0] not in places:
            return old
        variable, offset = places[old.operands[0]]
        if old.opcode == op.Load:
            element = variable.stored
            element = element.element if isinstance(element, ir.Array) else element.scalar
            axis = builder.binary(op.UDiv, offset, element.size)
            kind = builtin_named(variable.name.removeprefix(_PREFIX).split(".")[0])
            return position(builder, kind, axis, old.type, size_type)
        if old.opcode == op.PtrAdd:
            index = builder.resize(old.operands[1], ir.i32, signed=True)
            offset = builder.binary(
                op.IAdd, offset, builder.binary(op.IMul, index, *old.immediates)
            )
        places[old] = variable, offset
        return None

    opcodes = (op.Load, op.PtrAdd, op.PtrCastToGeneric, op.GenericCastToPtr)
    rewrite(module, dict.fromkeys(opcodes, follow))
    for function in module.definitions():
        carried = (v for b in function.blocks for values in b.incoming.values() for v in values)
        for value in (*carried, *(v for i in function.instructions() for v in i.operands)):
            if value in places:
                name = places[value][0].name
                raise CompileError(f"in {function.name}: {name} may only be loaded from")
