"""Finds the stages of a pipeline, and which words pass from each to the next.

An output that the next stage does not read is dropped, and so is the code that computes it. One
that is always the same constant moves into the next stage. An input that the stage before does not
write is 0. Where the neighbour is not given, everything is kept.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from spirula import ir
from spirula.errors import CompileError
from spirula.ir.rewrite import rewrite
from spirula.passes.dead_code import clean_function
from spirula.passes.graphics.interface import INPUT, LEVELS, OUTPUT, PER_VERTEX, READ_OUTPUT, Word
from spirula.spirv.tables.enums import BuiltIn, ExecutionMode, ExecutionModel

VERTEX = ExecutionModel.Vertex
CONTROL = ExecutionModel.TessellationControl
EVALUATION = ExecutionModel.TessellationEvaluation
GEOMETRY = ExecutionModel.Geometry
FRAGMENT = ExecutionModel.Fragment
COMPUTE = ExecutionModel.GLCompute
NAMES = {
    VERTEX: "vertex", CONTROL: "tessellation_control", EVALUATION: "tessellation_evaluation",
    GEOMETRY: "geometry", FRAGMENT: "fragment", COMPUTE: "compute",
}  # fmt: skip

# What the rasteriser takes from the last stage before it.
RASTERIZED = (*PER_VERTEX, BuiltIn.Layer, BuiltIn.ViewportIndex)
# The built-ins that a stage gets from the one before, rather than from the hardware.
_PASSED = {
    CONTROL: PER_VERTEX,
    EVALUATION: (*PER_VERTEX, *LEVELS),
    GEOMETRY: PER_VERTEX,
    FRAGMENT: (*RASTERIZED, BuiltIn.PrimitiveId),
}


class Stage:
    """`received` and `sent` are the words that it shares with the stages before and after."""

    def __init__(self, function: ir.Function) -> None:
        assert function.entry
        self.function = function
        self.model = function.entry.stage
        self.modes = function.entry.modes
        self.name = NAMES[self.model]
        self.received: list[Word] = []
        self.sent: list[Word] = []

    def accesses(self, opcode: int) -> list[ir.Instruction]:
        return [it for it in self.function.instructions() if it.opcode == opcode]

    def words(self, opcode: int) -> set[Word]:
        return {it.immediates[0] for it in self.accesses(opcode)}

    def is_passed(self, word: Word) -> bool:
        return word.kind < 0 or word.kind in _PASSED.get(self.model, ())


def check_stages(module: ir.Module) -> None:
    """Refuses entry points that do not form one pipeline."""
    models: dict[int, str] = {}
    for function, entry in module.entries():
        if entry.stage in models:
            raise CompileError(
                f"a pipeline has one {NAMES[entry.stage]} stage, and both {models[entry.stage]} "
                f"and {function.name} are one",
                hint="Choose one with `entry`.",
            )
        models[entry.stage] = function.name
        if ExecutionMode.Xfb in entry.modes:
            raise CompileError("transform feedback (streamout) is not supported")
    lacks_evaluation = (
        CONTROL in models and EVALUATION not in models and models.keys() & {GEOMETRY, FRAGMENT}
    )
    if lacks_evaluation or (VERTEX in models and EVALUATION in models and CONTROL not in models):
        raise CompileError("a pipeline needs both tessellation stages, or neither")


def link_stages(module: ir.Module) -> dict[int, Stage]:
    """The stages by their `ExecutionModel`, in order."""
    stages = sorted((Stage(function) for function, _ in module.entries()), key=lambda s: s.model)
    chain = [stage for stage in stages if stage.model != COMPUTE]
    pairs = list(pairwise(chain))
    for pair in pairs:
        _forward_constants(*pair)
    for stage in reversed(chain):
        after = dict(pairs).get(stage)
        stage.sent = (
            after.received if after else sorted(filter(_can_pass(stage), stage.words(OUTPUT)))
        )
        if after:
            _drop_outputs(stage, after)
        clean_function(stage.function)
        stage.received = sorted(filter(stage.is_passed, stage.words(INPUT)))
    return {stage.model: stage for stage in stages}


def _can_pass(stage: Stage) -> Callable[[Word], bool]:
    """Which outputs a next stage that is not given may want."""
    kinds = _PASSED[EVALUATION] if stage.model == CONTROL else (BuiltIn.PrimitiveId,)
    return lambda word: word.kind < 0 or word.kind in kinds


def _forward_constants(before: Stage, after: Stage) -> None:
    stored: dict[Word, set[ir.Value]] = {}
    for it in before.accesses(OUTPUT):
        stored.setdefault(it.immediates[0], set()).add(it.operands[1])

    def forward(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        word = old.immediates[0]
        is_generated = word.kind == BuiltIn.PrimitiveId and before.model != GEOMETRY
        if is_generated or not after.is_passed(word):
            return old
        value, *others = stored.get(word) or (ir.zero(old.type),)
        return (
            value
            if isinstance(value, ir.Constant) and value.type is old.type and not others
            else old
        )

    rewrite(after.function, {INPUT: forward})


def _drop_outputs(stage: Stage, after: Stage) -> None:
    kept = {*stage.sent, *stage.words(READ_OUTPUT)}
    kinds = RASTERIZED if after.model == FRAGMENT else LEVELS

    def drop(builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        return old if old.immediates[0] in kept or old.immediates[0].kind in kinds else None

    rewrite(stage.function, {OUTPUT: drop})
