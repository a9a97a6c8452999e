"""Makes each multisampled image of a shader a 3-D image whose coordinates are (sample, x, y).

That is the layout of an array `[y, x, sample, channel]`. Arrays of multisampled images stay.
"""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.rewrite import rewrite
from spirula.passes.type_mapping import TypeMapping
from spirula.spirv.tables.enums import Dim, ImageOperands

_COORDINATES = ir.Vector(ir.i32, 3)
_OFFSETS = ImageOperands.ConstOffset | ImageOperands.Offset


def _has_samples(type: ir.Type) -> bool:
    return isinstance(type, ir.Image) and bool(type.multisampled) and not type.arrayed


class _Solid(TypeMapping):
    def new_type(self, type: ir.Type) -> ir.Type:
        if not isinstance(type, ir.Image) or not _has_samples(type):
            return type
        fields = (type.sampled, type.format, type.access, type.signed)
        return ir.Image(type.texel, Dim.Dim3D, type.depth, 0, 0, *fields)


def lower_multisampling(module: ir.Module) -> None:
    """Images must be values, as they are once descriptors have become parameters."""
    if any(_has_samples(p.type) for function, _ in module.entries() for p in function.parameters):
        accesses = (op.ImageRead, op.ImageFetch, op.ImageWrite, op.ImageTexelPointer)
        queries = (op.ImageQuerySize, op.ImageQuerySamples)
        rewrite(module, dict.fromkeys(accesses, _access) | dict.fromkeys(queries, _query))
        _Solid().apply(module)


def _access(builder: ir.Builder, access: ir.Instruction) -> ir.Value:
    image, position, *rest = access.operands
    if not _has_samples(image.type):
        return access
    mask = access.immediates[0] if access.immediates else 0
    is_pointer = access.opcode == op.ImageTexelPointer
    if mask & _OFFSETS or not (is_pointer or mask & ImageOperands.Sample):
        raise CompileError("a multisampled image needs a sample and no offset", access.location)
    texel = rest[: access.opcode == op.ImageWrite]
    parts = [rest[len(texel)], builder.extract(position, 0), builder.extract(position, 1)]
    position = builder.construct(_COORDINATES, [builder.resize(p, ir.i32, True) for p in parts])
    access.operands = (image, position, *([ir.zero(ir.i32)] if is_pointer else texel))
    access.immediates = ()
    return access


def _query(builder: ir.Builder, query: ir.Instruction) -> ir.Value:
    if not _has_samples(query.operands[0].type):
        return query
    sizes = builder.emit(op.ImageQuerySize, ir.Vector(query.type.scalar, 3), query.operands)
    if query.opcode == op.ImageQuerySamples:
        return builder.extract(sizes, 0)
    return builder.construct(query.type, [builder.extract(sizes, axis) for axis in (1, 2)])
