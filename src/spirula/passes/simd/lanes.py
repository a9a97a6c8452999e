"""Values that differ between lanes, masks, and the builder that makes vectors of them.

A uniform value stays an ordinary scalar. A varying one is a `Lanes`, whose vector is often never
built: an index that only feeds a consecutive load is needed for its first lane alone.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.simd import Machine

_DEEPEST_RECIPE = 24
_WRAP_FLAGS = ir.NO_SIGNED_WRAP | ir.NO_UNSIGNED_WRAP
_ON_INTEGER_MASKS = {
    op.LogicalAnd: op.BitwiseAnd, op.LogicalOr: op.BitwiseOr,
    op.LogicalNotEqual: op.BitwiseXor, op.LogicalNot: op.Not,
}  # fmt: skip
DIVISIONS = frozenset((op.SDiv, op.UDiv, op.SRem, op.SMod, op.UMod))


class Line(NamedTuple):
    """Where the uniform `guard` is true, lane k holds `first + k * stride`, modulo its width.

    A pointer's stride is in bytes, and a bool's is 0. `signed` adds that no active lane wraps as a
    signed number.
    """

    first: ir.Value
    stride: int = 0
    guard: ir.Value = ir.true
    signed: bool = False


class Recipe(NamedTuple):
    """A pure operation, applied in each lane."""

    opcode: int
    operands: tuple[Operand, ...]
    immediates: tuple[Any, ...] = ()
    flags: int = 0


class Lanes:
    """A scalar of `type` in each lane: a `vector`, or a `recipe` or unguarded `line` for one."""

    __slots__ = ("type", "vector", "recipe", "line", "linear", "depth")

    def __init__(
        self,
        type: ir.Type,
        vector: ir.Value | None = None,
        recipe: Recipe | None = None,
        line: Line | None = None,
    ) -> None:
        self.type = type
        self.vector = vector
        self.recipe = recipe
        self.line = line
        # Whether the recipe gives a `Progression`.
        self.linear = False
        inner = [v.depth for v in recipe.operands if isinstance(v, Lanes)] if recipe else ()
        self.depth: int = 1 + max(inner) if inner else 0


Operand = ir.Value | Lanes


class Mask(NamedTuple):
    """The active lanes. If the uniform `full` is true, all are."""

    vector: ir.Value
    full: ir.Value


def line_of(value: Operand) -> Line | None:
    return value.line if isinstance(value, Lanes) else Line(value, signed=True)


class Emitter(ir.Builder):
    """Builds code for `width` lanes, of which those in `mask` are active.

    At least one lane is active wherever memory is touched. Inactive lanes hold anything.
    """

    __slots__ = ("machine", "width", "mask_type", "everyone", "mask", "retry", "_built", "_visible")

    def __init__(self, block: ir.Block, machine: Machine, width: int, mask_bits: int) -> None:
        super().__init__(block)
        self.machine = machine
        self.width = width
        element = ir.boolean if machine.mask_registers else ir.Int(mask_bits)
        self.mask_type = ir.Vector(element, width)
        self.everyone = Mask(ir.splat(self.mask_type, -1), ir.true)
        self.mask = self.everyone
        # Leaving this construct hands the work-items, from their start, to more general code.
        self.retry: ir.Construct | None = None
        # The vectors that are visible here, and under `(True, value)` the conditions known to hold.
        self._built: dict[Operand | tuple[bool, ir.Value], ir.Value] = {}
        self._visible: list[int] = []

    def enter(self, block: ir.Block) -> ir.Block:
        self._visible.append(len(self._built))
        return super().enter(block)

    def leave(self) -> None:
        super().leave()
        visible = self._visible.pop()
        while len(self._built) > visible:
            self._built.popitem()

    def mostly(
        self,
        condition: ir.Value,
        usual: Callable[[], Sequence[ir.Value] | None],
        rare: Callable[[], Sequence[ir.Value] | None],
    ) -> Sequence[ir.Value]:
        """An `If` that is expected to hold, or one of its sides if the condition is constant."""
        if isinstance(condition, ir.Constant):
            return (usual() if condition is ir.true else rare()) or ()
        results = self.if_(condition, usual, rare)
        self.block.instructions[-1].decorations = {"likely": True}
        return results

    def insist(self, condition: ir.Value) -> None:
        """Goes on only if the condition holds, and otherwise retries."""
        pending, retry = [condition], self.retry
        assert retry
        while pending:
            part = pending.pop()
            if part is ir.true or (True, part) in self._built:
                continue
            self._built[True, part] = part
            if isinstance(part, ir.Instruction) and part.opcode == op.LogicalAnd:
                pending += part.operands
            else:
                self.if_(part, lambda: (), lambda: self.exit(retry).operands)
                self.block.instructions[-1].decorations = {"likely": True}

    def settle(self, guard: ir.Value) -> ir.Value:
        """A guard, or true if code that it fails in can be left to a retry."""
        if self.retry is None:
            return guard
        self.insist(guard)
        return ir.true

    def all_of(self, *conditions: ir.Value) -> ir.Value:
        result: ir.Value = ir.true
        for condition in dict.fromkeys(conditions):
            result = self.binary(op.LogicalAnd, result, condition)
        return result

    # Vectors.

    def wide(self, type: ir.Type) -> ir.Type:
        if type is ir.boolean:
            return self.mask_type
        if not isinstance(type, ir.Number | ir.Pointer):
            message = f"on cpu, a value of type {type} cannot differ between work-items"
            raise CompileError(message, self.location)
        return ir.Vector(type, self.width)

    def steps(self, type: ir.Type, stride: int = 1) -> ir.Value:
        parts = [ir.constant(type, lane * stride) for lane in range(self.width)]
        return ir.composite(self.wide(type), parts)

    def shuffle(self, first: ir.Value, second: ir.Value, lanes: Sequence[int]) -> ir.Value:
        type = ir.Vector(first.type.scalar, len(lanes))
        return self.emit(op.VectorShuffle, type, (first, second), tuple(lanes))

    def vector(self, value: Operand) -> ir.Value:
        """All the lanes of a value, built here unless they are visible already."""
        if isinstance(value, Lanes) and value.vector:
            return value.vector
        built = self._built.get(value)
        if built is None:
            built = self._build(value) if isinstance(value, Lanes) else self._broadcast(value)
            self._built[value] = built
        return built

    def _broadcast(self, value: ir.Value) -> ir.Value:
        if isinstance(value, ir.Undefined):
            value = ir.zero(value.type)
        if value.type is ir.boolean and self.mask_type.element is not ir.boolean:
            bits = self.mask_type.element
            value = self.select(value, ir.constant(bits, -1), ir.zero(bits))
        return self.construct(self.wide(value.type), [value] * self.width)

    def _build(self, value: Lanes) -> ir.Value:
        line, recipe = value.line, value.recipe
        if line and (line.guard is ir.true or (True, line.guard) in self._built):
            return self._along(line)
        assert recipe
        if line and recipe.opcode in DIVISIONS:
            return self.mostly(
                line.guard, lambda: [self._along(line)], lambda: [self.apply(value.type, recipe)]
            )[0]
        return self.apply(value.type, recipe)

    def _along(self, line: Line) -> ir.Value:
        type = line.first.type
        if not line.stride:
            return self.vector(line.first)
        if isinstance(type, ir.Pointer):
            offsets = self.steps(ir.i32 if abs(line.stride) < 1 << 24 else ir.i64, line.stride)
            return self.emit(op.PtrAdd, self.wide(type), (line.first, offsets), (1,))
        return self.binary(op.IAdd, self.vector(line.first), self.steps(type, line.stride))

    def defer(self, type: ir.Type, recipe: Recipe, line: Line | None = None) -> Lanes:
        """A value whose vector is built where it is needed, if anywhere."""
        if line and line.guard is ir.true:
            return Lanes(type, line=line)
        lanes = Lanes(type, recipe=recipe, line=line)
        if lanes.depth > _DEEPEST_RECIPE:
            return Lanes(type, self.vector(lanes), line=line)
        return lanes

    def apply(self, type: ir.Type, recipe: Recipe) -> ir.Value:
        """The vector that a recipe gives."""
        opcode, operands, immediates, flags = recipe
        # Inactive lanes may overflow.
        flags &= ~_WRAP_FLAGS
        if opcode == op.PtrAdd:
            parts = tuple([self.vector(v) if isinstance(v, Lanes) else v for v in operands])
            if any(isinstance(v, Lanes) for v in operands):
                return self.emit(opcode, self.wide(type), parts, immediates)
        if opcode == op.Select:
            choice, yes, no = operands
            chosen = self.condition(self.vector(choice)) if isinstance(choice, Lanes) else choice
            return self.select(chosen, self.vector(yes), self.vector(no))
        vectors = tuple([self.vector(operand) for operand in operands])
        if opcode == op.LogicalEqual:
            return self.logic(op.LogicalNot, self.logic(op.LogicalNotEqual, *vectors))
        if opcode in _ON_INTEGER_MASKS:
            return self.logic(opcode, *vectors)
        if type is ir.boolean:
            conditions = ir.Vector(ir.boolean, self.width)
            return self.as_mask(self.emit(opcode, conditions, vectors, immediates, flags))
        return self.emit(opcode, self.wide(type), vectors, immediates, flags)

    def combine(self, opcode: int, vector: ir.Value, lanes: int = 1) -> ir.Value:
        """Folds a vector's halves together until `lanes` are left."""
        while vector.type.lanes > max(lanes, 2):
            half = vector.type.lanes // 2
            low = self.shuffle(vector, vector, range(half))
            vector = self.binary(opcode, low, self.shuffle(vector, vector, range(half, 2 * half)))
        if lanes > 1:
            return vector
        return self.binary(opcode, self.extract(vector, 0), self.extract(vector, 1))

    # Masks. LLVM would keep vectors of bools in narrow lanes between blocks, and pay to widen them
    # at each use, so without mask registers they are integers everywhere but next to their use.

    def as_mask(self, conditions: ir.Value) -> ir.Value:
        if conditions.type is self.mask_type:
            return conditions
        return self.select(conditions, self.everyone.vector, ir.zero(self.mask_type))

    def condition(self, mask: ir.Value) -> ir.Value:
        if mask.type.scalar is ir.boolean:
            return mask
        if mask is self.everyone.vector:
            return ir.splat(ir.Vector(ir.boolean, self.width), True)
        return self.compare(op.SLessThan, mask, 0)

    def logic(self, opcode: int, *masks: ir.Value) -> ir.Value:
        if opcode == op.LogicalAnd and masks[0] is self.everyone.vector:
            return masks[1]
        if self.mask_type.element is not ir.boolean:
            opcode = _ON_INTEGER_MASKS[opcode]
        return self.emit(opcode, self.mask_type, masks)

    def _vote(self, vote: int, merge: int, mask: ir.Value) -> ir.Value:
        if mask is self.everyone.vector:
            return ir.true
        element = self.mask_type.element
        if element is not ir.boolean:
            mask = self.combine(merge, mask, self.machine.vector_bytes // element.size)
        return self.emit(vote, ir.boolean, (self.condition(mask),))

    def any(self, mask: ir.Value) -> ir.Value:
        return self._vote(op.Any, op.BitwiseOr, mask)

    def masked(self, vector: ir.Value) -> Mask:
        return Mask(vector, self._vote(op.All, op.BitwiseAnd, vector))

    def blend(self, active: ir.Value, inactive: ir.Value) -> ir.Value:
        if self.mask.full is ir.true:
            return active
        return self.select(self.condition(self.mask.vector), active, inactive)

    def bits(self, mask: ir.Value) -> ir.Value:
        """A mask as an i64, with lane 0 in its lowest bit."""
        if mask is self.everyone.vector:
            return ir.constant(ir.i64, (1 << self.width) - 1)
        return self.emit(op.Bitcast, ir.i64, (self.condition(mask),))

    def first_active(self) -> ir.Value:
        if self.mask.full is ir.true:
            return ir.zero(ir.i64)
        return self.unary(ir.cl.ctz, self.bits(self.mask.vector))

    def last_active(self) -> ir.Value:
        if self.mask.full is ir.true:
            return ir.constant(ir.i64, self.width - 1)
        leading = self.unary(ir.cl.clz, self.bits(self.mask.vector))
        return self.binary(op.BitwiseXor, leading, 63)
