"""Buffer descriptors: four words that give a buffer's address and size.

The hardware checks each access through one against the size: a load outside gives 0, and a store
does nothing. A pointer into `StorageBuffer` is LLVM's pair of a descriptor and a 32-bit offset.
"""

from __future__ import annotations

from spirula import ir
from spirula.backends.llvm import memory
from spirula.backends.llvm.amdgpu.chips import Chip
from spirula.backends.llvm.writer import Writer
from spirula.ir import op
from spirula.ir.amd import BUFFER_POINTER

DESCRIPTOR = ir.Vector(ir.i32, 4)

_SCALAR_LOAD_BYTES = (4, 8, 12, 16, 32, 64)


class Buffers:
    """The rules for one module, and the descriptor of each pointer to a buffer's start."""

    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self.descriptors: dict[ir.Value, ir.Value] = {}
        self.rules = {
            BUFFER_POINTER: lambda writer, it: self.bind(writer, it, it.operands[0]),
            op.Load: self.load,
        }

    def describe(self, writer: Writer, address: ir.Value, nbytes: ir.Value) -> ir.Value:
        """An address has 48 bits, so the stride above it is 0, which means a raw buffer."""
        words = (
            writer.apply(op.Bitcast, ir.Vector(ir.i32, 2), address),
            writer.apply(op.UConvert, ir.i32, nbytes),
            ir.constant(ir.i32, self.chip.raw_buffer_flags),
        )
        return writer.apply(op.CompositeConstruct, DESCRIPTOR, *words)

    def bind(self, writer: Writer, pointer: ir.Value, descriptor: ir.Value) -> str:
        """Writes the value of a pointer to the start of a buffer."""
        self.descriptors[pointer] = descriptor
        bits = writer.emit(f"bitcast {writer.typed(descriptor)} to i128")
        resource = writer.emit(f"inttoptr i128 {bits} to ptr addrspace(8)")
        return writer.emit(
            f"addrspacecast ptr addrspace(8) {resource} to {writer.type(pointer.type)}"
        )

    def load(self, writer: Writer, it: ir.Instruction) -> str | None:
        """Words that nothing writes come through the scalar cache.

        LLVM turns that into a vector load where the offset differs between lanes.
        """
        steps, root, scalar = [], it.operands[0], it.type.scalar
        while isinstance(root, ir.Instruction) and root.opcode == op.PtrAdd:
            steps.append(root)
            root = root.operands[0]
        size = scalar.size * it.type.lanes
        is_words = (
            isinstance(scalar, ir.Number) and size in _SCALAR_LOAD_BYTES and it.immediates[0] >= 4
        )
        if not (is_words and it.flags & ir.INVARIANT and root in self.descriptors):
            return memory.RULES[op.Load](writer, it)
        offset = zero = ir.zero(ir.i32)
        for step in reversed(steps):
            index = writer.apply(op.SConvert, ir.i32, step.operands[1])
            scaled = writer.apply(op.IMul, ir.i32, index, ir.constant(ir.i32, step.immediates[0]))
            offset = writer.apply(op.IAdd, ir.i32, offset, scaled)
        words = ir.Vector(ir.i32, size // 4) if size > 4 else ir.i32
        loaded = writer.intrinsic(
            "amdgcn.s.buffer.load", words, self.descriptors[root], offset, zero
        )
        return writer.name(writer.apply(op.Bitcast, it.type, writer.value(words, loaded)))
