"""Image operations as AMD's image and buffer instructions.

Multisampled images are taken to be stored without compression. A descriptor with several planes is
sampled plane by plane, and gives Vulkan's order with no conversion: Cr, Y, Cb, 1.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import cl, op
from spirula.ir.effects import ATOMICS, opcode_name
from spirula.ir.rewrite import Rule
from spirula.passes.graphics import cubes
from spirula.passes.graphics.hardware import (
    COHERENT_LOAD,
    COHERENT_STORE,
    TABLE,
    VEC2,
    VEC4,
    Shader,
    fetch,
    field,
    from_word,
    load_descriptor,
    perform,
    step,
    to_word,
    word_constant,
)
from spirula.spirv.grammar import enumerant_name
from spirula.spirv.tables.enums import Dim, ImageOperands

IMAGE_BYTES = 32
_SHORT_DESCRIPTOR_BYTES = 16  # Of a buffer or a sampler.

_1D, _2D, _3D = range(3)  # `Dim`'s first three, whose names are no identifiers.
_RANKS = {_1D: 1, _2D: 2, _3D: 3, Dim.Cube: 3, Dim.Buffer: 1, Dim.SubpassData: 2, Dim.Rect: 2}
# The image operands that have values, in order, with how many each has.
_OPERANDS = {
    ImageOperands.Bias: 1, ImageOperands.Lod: 1, ImageOperands.Grad: 2,
    ImageOperands.ConstOffset: 1, ImageOperands.Offset: 1, ImageOperands.ConstOffsets: 1,
    ImageOperands.Sample: 1, ImageOperands.MinLod: 1, ImageOperands.MakeTexelAvailable: 1,
    ImageOperands.MakeTexelVisible: 1, ImageOperands.Offsets: 1,
}  # fmt: skip
_SAMPLES = range(op.ImageSampleImplicitLod, op.ImageSampleProjDrefExplicitLod + 1)
_PROJECTING = range(op.ImageSampleProjImplicitLod, op.ImageSampleProjDrefExplicitLod + 1)
_COMPARING = (
    op.ImageSampleDrefImplicitLod, op.ImageSampleDrefExplicitLod, op.ImageDrefGather,
    op.ImageSampleProjDrefImplicitLod, op.ImageSampleProjDrefExplicitLod,
)  # fmt: skip
_GATHERS = (op.ImageGather, op.ImageDrefGather)
_ATOMICS = {
    op.AtomicExchange: "swap", op.AtomicStore: "swap", op.AtomicLoad: "or",
    op.AtomicCompareExchange: "cmpswap", op.AtomicIAdd: "add", op.AtomicISub: "sub",
    op.AtomicIIncrement: "add", op.AtomicIDecrement: "sub",
    op.AtomicSMin: "smin", op.AtomicUMin: "umin", op.AtomicSMax: "smax", op.AtomicUMax: "umax",
    op.AtomicAnd: "and", op.AtomicOr: "or", op.AtomicXor: "xor",
}  # fmt: skip
_EVERY_CHANNEL = 0xF


def innermost(type: ir.Type) -> ir.Type:
    while isinstance(type, ir.Array):
        type = type.element
    return type


def descriptor_bytes(type: ir.Type, planes: int = 1) -> int:
    is_combined = isinstance(type, ir.Opaque) and type.opcode == op.TypeSampledImage
    image = type.parameters[0] if isinstance(type, ir.Opaque) and is_combined else type
    if isinstance(image, ir.Image) and image.dim != Dim.Buffer:
        return IMAGE_BYTES * planes + _SHORT_DESCRIPTOR_BYTES * is_combined
    if isinstance(image, ir.Opaque) and image.opcode not in (op.TypeSampler, op.TypeBufferEXT):
        raise CompileError(f"a descriptor of {opcode_name(image.opcode)} is not supported")
    return _SHORT_DESCRIPTOR_BYTES


def _image_type(type: ir.Type) -> ir.Image:
    image = type.parameters[0] if isinstance(type, ir.Opaque) else type
    assert isinstance(image, ir.Image)
    if image.dim not in _RANKS or image.texel.size > 4:
        kind = enumerant_name("Dim", image.dim)
        raise CompileError(f"a {kind} image of {image.texel} is not supported")
    return image


def _dimension(image: ir.Image, sampling: bool) -> str:
    """As an intrinsic's name has it. Without a sampler, a cube is an array of its faces."""
    if image.dim == Dim.Cube:
        return "cube" if sampling else "2darray"
    return f"{_RANKS[image.dim]}d{'array' * image.arrayed}{'msaa' * image.multisampled}"


