"""The PS: interpolation, derivatives, discarding, and the ordered section of an interlock.

Four neighbouring lanes are the pixels of a quad, left to right and then top to bottom.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import cl, op
from spirula.ir.rewrite import Rule, rewrite
from spirula.passes.graphics.colors import export_results
from spirula.passes.graphics.hardware import (
    TABLE,
    VEC2,
    Outputs,
    Registers,
    Shader,
    compute,
    fetch,
    field,
    integers,
    perform,
    step,
    to_word,
    word_constant,
)
from spirula.passes.graphics.interface import INPUT, Interpolation, Word
from spirula.passes.graphics.linking import Stage
from spirula.passes.graphics.ngg import Parameters
from spirula.passes.loops import contains
from spirula.spirv.tables.enums import BuiltIn, MemorySemantics, Scope

# In the order of the bits of SPI_PS_INPUT_ENA.
REGISTERS = Registers(
    (),
    ("primitive_mask", "collision_wave_id"),
    (
        *((f"perspective_{where}", VEC2) for where in ("sample", "center", "centroid")),
        ("perspective_pull_model", ir.Vector(ir.f32, 3)),
        *((f"linear_{where}", VEC2) for where in ("sample", "center", "centroid")),
        *((name, ir.f32) for name in ("line_stipple", "x", "y", "z", "w")),
        *integers("front_face", "ancillary", "sample_coverage", "fixed_position"),
    ),
)

_KILLS = (op.Kill, op.TerminateInvocation)
_P0 = 2  # How `interp.mov` names the provoking vertex's value.
# The lanes of its quad whose difference is each lane's derivative.
_DIFFERENCES = {
    op.DPdxCoarse: ((1, 1, 1, 1), (0, 0, 0, 0)),
    op.DPdyCoarse: ((2, 2, 2, 2), (0, 0, 0, 0)),
    op.DPdxFine: ((1, 1, 3, 3), (0, 0, 2, 2)),
    op.DPdyFine: ((2, 3, 2, 3), (0, 1, 0, 1)),
}
_DIFFERENCES |= {op.DPdx: _DIFFERENCES[op.DPdxCoarse], op.DPdy: _DIFFERENCES[op.DPdyCoarse]}
_WIDTHS = {
    op.Fwidth: (op.DPdx, op.DPdy),
    op.FwidthCoarse: (op.DPdxCoarse, op.DPdyCoarse),
    op.FwidthFine: (op.DPdxFine, op.DPdyFine),
}
# `s_setreg`'s name for the low three bits of POPS_PACKER, and the message that ends the section.
_POPS_PACKER = 2 << 11 | 25
_ORDERED_PS_DONE = 7


def _from_quad(builder: ir.Builder, value: ir.Value, sources: tuple[int, ...]) -> ir.Value:
    control = sum(source << 2 * lane for lane, source in enumerate(sources))
    moved = fetch(
        builder, "mov.dpp", ir.i32, builder.bitcast(value, ir.i32), control, 0xF, 0xF, True
    )
    return builder.bitcast(moved, ir.f32)


def derivative(builder: ir.Builder, opcode: int, value: ir.Value) -> ir.Value:
    type = value.type
    if isinstance(type, ir.Vector):
        parts = [derivative(builder, opcode, builder.extract(value, k)) for k in range(type.count)]
        return builder.construct(type, parts)
    if type is not ir.f32:
        return builder.emit(
            op.FConvert,
            type,
            (derivative(builder, opcode, builder.emit(op.FConvert, ir.f32, (value,))),),
        )
    if opcode in _WIDTHS:
        across, down = (
            builder.unary(cl.fabs, derivative(builder, k, value)) for k in _WIDTHS[opcode]
        )
        return builder.binary(op.FAdd, across, down)
    after, before = (_from_quad(builder, value, sources) for sources in _DIFFERENCES[opcode])
    # `wqm` makes LLVM run what leads here in whole quads, helper lanes too.
    return fetch(builder, "wqm", ir.f32, builder.binary(op.FSub, after, before))


def _kill_by_condition(builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
    """`if (c) discard;` is one instruction, with no branch."""
    assert isinstance(old, ir.Construct)
    firsts = [region.instructions[0] for region in old.regions]
    for side, (own, other) in enumerate((firsts, firsts[::-1])):
        if (
            own.opcode in _KILLS
            and other.opcode == op.Exit
            and other.immediates == (old,)
            and not old.results
        ):
            perform(
                builder,
                "kill",
                old.operands[0] if side else builder.unary(op.LogicalNot, old.operands[0]),
            )
            return None
    return old


def _kill(builder: ir.Builder, old: ir.Instruction) -> None:
    perform(builder, "kill", False)
    builder.return_()


class Fragment:
    def __init__(self, shader: Shader, stage: Stage, parameters: Parameters) -> None:
        self.shader, self.stage = shader, stage
        reads = [it.immediates for it in stage.accesses(INPUT)]
        if any(word.kind == BuiltIn.PointCoord for word, _ in reads):  # The rasteriser fills it.
            parameters = [*parameters, [Word(BuiltIn.PointCoord, k) for k in range(2)]]
        self.places = {
            word: (n, k) for n, words in enumerate(parameters) for k, word in enumerate(words)
        }
        flat = {word for word, how in reads if how.flat}
        self.per_sample = any(
            how.where == "sample" or word.kind in (BuiltIn.SampleId, BuiltIn.SamplePosition)
            for word, how in reads
        )
        blocks = stage.function.blocks
        shader.facts |= {
            "parameters": [
                {"words": list(map(str, words)), "flat": words[0] in flat} for words in parameters
            ],
            "per_sample": self.per_sample,
            "discards": any(
                contains(blocks, opcode) for opcode in (*_KILLS, op.DemoteToHelperInvocation)
            ),
            "interlock": contains(blocks, op.BeginInvocationInterlockEXT),
        }
        if not shader.facts["interlock"] or shader.target.generation >= 11:
            shader.after.pop()

    def build(self) -> None:
        shader, stage = self.shader, self.stage
        outputs = Outputs(shader.builder, stage)
        rewrite(stage.function, {op.If: _kill_by_condition})
        rules: dict[int, Rule] = {
            **outputs.rules,
            **dict.fromkeys(_KILLS, _kill),
            **dict.fromkeys(
                (*_DIFFERENCES, *_WIDTHS), lambda b, old: derivative(b, old.opcode, old.operands[0])
            ),
            op.DemoteToHelperInvocation: lambda b, _: perform(b, "wqm.demote", False),
            op.IsHelperInvocationEXT: lambda b, _: b.unary(
                op.LogicalNot, perform(b, "live.mask", type=ir.boolean)
            ),
            op.BeginInvocationInterlockEXT: self.begin_ordered,
            op.EndInvocationInterlockEXT: self.end_ordered,
        }
        shader.run(stage, self.read_input, rules)
        export_results(shader, outputs)

    def read_input(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        shader, (word, how) = self.shader, old.immediates
        if word in self.places:
            return self.interpolate(builder, word, how, old.operands[0])
        sample = field(builder, shader["ancillary"], 8, 4)
        match word.kind:
            case BuiltIn.FragCoord:
                value = shader["xyzw"[word.number]]
                return builder.unary(cl.native_recip, value) if word.number == 3 else value
            case BuiltIn.FrontFacing:
                return builder.compare(op.INotEqual, shader["front_face"], 0)
            case BuiltIn.HelperInvocation:
                return builder.unary(op.LogicalNot, fetch(builder, "ps.live", ir.boolean))
            case BuiltIn.SampleId:
                return sample
            case BuiltIn.SamplePosition:
                return compute(builder, "fract", ir.f32, shader["xy"[word.number]])
            case BuiltIn.SampleMask if self.per_sample:
                own = builder.binary(op.ShiftLeftLogical, word_constant(1), sample)
                return builder.binary(op.BitwiseAnd, shader["sample_coverage"], own)
            case BuiltIn.SampleMask:
                return shader["sample_coverage"]
        return None

    def barycentrics(
        self, builder: ir.Builder, how: Interpolation, place: ir.Value
    ) -> list[ir.Value]:
        mode, where = "linear" if how.linear else "perspective", how.where
        pair = self.shader[f"{mode}_{'center' if where.startswith('at_') else where}"]
        weights = [builder.extract(pair, k) for k in range(2)]
        if where == "at_sample":
            table = step(
                builder, self.shader.user_data("sample_positions", TABLE), place, VEC2.size
            )
            place = builder.binary(op.FSub, builder.load(VEC2, table, flags=ir.INVARIANT), 0.5)
        if where.startswith("at_"):
            for k, center in enumerate(list(weights)):
                for axis, opcode in enumerate((op.DPdx, op.DPdy)):
                    offset = to_word(builder, builder.extract(place, axis))
                    change = builder.binary(op.FMul, derivative(builder, opcode, center), offset)
                    weights[k] = builder.binary(op.FAdd, weights[k], change)
        return weights

    def interpolate(
        self, builder: ir.Builder, word: Word, how: Interpolation, place: ir.Value
    ) -> ir.Value:
        parameter, component = self.places[word]
        source = component, parameter, self.shader["primitive_mask"]
        i, j = self.barycentrics(builder, how, place)
        if self.shader.target.generation < 11:
            if how.flat:
                return compute(builder, "interp.mov", ir.f32, _P0, *source)
            return compute(
                builder,
                "interp.p2",
                ir.f32,
                compute(builder, "interp.p1", ir.f32, i, *source),
                j,
                *source,
            )
        # A quad's first three lanes get the first vertex's value, and the others' differences.
        spread = fetch(builder, "lds.param.load", ir.f32, *source)
        if how.flat:
            return fetch(builder, "wqm", ir.f32, _from_quad(builder, spread, (0, 0, 0, 0)))
        partial = fetch(builder, "interp.inreg.p10", ir.f32, spread, i, spread)
        return fetch(builder, "interp.inreg.p2", ir.f32, spread, j, partial)

    def begin_ordered(self, builder: ir.Builder, _: ir.Instruction) -> None:
        """Waits until the earlier waves that cover the same pixels have left their sections."""
        if self.shader.target.generation >= 11:
            perform(builder, "s.wait.event.export.ready")
        else:
            collision = self.shader["collision_wave_id"]
            builder.if_(
                builder.compare(op.SLessThan, collision, 0),
                lambda: _await_waves(builder, collision),
            )
        _fence(builder, MemorySemantics.Acquire)

    def end_ordered(self, builder: ir.Builder, _: ir.Instruction) -> None:
        """On gfx11 the section lasts until the last export."""
        _fence(builder, MemorySemantics.Release)
        if self.shader.target.generation < 11:
            perform(builder, "s.sendmsg", _ORDERED_PS_DONE, 0)


def _fence(builder: ir.Builder, order: int) -> None:
    semantics = order | MemorySemantics.UniformMemory | MemorySemantics.ImageMemory
    builder.append(
        op.MemoryBarrier, ir.void, (word_constant(Scope.Device), word_constant(semantics))
    )


def _await_waves(builder: ir.Builder, collision: ir.Value) -> None:
    """Wave ids have ten bits and wrap, so they are compared as distances from this wave's."""
    packer = builder.binary(op.ShiftLeftLogical, field(builder, collision, 28, 2), 1)
    perform(builder, "s.setreg", _POPS_PACKER, builder.binary(op.BitwiseOr, packer, 1))
    shift = builder.unary(op.Not, field(builder, collision, 0, 10))
    newest = builder.binary(op.IAdd, field(builder, collision, 16, 10), shift)
    loop = builder.begin(op.Loop)
    builder.enter_region(loop)
    exiting = builder.binary(op.IAdd, perform(builder, "pops.exiting.wave.id", type=ir.i32), shift)
    builder.exit_if(builder.compare(op.ULessThan, newest, exiting), loop)
    perform(builder, "s.sleep", 3)
    builder.continue_(loop)
    builder.leave()
