"""OpenCL C's image functions."""

from __future__ import annotations

from spirula import ir
from spirula.frontends.llvm import bits, handles
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.frontends.llvm.types import SAMPLER
from spirula.ir import op
from spirula.spirv.tables.enums import Dim, ImageOperands

family = Family()

_EXTENSIONS = {"i": ImageOperands.SignExtend, "ui": ImageOperands.ZeroExtend}
_AXES = {"width": 0, "height": 1, "depth": 2, "array_size": -1}
# Each query, and the value in OpenCL C of SPIR-V's enumerant 0: `CLK_R` and `CLK_SNORM_INT8`.
_QUERIES = {
    "channel_order": (op.ImageQueryOrder, 0x10B0),
    "channel_data_type": (op.ImageQueryFormat, 0x10D0),
    "num_mip_levels": (op.ImageQueryLevels, 0),
    "num_samples": (op.ImageQuerySamples, 0),
}


def _image(call: Call) -> tuple[ir.Value, ir.Image]:
    image = call.handle(0)
    if not isinstance(image.type, ir.Image):
        raise ValueError(image.type)
    return image, image.type


def _mask(call: Call, operands: int = 0) -> tuple[int, ...]:
    mask = operands | _EXTENSIONS.get(call.words[0], 0)
    return (mask,) if mask else ()


@family(r"__translate_sampler_initializer")
def _literal_sampler(call: Call) -> ir.Value:
    call.literal(0)
    return handles.constant_handle(call.arguments[0], call.gives_handle(SAMPLER))


@family(r"read_image(f|h|i|ui)")
def _read(call: Call) -> ir.Value:
    image, type = _image(call)
    if call.arguments[1].type is not SAMPLER and "ocl_sampler" not in call.mangled:
        _, coordinate, *extra = call.arguments
        kind = ImageOperands.Sample if type.multisampled else ImageOperands.Lod
        mask = _mask(call, kind * len(extra))
        return call.emit(op.ImageRead, image, coordinate, *extra, immediates=mask)
    _, _, coordinate, *extra = call.arguments
    sampled_type = ir.Opaque(op.TypeSampledImage, type)
    sampled = call.emit(op.SampledImage, image, call.handle(1, SAMPLER), type=sampled_type)
    mask = _mask(call, ImageOperands.Grad if len(extra) == 2 else ImageOperands.Lod)
    operands = sampled, coordinate, *(extra or [ir.zero(ir.f32)])
    texels = ir.Vector(call.result.scalar, 4)
    texel = call.emit(op.ImageSampleExplicitLod, *operands, immediates=mask, type=texels)
    return texel if texels is call.result else call.builder.extract(texel, 0)


@family(r"write_image(f|h|i|ui)")
def _write(call: Call) -> ir.Value:
    (image, _), (_, coordinate, *level, texel) = _image(call), call.arguments
    mask = _mask(call, ImageOperands.Lod * len(level))
    return call.emit(op.ImageWrite, image, coordinate, texel, *level, immediates=mask)


@family(r"get_image_(width|height|depth|array_size|dim)")
def _size(call: Call) -> ir.Value:
    builder, (image, type) = call.builder, _image(call)
    count = {Dim.Dim2D: 2, Dim.Dim3D: 3}.get(type.dim, 1) + type.arrayed
    sizes_type = ir.Vector(ir.i32, count) if count > 1 else ir.i32
    if type.dim == Dim.Buffer or type.multisampled:
        query = call.emit(op.ImageQuerySize, image, type=sizes_type)
    else:
        query = call.emit(op.ImageQuerySizeLod, image, ir.zero(ir.i32), type=sizes_type)
    sizes = bits.lanes_of(builder, query)
    if call.words[0] == "dim":
        return bits.from_lanes(builder, [*sizes, ir.zero(ir.i32)][: call.result.lanes])
    return builder.resize(sizes[_AXES[call.words[0]]], call.result, signed=False)


@family(r"get_image_(\w+)", _QUERIES)
def _query(call: Call) -> ir.Value:
    opcode, first = _QUERIES[call.words[0]]
    return call.builder.binary(op.IAdd, call.emit(opcode, _image(call)[0]), first)