def _extras(it: ir.Instruction, fixed: int) -> dict[int, Sequence[ir.Value]]:
    """The image operands, which follow `fixed` others."""
    mask, rest = (it.immediates or (0,))[0], it.operands[fixed:]
    found: dict[int, Sequence[ir.Value]] = {}
    for bit, count in _OPERANDS.items():
        if mask & bit:
            found[bit], rest = rest[:count], rest[count:]
    if ImageOperands.ConstOffset in found:
        found[ImageOperands.Offset] = found[ImageOperands.ConstOffset]
    return found


def _floats(builder: ir.Builder, value: ir.Value) -> list[ir.Value]:
    lanes = value.type.lanes
    return [
        to_word(builder, builder.extract(value, k) if lanes > 1 else value, True)
        for k in range(lanes)
    ]


def _integers(builder: ir.Builder, value: ir.Value) -> list[ir.Value]:
    return [builder.bitcast(word, ir.i32) for word in _floats(builder, value)]


def _as_result(builder: ir.Builder, words: Sequence[ir.Value], type: ir.Type) -> ir.Value:
    parts = [from_word(builder, word, type.scalar) for word in words[: type.lanes]]
    return builder.construct(type, parts) if type.lanes > 1 else parts[0]


def _pack_offset(builder: ir.Builder, offset: ir.Value) -> ir.Value:
    """Six bits for each axis, a byte apart."""
    packed = word_constant(0)
    for axis, part in enumerate(_integers(builder, offset)):
        packed = builder.binary(
            op.BitwiseOr,
            packed,
            builder.binary(op.ShiftLeftLogical, field(builder, part, 0, 6), 8 * axis),
        )
    return packed


