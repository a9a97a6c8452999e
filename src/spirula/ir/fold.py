"""Constant folding and algebraic identities, which the builder applies to each pure operation.

A rule takes the result type, operands and immediates, and gives an existing value or None. Float
rules hold for NaN, infinities and signed zeros.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, cast

from spirula.ir import op
from spirula.ir.code import Instruction
from spirula.ir.types import Type, Vector
from spirula.ir.values import (
    Composite,
    Constant,
    Null,
    Undefined,
    Value,
    composite,
    constant,
    false,
    from_bits,
    true,
    undefined,
    zero,
)

Rule = Callable[[Type, tuple[Value, ...], tuple[Any, ...]], Value | None]


def _binary(
    compute: Callable[[Any, Any], Any],
    field: str = "value",
    identity: int | None = None,
    absorbing: int | None = None,
    commutes: bool = False,
) -> Rule:
    """`compute` sees each constant's `field`, and gives None where the result is unspecified."""
    read = operator.attrgetter(field)

    def rule(type: Type, operands: tuple[Value, ...], immediates: tuple[Any, ...]) -> Value | None:
        left, right = operands
        if isinstance(left, Constant):
            if isinstance(right, Constant):
                result = compute(read(left), read(right))
                return None if result is None else constant(type, result)
            if commutes:
                left, right = right, left
        if isinstance(right, Constant):
            if right.value == identity:
                return left
            if right.value == absorbing:
                return right
        return None

    return rule


def _unary(compute: Callable[[Any], Any], field: str = "value") -> Rule:
    def rule(type: Type, operands: tuple[Value, ...], immediates: tuple[Any, ...]) -> Value | None:
        value = operands[0]
        result = compute(getattr(value, field)) if isinstance(value, Constant) else None
        return None if result is None else constant(type, result)

    return rule


def _exact_in_double(value: int) -> int | None:
    # A wider integer would be rounded twice on its way to float32.
    return value if abs(value) <= 1 << 53 else None


def _resize(field: str) -> Rule:
    fold_constant = _unary(int, field)

    def rule(type: Type, operands: tuple[Value, ...], immediates: tuple[Any, ...]) -> Value | None:
        value = operands[0]
        if value.opcode in (op.SConvert, op.UConvert) and not cast(Instruction, value).flags:
            original = cast(Instruction, value).operands[0]
            if original.type is type and type.size < value.type.size:
                return original
        return fold_constant(type, operands, immediates)

    return rule


def _bitcast(type: Type, operands: tuple[Value, ...], immediates: tuple[Any, ...]) -> Value | None:
    value = operands[0]
    if isinstance(value, Constant) and type.lanes == 1:
        return from_bits(type, value.bits)
    if value.opcode == op.Bitcast:
        value = cast(Instruction, value).operands[0]
    return value if value.type is type else None


def _not(type: Type, operands: tuple[Value, ...], immediates: tuple[Any, ...]) -> Value | None:
    value = operands[0]
    if value.opcode == op.LogicalNot:
        return cast(Instruction, value).operands[0]
    return false if value is true else true if value is false else None


def _select(type: Type, operands: tuple[Value, ...], immediates: tuple[Any, ...]) -> Value | None:
    condition, yes, no = operands
    if condition is true or yes is no:
        return yes
    if condition is false:
        return no
    return condition if yes is true and no is false else None


def _move(type: Type, operands: tuple[Value, ...], immediates: tuple[Any, ...]) -> Value | None:
    pointer, index = operands
    return pointer if isinstance(index, Constant) and not index.bits else None


def _construct(
    type: Type, operands: tuple[Value, ...], immediates: tuple[Any, ...]
) -> Value | None:
    if isinstance(type, Vector) and all(isinstance(part, Constant) for part in operands):
        return composite(type, operands)
    return None


def _extract(type: Type, operands: tuple[Value, ...], immediates: tuple[Any, ...]) -> Value | None:
    value = operands[0]
    for index in immediates:
        if isinstance(value, Composite):
            value = value.parts[index]
        elif isinstance(value, Null):
            return zero(type)
        elif isinstance(value, Undefined):
            return undefined(type)
        elif value.opcode == op.CompositeConstruct:
            parts = cast(Instruction, value).operands
            if isinstance(value.type, Vector) and len(parts) != value.type.count:
                return None
            value = parts[index]
        else:
            return None
    return value


def _remainder(left: int, right: int) -> int | None:
    return abs(left) % abs(right) * (-1 if left < 0 else 1) if right else None


def _quotient(left: int, right: int) -> int | None:
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1) if right else None


RULES: dict[int, Rule] = {
    op.IAdd: _binary(operator.add, identity=0, commutes=True),
    op.ISub: _binary(operator.sub, identity=0),
    op.IMul: _binary(operator.mul, identity=1, absorbing=0, commutes=True),
    op.SDiv: _binary(_quotient, identity=1),
    op.UDiv: _binary(_quotient, "bits", identity=1),
    op.SRem: _binary(_remainder),
    op.UMod: _binary(_remainder, "bits"),
    op.SMod: _binary(lambda a, b: a % b if b else None),
    op.FloorDivide: _binary(lambda a, b: a // b if b else None, identity=1),
    op.BitwiseAnd: _binary(operator.and_, identity=-1, absorbing=0, commutes=True),
    op.BitwiseOr: _binary(operator.or_, identity=0, absorbing=-1, commutes=True),
    op.BitwiseXor: _binary(operator.xor, identity=0, commutes=True),
    op.ShiftLeftLogical: _binary(lambda a, b: a << (b & 63), "bits", identity=0),
    op.ShiftRightLogical: _binary(lambda a, b: a >> (b & 63), "bits", identity=0),
    op.ShiftRightArithmetic: _binary(lambda a, b: a >> (b & 63), identity=0),
    op.LogicalAnd: _binary(operator.and_, identity=True, absorbing=False, commutes=True),
    op.LogicalOr: _binary(operator.or_, identity=False, absorbing=True, commutes=True),
    op.LogicalEqual: _binary(operator.eq, identity=True, commutes=True),
    op.LogicalNotEqual: _binary(operator.ne, identity=False, commutes=True),
    op.LogicalNot: _not,
    op.IEqual: _binary(operator.eq),
    op.INotEqual: _binary(operator.ne),
    op.SLessThan: _binary(operator.lt),
    op.SLessThanEqual: _binary(operator.le),
    op.SGreaterThan: _binary(operator.gt),
    op.SGreaterThanEqual: _binary(operator.ge),
    op.ULessThan: _binary(operator.lt, "bits"),
    op.ULessThanEqual: _binary(operator.le, "bits"),
    op.UGreaterThan: _binary(operator.gt, "bits"),
    op.UGreaterThanEqual: _binary(operator.ge, "bits"),
    op.SNegate: _unary(operator.neg),
    op.Not: _unary(operator.invert),
    # A sum or product of narrower floats is the same whether or not it is rounded to double first.
    op.FAdd: _binary(operator.add),
    op.FSub: _binary(operator.sub),
    op.FMul: _binary(operator.mul, identity=1, commutes=True),
    op.FNegate: _unary(operator.neg),
    op.FConvert: _unary(float),
    op.SConvert: _resize("value"),
    op.UConvert: _resize("bits"),
    op.ConvertSToF: _unary(_exact_in_double),
    op.ConvertUToF: _unary(_exact_in_double, "bits"),
    op.Bitcast: _bitcast,
    op.Select: _select,
    op.PtrAdd: _move,
    op.CompositeConstruct: _construct,
    op.CompositeExtract: _extract,
}
