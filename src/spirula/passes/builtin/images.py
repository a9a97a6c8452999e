"""Turns images into plain memory, and samplers into arithmetic.

Each image and sampler must be a parameter of the entry point that uses it, or a literal sampler.
An image becomes its address, sizes, strides and format, and a sampler its code. A launch's formats
and samplers are compiled in as constants. An image has one level, and no access leaves it: a read
outside gives the border, and a write or an atomic outside does nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NoReturn

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.effects import ATOMICS, opcode_name
from spirula.ir.interface import Options
from spirula.ir.rewrite import Rule, rewrite
from spirula.passes.builtin import texels
from spirula.passes.builtin.link import call_library, fit
from spirula.passes.builtin.texels import Place, branch
from spirula.passes.dead_code import clean_function
from spirula.passes.entries import host_value
from spirula.passes.scalarize import lanes_of
from spirula.spirv.tables.enums import (
    Dim,
    ImageChannelOrder,
    ImageOperands,
    SamplerAddressingMode,
    SamplerFilterMode,
    StorageClass,
)

_DIMENSIONS = {Dim.Dim1D: 1, Dim.Buffer: 1, Dim.Dim2D: 2, Dim.Rect: 2, Dim.Dim3D: 3}
_ORDERS = (ImageChannelOrder.R, ImageChannelOrder.RG, ImageChannelOrder.RGB, ImageChannelOrder.RGBA)
_MODE_MASK, _NORMALIZED, _LINEAR = 7, 8, 16
_NEIGHBOURS = ir.Struct((ir.i32, ir.i32, ir.f32))

Texel = Sequence[ir.Value]


def image_format(channel_type: int, channels: int, packed: bool) -> int:
    return channel_type | channels << texels.CHANNELS_SHIFT | texels.PACKED * packed


def sampler_code(addressing: int, normalized: bool, linear: bool) -> int:
    return addressing | _NORMALIZED * normalized | _LINEAR * linear


def _is_handle(type: ir.Type) -> bool:
    handles = (op.TypeSampler, op.TypeSampledImage)
    return isinstance(type, ir.Image) or (isinstance(type, ir.Opaque) and type.opcode in handles)


def lower_images(module: ir.Module, options: Options) -> None:
    accessors: dict[tuple[bool, ir.Type, ir.Type], ir.Function] = {}
    for function, _ in list(module.entries()):
        if any(_is_handle(parameter.type) for parameter in function.parameters):
            _Lowering(function, options, module.pointer_width, accessors).run()
    module.functions[:0] = accessors.values()


class _Image:
    """`sizes` and `strides` are in the order of coordinates: x first, and the layer last."""

    def __init__(self, lowering: _Lowering, parameter: ir.Parameter) -> None:
        type, name = parameter.type, parameter.name or parameter.source
        assert isinstance(type, ir.Image)
        if type.dim not in _DIMENSIONS or type.multisampled:
            message = f"{name}: cube, subpass and multisampled images are not supported here"
            raise CompileError(message, lowering.function.location)
        self.dimensions = _DIMENSIONS[type.dim]
        axes = self.dimensions + type.arrayed

        def field(type: ir.Type, path: str) -> ir.Value:
            source = f"{parameter.source}.array.{path}"
            return host_value(lowering.function, type, source, f"{name}.{path}")

        self.format = lowering.setting(f"{parameter.source}.format({axes})", f"{name}.format")
        self.address = field(lowering.pointer, "address")
        self.sizes = [field(ir.i32, f"shape[{axis}]") for axis in reversed(range(axes))]
        self.strides = [field(ir.i64, f"strides[{axis}]") for axis in reversed(range(axes))]
        self.step = field(ir.i64, "strides[-1]")

    def place(self, builder: ir.Builder, indices: Sequence[ir.Value], check: bool = True) -> Place:
        offset: ir.Value = ir.zero(ir.i64)
        inside: ir.Value = ir.true
        for index, size, stride in zip(indices, self.sizes, self.strides, strict=True):
            distance = builder.binary(op.IMul, builder.resize(index, ir.i64, signed=True), stride)
            offset = builder.binary(op.IAdd, offset, distance)
            if check:
                within = builder.compare(op.ULessThan, index, size)
                inside = builder.binary(op.LogicalAnd, inside, within)
        return Place(builder.ptr_add(self.address, offset), self.step, self.format, inside)


class _Lowering:
    def __init__(
        self,
        function: ir.Function,
        options: Options,
        pointer_width: int,
        accessors: dict[tuple[bool, ir.Type, ir.Type], ir.Function],
    ) -> None:
        self.function = function
        self.options = options
        self.pointer = ir.Pointer(StorageClass.CrossWorkgroup, None, pointer_width)
        self.accessors = accessors
        self.images: dict[ir.Value, _Image] = {}
        self.samplers: dict[ir.Value, ir.Value] = {}

    def run(self) -> None:
        function = self.function
        handles = [parameter for parameter in function.parameters if _is_handle(parameter.type)]
        function.parameters = [p for p in function.parameters if not _is_handle(p.type)]
        for handle in handles:
            if isinstance(handle.type, ir.Image):
                self.images[handle] = _Image(self, handle)
            else:
                self.samplers[handle] = self.setting(f"{handle.source}.code", handle.name)
        rules: dict[int, Rule] = {
            op.ImageRead: self.read,
            op.ImageFetch: self.read,
            op.ImageWrite: self.write,
            op.ImageSampleExplicitLod: self.sample,
            op.ImageGather: self.gather,
            op.ImageQuerySize: self.size,
            op.ImageQuerySizeLod: self.size,
            op.ImageQueryLevels: lambda _, old: ir.constant(old.type, 1),
            op.ImageQueryFormat: self.channel_type,
            op.ImageQueryOrder: self.channel_order,
            **dict.fromkeys(ATOMICS, self.atomic),
        }
        rewrite(function, rules)
        rewrite(function, {op.ImageTexelPointer: lambda _, old: ir.undefined(old.type)})
        clean_function(function)
        for instruction in function.instructions():
            if any(_is_handle(value.type) for value in instruction.operands):
                self.refuse(
                    instruction, f"{opcode_name(instruction.opcode)} on an image or sampler"
                )

    def refuse(self, at: ir.Instruction, what: str) -> NoReturn:
        raise CompileError(f"{self.function.name}: {what} is not supported here", at.location)

    def setting(self, source: str, name: str) -> ir.Value:
        """A format or sampler code: this launch's if there is one, else a parameter."""
        if self.options.example is None:
            return host_value(self.function, ir.i32, source, name)
        value = self.options.example(source)
        assert self.function.entry
        self.function.entry.assumptions.append(f"{source} == {value}")
        return ir.constant(ir.i32, value)

    # Operands.

    def image(self, old: ir.Instruction) -> _Image:
        value = old.operands[0]
        while isinstance(value, ir.Instruction) and value.opcode in (op.SampledImage, op.Image):
            value = value.operands[0]
        if value not in self.images:
            self.refuse(old, "an image that is chosen at run time")
        return self.images[value]

    def sampler(self, old: ir.Instruction) -> ir.Value:
        pair = old.operands[0]
        sampler = pair.operands[-1] if isinstance(pair, ir.Instruction) else pair
        if isinstance(sampler, ir.Expression):
            addressing, normalized, filter = sampler.immediates
            linear = filter == SamplerFilterMode.Linear
            return ir.constant(ir.i32, sampler_code(addressing, bool(normalized), linear))
        if sampler not in self.samplers:
            self.refuse(old, "a sampler that is chosen at run time")
        return self.samplers[sampler]

    def offsets(self, builder: ir.Builder, old: ir.Instruction, first: int) -> list[ir.Value]:
        """The texel offset, if any, among the optional operands that start at `first`."""
        mask = old.immediates[0] if old.immediates else 0
        if mask & (ImageOperands.ConstOffsets | ImageOperands.Offsets):
            self.refuse(old, "a gather with four offsets")
        if not mask & (ImageOperands.ConstOffset | ImageOperands.Offset):
            return []
        first += (mask & (ImageOperands.Bias | ImageOperands.Lod)).bit_count()
        return lanes_of(builder, old.operands[first + (2 if mask & ImageOperands.Grad else 0)])

    def coordinates(self, builder: ir.Builder, old: ir.Instruction) -> list[ir.Value]:
        values = lanes_of(builder, old.operands[1])[: len(self.image(old).sizes)]
        if isinstance(values[0].type, ir.Float):
            return values
        return [builder.resize(value, ir.i32, signed=True) for value in values]

    # Texels.

    def load(self, builder: ir.Builder, place: Place, result: ir.Type) -> Texel:
        type = texels.channel_type(result)
        if isinstance(place.format, ir.Constant):
            return texels.load(builder, place, type)
        return lanes_of(builder, builder.call(self.accessor(place, type, stores=False), place))

    def accessor(self, place: Place, type: ir.Type, stores: bool) -> ir.Function:
        """The code for all formats is large, so the whole module shares one copy."""
        key = stores, type, place.pointer.type
        if key not in self.accessors:
            where = [ir.Parameter(value.type) for value in place]
            channels = [ir.Parameter(type) for _ in range(4 if stores else 0)]
            name = f"spirula_{'store' if stores else 'load'}_texel_{type}"
            result = ir.void if stores else ir.Vector(type, 4)
            function = self.accessors[key] = ir.Function(name, where + channels, result)
            function.blocks.append(ir.Block())
            builder = ir.Builder(function.body)
            if stores:
                texels.store(builder, Place(*where), channels)
                builder.return_()
            else:
                builder.return_(
                    builder.construct(result, texels.load(builder, Place(*where), type))
                )
        return self.accessors[key]

    def read(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        indices = self.coordinates(builder, old)
        for axis, offset in enumerate(self.offsets(builder, old, 2)):
            indices[axis] = builder.binary(op.IAdd, indices[axis], offset)
        place = self.image(old).place(builder, indices)
        return _result(builder, self.load(builder, place, old.type), old.type)

    def write(self, builder: ir.Builder, old: ir.Instruction) -> None:
        place = self.image(old).place(builder, self.coordinates(builder, old))
        texel = old.operands[2]
        type = texels.channel_type(texel.type)
        channels = [fit(builder, value, type) for value in lanes_of(builder, texel)]
        channels += [ir.zero(type)] * (4 - len(channels))
        if isinstance(place.format, ir.Constant):
            texels.store(builder, place, channels)
        else:
            builder.call(self.accessor(place, type, stores=True), (*place, *channels))

    def atomic(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        texel, *others = old.operands
        if not isinstance(texel, ir.Instruction) or texel.opcode != op.ImageTexelPointer:
            return old
        place = self.image(texel).place(builder, self.coordinates(builder, texel))
        gives = old.type is not ir.void
        size = (old.type if gives else others[-1].type).size

        def perform() -> Texel:
            result = builder.append(old.opcode, old.type, (place.pointer, *others), old.immediates)
            return (result,) * gives

        # On a narrower format the atomic would reach past the last texel.
        fits = texels.has_size(builder, place.format, size)
        inside = builder.binary(op.LogicalAnd, place.inside, fits)
        results = branch(builder, inside, perform, lambda: (ir.zero(old.type),) if gives else ())
        return results[0] if gives else None

    # Sampling.

    def sample(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        sampling = _Sampling(self, builder, old, 2)
        if not isinstance(old.operands[1].type.scalar, ir.Float):
            texel = sampling.at_integers()
        elif not isinstance(old.type.scalar, ir.Float):
            texel = sampling.nearest()
        else:
            texel = branch(builder, sampling.has(_LINEAR), sampling.linear, sampling.nearest)
        return _result(builder, texel, old.type)

    def gather(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        sampling, channel = _Sampling(self, builder, old, 3), old.operands[2]
        if not isinstance(channel, ir.Constant) or channel.bits > 3:
            self.refuse(old, "a gather whose channel is not a constant from 0 to 3")
        (left, right, _), (top, bottom, _) = sampling.neighbours()
        corners = ((left, bottom), (right, bottom), (right, top), (left, top))
        return _result(builder, [sampling.fetch(c)[channel.bits] for c in corners], old.type)

    # Queries.

    def size(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        return _result(builder, self.image(old).sizes, old.type)

    def channel_type(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        return builder.binary(op.BitwiseAnd, self.image(old).format, texels.TYPE_MASK)

    def channel_order(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        count = texels.channel_count(builder, self.image(old).format)
        order: ir.Value = ir.constant(old.type, _ORDERS[0])
        for channels, other in enumerate(_ORDERS[1:], 2):
            matches = builder.compare(op.IEqual, count, channels)
            order = builder.select(matches, ir.constant(old.type, other), order)
        return order


class _Sampling:
    """One read of an image through a sampler."""

    def __init__(
        self, lowering: _Lowering, builder: ir.Builder, old: ir.Instruction, optional: int
    ) -> None:
        self.builder = builder
        self.image, self.code = lowering.image(old), lowering.sampler(old)
        self.load: Callable[[Place], Texel] = lambda place: lowering.load(builder, place, old.type)
        self.mode = builder.binary(op.BitwiseAnd, self.code, _MODE_MASK)
        self.normalized = self.has(_NORMALIZED)
        coordinates = lowering.coordinates(builder, old)
        self.coordinates = coordinates[: self.image.dimensions]
        self.layers = [self.layer(value) for value in coordinates[self.image.dimensions :]]
        for axis, offset in enumerate(lowering.offsets(builder, old, optional)):
            self.move(axis, offset)

    def has(self, bit: int) -> ir.Value:
        bits = self.builder.binary(op.BitwiseAnd, self.code, bit)
        return self.builder.compare(op.INotEqual, bits, 0)

    def to_float(self, value: ir.Value) -> ir.Value:
        if value.type is ir.f32:
            return value
        return self.builder.emit(op.ConvertSToF, ir.f32, (value,))

    def layer(self, coordinate: ir.Value) -> ir.Value:
        operands = self.to_float(coordinate), self.image.sizes[-1]
        return call_library(self.builder, "images.layer", ir.i32, operands)

    def move(self, axis: int, offset: ir.Value) -> None:
        builder, distance = self.builder, self.to_float(offset)
        fraction = builder.binary(op.FDiv, distance, self.to_float(self.image.sizes[axis]))
        distance = builder.select(self.normalized, fraction, distance)
        self.coordinates[axis] = builder.binary(op.FAdd, self.coordinates[axis], distance)

    def each_axis(self, routine: str, type: ir.Type, *settings: ir.Value) -> list[ir.Value]:
        return [
            call_library(self.builder, f"images.{routine}", type, (coordinate, size, *settings))
            for coordinate, size in zip(self.coordinates, self.image.sizes, strict=False)
        ]

    def fetch(self, indices: Sequence[ir.Value]) -> Texel:
        clamps = (SamplerAddressingMode.None_, SamplerAddressingMode.ClampToEdge)
        safe = isinstance(self.mode, ir.Constant) and self.mode.bits in clamps
        return self.load(self.image.place(self.builder, (*indices, *self.layers), not safe))

    def at_integers(self) -> Texel:
        return self.fetch(self.each_axis("address", ir.i32, self.mode))

    def nearest(self) -> Texel:
        return self.fetch(self.each_axis("nearest", ir.i32, self.mode, self.normalized))

    def neighbours(self) -> list[list[ir.Value]]:
        found = self.each_axis("neighbours", _NEIGHBOURS, self.mode, self.normalized)
        return [[self.builder.extract(axis, member) for member in range(3)] for axis in found]

    def linear(self) -> Texel:
        def blend(axes: Sequence[Sequence[ir.Value]], chosen: tuple[ir.Value, ...]) -> Texel:
            if not axes:
                return self.fetch(chosen)
            first, second, weight = axes[-1]
            pairs = zip(*(blend(axes[:-1], (i, *chosen)) for i in (first, second)), strict=True)
            return [
                call_library(self.builder, "common.shader_mix", ir.f32, (*pair, weight))
                for pair in pairs
            ]

        return blend(self.neighbours(), ())


def _result(builder: ir.Builder, values: Sequence[ir.Value], type: ir.Type) -> ir.Value:
    parts = [fit(builder, value, type.scalar) for value in values[: type.lanes]]
    return builder.construct(type, parts) if type.lanes > 1 else parts[0]
