"""Descriptor heaps, in which a shader works out the addresses of descriptors by itself."""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite
from spirula.passes.access import root
from spirula.passes.graphics.images import descriptor_bytes
from spirula.passes.type_mapping import TypeMapping
from spirula.spirv.tables.enums import BuiltIn, Decoration

_REGISTERS = {
    (BuiltIn.ResourceHeapEXT,): "resource_heap",
    (BuiltIn.SamplerHeapEXT,): "sampler_heap",
}


def heap_register(value: ir.Value) -> str | None:
    """The user register that points to a heap's variable."""
    builtin = value.decorations.get(Decoration.BuiltIn) if isinstance(value, ir.Global) else None
    return _REGISTERS.get(builtin or (-1,))


class _Sizes(TypeMapping):
    def new_constant(self, value: ir.Value) -> ir.Value:
        if isinstance(value, ir.Expression) and value.operation == op.ConstantSizeOfEXT:
            return ir.constant(value.type, descriptor_bytes(value.operands[0].type))
        return value


def address_heaps(module: ir.Module) -> None:
    """Afterwards a pointer into a heap is its variable plus offsets, and descriptors have sizes."""
    if not any(map(heap_register, module.globals)):
        return
    _Sizes().apply(module)

    def untype(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        pointer, *indices = old.operands
        return pointer if heap_register(root(pointer)) and not indices else old

    rewrite(module, dict.fromkeys((op.Bitcast, op.AccessChain), untype))
