"""What every GS does under NGG: it asks for room, and exports primitives and vertices.

A group's first wave tells the hardware how many vertices and primitives will come. Thread k then
exports primitive k, as the threads of its vertices, and vertex k. A vertex's *parameters*, four
words each, reach the PS by exports on gfx10, and through the attribute ring on gfx11.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.passes.graphics.hardware import (
    VEC4,
    Outputs,
    Registers,
    Shader,
    export,
    field,
    integers,
    load_ring,
    perform,
    scaled,
    step,
    word_constant,
)
from spirula.passes.graphics.interface import INPUT, Word
from spirula.passes.graphics.linking import VERTEX, Stage
from spirula.passes.graphics.tessellation import EvaluationInputs, Patches
from spirula.passes.graphics.vertex import VertexInputs
from spirula.spirv.tables.enums import BuiltIn

Parameters = Sequence[Sequence[Word]]
Vertex = Mapping[Word, ir.Value]

POSITION_TARGET, PRIMITIVE_TARGET, _PARAMETER_TARGET = 12, 20, 32
_MOST_PARAMETERS = 32
_MOST_DISTANCES = 8
_ALLOCATION_REQUEST = 9
_PASSTHROUGH_THREADS = 128
# The attribute ring is written fastest by whole groups of this many lanes.
_RING_LANES = 8
_SWIZZLED = 8
_PRIMITIVE_ID = Word(BuiltIn.PrimitiveId)


def registers(tessellated: bool) -> Registers:
    primitive = integers(
        "vertices_01", "vertices_23", "primitive_id", "invocation_id", "vertices_45"
    )
    vertex = integers("vertex_id", "", "", "instance_id")
    if tessellated:
        vertex = (("u", ir.f32), ("v", ir.f32), *integers("relative_patch_id", "patch_id"))
    scalars = "group_info", "merged_wave_info", "offchip_offset", "attribute_offset", "", ""
    return Registers(scalars, (), primitive + vertex)


def pack_parameters(words: Sequence[Word], fragment: Stage | None) -> Parameters:
    """Packs the words densely. The hardware shades a whole parameter flat, or none of it."""
    flat = (
        {it.immediates[0] for it in fragment.accesses(INPUT) if it.immediates[1].flat}
        if fragment
        else set()
    )
    runs = [w for w in words if w not in flat], [w for w in words if w in flat]
    parameters = [run[start : start + 4] for run in runs for start in range(0, len(run), 4)]
    if len(parameters) > _MOST_PARAMETERS:
        raise CompileError(
            f"the varyings need {len(parameters)} parameters, and there are {_MOST_PARAMETERS}"
        )
    return parameters


def input_vertex(builder: ir.Builder, shader: Shader, corner: int) -> ir.Value:
    """The place of one of the input primitive's vertices, in units that the driver chooses."""
    pair = shader[("vertices_01", "vertices_23", "vertices_45")[corner // 2]]
    return field(builder, pair, 16 * (corner % 2), 16)


class Ngg:
    """`first` is the vertex or evaluation stage, which a lone geometry stage lacks."""

    def __init__(
        self, shader: Shader, first: Stage | None, patches: Patches | None, parameters: Parameters
    ) -> None:
        self.shader, self.builder = shader, shader.builder
        self.first, self.patches, self.parameters = first, patches, parameters
        shader.facts["parameters"] = [list(map(str, words)) for words in parameters]
        shader.start_merged()
        self.wave = field(self.builder, shader["merged_wave_info"], 24, 4)
        self.thread = scaled(self.builder, self.wave, shader.target.wave, shader.lane())

    def run_first(self) -> dict[Word, ir.Value]:
        shader, stage = self.shader, self.first
        assert stage
        outputs = Outputs(self.builder, stage)
        inputs = (
            EvaluationInputs(shader, self.patches) if self.patches else VertexInputs(shader, stage)
        )
        shader.run(stage, inputs, outputs.rules)
        return outputs.words(self.builder)

    def request(self, vertices: ir.Value, primitives: ir.Value) -> None:
        builder = self.builder

        def send() -> None:
            perform(
                builder,
                "s.sendmsg",
                _ALLOCATION_REQUEST,
                scaled(builder, primitives, 1 << 12, vertices),
            )

        builder.if_(builder.compare(op.IEqual, self.wave, 0), send)

    def pack_primitive(self, corners: Sequence[ir.Value]) -> ir.Value:
        """Each vertex has ten bits. Bit 31 marks a primitive that is not there."""
        packed = corners[0]
        for corner, vertex in enumerate(corners[1:], 1):
            shifted = self.builder.binary(op.ShiftLeftLogical, vertex, 10 * corner)
            packed = self.builder.binary(op.BitwiseOr, packed, shifted)
        return packed

    def export_vertices(
        self, is_vertex: ir.Value, count: ir.Value, index: ir.Value, make: Callable[[], Vertex]
    ) -> None:
        """Exports what `make` builds. The lanes that are vertices have `index` under `count`."""
        builder, words = self.builder, [word for parameter in self.parameters for word in parameter]
        has_ring, nothing = self.shader.target.generation >= 11, ir.undefined(ir.f32)

        def send() -> list[ir.Value]:
            vertex = make()
            self.export_positions(vertex)
            if has_ring:
                return [vertex.get(word, nothing) for word in words]
            for number, parameter in enumerate(self.parameters):
                export(
                    builder, _PARAMETER_TARGET + number, [vertex.get(word) for word in parameter]
                )
            return []

        values = builder.if_(is_vertex, send, lambda: [nothing] * len(words) * has_ring)
        if values:
            rounded = builder.binary(
                op.BitwiseAnd, builder.binary(op.IAdd, count, _RING_LANES - 1), -_RING_LANES
            )
            vertex = dict(zip(words, values, strict=True))
            builder.if_(
                builder.compare(op.ULessThan, index, rounded), lambda: self.store_parameters(vertex)
            )

    def store_parameters(self, vertex: Vertex) -> None:
        builder = self.builder
        ring = load_ring(builder, "attributes")
        strided = builder.binary(
            op.BitwiseOr, builder.extract(ring, 1), 16 * len(self.parameters) << 16
        )
        ring = builder.emit(op.CompositeInsert, ring.type, (strided, ring), (1,))
        base = builder.binary(
            op.ShiftLeftLogical, field(builder, self.shader["attribute_offset"], 0, 15), 9
        )
        for number, parameter in enumerate(self.parameters):
            parts = [vertex[word] for word in parameter]
            value = builder.construct(VEC4, parts + parts[-1:] * (4 - len(parts)))
            perform(
                builder,
                "struct.buffer.store",
                value,
                ring,
                self.thread,
                16 * number,
                base,
                _SWIZZLED,
            )

    def export_positions(self, vertex: Vertex) -> None:
        """The position; point size, layer and viewport; the clip and cull distances."""
        builder = self.builder
        rows: list[list[ir.Value | None]] = [
            [vertex.get(Word(BuiltIn.Position, k), ir.constant(ir.f32, k == 3)) for k in range(4)]
        ]
        size, layer, viewport = (
            vertex.get(Word(k)) for k in (BuiltIn.PointSize, BuiltIn.Layer, BuiltIn.ViewportIndex)
        )
        miscellany = {"point_size": bool(size), "layer": bool(layer), "viewport": bool(viewport)}
        if viewport:
            shifted = builder.binary(op.ShiftLeftLogical, builder.bitcast(viewport, ir.i32), 16)
            layer = builder.binary(
                op.BitwiseOr, shifted, builder.bitcast(layer or word_constant(0), ir.i32)
            )
        if size or layer:
            rows.append([size, None, layer])
        distances: list[ir.Value | None] = []
        counts = {}
        for name, kind in (
            ("clip_distances", BuiltIn.ClipDistance),
            ("cull_distances", BuiltIn.CullDistance),
        ):
            counts[name] = max((word.number + 1 for word in vertex if word.kind == kind), default=0)
            distances += [vertex.get(Word(kind, k), ir.zero(ir.f32)) for k in range(counts[name])]
        if len(distances) > _MOST_DISTANCES:
            raise CompileError(f"a vertex has at most {_MOST_DISTANCES} clip and cull distances")
        rows += [distances[start : start + 4] for start in range(0, len(distances), 4)]
        for number, row in enumerate(rows):
            # gfx10.1 drops a first export that is not the last, in a wave with no lane on.
            valid = self.shader.target.navi1 and not number
            export(builder, POSITION_TARGET + number, row, number == len(rows) - 1, valid)
        self.shader.facts["position_exports"] = {"count": len(rows), **miscellany, **counts}


def build_plain(ngg: Ngg) -> None:
    """A GS with no geometry stage: the primitives that come in go out."""
    shader, builder = ngg.shader, ngg.builder
    assert ngg.first
    sends_id = any(_PRIMITIVE_ID in parameter for parameter in ngg.parameters)
    # A vertex learns its primitive's id through LDS. Otherwise the hardware packs the primitive.
    ids = (
        shader.lds("primitive_ids", _PASSTHROUGH_THREADS)
        if sends_id and ngg.first.model == VERTEX
        else None
    )
    corners = (
        ngg.patches.primitive_vertices if ngg.patches else shader.target.state.primitive_vertices
    )
    shader.set_group(_PASSTHROUGH_THREADS)
    shader.facts |= {
        "passthrough": not ids,
        "vertices_per_group": _PASSTHROUGH_THREADS,
        "primitives_per_group": _PASSTHROUGH_THREADS,
        "vertex_stride": 1,
        "output_primitive_vertices": corners,
    }

    def send_primitive() -> None:
        packed = shader["vertices_01"]
        if ids:
            vertices = [input_vertex(builder, shader, corner) for corner in range(corners)]
            builder.store(step(builder, ids, vertices[0], 4), shader["primitive_id"])
            packed = ngg.pack_primitive(vertices)
        export(builder, PRIMITIVE_TARGET, [packed], done=True)

    def make_vertex() -> Vertex:
        vertex = ngg.run_first()
        if sends_id:
            own = (
                builder.load(ir.i32, step(builder, ids, ngg.thread, 4))
                if ids
                else shader["patch_id"]
            )
            vertex[_PRIMITIVE_ID] = builder.bitcast(own, ir.f32)
        return vertex

    if shader.target.navi1:  # Every wave of the group must have started before the request.
        perform(builder, "s.barrier")
    ngg.request(
        field(builder, shader["group_info"], 12, 9), field(builder, shader["group_info"], 22, 9)
    )
    builder.if_(shader.in_half(1), send_primitive)
    if ids:
        shader.barrier()
    count = field(builder, shader["merged_wave_info"], 0, 8)
    ngg.export_vertices(shader.in_half(0), count, shader.lane(), make_vertex)
