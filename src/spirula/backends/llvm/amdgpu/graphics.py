"""The hardware shaders of a graphics pipeline, with the conventions of Mesa's drivers.

The passes have put everything in the IR, so this only names registers and intrinsics.
"""

from __future__ import annotations

import math
from collections.abc import Mapping

from spirula import ir
from spirula.backends.llvm.amdgpu.abi import AmdABI
from spirula.backends.llvm.amdgpu.chips import Chip
from spirula.backends.llvm.amdgpu.lanes import lane_id
from spirula.backends.llvm.writer import Writer
from spirula.ir import op
from spirula.spirv.tables.enums import BuiltIn, StorageClass

_HANDLES = (op.TypeSampler, op.TypeSampledImage)


class GraphicsABI(AmdABI):
    """`kinds` has each function's HS, GS, PS or CS, and `flushing` those that flush subnormals.

    `address_high` is the high half of every 32-bit pointer.
    """

    triple = "amdgcn-mesa-mesa3d"
    spaces = {**AmdABI.spaces, StorageClass.PushConstant: 6}

    def __init__(
        self,
        chip: Chip,
        layout: str,
        kinds: Mapping[ir.Function, str],
        flushing: set[ir.Function],
        address_high: int,
    ) -> None:
        super().__init__(chip, layout, None)
        self.kinds = kinds
        self.flushing = flushing
        self.address_high = address_high
        self.rules[op.BuiltIn] = self.builtin

    def convention(self, function: ir.Function) -> str:
        return f"amdgpu_{self.kinds[function].lower()}"

    def parameters(self, writer: Writer, function: ir.Function) -> list[str]:
        return [
            writer.parameter(p, "inreg" * ("scalar" in p.decorations)) for p in function.parameters
        ]

    def attributes(self, writer: Writer, function: ir.Function) -> str:
        assert function.entry
        self.flush = function in self.flushing
        size = math.prod(function.entry.group or (self.chip.wave,))
        return (
            f'{super().attributes(writer, function)} "amdgpu-flat-work-group-size"="{size},{size}" '
            f'"amdgpu-32bit-address-high-bits"="{self.address_high:#x}"'
        )

    def opaque_type(self, writer: Writer, type: ir.Type) -> str:
        if isinstance(type, ir.Image) or (isinstance(type, ir.Opaque) and type.opcode in _HANDLES):
            return writer.type(ir.Pointer(StorageClass.PushConstant))
        return super().opaque_type(writer, type)

    def builtin(self, writer: Writer, it: ir.Instruction) -> str | None:
        if it.immediates[0] == BuiltIn.SubgroupLocalInvocationId:
            return lane_id(writer, self.chip.wave)
        return self.unknown(writer, it)
