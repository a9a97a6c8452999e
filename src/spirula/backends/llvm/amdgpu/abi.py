"""What all of AMD's hardware stages share: address spaces, barriers, atomics and float modes."""

from __future__ import annotations

import math

from spirula import ir
from spirula.backends.llvm import data, memory
from spirula.backends.llvm.abi import Rule
from spirula.backends.llvm.amdgpu import lanes
from spirula.backends.llvm.amdgpu.buffers import Buffers
from spirula.backends.llvm.amdgpu.chips import Chip
from spirula.backends.llvm.gpu import GpuABI, checked_cast, is_subgroup
from spirula.backends.llvm.writer import Writer
from spirula.ir import amd, cl, op
from spirula.spirv.tables.enums import MemorySemantics, Scope, StorageClass

APPROXIMATIONS = {
    cl.native_exp2: "exp2",
    cl.native_log2: "log",
    cl.native_rsqrt: "rsq",
    cl.native_recip: "rcp",
    cl.native_sqrt: "sqrt",
    cl.native_sin: "sin",
    cl.native_cos: "cos",
}
_GLOBAL_MEMORY = (
    MemorySemantics.CrossWorkgroupMemory
    | MemorySemantics.UniformMemory
    | MemorySemantics.ImageMemory
)


def _approximation(writer: Writer, it: ir.Instruction) -> str:
    (value,) = it.operands
    if it.opcode in (cl.native_sin, cl.native_cos):  # The hardware's angles are in turns.
        value = writer.apply(op.FMul, it.type, value, ir.constant(it.type, 1 / math.tau))
    return writer.intrinsic(f"amdgcn.{APPROXIMATIONS[it.opcode]}", it.type, value)


def _intrinsic(writer: Writer, it: ir.Instruction) -> str | None:
    """With no declaration, LLVM works out the overload, and rejects a name that it lacks."""
    listed = ", ".join(
        f"{writer.type(v.type)} poison" if isinstance(v, ir.Undefined) else writer.typed(v)
        for v in it.operands
    )
    text = f"call {writer.type(it.type)} @llvm.amdgcn.{it.immediates[0]}({listed})"
    if it.type is ir.void:
        writer.do(text)
        return None
    return writer.emit(text)


def _scale(writer: Writer, it: ir.Instruction) -> str:
    value, exponent = it.operands
    callee = f"llvm.ldexp.{writer.suffix(it.type)}.{writer.suffix(exponent.type)}"
    return writer.call(callee, writer.type(it.type), writer.pair(value), writer.pair(exponent))


def _barrier(writer: Writer, it: ir.Instruction) -> None:
    execution, scope, semantics = it.operands
    bits = semantics.bits if isinstance(semantics, ir.Constant) else -1
    # A fence for LDS alone need not wait for global stores, nor invalidate a cache.
    only_lds = (
        ""
        if bits & _GLOBAL_MEMORY
        else ", !mmra " + writer.node('!{!"amdgpu-synchronize-as", !"local"}')
    )
    if bits:
        memory.fence(writer, scope, "release" + only_lds)
    writer.call(f"llvm.amdgcn.{'wave' if is_subgroup(execution) else 's'}.barrier", "void")
    if bits:
        memory.fence(writer, scope, "acquire" + only_lds)


def _atomic_update(writer: Writer, it: ir.Instruction) -> str:
    """Without a promise that the memory is the device's own, LLVM writes compare-and-swap loops."""
    promises = ["no.fine.grained.memory", "no.remote.memory"]
    if it.type is ir.f32:
        promises.append("ignore.denormal.mode")
    nothing = writer.node("!{}")
    return memory.atomic_update(writer, it, "".join(f", !amdgpu.{p} {nothing}" for p in promises))


class AmdABI(GpuABI):
    """A subclass adds an entry point's convention and arguments, and the rule for `BuiltIn`.

    Pointers into `StorageBuffer` go through a buffer descriptor (see `buffers`). `flush` is whether
    float32 subnormals become zero.
    """

    spaces = {
        StorageClass.CrossWorkgroup: 1,
        StorageClass.Workgroup: 3,
        StorageClass.UniformConstant: 4,
        StorageClass.Function: 5,
        StorageClass.Private: 5,
        StorageClass.StorageBuffer: 7,
    }
    scopes = {
        Scope.Device: "agent",
        Scope.QueueFamily: "agent",
        Scope.Workgroup: "workgroup",
        Scope.Subgroup: "wavefront",
        Scope.Invocation: "singlethread",
    }

    def __init__(
        self, chip: Chip, layout: str, group: tuple[int, int, int] | None, flush: bool = False
    ) -> None:
        super().__init__(layout, group)
        self.chip = chip
        self.name = chip.name
        self.flush = flush
        self.buffers = Buffers(chip)
        self.rules: dict[int, Rule] = {
            op.ControlBarrier: _barrier,
            op.GenericCastToPtrExplicit: checked_cast,
            **dict.fromkeys(memory.UPDATES, _atomic_update),
            **dict.fromkeys(APPROXIMATIONS, _approximation),
            **dict.fromkeys((amd.VALUE, amd.FETCH, amd.EFFECT), _intrinsic),
            cl.ldexp: _scale,
            **lanes.rules(chip),
            **self.buffers.rules,
        }

    def attributes(self, writer: Writer, function: ir.Function) -> str:
        chip = self.chip
        text = f'convergent nounwind "target-cpu"="{chip.name}" "target-features"="{chip.features}"'
        return text + (
            ' "denormal-fp-math-f32"="preserve-sign,preserve-sign"' if self.flush else ""
        )

    def storage(self, writer: Writer, variable: ir.Global) -> str | None:
        stored = variable.stored
        if (
            variable.constant
            and isinstance(stored, ir.Array)
            and isinstance(stored.element, ir.Pointer)
        ):
            # LLVM crashes as it makes an internal table of addresses relative.
            return "protected " + data.storage(writer, variable).removeprefix("internal ")
        return super().storage(writer, variable)

    def is_in_space(self, writer: Writer, pointer: ir.Value, space: int) -> str:
        shared, private = (
            writer.call(f"llvm.amdgcn.is.{name}", "i1", writer.pair(pointer))
            for name in ("shared", "private")
        )
        if space == StorageClass.CrossWorkgroup:
            return writer.emit(f"icmp eq i1 {shared}, {private}")  # It is never in both.
        return shared if space == StorageClass.Workgroup else private
