"""Makes each access to a stage's inputs and outputs a load or store of one word.

A word is one component of a location or of a built-in. It holds a scalar of at most 32 bits, so a
64-bit number takes two. Only the vertex may be chosen at run time: any other index that is not
constant becomes a choice among all its values.

Calls must have been inlined, and pointers must still be typed.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import glsl, op
from spirula.ir.effects import READS, WRITES, define, opcode_name
from spirula.ir.rewrite import rewrite
from spirula.passes.dead_code import clean_function
from spirula.spirv.grammar import enumerant_name
from spirula.spirv.tables.enums import BuiltIn, Decoration, ExecutionModel, StorageClass

# Operand: the vertex, or what `Interpolation.where` needs. Immediates: `Word`, `Interpolation`.
INPUT = define("stage.input", READS)
# Operand: the vertex. Immediates: `Word`.
READ_OUTPUT = define("stage.read_output", READS)
# Operands: the vertex, the value. Immediates: `Word`.
OUTPUT = define("stage.output", WRITES)

# The kinds of word that are not built-ins.
LOCATION, PATCH_LOCATION, SECOND_SOURCE, IN_STRIP = range(-1, -5, -1)
PER_VERTEX = (BuiltIn.Position, BuiltIn.PointSize, BuiltIn.ClipDistance, BuiltIn.CullDistance)
LEVELS = (BuiltIn.TessLevelOuter, BuiltIn.TessLevelInner)
MOST_WORDS = 128

_SPACES = (StorageClass.Input, StorageClass.Output)
_PAIR = ir.Vector(ir.i32, 2)
_INTERPOLATING = {
    glsl.InterpolateAtCentroid: "centroid",
    glsl.InterpolateAtOffset: "at_offset",
    glsl.InterpolateAtSample: "at_sample",
}
# The variables that have an element for each vertex.
_ARRAYED = {
    (ExecutionModel.TessellationControl, StorageClass.Input),
    (ExecutionModel.TessellationControl, StorageClass.Output),
    (ExecutionModel.TessellationEvaluation, StorageClass.Input),
    (ExecutionModel.Geometry, StorageClass.Input),
}
_REFUSED = {
    Decoration.PerVertexKHR: "a per-vertex fragment input",
    Decoration.ExplicitInterpAMD: "explicit interpolation",
    Decoration.PerPrimitiveEXT: "a mesh shader's per-primitive input",
}


class Word(NamedTuple):
    """`kind` is a `BuiltIn`, or else `number` is 4 * location + component."""

    kind: int
    number: int = 0

    @property
    def per_patch(self) -> bool:
        return self.kind == PATCH_LOCATION or self.kind in LEVELS

    def __str__(self) -> str:
        if self.kind >= 0:
            return f"{enumerant_name('BuiltIn', self.kind)}[{self.number}]"
        return f"{'patch ' * self.per_patch}location {self.number // 4}.{'xyzw'[self.number % 4]}"


class Interpolation(NamedTuple):
    """`where` is center, centroid, sample, at_offset or at_sample."""

    flat: bool = False
    linear: bool = False
    where: str = "center"


def _locations(type: ir.Type) -> int:
    if isinstance(type, ir.Struct):
        return sum(map(_locations, type.members))
    if isinstance(type, ir.Array | ir.Matrix):
        return type.member_count * _locations(type.member(0))
    return -(-type.lanes * max(type.scalar.size, 4) // 16)


def _member_notes(type: ir.Struct, index: int) -> dict[int | str, Any]:
    return {key: value for owner, key, value in type.decorations if owner == index}


class _Place(NamedTuple):
    """A part of a variable, with the word at which it starts."""

    type: ir.Type
    word: Word = Word(LOCATION)
    interpolation: Interpolation = Interpolation()

    def decorated(self, notes: dict[int | str, Any]) -> _Place:
        for decoration, feature in _REFUSED.items():
            if decoration in notes:
                raise CompileError(f"{feature} is not supported")
        (kind, number), (flat, linear, where) = self.word, self.interpolation
        if Decoration.Location in notes:
            number = 4 * notes[Decoration.Location][0]
        kind = SECOND_SOURCE if notes.get(Decoration.Index) == (1,) else kind
        number += notes.get(Decoration.Component, (0,))[0]
        kind = PATCH_LOCATION if Decoration.Patch in notes else kind
        word = (
            Word(*notes[Decoration.BuiltIn]) if Decoration.BuiltIn in notes else Word(kind, number)
        )
        where = "centroid" if Decoration.Centroid in notes else where
        where = "sample" if Decoration.Sample in notes else where
        flat, linear = flat or Decoration.Flat in notes, linear or Decoration.NoPerspective in notes
        return _Place(self.type, word, Interpolation(flat, linear, where))

    def part(self, index: int) -> _Place:
        type, (kind, number) = self.type, self.word
        if isinstance(type, ir.Struct):
            for position, member in enumerate(type.members[: index + 1]):
                place = _Place(member, Word(kind, number), self.interpolation)
                place = place.decorated(_member_notes(type, position))
                number = 4 * (place.word.number // 4 + _locations(member))
            return place
        member = type.member(index)
        if isinstance(type, ir.Vector) or kind >= 0:
            step = -(-member.size // 4)
        else:
            step = 4 * _locations(member)
        return _Place(member, Word(kind, number + index * step), self.interpolation)


def _is_per_vertex(variable: ir.Global) -> bool:
    type, notes = variable.stored, variable.decorations
    while isinstance(type, ir.Array):
        type = type.element
    if isinstance(type, ir.Struct):
        notes = notes | _member_notes(type, 0)
    (builtin,) = notes.get(Decoration.BuiltIn, PER_VERTEX[:1])
    return builtin in PER_VERTEX and Decoration.Patch not in notes


class _Access:
    """One load or store. `vertex` is None until the first index has chosen it."""

    def __init__(self, builder: ir.Builder, stage: int, variable: ir.Global) -> None:
        self.builder = builder
        self.is_input = variable.type.space == StorageClass.Input
        type = variable.stored
        self.arrayed = (
            (stage, variable.type.space) in _ARRAYED
            and isinstance(type, ir.Array)
            and _is_per_vertex(variable)
        )
        self.whole = type
        self.place = _Place(type.member(0) if self.arrayed else type).decorated(
            variable.decorations
        )
        self.where = ""
        if 4 * _locations(self.place.type) > 2 * MOST_WORDS or type.member_count > MOST_WORDS:
            raise CompileError(f"{variable.name} has too many locations", builder.location)

    def load(self, indices: Sequence[ir.Value], extra: ir.Value | None = None) -> ir.Value:
        if not self.arrayed:
            return self.read(self.place, extra or ir.zero(ir.i32), indices)
        if indices:
            return self.read(self.place, self.builder.resize(indices[0], ir.i32, True), indices[1:])
        vertices = (ir.constant(ir.i32, vertex) for vertex in range(self.whole.member_count))
        return self.builder.construct(self.whole, [self.read(self.place, v, ()) for v in vertices])

    def store(self, indices: Sequence[ir.Value], value: ir.Value) -> None:
        if not self.arrayed:
            self.write(self.place, ir.zero(ir.i32), indices, value)
        elif indices:
            self.write(
                self.place, self.builder.resize(indices[0], ir.i32, True), indices[1:], value
            )
        else:
            for vertex in range(self.whole.member_count):
                self.store([ir.constant(ir.i32, vertex)], self.builder.extract(value, vertex))

    def read(self, place: _Place, vertex: ir.Value, indices: Sequence[ir.Value]) -> ir.Value:
        builder, type = self.builder, place.type
        if indices and isinstance(indices[0], ir.Constant):
            return self.read(place.part(indices[0].bits), vertex, indices[1:])
        parts = [self.read(place.part(k), vertex, indices[1:]) for k in range(type.member_count)]
        if indices:
            value = parts[0]
            for index, part in enumerate(parts[1:], 1):
                value = builder.select(builder.compare(op.IEqual, indices[0], index), part, value)
            return value
        if parts:
            return builder.construct(type, parts)
        if type.size == 8:
            return builder.bitcast(self.read(place._replace(type=_PAIR), vertex, ()), type)
        if not self.is_input:
            return builder.append(READ_OUTPUT, type, (vertex,), (self.checked(place),))
        flat, linear, where = place.interpolation
        how = Interpolation(flat or not isinstance(type, ir.Float), linear, self.where or where)
        return builder.append(INPUT, type, (vertex,), (self.checked(place), how))

    def write(
        self, place: _Place, vertex: ir.Value, indices: Sequence[ir.Value], value: ir.Value
    ) -> None:
        builder, count = self.builder, place.type.member_count
        if indices and isinstance(indices[0], ir.Constant):
            self.write(place.part(indices[0].bits), vertex, indices[1:], value)
        elif indices:
            for index in range(count):
                chosen = builder.compare(op.IEqual, indices[0], index)
                builder.if_(
                    chosen, partial(self.write, place.part(index), vertex, indices[1:], value)
                )
        elif count:
            for index in range(count):
                self.write(place.part(index), vertex, (), builder.extract(value, index))
        elif place.type.size == 8:
            self.write(place._replace(type=_PAIR), vertex, (), builder.bitcast(value, _PAIR))
        else:
            builder.append(OUTPUT, ir.void, (vertex, value), (self.checked(place),))

    def checked(self, place: _Place) -> Word:
        if place.word.number >= MOST_WORDS:
            message = f"{place.word} is past the {MOST_WORDS // 4} locations that a stage has"
            raise CompileError(message, self.builder.location)
        return place.word


def _path(pointer: ir.Value) -> tuple[ir.Global, list[ir.Value]] | None:
    """The input or output that a pointer leads into, and the indices that lead there."""
    indices: list[ir.Value] = []
    while isinstance(pointer, ir.Instruction) and pointer.opcode in (op.AccessChain, op.CopyObject):
        indices[:0] = pointer.operands[1:]
        pointer = pointer.operands[0]
    is_interface = isinstance(pointer, ir.Global) and pointer.type.space in _SPACES
    return (pointer, indices) if is_interface and isinstance(pointer, ir.Global) else None


def split_interface(module: ir.Module) -> None:
    for function, entry in module.entries():
        _split(function, entry.stage)
    module.globals = [variable for variable in module.globals if variable.type.space not in _SPACES]


def _split(function: ir.Function, stage: int) -> None:
    def lower(builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        path = _path(old.operands[0])
        if path is None:
            return old
        access = _Access(builder, stage, path[0])
        if old.opcode == op.Store:
            access.store(path[1], old.operands[1])
            return None
        access.where = _INTERPOLATING.get(old.opcode, "")
        return access.load(path[1], *old.operands[1:])

    rewrite(function, dict.fromkeys((op.Load, op.Store, *_INTERPOLATING), lower))
    _initialize(function, stage)
    clean_function(function)
    for it in function.instructions():
        if any(map(_path, it.operands)):
            message = (
                f"{opcode_name(it.opcode)} on a pointer to an input or output is not supported"
            )
            raise CompileError(message, it.location)


def _initialize(function: ir.Function, stage: int) -> None:
    builder = ir.Builder(ir.Block())
    for variable in function.decorations.get("interface", ()):
        if not (variable.type.space == StorageClass.Output and variable.initializer):
            continue
        access = _Access(builder, stage, variable)
        if not access.arrayed:
            access.store((), variable.initializer)
            continue
        # An invocation may write only its own vertex.
        own = builder.append(
            INPUT, ir.i32, (ir.zero(ir.i32),), (Word(BuiltIn.InvocationId), Interpolation())
        )
        value = builder.extract(variable.initializer, 0)
        for vertex in range(1, variable.stored.member_count):
            other = builder.extract(variable.initializer, vertex)
            value = builder.select(builder.compare(op.IEqual, own, vertex), other, value)
        access.store((own,), value)
    if builder.block.instructions and stage == ExecutionModel.TessellationControl:
        builder.barrier()
    function.body.instructions[:0] = builder.block.instructions
