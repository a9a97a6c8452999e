"""Turns a kernel's buffer parameters back into the descriptors that its source declared.

It is for LLVM modules that were written for Vulkan, whose hosts bind buffers by set and binding.
Each becomes a global with those decorations, which `tables` then tells from device addresses.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir.rewrite import substitute
from spirula.spirv.tables.enums import Decoration


def bind_buffers(module: ir.Module) -> None:
    """Does nothing unless every pointer parameter has a binding.

    Leaves each entry point's descriptors in the module's note "resources".
    """
    kernels = [function for function, _ in module.entries()]
    pointers = [p for f in kernels for p in f.parameters if isinstance(p.type, ir.Pointer)]
    if not pointers or any(Decoration.Binding not in found.decorations for found in pointers):
        return
    module.notes["resources"] = {}
    for function in kernels:
        buffers = {p: _buffer(p) for p in function.parameters if p in pointers}
        function.parameters = [found for found in function.parameters if found not in buffers]
        for parameter in function.parameters:
            if "push_offset" in parameter.decorations:
                parameter.decorations["offset"] = parameter.decorations["push_offset"]
        substitute(function.blocks, dict(buffers.items()))
        module.globals += buffers.values()
        module.notes["resources"][function.name] = [*map(_resource, buffers.values())]


def _buffer(parameter: ir.Parameter) -> ir.Global:
    notes = parameter.decorations
    assert isinstance(parameter.type, ir.Pointer)
    buffer = ir.Global(parameter.type, ir.Array(ir.i8, notes.get("uniform")), parameter.name)
    buffer.decorations = dict(notes)
    if notes.get("access") == "read" and "uniform" not in notes:
        buffer.decorations[Decoration.NonWritable] = ()
    return buffer


def _resource(buffer: ir.Global) -> dict[str, object]:
    return {
        "name": buffer.name,
        "set": buffer.decorations[Decoration.DescriptorSet][0],
        "binding": buffer.decorations[Decoration.Binding][0],
        "kind": "uniform_buffer" if "uniform" in buffer.decorations else "storage_buffer",
    }
