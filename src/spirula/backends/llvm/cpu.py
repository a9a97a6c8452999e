"""The CPU's conventions for the LLVM writer, and the description of a processor."""

from __future__ import annotations

from functools import cache

from llvmlite import binding as llvm

from spirula import ir
from spirula.backends.llvm import memory, toolchain
from spirula.backends.llvm.abi import ABI, Rule
from spirula.backends.llvm.spelling import is_internal
from spirula.backends.llvm.writer import Writer
from spirula.ir import op, simd

# Where hardware gathers beat separate loads. Intel's earlier cores were slowed by a microcode fix.
_FAST_GATHERS = (
    "sapphirerapids", "emeraldrapids", "graniterapids", "alderlake", "raptorlake", "meteorlake",
    "arrowlake", "lunarlake", "pantherlake",
)  # fmt: skip


@cache
def host() -> simd.Machine:
    features = llvm.get_host_cpu_features().flatten()
    return describe(llvm.get_process_triple(), llvm.get_host_cpu_name(), features)


def describe(triple: str, cpu: str, features: str) -> simd.Machine:
    """`features` is a list such as "+avx2,+fma", and must name all that the vectoriser may use."""
    present = {feature[1:] for feature in features.split(",") if feature.startswith("+")}
    if not triple.startswith("x86_64"):
        return simd.Machine(triple, cpu, features, 16, 32, wide_conversions=True)
    if "avx2" not in present:
        return simd.Machine(triple, cpu, features, 16, 16)
    # The vectoriser decides where to gather, so LLVM must not take gathers apart again.
    features += ",+fast-gather,-prefer-no-gather"
    narrow = simd.Machine(triple, cpu, features, 32, 16, masked_sizes=(4, 8), gathers=True)
    narrow = narrow._replace(fast_gathers=cpu.startswith(_FAST_GATHERS))
    if not present.issuperset(("avx512f", "avx512bw", "avx512dq", "avx512vl")):
        return narrow
    return narrow._replace(
        features=features + ",-prefer-256-bit",
        vector_bytes=64,
        registers=32,
        mask_registers=True,
        masked_sizes=(1, 2, 4, 8),
        wide_conversions=True,
    )


def generator(machine: simd.Machine, level: int = 2) -> toolchain.Machine:
    return toolchain.Machine(machine.triple, machine.cpu, machine.features, level, "pic", "small")


def _masked(writer: Writer, it: ir.Instruction) -> str:
    pointer, *rest = it.operands
    data = rest[0].type if it.opcode == simd.MaskedStore else it.type
    word = {simd.MaskedLoad: "load", simd.MaskedStore: "store", simd.Gather: "gather"}[it.opcode]
    callee = f"llvm.masked.{word}.{writer.suffix(data)}.{writer.suffix(pointer.type)}"
    address = writer.type(pointer.type), f"align {it.immediates[0]} {writer.name(pointer)}"
    if it.opcode == simd.MaskedStore:
        return writer.call(callee, "void", writer.pair(rest[0]), address, writer.pair(rest[1]))
    inactive = writer.type(data), "zeroinitializer"
    return writer.call(callee, writer.type(data), address, writer.pair(rest[0]), inactive)


def _estimate_rsqrt(writer: Writer, it: ir.Instruction) -> str:
    type, (value,) = writer.type(it.type), it.operands
    unmasked = (type, "zeroinitializer"), ("i16", "-1")
    return writer.call("llvm.x86.avx512.rsqrt14.ps.512", type, writer.pair(value), *unmasked)


def _unaligned(writer: Writer, it: ir.Instruction) -> str | None:
    """A kernel may claim that a `float8*` is aligned to 32 bytes, which NumPy's arrays are not."""
    it.immediates = (1,) * len(it.immediates)
    return memory.RULES[it.opcode](writer, it)


_RULES: dict[int, Rule] = {
    **dict.fromkeys((op.Load, op.Store, op.FillMemory, op.CopyMemorySized), _unaligned),
    **dict.fromkeys((simd.MaskedLoad, simd.MaskedStore, simd.Gather), _masked),
    simd.EstimateRsqrt: _estimate_rsqrt,
}


class CPU(ABI):
    """One flat memory, and C's calling convention."""

    name = "cpu"
    rules = _RULES

    def __init__(self, machine: simd.Machine) -> None:
        self.triple = machine.triple
        self.layout = toolchain.data_layout(generator(machine))

    def symbol(self, symbol: ir.Symbol) -> str:
        # A user's function must not be taken for the C library's, such as `memset`.
        return f"own.{symbol.name}" if is_internal(symbol) else symbol.name
