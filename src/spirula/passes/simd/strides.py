"""Follows `first + lane * stride` through arithmetic, with scalar code.

Some operations keep that form only for most vectors. In `x[max(i - 1, 0)]` the index is consecutive
unless the vector touches the left edge, so its line gets the guard `first >= 0`, and the load tests
it. A comparison gets its likely answer and a guard for that, so `i < n` costs two scalar
comparisons for the whole vector. A false guard only selects slower code.
"""

from __future__ import annotations

from collections.abc import Callable

from spirula import ir
from spirula.ir import cl, op
from spirula.passes.simd.lanes import DIVISIONS, Emitter, Line, Recipe, line_of

# Below this, a constant that an index is compared with is taken for a border, not a length.
_BORDER = 16

# As (signed, swapped, negated), for the form `left < right`.
_ORDERS = {
    op.SLessThan: (True, False, False), op.SGreaterThan: (True, True, False),
    op.SGreaterThanEqual: (True, False, True), op.SLessThanEqual: (True, True, True),
    op.ULessThan: (False, False, False), op.UGreaterThan: (False, True, False),
    op.UGreaterThanEqual: (False, False, True), op.ULessThanEqual: (False, True, True),
}  # fmt: skip


def follow(emitter: Emitter, type: ir.Type, recipe: Recipe) -> Line | None:
    """The line of an operation's result, if it has one."""
    if isinstance(type, ir.Float):
        return None
    lines = [line_of(operand) for operand in recipe.operands]
    if recipe.opcode == op.Select and lines[0] and isinstance(lines[0].first, ir.Constant):
        chosen = lines[1 if lines[0].first is ir.true else 2]
        return chosen and chosen._replace(guard=emitter.all_of(lines[0].guard, chosen.guard))
    known = [line for line in lines if line]
    if len(known) < len(lines):
        return None
    step = _Step(emitter, type, recipe, known)
    if not any(line.stride for line in known):
        return step.level()
    rule = _RULES.get(recipe.opcode)
    return rule(step) if rule and not recipe.flags & ir.SATURATE else None


def _bits(type: ir.Type) -> int:
    return 8 * type.size


def _constant(line: Line) -> int | None:
    return line.first.value if isinstance(line.first, ir.Constant) and not line.stride else None


