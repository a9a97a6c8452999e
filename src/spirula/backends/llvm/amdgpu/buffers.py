"""Buffer descriptors: four words that give a buffer's address and size.

The hardware checks each access through one against the size: a load outside gives 0, and a store
does nothing. A pointer into `StorageBuffer` is LLVM's pair of a descriptor and a 32-bit offset.
"""

from __future__ import annotations

from spirula import ir
from spirula.backends.llvm import memory
from spirula.backends.llvm.abi import Rule
from spirula.backends.llvm.amdgpu.chips import Chip
from spirula.backends.llvm.writer import Writer
from spirula.ir import op
from spirula.ir.effects import PURE, define

DESCRIPTOR = ir.Vector(ir.i32, 4)

# The descriptor of a global pointer and a size in bytes.
DESCRIBE_BUFFER = define("buffer.describe", PURE)
# The `StorageBuffer` pointer to the start of a descriptor's buffer.
BUFFER_POINTER = define("buffer.pointer", PURE)

_SCALAR_LOAD_BYTES = (4, 8, 12, 16, 32, 64)


def _pointer(writer: Writer, it: ir.Instruction) -> str:
    bits = writer.emit(f"bitcast {writer.typed(it.operands[0])} to i128")
    resource = writer.emit(f"inttoptr i128 {bits} to ptr addrspace(8)")
    return writer.emit(f"addrspacecast ptr addrspace(8) {resource} to {writer.type(it.type)}")


def _load(writer: Writer, it: ir.Instruction) -> str | None:
    """Words that nothing writes come through the scalar cache.

    LLVM turns that into a vector load where the offset differs between lanes.
    """
    steps, root, scalar = [], it.operands[0], it.type.scalar
    while isinstance(root, ir.Instruction) and root.opcode == op.PtrAdd:
        steps.append(root)
        root = root.operands[0]
    if not (
        isinstance(root, ir.Instruction)
        and root.opcode == BUFFER_POINTER
        and it.flags & ir.INVARIANT
        and isinstance(scalar, ir.Number)
        and (size := scalar.size * it.type.lanes) in _SCALAR_LOAD_BYTES
        and it.immediates[0] >= 4
    ):
        return memory.RULES[op.Load](writer, it)
    offset = ir.zero(ir.i32)
    for step in reversed(steps):
        index = writer.apply(op.SConvert, ir.i32, step.operands[1])
        scaled = writer.apply(op.IMul, ir.i32, index, ir.constant(ir.i32, step.immediates[0]))
        offset = writer.apply(op.IAdd, ir.i32, offset, scaled)
    words = ir.Vector(ir.i32, size // 4) if size > 4 else ir.i32
    loaded = writer.intrinsic(
        "amdgcn.s.buffer.load", words, root.operands[0], offset, ir.zero(ir.i32)
    )
    return writer.name(writer.apply(op.Bitcast, it.type, writer.value(words, loaded)))


def rules(chip: Chip) -> dict[int, Rule]:
    def describe(writer: Writer, it: ir.Instruction) -> str:
        (pointer, nbytes), apply = it.operands, writer.apply
        address = apply(op.Bitcast, ir.Vector(ir.i32, 2), pointer)
        # Addresses have 48 bits, so the stride above them is 0, which means a raw buffer.
        words = (
            address,
            apply(op.UConvert, ir.i32, nbytes),
            ir.constant(ir.i32, chip.raw_buffer_flags),
        )
        return writer.name(apply(op.CompositeConstruct, DESCRIPTOR, *words))

    return {DESCRIBE_BUFFER: describe, BUFFER_POINTER: _pointer, op.Load: _load}
