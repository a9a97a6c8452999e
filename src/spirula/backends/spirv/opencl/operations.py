"""Calls, selects, built-ins, OpenCL.std, and every instruction that passes through as it is."""

from __future__ import annotations

from collections.abc import Callable

from spirula import ir
from spirula.backends.spirv.opencl.base import OpenCLWriter, as_pointee
from spirula.backends.spirv.writer import Handler, span, write_extended, write_group_operation
from spirula.errors import CompileError
from spirula.ir import cl, op
from spirula.ir.effects import opcode_name
from spirula.spirv.tables.enums import BuiltIn, Capability, Decoration, ImageOperands, StorageClass

_Pointee = Callable[[ir.Instruction], ir.Type]


def _noted(instruction: ir.Instruction) -> ir.Type:
    return as_pointee((instruction.decorations or {}).get("pointee"))


def _integers(instruction: ir.Instruction) -> ir.Type:
    return instruction.type.with_scalar(ir.i32)


# What the pointer operands of an instruction point to, where that is not bytes.
_POINTEES: dict[int, _Pointee] = {
    **dict.fromkeys((cl.fract, cl.modf, cl.sincos), lambda i: i.type),
    **dict.fromkeys((cl.frexp, cl.lgamma_r, cl.remquo), _integers),
    **dict.fromkeys(span(cl.vload_half, cl.vstorea_halfn_r), lambda _: ir.f16),
    **dict.fromkeys((cl.vloadn, op.SubgroupBlockReadINTEL), lambda i: i.type.scalar),
    cl.vstoren: lambda i: i.operands[0].type.scalar,
    op.SubgroupBlockWriteINTEL: lambda i: i.operands[1].type.scalar,
    op.GroupWaitEvents: lambda _: ir.Opaque(op.TypeEvent),
    op.EnqueueMarker: lambda _: ir.Opaque(op.TypeDeviceEvent),
}
_EVENT_LISTS = (4, 5)  # Which operands of `EnqueueKernel` point to events.
# Instructions of OpenCL 2.0 that name a function.
_ENQUEUEING = frozenset((
    *span(op.EnqueueKernel, op.GetKernelPreferredWorkGroupSizeMultiple),
    op.GetKernelLocalSizeForSubgroupCount, op.GetKernelMaxNumSubgroups,
))  # fmt: skip
_IMAGE_ACCESSES = (op.ImageSampleExplicitLod, op.ImageRead, op.ImageWrite)
_DOT_INPUTS: dict[ir.Type, int] = {
    ir.i32: Capability.DotProductInput4x8BitPacked,
    ir.Vector(ir.i8, 4): Capability.DotProductInput4x8Bit,
}

_TRIPLES = frozenset((
    BuiltIn.NumWorkgroups, BuiltIn.WorkgroupSize, BuiltIn.WorkgroupId, BuiltIn.LocalInvocationId,
    BuiltIn.GlobalInvocationId, BuiltIn.GlobalSize, BuiltIn.EnqueuedWorkgroupSize,
    BuiltIn.GlobalOffset,
))  # fmt: skip
_SIZES = (BuiltIn.LocalInvocationIndex, BuiltIn.GlobalLinearId)
_MASKS = span(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask)


def _operand_ids(writer: OpenCLWriter, instruction: ir.Instruction) -> list[int]:
    ids = []
    for index, value in enumerate(instruction.operands):
        if isinstance(value, ir.Function) and instruction.opcode in _ENQUEUEING:
            ids.append(writer.ids[value])
        elif not isinstance(value.type, ir.Pointer) or isinstance(value, ir.Function):
            ids.append(writer.operand(value))
        elif instruction.opcode == op.EnqueueKernel and index in _EVENT_LISTS:
            ids.append(writer.cast(value, ir.Opaque(op.TypeDeviceEvent)))
        else:
            pointee = _POINTEES.get(instruction.opcode, _noted)(instruction)
            ids.append(writer.cast(value, pointee))
    return ids


def pass_through(writer: OpenCLWriter, instruction: ir.Instruction) -> int:
    """Any instruction of SPIR-V's own, with its literals where the grammar puts them."""
    opcode = instruction.opcode
    if opcode >= cl.BASE:
        raise CompileError(f"OpenCL has no {opcode_name(opcode)}")
    words = _operand_ids(writer, instruction)
    if opcode == op.CooperativeMatrixLengthKHR:
        words = [writer.types[instruction.operands[0].type]]
    elif instruction.immediates:
        from spirula.spirv.grammar import interleave

        words = list(interleave(opcode, words, instruction.immediates))
    if instruction.type is not ir.void:
        return writer.out.emit(opcode, writer.types[instruction.type], *words)
    writer.out.statement(opcode, *words)
    return 0


def _image_access(writer: OpenCLWriter, access: ir.Instruction) -> int:
    mask = access.immediates[0] if access.immediates else 0
    level = access.operands[-1]
    base_level = access.opcode == op.ImageSampleExplicitLod and level is ir.zero(level.type)
    if mask & (ImageOperands.Lod | ImageOperands.Grad) and not base_level:
        writer.out.capabilities.add(Capability.ImageMipmap)
    return pass_through(writer, access)


def _standard(writer: OpenCLWriter, call: ir.Instruction) -> int:
    words = (*_operand_ids(writer, call), *call.immediates)
    type = writer.types[call.type]
    return write_extended(writer, "OpenCL.std", call.opcode - cl.BASE, type, *words)


