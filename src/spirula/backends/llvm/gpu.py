"""What the PTX and AMDGPU conventions share."""

from __future__ import annotations

import re

from spirula import ir
from spirula.backends.llvm import memory
from spirula.backends.llvm.abi import ABI
from spirula.backends.llvm.spelling import is_internal
from spirula.backends.llvm.writer import Writer
from spirula.ir import op
from spirula.spirv.tables.enums import Scope, StorageClass

AXES = "xyz"


def plain_symbol(name: str) -> str:
    """A name that every assembler and loader takes. One that is already plain does not change."""
    text = re.sub(r"[^A-Za-z0-9_]|\A[0-9]", lambda found: f"_u{ord(found[0]):x}_", name)
    return text if text.strip("_") else f"{text}_u_"


def is_dynamic(variable: ir.Global) -> bool:
    """Whether this is shared memory whose size the launch gives."""
    return variable.type.space == StorageClass.Workgroup and not variable.stored.size


class GpuABI(ABI):
    """Kernels take each argument at its natural alignment, as `arguments.describe` lays them out.

    `group` is the launch's, for kernels that fix none.
    """

    kernel_convention = ""
    # How a kernel takes an argument as bytes in memory: its pointer's space, and the attribute.
    bytes_argument = (StorageClass.Generic, "byval")

    def __init__(self, layout: str, group: tuple[int, int, int] | None) -> None:
        self.layout = layout
        self.group = group

    def symbol(self, symbol: ir.Symbol) -> str:
        # The suffix keeps LLVM from taking a helper for the C library's function of that name.
        return plain_symbol(symbol.name) + ("_" if is_internal(symbol) else "")

    def convention(self, function: ir.Function) -> str:
        return self.kernel_convention if function.entry else ""

    def parameters(self, writer: Writer, function: ir.Function) -> list[str]:
        if not function.entry:
            return super().parameters(writer, function)
        return [self.argument(writer, parameter) for parameter in function.parameters]

    def argument(self, writer: Writer, parameter: ir.Parameter) -> str:
        type = parameter.type
        if isinstance(type, ir.Pointer):
            alignment = parameter.decorations.get("alignment")
            return writer.parameter(parameter, f"align {alignment}" if alignment else "")
        if isinstance(type, ir.Number):
            return writer.parameter(parameter)
        space, attribute = self.bytes_argument
        home = ir.Parameter(ir.Pointer(space))
        declared = writer.parameter(home, f"{attribute}([{type.size} x i8]) align {type.alignment}")
        writer.names[parameter] = memory.load(writer, type, home, type.alignment)
        return declared

    def storage(self, writer: Writer, variable: ir.Global) -> str | None:
        if not is_dynamic(variable):
            return None
        space = self.spaces[StorageClass.Workgroup]
        return f"external addrspace({space}) global [0 x i8], align {variable.alignment}"

    def is_in_space(self, writer: Writer, pointer: ir.Value, space: int) -> str:
        """The name of a bool: whether a generic pointer points into the `StorageClass`."""
        raise NotImplementedError


def checked_cast(writer: Writer, it: ir.Instruction) -> str:
    """`GenericCastToPtrExplicit`, which gives null for a pointer into another space."""
    assert isinstance(writer.abi, GpuABI) and isinstance(it.type, ir.Pointer)
    (pointer,) = it.operands
    fits = writer.value(ir.boolean, writer.abi.is_in_space(writer, pointer, it.type.space))
    narrowed = writer.apply(op.GenericCastToPtr, it.type, pointer)
    return writer.name(writer.apply(op.Select, it.type, fits, narrowed, ir.zero(it.type)))


def is_subgroup(scope: ir.Value) -> bool:
    return isinstance(scope, ir.Constant) and scope.bits == Scope.Subgroup


def is_beyond_group(scope: ir.Value) -> bool:
    narrow = (Scope.Workgroup, Scope.Subgroup, Scope.Invocation)
    return not (isinstance(scope, ir.Constant) and scope.bits in narrow)
