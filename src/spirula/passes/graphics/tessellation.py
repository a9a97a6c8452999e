"""The HS, and the inputs of a tessellation evaluation shader.

The vertex half leaves its outputs in LDS. The control half writes to the *offchip* ring, where each
patch has its vertices' words and then its own. Outputs that it reads back are in LDS too. At the
end, each patch's first invocation writes the tessellation factors to their own ring.
"""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.passes.graphics import hardware
from spirula.passes.graphics.hardware import (
    Outputs,
    Records,
    Registers,
    Shader,
    field,
    integers,
    load_ring,
    padded_stride,
    scaled,
    to_word,
    word_constant,
)
from spirula.passes.graphics.interface import OUTPUT, READ_OUTPUT, Word
from spirula.passes.graphics.linking import CONTROL, EVALUATION, VERTEX, Stage
from spirula.passes.graphics.vertex import VertexInputs
from spirula.spirv.tables.enums import BuiltIn, ExecutionMode

REGISTERS = Registers(
    ("offchip_offset", "merged_wave_info", "factor_offset", "wave_id", "", ""),
    (),
    integers("patch_id", "relative_ids", "vertex_id", "relative_vertex_id", "", "instance_id"),
)

_OUTER, _INNER = BuiltIn.TessLevelOuter, BuiltIn.TessLevelInner
# The factors of each domain, in the order that the tessellator reads them.
_FACTORS = {
    "triangles": (*(Word(_OUTER, k) for k in range(3)), Word(_INNER)),
    "quads": (*(Word(_OUTER, k) for k in range(4)), Word(_INNER), Word(_INNER, 1)),
    "isolines": (Word(_OUTER, 1), Word(_OUTER, 0)),
}
_MOST_THREADS = 256
_MOST_PATCHES = 40
_MOST_PATCH_VERTICES = 32
# The size of a group's block of the offchip ring, and of the LDS that lets two groups share a CU.
_BLOCK_WORDS = 8192


class Patches:
    """What both tessellation stages agree on. Either may have the execution modes."""

    def __init__(self, stages: dict[int, Stage], patch_size: int) -> None:
        control, evaluation = stages.get(CONTROL), stages.get(EVALUATION)
        modes = {**(evaluation.modes if evaluation else {}), **(control.modes if control else {})}
        named = {ExecutionMode.Quads: "quads", ExecutionMode.Isolines: "isolines"}
        self.domain = next((name for mode, name in named.items() if mode in modes), "triangles")
        self.primitive_vertices = (
            1 if ExecutionMode.PointMode in modes else 2 if self.domain == "isolines" else 3
        )
        (self.vertices,) = modes.get(ExecutionMode.OutputVertices, (patch_size,))
        if not 1 <= self.vertices <= _MOST_PATCH_VERTICES:
            raise CompileError(
                f"a patch has 1 to {_MOST_PATCH_VERTICES} vertices, not {self.vertices}"
            )
        self.words = control.sent if control else stages[EVALUATION].received
        self.per_vertex, self.per_patch = _by_rate(self.words)
        self.stride = self.vertices * len(self.per_vertex) + len(self.per_patch)

    def offset(
        self, builder: ir.Builder, patch: ir.Value, vertex: ir.Value, word: Word
    ) -> ir.Value:
        """A word's place in the group's block of the offchip ring, in bytes."""
        start = builder.binary(op.IMul, patch, 4 * self.stride)
        if word.per_patch:
            return builder.binary(
                op.IAdd, start, 4 * (self.stride - len(self.per_patch) + self.per_patch.index(word))
            )
        start = scaled(builder, vertex, 4 * len(self.per_vertex), start)
        return builder.binary(op.IAdd, start, 4 * self.per_vertex.index(word))


def _by_rate(words: Sequence[Word]) -> tuple[list[Word], list[Word]]:
    return [word for word in words if not word.per_patch], [
        word for word in words if word.per_patch
    ]