def _printf(writer: OpenCLWriter, call: ir.Instruction) -> int:
    text = call.operands[0].type
    if isinstance(text, ir.Pointer) and text.space != StorageClass.UniformConstant:
        writer.out.extensions.add("SPV_EXT_relaxed_printf_string_address_space")
    return _standard(writer, call)


def _dot_product(writer: OpenCLWriter, product: ir.Instruction) -> int:
    type = product.operands[0].type
    writer.out.capabilities.add(_DOT_INPUTS.get(type, Capability.DotProductInputAll))
    return pass_through(writer, product)


def _subgroup(writer: OpenCLWriter, instruction: ir.Instruction) -> int:
    if not isinstance(instruction.type.scalar, ir.Number | ir.Bool):
        name = opcode_name(instruction.opcode)
        raise CompileError(f"{name} works on numbers and vectors, not on {instruction.type}")
    broadcasts = instruction.opcode in (
        op.GroupNonUniformBroadcast,
        op.GroupNonUniformQuadBroadcast,
    )
    if broadcasts and not isinstance(instruction.operands[-1], ir.Constant):
        writer.out.version = max(writer.out.version, (1, 5))
    return write_group_operation(writer, instruction)


def _extended(writer: OpenCLWriter, call: ir.Instruction) -> int:
    library, number, *literals = call.immediates
    words = (*_operand_ids(writer, call), *literals)
    return write_extended(writer, library, number, writer.types[call.type], *words)


def _carrying(writer: OpenCLWriter, instruction: ir.Instruction) -> int:
    """An instruction that may move pointers without looking at them."""
    words = (*map(writer.operand, instruction.operands), *instruction.immediates)
    return writer.out.emit(instruction.opcode, writer.types[instruction.type], *words)


def _select(writer: OpenCLWriter, select: ir.Instruction) -> int:
    out, type = writer.out, select.type
    condition, yes, no = map(writer.operand, select.operands)
    if isinstance(type, ir.Array | ir.Struct):
        out.version = max(out.version, (1, 4))
    elif type.lanes > select.operands[0].type.lanes:
        lanes = writer.types[type.with_scalar(ir.boolean)]
        condition = out.emit(op.CompositeConstruct, lanes, *[condition] * type.lanes)
    return out.emit(op.Select, writer.types[type], condition, yes, no)


def _call(writer: OpenCLWriter, call: ir.Instruction) -> int:
    callee, *arguments = call.operands
    if not isinstance(callee, ir.Function):
        raise CompileError("this calls through a pointer: OpenCL has no function pointers")
    words = [
        writer.cast(value, writer.pointees[parameter])
        if parameter in writer.pointees and not isinstance(value, ir.Function)
        else writer.operand(value)
        for parameter, value in zip(callee.parameters, arguments, strict=True)
    ]
    if isinstance(call.type, ir.Pointer):
        writer.pointees[call] = _result_pointee(callee)
    return writer.out.emit(op.FunctionCall, result_type(writer, callee), writer.ids[callee], *words)


def _result_pointee(function: ir.Function) -> ir.Type:
    return as_pointee(function.decorations.get("pointee"))


def result_type(writer: OpenCLWriter, function: ir.Function) -> int:
    if isinstance(function.result, ir.Pointer):
        return writer.pointer_to(function.result, _result_pointee(function))
    return writer.types[function.result]


def _return_value(writer: OpenCLWriter, instruction: ir.Instruction) -> int:
    (value,) = instruction.operands
    if isinstance(value.type, ir.Pointer) and not isinstance(value, ir.Function):
        result = writer.cast(value, _result_pointee(writer.function))
    else:
        result = writer.operand(value)
    writer.out.statement(op.ReturnValue, result)
    return 0


def _builtin(writer: OpenCLWriter, instruction: ir.Instruction) -> int:
    out, types, (builtin, axis) = writer.out, writer.types, instruction.immediates
    type: ir.Type = writer.size_type if builtin in _SIZES else ir.i32
    if builtin in _TRIPLES:
        type = ir.Vector(writer.size_type, 3)
    elif builtin in _MASKS:
        type = ir.Vector(ir.i32, 4)
    if builtin not in writer.builtins:
        pointer = writer.pointer_type(StorageClass.Input, types[type])
        writer.builtins[builtin] = out.add_global(op.Variable, pointer, StorageClass.Input)
        out.add_decoration(writer.builtins[builtin], Decoration.BuiltIn, builtin)
        out.add_decoration(writer.builtins[builtin], Decoration.Constant)
    result = out.emit(op.Load, types[type], writer.builtins[builtin])
    if type.lanes > 1:
        result = out.emit(op.CompositeExtract, types[type.scalar], result, axis)
    if instruction.type is not type.scalar:
        result = out.emit(op.UConvert, types[instruction.type], result)
    return result


HANDLERS: dict[int, Handler] = {
    **dict.fromkeys(span(cl.acos, cl.u_mad_hi), _standard),
    **dict.fromkeys((op.CompositeConstruct, op.CompositeInsert, op.CopyObject), _carrying),
    **dict.fromkeys(_IMAGE_ACCESSES, _image_access),
    **dict.fromkeys(span(op.SDot, op.SUDotAccSat), _dot_product),
    **dict.fromkeys(span(op.GroupNonUniformElect, op.GroupNonUniformQuadSwap), _subgroup),
    cl.printf: _printf,
    op.Bitcast: _carrying,
    op.ExtInst: _extended,
    op.Select: _select,
    op.FunctionCall: _call,
    op.ReturnValue: _return_value,
    op.BuiltIn: _builtin,
}
