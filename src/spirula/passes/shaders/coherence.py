"""Makes a shader's accesses to coherent buffers volatile, so that they pass a core's own cache.

Pointers must still be typed.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.spirv.tables.enums import Decoration, StorageClass

MARKS = (Decoration.Coherent, Decoration.Volatile)
_BUFFERS = (StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer)


def _is_marked(pointer: ir.Value) -> bool:
    """Whether the variable, or any block on the way into it, has a mark."""
    while True:
        block = pointer.type.pointee if isinstance(pointer.type, ir.Pointer) else None
        if isinstance(block, ir.Struct) and any(key in MARKS for _, key, _ in block.decorations):
            return True
        if not (isinstance(pointer, ir.Instruction) and pointer.opcode == op.AccessChain):
            break
        pointer = pointer.operands[0]
    if not isinstance(pointer, ir.Global):
        return False
    block = pointer.stored.element if isinstance(pointer.stored, ir.Array) else None
    notes = [key for _, key, _ in block.decorations] if isinstance(block, ir.Struct) else []
    return any(mark in pointer.decorations or mark in notes for mark in MARKS)


def mark_coherent_accesses(module: ir.Module) -> None:
    for function in module.definitions():
        for it in function.instructions():
            if it.opcode == op.Load or it.opcode == op.Store:
                pointer = it.operands[0]
                # Vulkan's memory model says on each access what the decorations say of a variable.
                marked = "memory_access" in (it.decorations or ()) or _is_marked(pointer)
                if (
                    marked
                    and isinstance(pointer.type, ir.Pointer)
                    and pointer.type.space in _BUFFERS
                ):
                    it.flags |= ir.VOLATILE
