"""A GS with a geometry stage.

The first half leaves its vertices in LDS. Each thread of the second has room there for all that it
may emit. Then thread k of the group stands for place k of that room: the places that hold a vertex
are counted across the waves and closed up, and each place that ends a primitive exports it.
"""

from __future__ import annotations

import math

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import cl, lanes, op
from spirula.passes.graphics.hardware import (
    LDS_BYTES,
    Outputs,
    Records,
    compute,
    export,
    fetch,
    field,
    padded_stride,
    scaled,
    step,
    word_constant,
)
from spirula.passes.graphics.interface import IN_STRIP, OUTPUT, Word
from spirula.passes.graphics.linking import Stage
from spirula.passes.graphics.ngg import POSITION_TARGET, PRIMITIVE_TARGET, Ngg, Vertex, input_vertex
from spirula.spirv.tables.enums import BuiltIn, ExecutionMode

_INPUT_CORNERS = {
    ExecutionMode.InputPoints: 1, ExecutionMode.InputLines: 2, ExecutionMode.Triangles: 3,
    ExecutionMode.InputLinesAdjacency: 4, ExecutionMode.InputTrianglesAdjacency: 6,
}  # fmt: skip
_OUTPUT_CORNERS = {ExecutionMode.OutputPoints: 1, ExecutionMode.OutputLineStrip: 2}
_MOST_THREADS = 256
_MOST_INVOCATIONS = 127
_MOST_PRIMITIVES = 64
# Beside its outputs, an emitted vertex has its position in its strip.
_IN_STRIP = Word(IN_STRIP)