class _Step:
    """One operation on lines. Each method is the rule for some opcodes."""

    def __init__(self, emitter: Emitter, type: ir.Type, recipe: Recipe, lines: list[Line]) -> None:
        self.emitter = emitter
        self.type = type
        self.recipe = recipe
        self.lines = lines

    def guard(self, *conditions: ir.Value) -> ir.Value:
        return self.emitter.all_of(*(line.guard for line in self.lines), *conditions)

    def result(self, stride: int, *conditions: ir.Value, signed: bool = False) -> Line | None:
        """The operation on the first lanes, with this stride where the conditions hold."""
        if abs(stride) * self.emitter.width >= 1 << _bits(self.type) - 1:
            return None
        opcode, _, immediates, flags = self.recipe
        guard = self.guard(*conditions)
        if self.emitter.mask.full is not ir.true or guard is not ir.true:
            flags &= ~(ir.NO_SIGNED_WRAP | ir.NO_UNSIGNED_WRAP)
        firsts = tuple([line.first for line in self.lines])
        first = self.emitter.emit(opcode, self.type, firsts, immediates, flags)
        return None if guard is ir.false else Line(first, stride, guard, signed or not stride)

    def arithmetic(self, stride: int) -> Line | None:
        exact = bool(self.recipe.flags & ir.NO_SIGNED_WRAP)
        return self.result(stride, signed=exact and all(line.signed for line in self.lines))

    # What holds across a vector.

    def extent(self, line: Line) -> tuple[ir.Value, int]:
        """The value of the lowest lane, and the distance from it to the highest."""
        span = line.stride * (self.emitter.width - 1)
        return self.emitter.binary(op.IAdd, line.first, min(span, 0)), abs(span)

    def unwrapped(self, line: Line, signed: bool) -> ir.Value:
        if not line.stride or (signed and line.signed and line.stride > 0):
            return ir.true
        low, span = self.extent(line)
        most = (1 << _bits(low.type) - signed) - 1
        return self.at_most(low, ir.constant(low.type, most - span), signed)

    def at_most(self, left: ir.Value, right: ir.Value, signed: bool) -> ir.Value:
        return self.emitter.compare(op.SLessThanEqual if signed else op.ULessThanEqual, left, right)

    def below(self, line: Line, limit: ir.Value, signed: bool, strictly: bool) -> ir.Value:
        emitter = self.emitter
        low, span = self.extent(line)
        room = emitter.binary(op.ISub, limit, low)
        fits = emitter.compare(op.UGreaterThanEqual, room, span + strictly)
        return emitter.all_of(self.at_most(low, limit, signed), fits)

    def above(self, line: Line, limit: ir.Value, signed: bool, strictly: bool) -> ir.Value:
        low, _ = self.extent(line)
        if strictly:
            holds = self.emitter.compare(op.SLessThan if signed else op.ULessThan, limit, low)
        else:
            holds = self.at_most(limit, low, signed)
        return self.emitter.all_of(holds, self.unwrapped(line, signed))

    def moving_and_level(self) -> tuple[Line, Line] | None:
        left, right = self.lines
        if left.stride and right.stride:
            return None
        return (left, right) if left.stride else (right, left)

    # Rules.

    def level(self) -> Line | None:
        absorbing = {op.LogicalAnd: ir.false, op.LogicalOr: ir.true}.get(self.recipe.opcode)
        return next((line for line in self.lines if line.first is absorbing), None) or self.result(
            0
        )

    def add(self) -> Line | None:
        return self.arithmetic(self.lines[0].stride + self.lines[1].stride)

    def subtract(self) -> Line | None:
        return self.arithmetic(self.lines[0].stride - self.lines[1].stride)

    def negate(self) -> Line | None:
        return self.arithmetic(-self.lines[0].stride)

    def multiply(self) -> Line | None:
        pair = self.moving_and_level()
        factor = pair and _constant(pair[1])
        return self.arithmetic(pair[0].stride * factor) if pair and factor else None

    def shift_left(self) -> Line | None:
        count = _constant(self.lines[1])
        if count is None or not 0 <= count < _bits(self.type):
            return None
        return self.arithmetic(self.lines[0].stride << count)

    def shift_right(self) -> Line | None:
        line, count = self.lines[0], _constant(self.lines[1])
        if count is None or not 0 <= count < _bits(self.type) - 1:
            return None
        if line.stride % (1 << count) == 0:
            whole = self.unwrapped(line, self.recipe.opcode == op.ShiftRightArithmetic)
            return self.result(line.stride >> count, whole, signed=True)
        within = self.within_block(line, 1 << count)
        return self.result(0, within) if within else None

    def within_block(self, line: Line, size: int) -> ir.Value | None:
        """Whether all lanes lie in one aligned block, whose size is a power of two."""
        low, span = self.extent(line)
        if span >= size:
            return None
        offset = self.emitter.binary(op.BitwiseAnd, low, size - 1)
        return self.emitter.compare(op.ULessThanEqual, offset, size - 1 - span)

    def bitwise(self) -> Line | None:
        """Bits that are the same in all lanes may change, if the others are kept or cleared."""
        pair = self.moving_and_level()
        if not pair:
            return None
        line, other = pair
        emitter, constant = self.emitter, _constant(other)
        keeping = -1 if self.recipe.opcode == op.BitwiseAnd else 0
        lowest = line.stride & -line.stride
        if constant is not None and 0 <= constant ^ keeping < lowest:
            return self.result(line.stride, signed=line.signed)
        size = 1 << self.extent(line)[1].bit_length()
        if keeping and constant is not None and constant >= size and not constant & constant + 1:
            size = constant + 1
        within = self.within_block(line, size)
        assert within
        moving = emitter.binary(op.BitwiseAnd, other.first, size - lowest)
        if keeping and moving is ir.zero(self.type):
            return self.result(0, within)
        kept = emitter.compare(op.IEqual, moving, keeping & size - lowest)
        return self.result(line.stride, within, kept, signed=True)

    def divide(self) -> Line | None:
        """Quotients are level and remainders keep their stride, between multiples of a divisor."""
        (line, divisor), emitter, opcode = self.lines, self.emitter, self.recipe.opcode
        low, span = self.extent(line)
        constant = _constant(divisor)
        if divisor.stride or (constant is not None and constant <= span):
            return None
        signed = opcode not in (op.UDiv, op.UMod)
        rest = emitter.binary(op.SRem if signed else op.UMod, low, divisor.first)
        conditions = [
            emitter.compare(op.SLessThan if signed else op.ULessThan, rest, divisor.first),
            emitter.compare(op.UGreaterThan, emitter.binary(op.ISub, divisor.first, rest), span),
            self.above(line, ir.zero(self.type), signed, strictly=False),
        ]
        stride = 0 if opcode in (op.SDiv, op.UDiv) else line.stride
        return self.result(stride, *conditions, signed=signed)

    def resize(self) -> Line | None:
        (line,) = self.lines
        if self.type.size < line.first.type.size:
            return self.result(line.stride)
        whole = self.unwrapped(line, self.recipe.opcode == op.SConvert)
        return self.result(line.stride, whole, signed=True)

    def reinterpret(self) -> Line | None:
        (line,) = self.lines
        return self.result(line.stride) if self.type.size == line.first.type.size else None

    def move_pointer(self) -> Line | None:
        pointer, index = self.lines
        whole = ir.true if index.first.type is ir.i64 else self.unwrapped(index, signed=True)
        return self.result(pointer.stride + index.stride * self.recipe.immediates[0], whole)

    def select(self) -> Line | None:
        _, yes, no = self.lines
        if yes.stride != no.stride:
            return None
        return self.result(yes.stride, signed=yes.signed and no.signed)

    def clamp(self) -> Line | None:
        pair, opcode = self.moving_and_level(), self.recipe.opcode
        if not pair:
            return None
        line, limit = pair
        side = self.below if opcode in (cl.s_min, cl.u_min) else self.above
        inside = side(line, limit.first, opcode in (cl.s_min, cl.s_max), False)
        return line._replace(guard=self.guard(inside))

    def absolute(self) -> Line | None:
        (line,) = self.lines
        return line._replace(guard=self.guard(self.above(line, ir.zero(self.type), True, False)))

    def order(self) -> Line | None:
        pair, (left, right) = self.moving_and_level(), self.lines
        signed, swapped, negated = _ORDERS[self.recipe.opcode]
        if not pair:
            whole = self.unwrapped(left, signed), self.unwrapped(right, signed)
            return self.result(0, *whole) if left.stride == right.stride else None
        line, limit = pair
        on_left = (line is self.lines[0]) != swapped
        constant = _constant(limit)
        if constant is not None and constant < _BORDER and (signed or constant >= 0):
            less, holds = not on_left, self.above(line, limit.first, signed, not on_left)
        else:
            less, holds = on_left, self.below(line, limit.first, signed, on_left)
        return Line(ir.constant(ir.boolean, less != negated), 0, self.guard(holds))

    def equal(self) -> Line | None:
        pair = self.moving_and_level()
        if not pair:
            return None
        low, span = self.extent(pair[0])
        distance = self.emitter.binary(op.ISub, pair[1].first, low)
        apart = self.emitter.compare(op.UGreaterThan, distance, span)
        answer = ir.constant(ir.boolean, self.recipe.opcode == op.INotEqual)
        return Line(answer, 0, self.guard(apart))