class Hull:
    """Builds the HS."""

    def __init__(self, shader: Shader, stages: dict[int, Stage], patches: Patches) -> None:
        self.shader, self.patches = shader, patches
        self.vertex, self.control = stages.get(VERTEX), stages[CONTROL]
        self.size = shader.target.state.patch_size
        self.factors = _FACTORS[patches.domain]
        # A factor that every invocation writes, and none reads, is in the first one's registers.
        read_back = self.control.words(READ_OUTPUT)
        outermost = self.control.function.body.instructions
        returns = [it for it in self.control.function.instructions() if it.opcode == op.Return]
        nested = {
            it.immediates[0]
            for it in self.control.accesses(OUTPUT)
            if it not in outermost or returns[1:]
        }
        shared = _by_rate(sorted(read_back | (nested & set(self.factors))))

        words = self.size * padded_stride(len(self.control.received))
        words += patches.vertices * padded_stride(len(shared[0])) + padded_stride(len(shared[1]))
        threads = max(self.size, patches.vertices)
        count = max(
            1,
            min(
                _MOST_PATCHES,
                _MOST_THREADS // threads,
                _BLOCK_WORDS // max(words, patches.stride, 1),
            ),
        )
        self.inputs = Records(shader, "inputs", self.control.received, count * self.size)
        self.vertex_outputs = Records(shader, "outputs", shared[0], count * patches.vertices)
        self.patch_outputs = Records(shader, "patch_outputs", shared[1], count)
        shader.set_group(count * threads)
        shader.facts |= {
            "patches_per_group": count,
            "input_vertices": self.size,
            "output_vertices": patches.vertices,
            "domain": patches.domain,
            "offchip": {
                "vertex": list(map(str, patches.per_vertex)),
                "patch": list(map(str, patches.per_patch)),
            },
        }

    def build(self) -> None:
        shader, builder = self.shader, self.shader.builder
        shader.start_merged()
        if self.vertex:
            builder.if_(shader.in_half(0), self.first_half)
            shader.barrier()
        self.patch = field(builder, shader["relative_ids"], 0, 8)
        self.invocation = field(builder, shader["relative_ids"], 8, 5)
        self.own = {
            word: builder.variable(ir.f32)
            for word in self.factors
            if word not in self.patch_outputs.positions
        }
        builder.if_(shader.in_half(1), self.second_half)
        if len(self.own) < len(self.factors):
            shader.barrier()
        is_first = builder.compare(op.IEqual, self.invocation, 0)
        builder.if_(builder.binary(op.LogicalAnd, shader.in_half(1), is_first), self.write_factors)

    def first_half(self) -> None:
        shader, builder = self.shader, self.shader.builder
        assert self.vertex
        outputs = Outputs(builder, self.vertex)
        shader.run(self.vertex, VertexInputs(shader, self.vertex), outputs.rules)
        thread = shader["relative_vertex_id"]
        if shader.target.generation >= 11:  # It no longer has that register.
            thread = scaled(
                builder, field(builder, shader["wave_id"], 0, 3), shader.target.wave, shader.lane()
            )
        self.inputs.store(builder, thread, outputs.words(builder))

    def second_half(self) -> None:
        self.ring = load_ring(self.shader.builder, "offchip")
        self.shader.run(
            self.control, self.read_input, {OUTPUT: self.write, READ_OUTPUT: self.read_back}
        )

    def read_input(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        word = old.immediates[0]
        if word in self.inputs.positions:
            return self.inputs.load(
                builder, scaled(builder, self.patch, self.size, old.operands[0]), word
            )
        return {
            BuiltIn.InvocationId: self.invocation,
            BuiltIn.PrimitiveId: self.shader["patch_id"],
            BuiltIn.PatchVertices: word_constant(self.size),
        }.get(word.kind)

    def record(self, builder: ir.Builder, access: ir.Instruction) -> tuple[Records, ir.Value]:
        if access.immediates[0].per_patch:
            return self.patch_outputs, self.patch
        return self.vertex_outputs, scaled(
            builder, self.patch, self.patches.vertices, access.operands[0]
        )

    def read_back(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        records, record = self.record(builder, old)
        return hardware.from_word(
            builder, records.load(builder, record, old.immediates[0]), old.type
        )

    def write(self, builder: ir.Builder, old: ir.Instruction) -> None:
        word, value = old.immediates[0], to_word(builder, old.operands[1])
        records, record = self.record(builder, old)
        records.store(builder, record, {word: value})
        if word in self.own:
            builder.store(self.own[word], value)
        if word in self.patches.words:
            offset = self.patches.offset(builder, self.patch, old.operands[0], word)
            self.store(builder, self.ring, value, offset, "offchip_offset")

    def store(
        self, builder: ir.Builder, ring: ir.Value, value: ir.Value, offset: ir.Value, base: str
    ) -> None:
        policy = hardware.COHERENT_STORE[self.shader.target.generation]
        hardware.perform(
            builder, "raw.buffer.store", value, ring, offset, self.shader[base], policy
        )

    def write_factors(self) -> None:
        builder = self.shader.builder
        values = [
            builder.load(ir.f32, self.own[word])
            if word in self.own
            else self.patch_outputs.load(builder, self.patch, word)
            for word in self.factors
        ]
        ring = load_ring(builder, "tessellation_factors")
        for start in range(0, len(values), 4):
            parts = values[start : start + 4]
            offset = scaled(builder, self.patch, 4 * len(values), 4 * start)
            self.store(
                builder,
                ring,
                builder.construct(ir.Vector(ir.f32, len(parts)), parts),
                offset,
                "factor_offset",
            )


class EvaluationInputs:
    def __init__(self, shader: Shader, patches: Patches) -> None:
        self.shader, self.patches = shader, patches
        self.ring = load_ring(shader.builder, "offchip")

    def __call__(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        shader, word = self.shader, old.immediates[0]
        if word in self.patches.words:
            offset = self.patches.offset(
                builder, shader["relative_patch_id"], old.operands[0], word
            )
            policy = hardware.COHERENT_LOAD[shader.target.generation]
            return hardware.fetch(
                builder,
                "raw.buffer.load",
                ir.f32,
                self.ring,
                offset,
                shader["offchip_offset"],
                policy,
            )
        if word.kind == BuiltIn.TessCoord:
            u, v = shader["u"], shader["v"]
            rest = builder.binary(op.FSub, ir.constant(ir.f32, 1), builder.binary(op.FAdd, u, v))
            return (u, v, rest if self.patches.domain == "triangles" else ir.zero(ir.f32))[
                min(word.number, 2)
            ]
        return {
            BuiltIn.PrimitiveId: shader["patch_id"],
            BuiltIn.PatchVertices: word_constant(self.patches.vertices),
        }.get(word.kind)