class Geometry:
    def __init__(self, ngg: Ngg, stage: Stage) -> None:
        self.ngg, self.stage, self.shader, self.builder = ngg, stage, ngg.shader, ngg.builder
        modes, shader = stage.modes, ngg.shader
        self.corners = next((n for mode, n in _INPUT_CORNERS.items() if mode in modes), 3)
        self.output_corners = next((n for mode, n in _OUTPUT_CORNERS.items() if mode in modes), 3)
        self.most = max(1, *modes.get(ExecutionMode.OutputVertices, (1,)))
        self.invocations = max(1, *modes.get(ExecutionMode.Invocations, (1,)))
        if self.most > _MOST_THREADS or self.invocations > _MOST_INVOCATIONS:
            raise CompileError(
                f"a geometry shader may have {_MOST_INVOCATIONS} invocations, "
                f"each of {_MOST_THREADS} vertices"
            )
        self.words = sorted(stage.words(OUTPUT))

        # Where one primitive's invocations do not fit a group, each has a group of its own.
        emitted_bytes = 4 * self.most * (padded_stride(len(self.words) + 1) + 2)
        fits = (
            self.most * self.invocations <= _MOST_THREADS
            and emitted_bytes * self.invocations <= LDS_BYTES // 2
        )
        together = self.invocations if fits else 1
        input_bytes = 4 * self.corners * padded_stride(len(stage.received))
        most_by_lds = LDS_BYTES // 2 // (input_bytes + emitted_bytes * together)
        most_by_threads = _MOST_THREADS // max(self.most * together, self.corners)
        primitives = max(1, min(_MOST_PRIMITIVES, most_by_threads, most_by_lds)) if fits else 1
        places, vertices = primitives * together * self.most, primitives * self.corners
        self.waves = math.ceil(max(places, vertices) / shader.target.wave)

        self.inputs = Records(shader, "es_gs_ring", stage.received, vertices)
        self.emitted = Records(shader, "emitted_vertices", [*self.words, _IN_STRIP], places)
        self.counts = shader.lds("emitted_counts", primitives * together)
        self.sources = shader.lds("sources", places)
        self.scratch = shader.lds("scratch", 2)
        shader.set_group(max(places, vertices))
        shader.facts |= {
            "passthrough": False,
            "vertices_per_group": vertices,
            "primitives_per_group": primitives,
            "invocations": self.invocations,
            "invocations_per_group": together,
            "max_vertices": self.most,
            "vertex_stride": 1,
            "output_primitive_vertices": self.output_corners,
        }

    def build(self) -> None:
        ngg, shader, builder = self.ngg, self.shader, self.builder
        if ngg.first:
            builder.if_(
                shader.in_half(0), lambda: self.inputs.store(builder, ngg.thread, ngg.run_first())
            )
            shader.barrier()
        builder.if_(shader.in_half(1), self.second_half)
        shader.barrier()
        self.export_all()

    # The geometry stage.

    def second_half(self) -> None:
        builder = self.builder
        self.outputs = Outputs(builder, self.stage)
        self.count, self.in_strip = builder.variable(ir.i32), builder.variable(ir.i32)
        for variable in (self.count, self.in_strip):
            builder.store(variable, word_constant(0))
        rules = {
            **self.outputs.rules,
            **dict.fromkeys((op.EmitVertex, op.EmitStreamVertex), self.emit),
            **dict.fromkeys((op.EndPrimitive, op.EndStreamPrimitive), self.end),
        }
        self.shader.run(self.stage, self.read_input, rules)
        self.end(builder)
        builder.store(
            step(builder, self.counts, self.ngg.thread, 4), builder.load(ir.i32, self.count)
        )

    def read_input(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        shader, word = self.shader, old.immediates[0]
        if word in self.inputs.positions:
            vertex = input_vertex(builder, shader, 0)
            for corner in range(1, self.corners):
                chosen = builder.compare(op.IEqual, old.operands[0], corner)
                vertex = builder.select(chosen, input_vertex(builder, shader, corner), vertex)
            return self.inputs.load(builder, vertex, word)
        if word.kind == BuiltIn.InvocationId:
            return (
                field(builder, shader["invocation_id"], 0, 7)
                if self.invocations > 1
                else word_constant(0)
            )
        return shader["primitive_id"] if word.kind == BuiltIn.PrimitiveId else None

    def emit(self, builder: ir.Builder, old: ir.Instruction) -> None:
        _require_first_stream(old)
        count, in_strip = builder.load(ir.i32, self.count), builder.load(ir.i32, self.in_strip)

        def keep() -> None:
            place = scaled(builder, self.ngg.thread, self.most, count)
            self.emitted.store(builder, place, {**self.outputs.words(builder), _IN_STRIP: in_strip})
            builder.store(self.count, builder.binary(op.IAdd, count, 1))
            builder.store(self.in_strip, builder.binary(op.IAdd, in_strip, 1))

        builder.if_(builder.compare(op.ULessThan, count, self.most), keep)

    def end(self, builder: ir.Builder, old: ir.Instruction | None = None) -> None:
        """A strip that is too short for one primitive is taken back."""
        if old:
            _require_first_stream(old)
        count, in_strip = builder.load(ir.i32, self.count), builder.load(ir.i32, self.in_strip)
        is_short = builder.compare(op.ULessThan, in_strip, self.output_corners)
        builder.store(
            self.count, builder.select(is_short, builder.binary(op.ISub, count, in_strip), count)
        )
        builder.store(self.in_strip, word_constant(0))

    # The exports.

    def export_all(self) -> None:
        ngg, shader, builder = self.ngg, self.shader, self.builder
        places = field(builder, shader["group_info"], 12, 9)

        def is_filled() -> tuple[ir.Value]:
            owner = builder.binary(op.UDiv, ngg.thread, self.most)
            count = builder.load(ir.i32, step(builder, self.counts, owner, 4))
            return (
                builder.compare(
                    op.ULessThan, builder.binary(op.UMod, ngg.thread, self.most), count
                ),
            )

        (filled,) = builder.if_(
            builder.compare(op.ULessThan, ngg.thread, places), is_filled, lambda: (ir.false,)
        )
        index, total = self.close_up(filled)
        primitives = builder.select(builder.compare(op.IEqual, total, 0), total, places)
        if shader.target.navi1:
            self.request_at_least_one(total, primitives)
        else:
            ngg.request(total, primitives)

        def note_source() -> None:
            builder.store(step(builder, self.sources, index, 4), ngg.thread)

        builder.if_(filled, note_source)
        shader.barrier()
        builder.if_(
            builder.compare(op.ULessThan, ngg.thread, primitives),
            lambda: self.export_primitive(filled, index),
        )

        def load_vertex() -> Vertex:
            source = builder.load(ir.i32, step(builder, self.sources, ngg.thread, 4))
            return {word: self.emitted.load(builder, source, word) for word in self.words}

        ngg.export_vertices(
            builder.compare(op.ULessThan, ngg.thread, total), total, ngg.thread, load_vertex
        )

    def close_up(self, filled: ir.Value) -> tuple[ir.Value, ir.Value]:
        """The number of filled places before this thread's, and in the whole group."""
        builder, wave, mask_type = self.builder, self.ngg.wave, ir.Int(self.shader.target.wave)
        mask = builder.emit(lanes.BALLOT, mask_type, (ir.constant(mask_type, -1), filled))
        index = compute(builder, "mbcnt.lo", ir.i32, builder.resize(mask, ir.i32, False), 0)
        if mask_type is ir.i64:
            high = builder.resize(builder.binary(op.ShiftRightLogical, mask, 32), ir.i32, False)
            index = compute(builder, "mbcnt.hi", ir.i32, high, index)
        total = builder.resize(builder.unary(cl.popcount, mask), ir.i32, False)
        if self.waves == 1:
            return index, total
        # Each wave's count is one byte, and `v_sad_u8` adds up the bytes of a word.
        builder.store(step(builder, self.scratch, wave), builder.resize(total, ir.i8, False))
        self.shader.barrier()
        whole = ir.i32 if self.waves <= 4 else ir.i64
        counts = builder.load(whole, self.scratch)

        def sum_of_first(waves: ir.Value, start: ir.Value) -> ir.Value:
            unused = builder.binary(op.ISub, word_constant(whole.size), waves)
            half = builder.resize(builder.binary(op.IMul, unused, 4), whole, False)
            # Two shifts, since one by the whole width has no defined result.
            kept = builder.binary(
                op.ShiftLeftLogical, builder.binary(op.ShiftLeftLogical, counts, half), half
            )
            for shift in range(0, whole.width, 32):
                word = builder.resize(
                    builder.binary(op.ShiftRightLogical, kept, shift), ir.i32, False
                )
                start = compute(builder, "sad.u8", ir.i32, word, 0, start)
            return start

        total = sum_of_first(
            field(builder, self.shader["merged_wave_info"], 28, 4), word_constant(0)
        )
        return sum_of_first(wave, index), fetch(builder, "readfirstlane", ir.i32, total)

    def request_at_least_one(self, vertices: ir.Value, primitives: ir.Value) -> None:
        """gfx10.1 hangs on a group with no primitive, so it gets one that the rasteriser drops."""
        builder, ngg = self.builder, self.ngg
        ngg.request(builder.binary(cl.u_max, vertices, 1), builder.binary(cl.u_max, primitives, 1))

        def send() -> None:
            export(builder, PRIMITIVE_TARGET, [word_constant(0)], done=True)
            export(builder, POSITION_TARGET, [ir.constant(ir.f32, math.nan)] * 4, done=True)

        builder.if_(
            builder.compare(op.IEqual, builder.binary(op.BitwiseOr, vertices, ngg.thread), 0), send
        )

    def export_primitive(self, filled: ir.Value, last: ir.Value) -> None:
        builder, corners = self.builder, self.output_corners
        in_strip = builder.bitcast(self.emitted.load(builder, self.ngg.thread, _IN_STRIP), ir.i32)
        vertices = [builder.binary(op.ISub, last, back) for back in reversed(range(corners))]
        if corners == 3:  # Every other triangle of a strip turns the other way.
            odd = builder.binary(op.BitwiseAnd, in_strip, 1)
            vertices[1:] = (
                builder.binary(op.IAdd, vertices[1], odd),
                builder.binary(op.ISub, last, odd),
            )
        is_whole = builder.compare(op.UGreaterThanEqual, in_strip, corners - 1)
        exists = builder.select(filled, is_whole, ir.false)
        packed = builder.select(exists, self.ngg.pack_primitive(vertices), word_constant(1 << 31))
        export(builder, PRIMITIVE_TARGET, [packed], done=True)


def _require_first_stream(it: ir.Instruction) -> None:
    if it.operands and it.operands[0] is not ir.zero(it.operands[0].type):
        raise CompileError(
            "a vertex stream other than 0 needs streamout, which is not supported", it.location
        )