_RULES: dict[int, Callable[[_Step], Line | None]] = {
    op.IAdd: _Step.add,
    op.ISub: _Step.subtract,
    op.SNegate: _Step.negate,
    op.Not: _Step.negate,
    op.IMul: _Step.multiply,
    op.ShiftLeftLogical: _Step.shift_left,
    op.PtrAdd: _Step.move_pointer,
    op.Select: _Step.select,
    cl.s_abs: _Step.absolute,
    **dict.fromkeys((op.ShiftRightLogical, op.ShiftRightArithmetic), _Step.shift_right),
    **dict.fromkeys((op.BitwiseAnd, op.BitwiseOr, op.BitwiseXor), _Step.bitwise),
    **dict.fromkeys(DIVISIONS, _Step.divide),
    **dict.fromkeys((op.SConvert, op.UConvert), _Step.resize),
    **dict.fromkeys(
        (op.Bitcast, op.ConvertPtrToU, op.ConvertUToPtr, op.PtrCastToGeneric, op.GenericCastToPtr),
        _Step.reinterpret,
    ),
    **dict.fromkeys((cl.s_min, cl.s_max, cl.u_min, cl.u_max), _Step.clamp),
    **dict.fromkeys(_ORDERS, _Step.order),
    **dict.fromkeys((op.IEqual, op.INotEqual), _Step.equal),
}
