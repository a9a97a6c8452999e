"""Kernels as ROCm launches them, in version 5 of its code object.

The runtime appends hidden arguments to a kernel's own. A grid may end in smaller groups: it has
`block_count` whole ones on each axis, and then one of `remainder` work-items if that is not 0.
"""

from __future__ import annotations

import math

from spirula import ir
from spirula.backends.llvm import memory
from spirula.backends.llvm.amdgpu.abi import AmdABI
from spirula.backends.llvm.amdgpu.chips import Chip
from spirula.backends.llvm.amdgpu.lanes import lane_id
from spirula.backends.llvm.gpu import AXES
from spirula.backends.llvm.writer import Writer
from spirula.ir import op
from spirula.spirv.tables.enums import BuiltIn, StorageClass

CODE_OBJECT_VERSION = 5
# The most work-items in a group of a kernel that fixes none, as in ROCm's OpenCL.
OPEN_GROUP_SIZE = 256

# The offset and type of each hidden argument's x.
_HIDDEN = {
    "block_count": (0, ir.i32),
    "group_size": (12, ir.i16),
    "remainder": (18, ir.i16),
    "global_offset": (40, ir.i64),
    "grid_dims": (64, ir.i16),
}
_BUFFER_POINTER = ir.Pointer(StorageClass.StorageBuffer)
_CONSTANT_POINTER = ir.Pointer(StorageClass.UniformConstant)


def _hidden(writer: Writer, name: str, axis: int, result: ir.Type = ir.i32) -> ir.Value:
    offset, type = _HIDDEN[name]
    start = writer.call("llvm.amdgcn.implicitarg.ptr", writer.type(_CONSTANT_POINTER))
    operands = (
        writer.value(_CONSTANT_POINTER, start),
        ir.constant(ir.i32, offset + axis * type.size),
    )
    address = writer.apply(op.PtrAdd, _CONSTANT_POINTER, *operands, immediates=(1,))
    value = writer.value(type, memory.load(writer, type, address, type.size, ir.INVARIANT))
    return writer.apply(op.UConvert, result, value)


class HsaABI(AmdABI):
    """`ragged` is whether a launch may end in smaller groups."""

    triple = "amdgcn-amd-amdhsa"
    kernel_convention = "protected amdgpu_kernel"
    bytes_argument = StorageClass.UniformConstant, "byref"

    def __init__(
        self, chip: Chip, layout: str, group: tuple[int, int, int] | None, flush: bool, ragged: bool
    ) -> None:
        super().__init__(chip, layout, group, flush)
        self.ragged = ragged
        self.rules[op.BuiltIn] = self.builtin

    def parameters(self, writer: Writer, function: ir.Function) -> list[str]:
        """A shader's buffer arrives as an address and a size, from which it makes a descriptor."""
        if not function.entry:
            return super().parameters(writer, function)
        addresses = {
            parameter: ir.Parameter(ir.global_pointer)
            for parameter in function.parameters
            if parameter.type is _BUFFER_POINTER
        }
        declared = [self.argument(writer, addresses.get(p, p)) for p in function.parameters]
        for pointer, address in addresses.items():
            descriptor = self.buffers.describe(writer, address, pointer.decorations["buffer"])
            writer.names[pointer] = self.buffers.bind(writer, pointer, descriptor)
        return declared

    def attributes(self, writer: Writer, function: ir.Function) -> str:
        words = [super().attributes(writer, function)]
        if function.entry:
            group = function.entry.group or self.group
            least, most = (math.prod(group),) * 2 if group else (1, OPEN_GROUP_SIZE)
            whole = str(bool(group) or not self.ragged).lower()
            words.append(f'"amdgpu-flat-work-group-size"="{least},{most}"')
            words.append(f'"uniform-work-group-size"="{whole}"')
            if group:
                shape = writer.node("!{{i32 {}, i32 {}, i32 {}}}".format(*group))
                words.append(f"!reqd_work_group_size {shape}")
        return " ".join(words)

    def finish(self, writer: Writer) -> None:
        flag = writer.node(
            f'!{{i32 1, !"amdhsa_code_object_version", i32 {CODE_OBJECT_VERSION}00}}'
        )
        writer.definitions.append(f"!llvm.module.flags = !{{{flag}}}")

    def builtin(self, writer: Writer, it: ir.Instruction) -> str | None:
        kind, axis = it.immediates
        match kind:
            case BuiltIn.LocalInvocationId:
                return writer.call(f"llvm.amdgcn.workitem.id.{AXES[axis]}", "i32")
            case BuiltIn.WorkgroupId:
                return writer.call(f"llvm.amdgcn.workgroup.id.{AXES[axis]}", "i32")
            case BuiltIn.SubgroupLocalInvocationId:
                return lane_id(writer, self.chip.wave)
            case BuiltIn.WorkDim:
                return writer.name(_hidden(writer, "grid_dims", 0))
            case BuiltIn.GlobalOffset:
                return writer.name(_hidden(writer, "global_offset", axis, it.type))
            case BuiltIn.WorkgroupSize | BuiltIn.NumWorkgroups | BuiltIn.GlobalSize:
                return writer.name(self.extent(writer, kind, axis))
            case BuiltIn.EnqueuedWorkgroupSize:
                return writer.name(_hidden(writer, "group_size", axis))
        return self.unknown(writer, it)

    def extent(self, writer: Writer, kind: int, axis: int) -> ir.Value:
        apply = writer.apply
        count, size = _hidden(writer, "block_count", axis), _hidden(writer, "group_size", axis)
        rest = _hidden(writer, "remainder", axis) if self.ragged else ir.zero(ir.i32)
        if kind == BuiltIn.GlobalSize:
            return apply(op.IAdd, ir.i32, apply(op.IMul, ir.i32, count, size), rest)
        if kind == BuiltIn.NumWorkgroups:
            return apply(
                op.IAdd, ir.i32, count, apply(ir.cl.u_min, ir.i32, rest, ir.constant(ir.i32, 1))
            )
        if not self.ragged:
            return size
        group = apply(op.BuiltIn, ir.i32, immediates=(BuiltIn.WorkgroupId, axis))
        return apply(op.Select, ir.i32, apply(op.ULessThan, ir.boolean, group, count), size, rest)
