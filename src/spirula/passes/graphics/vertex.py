"""A vertex shader's inputs: its indices, and attributes fetched from vertex buffers.

The user register "vertex_buffers" points to a buffer descriptor for each binding, which holds the
stride and the number of vertices. An attribute that the state does not name has 32-bit components,
and the binding with its own number.
"""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.passes.graphics.hardware import TABLE, Shader, fetch, load_descriptor, word_constant
from spirula.passes.graphics.interface import INPUT, LOCATION
from spirula.passes.graphics.linking import Stage
from spirula.passes.graphics.state import NUMERIC, Attribute, Format, parse_format
from spirula.spirv.tables.enums import BuiltIn

_PACKED_10, _PACKED_11 = (10, 10, 10, 2), (11, 11, 10)
# The number of each layout's UNORM format, on gfx10 and gfx11. The rest follow as in `NUMERIC`.
_FIRST_FORMATS = {
    (8,): (1, 1), (16,): (7, 7), (8, 8): (14, 14), (16, 16): (23, 23),
    _PACKED_10: (50, 36), (8, 8, 8, 8): (56, 42), (16, 16, 16, 16): (65, 51),
}  # fmt: skip
_PACKED_11_FLOAT = (36, 30)
_INDICES = {
    BuiltIn.VertexIndex: ("vertex_id", "base_vertex"),
    BuiltIn.InstanceIndex: ("instance_id", "base_instance"),
}


def hardware_format(format: Format, bits: tuple[int, ...], generation: int) -> int:
    """The number by which a typed load converts channels of these widths."""
    numeric = NUMERIC.index(format.numeric)
    if bits == _PACKED_11 and format.numeric == "UFLOAT":
        return _PACKED_11_FLOAT[generation - 10]
    if bits not in _FIRST_FORMATS or numeric > NUMERIC.index("SFLOAT" if bits[0] == 16 else "SINT"):
        raise CompileError(f"{format.name} is not a format for vertex buffers")
    return _FIRST_FORMATS[bits][generation - 10] + numeric


class VertexInputs:
    """Fetches, where it is made, each attribute that the stage reads."""

    def __init__(self, shader: Shader, stage: Stage) -> None:
        self.shader = shader
        read: dict[int, dict[int, ir.Type]] = {}
        for it in stage.accesses(INPUT):
            if it.immediates[0].kind == LOCATION:
                location, component = divmod(it.immediates[0].number, 4)
                read.setdefault(location, {})[component] = it.type
        self.words: dict[int, ir.Value] = {}
        described = shader.facts["vertex_attributes"] = []
        for location, types in sorted(read.items()):
            attribute = self.attribute(location, isinstance(types[max(types)], ir.Float))
            words = self.fetch(attribute, max(types) + 1)
            self.words.update(enumerate(words, 4 * location))
            format, binding, offset, per_instance = attribute
            described.append({
                "location": location, "format": format.name, "binding": binding, "offset": offset,
                "rate": "instance" if per_instance else "vertex",
            })  # fmt: skip

    def attribute(self, location: int, is_float: bool) -> Attribute:
        known = self.shader.target.state.attributes
        before = known.get(location - 1)
        if before and before.format.bits[0] == 64 and len(before.format.bits) > 2:
            rest = before.format._replace(bits=before.format.bits[2:])
            return before._replace(format=rest, offset=before.offset + 16)
        default = parse_format("R32G32B32A32_SFLOAT" if is_float else "R32G32B32A32_UINT")
        return known.get(location, Attribute(default, location))

    def index(self, builder: ir.Builder, builtin: int) -> ir.Value:
        own, base = _INDICES[builtin]
        return builder.binary(op.IAdd, self.shader[own], self.shader.user_data(base))

    def fetch(self, attribute: Attribute, count: int) -> list[ir.Value]:
        """The first `count` words. Those that the format lacks are 0, 0, 0 and 1."""
        shader, builder, format = self.shader, self.shader.builder, attribute.format
        descriptor = load_descriptor(
            builder, shader.user_data("vertex_buffers", TABLE), 16 * attribute.binding
        )
        index = self.index(
            builder, BuiltIn.InstanceIndex if attribute.per_instance else BuiltIn.VertexIndex
        )

        def load(channels: int, offset: int, *conversion: int) -> list[ir.Value]:
            name = "struct.tbuffer.load" if conversion else "struct.buffer.load"
            type = ir.Vector(ir.f32, channels) if channels > 1 else ir.f32
            value = fetch(
                builder, name, type, descriptor, index, attribute.offset + offset, 0, *conversion, 0
            )
            return [builder.extract(value, k) for k in range(channels)] if channels > 1 else [value]

        bits, generation = format.bits, shader.target.generation
        if set(bits) in ({32}, {64}) and format.numeric in ("UINT", "SINT", "SFLOAT"):
            words = load(min(count, sum(bits) // 32), 0)
        else:
            if len(bits) == 3 and len(set(bits)) == 1:  # The hardware has no such layout.
                single = hardware_format(format, bits[:1], generation)
                words = [load(1, k * bits[0] // 8, single)[0] for k in range(3)]
            else:
                words = load(len(bits), 0, hardware_format(format, bits, generation))
            words = [words[format.channels.index(channel)] for channel in "RGBA"[: len(bits)]]
        one = word_constant(1) if format.is_integer else ir.constant(ir.f32, 1)
        return [*words, *[word_constant(0), word_constant(0), word_constant(0), one][len(words) :]]

    def __call__(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        kind, number = old.immediates[0]
        if kind in _INDICES:
            return self.index(builder, kind)
        return self.words[number] if kind == LOCATION else None