class Images:
    """`planes`, `declared` and `coherent` tell about the handles that `resources` makes."""

    def __init__(self, shader: Shader) -> None:
        self.shader = shader
        self.planes: dict[ir.Value, int] = {}
        self.declared: dict[ir.Value, ir.Type] = {}
        self.coherent: set[ir.Value] = set()
        self.texels: dict[ir.Value, tuple[ir.Value, ...]] = {}
        self.rules: dict[int, Rule] = {
            **dict.fromkeys((*_SAMPLES, *_GATHERS), self.sample),
            **dict.fromkeys((op.ImageFetch, op.ImageRead), self.read),
            **dict.fromkeys((op.ImageQuerySize, op.ImageQuerySizeLod), self.size),
            **dict.fromkeys(ATOMICS, self.atomic),
            op.ImageWrite: self.write,
            op.ImageTexelPointer: self.point_at,
            op.Image: lambda b, old: b.append(
                op.Bitcast, old.type, (self.addresses(b, old.operands[0])[0],)
            ),
            op.ImageQueryLod: self.level_of_detail,
            op.ImageQueryLevels: self.levels,
            op.ImageQuerySamples: self.samples,
        }

    def addresses(self, builder: ir.Builder, handle: ir.Value) -> tuple[ir.Value, ir.Value]:
        """Of the image's descriptor, and if the handle has a sampler, of that."""
        if isinstance(handle, ir.Instruction) and handle.opcode == op.SampledImage:
            image, sampler = (builder.bitcast(part, TABLE) for part in handle.operands)
            return image, sampler
        address = handle if handle.type is TABLE else builder.bitcast(handle, TABLE)
        return address, step(builder, address, IMAGE_BYTES * self.planes.get(handle, 1))

    def descriptor(
        self, builder: ir.Builder, handle: ir.Value, image: ir.Image, plane: int = 0
    ) -> ir.Value:
        words = 4 if image.dim == Dim.Buffer else IMAGE_BYTES // 4
        return load_descriptor(
            builder, self.addresses(builder, handle)[0], IMAGE_BYTES * plane, words
        )

    # With a sampler.

    def coordinates(
        self,
        builder: ir.Builder,
        image: ir.Image,
        parts: list[ir.Value],
        gradients: Sequence[ir.Value],
    ) -> tuple[list[ir.Value], list[ir.Value]]:
        """The hardware's coordinates and gradients."""
        rank = _RANKS[image.dim]
        layer = [builder.unary(cl.rint, part) for part in parts[rank : rank + image.arrayed]]
        slopes = [_floats(builder, gradient) for gradient in gradients]
        if image.dim == Dim.Cube:
            return cubes.project(builder, parts[:rank], layer, slopes)
        return parts[:rank] + layer, [slope for axes in slopes for slope in axes]

    def sample(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        handle, image = old.operands[0], _image_type(old.operands[0].type)
        is_gather, compares = old.opcode in _GATHERS, old.opcode in _COMPARING
        extras = _extras(old, 2 + (is_gather or compares))
        parts, reference = (
            _floats(builder, old.operands[1]),
            _floats(builder, old.operands[2]) if compares else [],
        )
        if old.opcode in _PROJECTING:
            inverse = builder.unary(cl.native_recip, parts[_RANKS[image.dim]])
            parts, reference = (
                [builder.binary(op.FMul, v, inverse) for v in group] for group in (parts, reference)
            )
        place, slopes = self.coordinates(builder, image, parts, extras.get(ImageOperands.Grad, ()))
        bias, level, least = (
            [to_word(builder, value) for value in extras.get(bit, ())]
            for bit in (ImageOperands.Bias, ImageOperands.Lod, ImageOperands.MinLod)
        )
        at_base = level == [ir.zero(ir.f32)] or (is_gather and not bias and not level)
        level = [] if at_base else level
        traits = {"c": reference, "b": bias, "l": level, "lz": at_base, "d": slopes, "cl": least}
        stem = ".".join(
            ["image.gather4" if is_gather else "image.sample", *filter(traits.get, traits)]
        )
        channels = 1 if compares else _EVERY_CHANNEL
        if old.opcode == op.ImageGather:
            assert isinstance(old.operands[2], ir.Constant)
            channels = 1 << (old.operands[2].bits & 3)

        def run(offsets: Sequence[ir.Value], plane: int = 0) -> list[ir.Value]:
            packed = [_pack_offset(builder, offset) for offset in offsets]
            sampler = load_descriptor(builder, self.addresses(builder, handle)[1], 0)
            texel = fetch(
                builder, f"{stem}{'.o' * len(packed)}.{_dimension(image, True)}", VEC4, channels,
                *packed, *bias, *reference, *slopes, *place, *level, *least,
                self.descriptor(builder, handle, image, plane), sampler, False, 0, 0,
            )  # fmt: skip
            return [builder.extract(texel, k) for k in range(4)]

        offsets, planes = extras.get(ImageOperands.Offset, ()), self.planes.get(handle, 1)
        if four := extras.get(ImageOperands.ConstOffsets) or extras.get(ImageOperands.Offsets):
            words = [run([builder.extract(four[0], k)])[3] for k in range(4)]
        elif planes > 1 and not is_gather:
            luma, *chroma = (run(offsets, plane) for plane in range(planes))
            words = [
                chroma[1][0] if chroma[1:] else chroma[0][1],
                luma[0],
                chroma[0][0],
                ir.constant(ir.f32, 1),
            ]
        else:
            words = run(offsets)
        return _as_result(builder, words, old.type)

    def level_of_detail(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        handle, image = old.operands[0], _image_type(old.operands[0].type)
        place, _ = self.coordinates(
            builder, image, _floats(builder, old.operands[1])[: _RANKS[image.dim]], ()
        )
        name = "cube" if image.dim == Dim.Cube else f"{len(place)}d"
        descriptors = (
            self.descriptor(builder, handle, image),
            load_descriptor(builder, self.addresses(builder, handle)[1], 0),
        )
        levels = fetch(builder, f"image.getlod.{name}", VEC2, 3, *place, *descriptors, False, 0, 0)
        return _as_result(builder, _floats(builder, levels), old.type)

    # Without one.

    def texel(
        self, builder: ir.Builder, handle: ir.Value, image: ir.Image, position: ir.Value,
        extras: dict[int, Sequence[ir.Value]],
    ) -> tuple[str, list[Any]]:  # fmt: skip
        """The end of an intrinsic's name for one texel, and its last operands."""
        place = _integers(builder, position)[
            : _RANKS[image.dim] + (image.arrayed and image.dim != Dim.Cube)
        ]
        descriptor = self.descriptor(builder, handle, image)
        if image.dim == Dim.Buffer:
            return "", [descriptor, place[0], 0, 0, 0]
        shifts = [
            part
            for offset in extras.get(ImageOperands.Offset, ())
            for part in _integers(builder, offset)
        ]
        if image.dim == Dim.SubpassData:
            shifts = [builder.emit(op.ConvertFToS, ir.i32, (self.shader[axis],)) for axis in "xy"]
        place[: len(shifts)] = (
            builder.binary(op.IAdd, *pair) for pair in zip(place, shifts, strict=False)
        )
        sample, level = (
            [builder.resize(value, ir.i32, signed=False) for value in extras.get(bit, ())]
            for bit in (ImageOperands.Sample, ImageOperands.Lod)
        )
        level = [] if level == [word_constant(0)] or image.multisampled else level
        name = f"{'.mip' * len(level)}.{_dimension(image, False)}"
        return name, [*place, *sample[: image.multisampled], *level, descriptor, 0, 0]

    def policy(self, handle: ir.Value, coherent: dict[int, int]) -> int:
        return coherent[self.shader.target.generation] if handle in self.coherent else 0

    def read(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        handle, position = old.operands[:2]
        name, operands = self.texel(
            builder, handle, _image_type(handle.type), position, _extras(old, 2)
        )
        operands[-1] = self.policy(handle, COHERENT_LOAD)
        if name:
            texel = fetch(builder, f"image.load{name}", VEC4, _EVERY_CHANNEL, *operands)
        else:
            texel = fetch(builder, "struct.buffer.load.format", VEC4, *operands)
        return _as_result(builder, _floats(builder, texel), old.type)

    def write(self, builder: ir.Builder, old: ir.Instruction) -> None:
        handle, position, value = old.operands[:3]
        name, operands = self.texel(
            builder, handle, _image_type(handle.type), position, _extras(old, 3)
        )
        texel = builder.construct(VEC4, [*_floats(builder, value), *[ir.zero(ir.f32)] * 3][:4])
        operands[-1] = self.policy(handle, COHERENT_STORE)
        if name:
            perform(builder, f"image.store{name}", texel, _EVERY_CHANNEL, *operands)
        else:
            perform(builder, "struct.buffer.store.format", texel, *operands)

    def point_at(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        """A texel has no address. What stands for one is dead once its atomics are lowered."""
        made = builder.append(op.CopyObject, old.type, (ir.undefined(old.type),))
        self.texels[made] = old.operands
        return made

    def atomic(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        if old.operands[0] not in self.texels:
            return old
        handle, position, sample = self.texels[old.operands[0]]
        if old.opcode not in _ATOMICS or handle not in self.declared:
            raise CompileError(
                f"{opcode_name(old.opcode)} on this image is not supported", old.location
            )
        image = _image_type(innermost(self.declared[handle]))
        name, operands = self.texel(
            builder, handle, image, position, {ImageOperands.Sample: [sample]}
        )
        values = old.operands[4 if old.opcode == op.AtomicCompareExchange else 3 :]
        words = [builder.bitcast(v, ir.i32) for v in values] or [
            word_constant(old.opcode != op.AtomicLoad)
        ]
        stem = f"{'image' if name else 'struct.buffer'}.atomic.{_ATOMICS[old.opcode]}"
        found = perform(builder, stem + name, *words, *operands, type=ir.i32)
        return found if old.type is ir.void else builder.bitcast(found, old.type)

    # Queries.

    def describe(self, builder: ir.Builder, handle: ir.Value, level: ir.Value) -> list[ir.Value]:
        """The width, height, depth or layers, and the number of levels."""
        image = _image_type(handle.type)
        operands = (
            builder.resize(level, ir.i32, signed=False),
            self.descriptor(builder, handle, image),
        )
        sizes = fetch(
            builder,
            f"image.getresinfo.{_dimension(image, True)}",
            VEC4,
            _EVERY_CHANNEL,
            *operands,
            0,
            0,
        )
        return _integers(builder, sizes)

    def size(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        handle, *level = old.operands
        image = _image_type(handle.type)
        if image.dim == Dim.Buffer:
            return _as_result(
                builder, [builder.extract(self.descriptor(builder, handle, image), 2)], old.type
            )
        sizes = self.describe(builder, handle, level[0] if level else word_constant(0))
        if image.dim == Dim.Cube:
            sizes[2] = builder.binary(op.UDiv, sizes[2], cubes.FACES)
        return _as_result(builder, sizes, old.type)

    def levels(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        return _as_result(
            builder, self.describe(builder, old.operands[0], word_constant(0))[3:], old.type
        )

    def samples(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        """A multisampled image keeps their logarithm where another keeps its last level."""
        descriptor = self.descriptor(builder, old.operands[0], _image_type(old.operands[0].type))
        count = builder.binary(
            op.ShiftLeftLogical,
            word_constant(1),
            field(builder, builder.extract(descriptor, 3), 16, 4),
        )
        return _as_result(builder, [count], old.type)
