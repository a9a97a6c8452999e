"""Builds each operation of a function, once if it is uniform and otherwise for all lanes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from spirula import ir
from spirula.ir import op, simd
from spirula.ir.effects import ATOMICS, EFFECTS, PURE
from spirula.passes.access import root
from spirula.passes.simd import memory, subgroups, updates
from spirula.passes.simd.lanes import DIVISIONS, Emitter, Lanes, Line, Operand, Recipe
from spirula.passes.simd.progressions import is_linear
from spirula.passes.simd.serial import each_lane
from spirula.passes.simd.storage import is_shared
from spirula.passes.simd.strides import follow
from spirula.passes.simd.survey import Survey, runs_lane_by_lane

# Calls the vector version of a function, which gives a struct of vectors.
Caller = Callable[[Emitter, ir.Function, Sequence[Operand]], ir.Value]

_DEFERRED = (op.PtrAdd, op.SConvert, op.UConvert)


class Operations:
    """`values` has what stands for each value of the original function. For a varying composite,
    which only a call or a load gives, that is a struct of vectors."""

    def __init__(
        self,
        emitter: Emitter,
        survey: Survey,
        values: Mapping[ir.Value, Operand],
        totals: Mapping[ir.Instruction, ir.Value],
        call: Caller,
    ) -> None:
        self.call_vectors = call
        self.emitter = emitter
        self.survey = survey
        self.values = dict(values)
        self.totals = totals
        self.retry = emitter.retry

    def get(self, value: ir.Value) -> Operand:
        return self.values.get(value, value)

    def uniform(self, value: ir.Value) -> ir.Value:
        found = self.values.get(value, value)
        assert not isinstance(found, Lanes)
        return found

    def arrive(self, instruction: ir.Instruction) -> None:
        self.emitter.location = instruction.location
        self.emitter.retry = self.retry if instruction in self.survey.early else None

    def operation(self, old: ir.Instruction) -> None:
        opcode, operands = old.opcode, [self.get(operand) for operand in old.operands]
        if opcode == simd.Position:
            return
        self.arrive(old)
        rule = Operations.pure if EFFECTS.get(opcode) == PURE else _RULES.get(opcode)
        result = (rule or Operations.lane_by_lane)(self, old, operands)
        if result is not None:
            self.values[old] = result

    def copy(self, old: ir.Instruction, *operands: ir.Value) -> ir.Value:
        return self.emitter.emit(old.opcode, old.type, operands, old.immediates, old.flags)

    def pure(self, old: ir.Instruction, operands: list[Operand]) -> Operand:
        emitter, opcode, immediates = self.emitter, old.opcode, old.immediates
        scalars = [operand for operand in operands if not isinstance(operand, Lanes)]
        if opcode == op.CompositeExtract and operands[0].type is not old.operands[0].type:
            return Lanes(old.type, emitter.extract(scalars[0], immediates[0]))
        if len(scalars) == len(operands):
            return self.copy(old, *scalars)
        if opcode == op.PtrAdd and root(old) in self.survey.interleaved:
            immediates = (immediates[0] * emitter.width,)
        recipe = Recipe(opcode, tuple(operands), immediates, old.flags)
        # A line through a division costs a scalar division and a test, which data does not repay.
        is_data = opcode in DIVISIONS and old not in self.survey.steering
        line = None if is_data else follow(emitter, old.type, recipe)
        linear = is_linear(recipe)
        if line or linear or opcode in _DEFERRED:
            lanes = emitter.defer(old.type, self.move_base(recipe), line)
            lanes.linear = linear and lanes.recipe is not None
            return lanes
        return Lanes(old.type, emitter.apply(old.type, recipe))

    def move_base(self, recipe: Recipe) -> Recipe:
        """Keeps an address as a uniform base and one varying index, as gathers want it."""
        if recipe.opcode == op.PtrAdd:
            pointer, index = recipe.operands
            inner = pointer.recipe if isinstance(pointer, Lanes) else None
            if inner and inner.opcode == op.PtrAdd and not isinstance(index, Lanes):
                base, varying = inner.operands
                if not isinstance(base, Lanes):
                    moved = self.emitter.ptr_add(base, index, recipe.immediates[0])
                    return inner._replace(operands=(moved, varying))
        return recipe

    def lane_by_lane(self, old: ir.Instruction, operands: list[Operand]) -> Operand | None:
        if self.emitter.width == 1:
            return self.copy(old, *map(self.uniform, old.operands))
        type = old.type if old in self.survey.used else ir.void
        vector = each_lane(self.emitter, type, operands, lambda *lane: self.copy(old, *lane))
        return vector and Lanes(type, vector)

    def call(self, old: ir.Instruction, operands: list[Operand]) -> Operand | None:
        emitter, callee = self.emitter, old.operands[0]
        if runs_lane_by_lane(callee) or emitter.width == 1:
            return self.lane_by_lane(old, operands)
        assert isinstance(callee, ir.Function)
        vectors = self.call_vectors(emitter, callee, operands[1:])
        if old.type is ir.void or isinstance(old.type, ir.Struct):
            return vectors
        return Lanes(old.type, emitter.extract(vectors, 0))

    def once(self, old: ir.Instruction, operands: list[Operand]) -> Operand | None:
        if any(isinstance(operand, Lanes) for operand in operands):
            return self.lane_by_lane(old, operands)
        return self.copy(old, *map(self.uniform, old.operands))

    def variable(self, old: ir.Instruction, operands: list[Operand]) -> Operand:
        emitter, (stored, alignment) = self.emitter, old.immediates
        if emitter.width == 1:
            return self.copy(old)
        size = -(-stored.size // alignment) * alignment
        alignment = max(alignment, emitter.machine.vector_bytes)
        first = emitter.variable(ir.Array(ir.i8, size * emitter.width), alignment, old.type)
        return Lanes(old.type, line=Line(first, self.survey.interleaved.get(old, size)))

    def fill(self, old: ir.Instruction, operands: list[Operand]) -> Operand | None:
        pointer, (_, byte, size) = operands[0], old.operands
        if old.operands[0] not in self.survey.interleaved:
            return self.once(old, operands)
        assert isinstance(pointer, Lanes) and pointer.line
        whole = self.emitter.binary(op.IMul, size, self.emitter.width)
        return self.copy(old, pointer.line.first, byte, whole)

    def load(self, old: ir.Instruction, operands: list[Operand]) -> Operand:
        emitter, (pointer,) = self.emitter, operands
        if not isinstance(pointer, Lanes):
            return self.copy(old, pointer)
        if isinstance(old.type, ir.Vector):
            return memory.load_fields(emitter, old.type, pointer, old.immediates[0])
        if old.type is ir.boolean:
            byte = Lanes(ir.i8, memory.load(emitter, ir.i8, pointer, 1))
            return Lanes(old.type, emitter.apply(old.type, Recipe(op.INotEqual, (byte, _ZERO))))
        return Lanes(old.type, memory.load(emitter, old.type, pointer, old.immediates[0]))

    def store(self, old: ir.Instruction, operands: list[Operand]) -> Operand | None:
        emitter, (pointer, value) = self.emitter, operands
        if not isinstance(pointer, Lanes) and not isinstance(value, Lanes):
            return self.copy(old, pointer, value)
        if value.type is ir.boolean:
            value = Lanes(ir.i8, emitter.apply(ir.i8, Recipe(op.Select, (value, _ONE, _ZERO))))
        base = root(old.operands[0])
        own = base in self.survey.interleaved or is_shared(base)
        memory.store(emitter, pointer, value, old.immediates[0], own)
        return None

    def store_fields(self, old: ir.Instruction, operands: list[Operand]) -> None:
        memory.store_fields(self.emitter, operands[0], operands[1:], old.immediates[0])

    def update(self, old: ir.Instruction, operands: list[Operand]) -> Operand | None:
        if old not in self.totals:
            return updates.update(self.emitter, old, operands, old in self.survey.used)
        updates.accumulate(self.emitter, old, self.totals[old], operands[-1])
        return None

    def across_lanes(self, old: ir.Instruction, operands: list[Operand]) -> Operand:
        return subgroups.RULES[old.opcode](self.emitter, old, operands)


_ZERO, _ONE = ir.zero(ir.i8), ir.constant(ir.i8, 1)

_RULES: dict[int, Callable[[Operations, ir.Instruction, list[Operand]], Operand | None]] = {
    op.Variable: Operations.variable,
    op.FunctionCall: Operations.call,
    op.Load: Operations.load,
    op.Store: Operations.store,
    op.FillMemory: Operations.fill,
    op.ControlBarrier: Operations.once,
    op.MemoryBarrier: Operations.once,
    simd.StoreFields: Operations.store_fields,
    **dict.fromkeys((simd.Update, *ATOMICS), Operations.update),
    **dict.fromkeys(subgroups.RULES, Operations.across_lanes),
}
