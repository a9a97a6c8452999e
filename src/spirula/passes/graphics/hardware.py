"""A hardware shader under construction: its registers, its LDS, and the operations on them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import amd, op
from spirula.ir.rewrite import Rule, rewrite
from spirula.passes.graphics.interface import INPUT, OUTPUT, READ_OUTPUT, Word
from spirula.passes.graphics.linking import Stage
from spirula.passes.graphics.state import State
from spirula.passes.inline import inline_body
from spirula.spirv.grammar import enumerant_name
from spirula.spirv.tables.enums import BuiltIn, ExecutionModel, MemorySemantics, Scope, StorageClass

# A pointer to constant memory, of which a register holds the low 32 bits.
TABLE = ir.Pointer(StorageClass.PushConstant)
VEC2, VEC4 = ir.Vector(ir.f32, 2), ir.Vector(ir.f32, 4)
BUFFER_DESCRIPTOR = ir.Vector(ir.i32, 4)
# Where each ring's descriptor is, in the table whose address is in s0 and s1.
RINGS = {"tessellation_factors": 80, "offchip": 96, "attributes": 160}
LDS_BYTES = 64 << 10
# By generation, the cache policies under which one CU sees what another wrote.
COHERENT_STORE = {10: 1, 11: 0}
COHERENT_LOAD = {10: 5, 11: 1}

_SUBGROUP_BUILT_INS = (
    BuiltIn.SubgroupSize,
    BuiltIn.SubgroupLocalInvocationId,
    *range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1),
)
_DRAW_VALUES = {
    BuiltIn.BaseVertex: "base_vertex",
    BuiltIn.BaseInstance: "base_instance",
    BuiltIn.DrawIndex: "draw_index",
    BuiltIn.ViewIndex: "view_index",
}


class Target(NamedTuple):
    """`navi1` is gfx10.1, which has faults that later chips lack."""

    generation: int
    wave: int
    navi1: bool
    robust: bool
    state: State


class Registers(NamedTuple):
    """What the hardware loads: scalars before and after the driver's own, then a value a lane.

    Scalars start at s2. A register that Spirula does not use has an empty name.
    """

    before: tuple[str, ...]
    after: tuple[str, ...]
    lanes: tuple[tuple[str, ir.Type], ...]
    most_user: int = 30


def integers(*names: str) -> tuple[tuple[str, ir.Type], ...]:
    return tuple((name, ir.i32) for name in names)


def word_constant(number: int) -> ir.Value:
    return ir.constant(ir.i32, number)


def _operands(values: Sequence[ir.Value | int]) -> tuple[ir.Value, ...]:
    return tuple(
        v if isinstance(v, ir.Value) else ir.constant(ir.boolean if type(v) is bool else ir.i32, v)
        for v in values
    )


def compute(builder: ir.Builder, name: str, type: ir.Type, *operands: ir.Value | int) -> ir.Value:
    """An intrinsic that depends only on its operands. A Python int is an i32, and a bool an i1."""
    return builder.emit(amd.VALUE, type, _operands(operands), (name,))


def fetch(builder: ir.Builder, name: str, type: ir.Type, *operands: ir.Value | int) -> ir.Value:
    """An intrinsic that reads memory or other lanes."""
    return builder.append(amd.FETCH, type, _operands(operands), (name,))


def perform(
    builder: ir.Builder, name: str, *operands: ir.Value | int, type: ir.Type = ir.void
) -> ir.Value:
    return builder.append(amd.EFFECT, type, _operands(operands), (name,))


def field(builder: ir.Builder, value: ir.Value, start: int, bits: int) -> ir.Value:
    return builder.binary(
        op.BitwiseAnd, builder.binary(op.ShiftRightLogical, value, start), (1 << bits) - 1
    )


def scaled(builder: ir.Builder, index: ir.Value, stride: int, start: ir.Value | int) -> ir.Value:
    """`index * stride + start`, of small numbers."""
    flags = ir.NO_SIGNED_WRAP | ir.NO_UNSIGNED_WRAP
    return builder.binary(op.IAdd, builder.binary(op.IMul, index, stride, flags), start, flags)


def step(builder: ir.Builder, pointer: ir.Value, index: ir.Value | int, scale: int = 1) -> ir.Value:
    """A `PtrAdd` that stays inside its object, which lets LLVM put constants in instructions."""
    operands = pointer, *_operands([index])
    return builder.emit(op.PtrAdd, pointer.type, operands, (scale,), ir.NO_SIGNED_WRAP)


def load_descriptor(
    builder: ir.Builder, pointer: ir.Value, offset: int, words: int = 4
) -> ir.Value:
    return builder.load(ir.Vector(ir.i32, words), step(builder, pointer, offset), 16, ir.INVARIANT)


def load_ring(builder: ir.Builder, name: str) -> ir.Value:
    table = compute(builder, "implicit.buffer.ptr", ir.Pointer(StorageClass.UniformConstant))
    return load_descriptor(builder, table, RINGS[name])


def to_word(builder: ir.Builder, value: ir.Value, signed: bool = False) -> ir.Value:
    """Words are held as float32. A float16 is converted, so that it can be interpolated."""
    if value.type is ir.f16:
        return builder.emit(op.FConvert, ir.f32, (value,))
    if isinstance(value.type, ir.Int):
        value = builder.resize(value, ir.i32, signed)
    return builder.bitcast(value, ir.f32)


def from_word(builder: ir.Builder, word: ir.Value, type: ir.Type) -> ir.Value:
    if type is ir.f16:
        return builder.emit(op.FConvert, type, (builder.bitcast(word, ir.f32),))
    if isinstance(type, ir.Int):
        return builder.resize(builder.bitcast(word, ir.i32), type, signed=False)
    return builder.bitcast(word, type)


def export(
    builder: ir.Builder,
    target: int,
    words: Sequence[ir.Value | None],
    done: bool = False,
    valid: bool = False,
) -> None:
    """`done` marks a wave's last export of its kind, and `valid` that EXEC is the pixel mask."""
    padded = [*words, *[None] * (4 - len(words))]
    enabled = sum(1 << channel for channel, word in enumerate(padded) if word)
    values = (builder.bitcast(word, ir.f32) if word else ir.undefined(ir.f32) for word in padded)
    perform(builder, "exp", target, enabled, *values, done, valid)


