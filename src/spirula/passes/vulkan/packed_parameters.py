"""Makes an entry point's parameters 32 and 64-bit scalars, at offsets in the argument struct.

Any other parameter is rebuilt from the 32-bit words that cover it, so a device needs no 8 or 16-bit
push constants, and no layout rule applies to a struct that is passed by value.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir.interface import Interface
from spirula.ir.rewrite import substitute
from spirula.passes import bits
from spirula.passes.vulkan.accesses import part_offsets


def unpack_parameters(function: ir.Function, interface: Interface) -> None:
    builder = ir.Builder(ir.Block())
    fields: dict[int, ir.Parameter] = {}

    def word(offset: int, name: str) -> ir.Value:
        start = offset & -4
        return fields.get(start) or fields.setdefault(start, ir.Parameter(ir.i32, name))

    def read(type: ir.Type, offset: int, name: str) -> ir.Value:
        if not type.size:
            return ir.undefined(type)
        if starts := part_offsets(type):
            parts = [read(type.member(n), offset + start, name) for n, start in enumerate(starts)]
            return builder.construct(type, parts)
        if offset % 4 + type.size <= 4:
            shift = ir.constant(ir.i32, offset % 4 * 8)
            return bits.read_field(builder, word(offset, name), shift, type)
        piece = ir.i8 if offset % 4 else ir.i32
        pieces = [read(piece, offset + start, name) for start in range(0, type.size, piece.size)]
        return bits.join(builder, pieces, type)

    rebuilt: dict[ir.Value, ir.Value] = {}
    for parameter, argument in zip(function.parameters, interface.arguments, strict=True):
        if isinstance(parameter.type, ir.Number | ir.Pointer) and parameter.type.size >= 4:
            fields[argument.offset] = parameter
        else:
            rebuilt[parameter] = read(parameter.type, argument.offset, parameter.name)
    for offset, field in fields.items():
        field.decorations["offset"] = offset
    function.parameters = [fields[offset] for offset in sorted(fields)]
    substitute(function.blocks, rebuilt)
    function.body.instructions[:0] = builder.block.instructions