def padded_stride(words: int) -> int:
    """A record's length in words, such that neighbouring words can move in one instruction."""
    return words if words <= 2 else -(-words // 4) * 4


class Outputs:
    """A stage's outputs as variables, for a stage that hands them on when it ends."""

    def __init__(self, builder: ir.Builder, stage: Stage) -> None:
        accesses = (*stage.accesses(READ_OUTPUT), *stage.accesses(OUTPUT))
        self.types = {
            it.immediates[0]: it.operands[1].type if it.opcode == OUTPUT else it.type
            for it in accesses
        }
        self.variables = {word: builder.variable(self.types[word]) for word in sorted(self.types)}
        self.rules: dict[int, Rule] = {
            OUTPUT: lambda b, old: b.store(self.variables[old.immediates[0]], old.operands[1]),
            READ_OUTPUT: lambda b, old: b.load(old.type, self.variables[old.immediates[0]]),
        }

    def value(self, builder: ir.Builder, word: Word) -> ir.Value | None:
        return builder.load(self.types[word], self.variables[word]) if word in self.types else None

    def words(self, builder: ir.Builder) -> dict[Word, ir.Value]:
        return {
            word: to_word(builder, builder.load(self.types[word], v))
            for word, v in self.variables.items()
        }


# Gives an input's word, or None if the stage has no such input.
Inputs = Callable[[ir.Builder, ir.Instruction], ir.Value | None]


class Shader:
    """`kind` is HS, GS, PS or CS. `facts` is what a driver must know to run it, as JSON data."""

    def __init__(
        self,
        kind: str,
        target: Target,
        registers: Registers,
        stages: Sequence[Stage],
        lower_resources: Callable[[Shader, Stage], None],
    ) -> None:
        self.kind = kind
        self.target = target
        self.stages = stages
        self.most_user = registers.most_user
        self.before = [ir.Parameter(ir.i32, name) for name in registers.before]
        self.after = [ir.Parameter(ir.i32, name) for name in registers.after]
        self.lanes = [ir.Parameter(type, name) for name, type in registers.lanes]
        self.system = {p.name: p for p in (*self.before, *self.after, *self.lanes)}
        self.user: dict[str, ir.Parameter] = {}
        self.areas: list[ir.Global] = []
        self.facts: dict[str, Any] = {}
        self.function = ir.Function(f"_amdgpu_{kind.lower()}_main")
        self.function.entry = ir.Entry(stages[-1].model)
        self.function.blocks.append(ir.Block())
        self.builder = ir.Builder(self.function.body)
        self.lower_resources = lower_resources

    def __getitem__(self, register: str) -> ir.Value:
        return self.system[register]

    def user_data(self, name: str, type: ir.Type = ir.i32) -> ir.Value:
        """A scalar register that the driver fills. It is allotted only if it is still used."""
        return self.user.setdefault(name, ir.Parameter(type, name))

    def lds(self, name: str, words: int) -> ir.Value:
        area = ir.Global(
            ir.shared_pointer, ir.Array(ir.i32, max(words, 1)), f"{self.kind}_{name}", alignment=16
        )
        self.areas.append(area)
        return area

    def set_group(self, threads: int) -> None:
        assert self.function.entry
        self.function.entry.group = -(-threads // self.target.wave) * self.target.wave, 1, 1

    def barrier(self) -> None:
        """Waits for this wave's writes to LDS, and then for the group's other waves."""
        semantics = MemorySemantics.AcquireRelease | MemorySemantics.WorkgroupMemory
        operands = _operands((Scope.Workgroup, Scope.Workgroup, semantics))
        self.builder.append(op.ControlBarrier, ir.void, operands)

    def lane(self) -> ir.Value:
        return self.builder.builtin(BuiltIn.SubgroupLocalInvocationId)

    def start_merged(self) -> None:
        """The hardware leaves EXEC undefined in a merged shader. This must come first."""
        perform(self.builder, "init.exec", ir.constant(ir.i64, -1))

    def in_half(self, half: int) -> ir.Value:
        """Whether this lane is a thread of the first (0) or second (1) stage."""
        count = field(self.builder, self["merged_wave_info"], 8 * half, 8)
        return self.builder.compare(op.ULessThan, self.lane(), count)

    def run(self, stage: Stage, inputs: Inputs, rules: Mapping[int, Rule]) -> None:
        """Builds a copy of the stage's code."""

        def read(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
            word = inputs(builder, old) or self._common_input(builder, stage, old)
            return from_word(builder, word, old.type)

        self.lower_resources(self, stage)
        rewrite(stage.function, {INPUT: read, **rules})
        inline_body(self.builder, stage.function, ())

    def _common_input(self, builder: ir.Builder, stage: Stage, old: ir.Instruction) -> ir.Value:
        kind, number = old.immediates[0]
        if kind in _DRAW_VALUES:
            return self.user_data(_DRAW_VALUES[kind])
        if kind in _SUBGROUP_BUILT_INS or (kind >= 0 and stage.model == ExecutionModel.GLCompute):
            return builder.builtin(kind, number)
        if kind == BuiltIn.DeviceIndex:
            return ir.zero(ir.i32)
        name = enumerant_name("BuiltIn", kind) if kind >= 0 else old.immediates[0]
        raise CompileError(
            f"the input {name} of a {stage.name} shader is not supported", old.location
        )

    def allot_registers(self) -> None:
        """Gives the function its parameters, once its dead code is gone."""
        used = {operand for it in self.function.instructions() for operand in it.operands}
        user = [self.user[name] for name in sorted(self.user) if self.user[name] in used]
        if len(user) > self.most_user:
            listed = ", ".join(parameter.name for parameter in user)
            raise CompileError(
                f"the {self.kind} needs more than {self.most_user} user registers: {listed}"
            )
        scalars = [*self.before, *user, *self.after]
        for parameter in scalars:
            parameter.decorations["scalar"] = True
        self.function.parameters = [*scalars, *self.lanes]
        names = ["ring_table.low", "ring_table.high", *(parameter.name for parameter in scalars)]
        self.facts["sgprs"] = {f"s{number}": name for number, name in enumerate(names) if name}
        self.facts["user_sgprs"] = [parameter.name for parameter in user]
        if self.kind != "PS":  # Its inputs are packed by what LLVM finds used.
            self.facts["vgprs"] = {f"v{n}": p.name for n, p in enumerate(self.lanes) if p.name}
        self.facts["lds"] = {area.name[3:]: area.stored.size for area in self.areas if area in used}


class Records:
    """An array of records in LDS, each with a place for some words."""

    def __init__(self, shader: Shader, name: str, words: Sequence[Word], count: int) -> None:
        self.positions = {word: position for position, word in enumerate(words)}
        self.stride = padded_stride(len(words))
        self.area = shader.lds(name, count * self.stride)

    def address(self, builder: ir.Builder, record: ir.Value, word: Word) -> ir.Value:
        return step(
            builder, step(builder, self.area, record, 4 * self.stride), self.positions[word], 4
        )

    def load(self, builder: ir.Builder, record: ir.Value, word: Word) -> ir.Value:
        return builder.load(ir.f32, self.address(builder, record, word))

    def store(self, builder: ir.Builder, record: ir.Value, words: Mapping[Word, ir.Value]) -> None:
        """Stores those of the words that have a place."""
        for word in self.positions:
            if word in words:
                builder.store(
                    self.address(builder, record, word), builder.bitcast(words[word], ir.f32)
                )
