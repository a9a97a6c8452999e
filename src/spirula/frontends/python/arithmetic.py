"""Python's operators and NumPy's ufuncs on scalars. An operator is known by its ufunc."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from spirula import ir
from spirula.frontends.python import host, integers
from spirula.frontends.python.casts import as_number, convert, lower, truth
from spirula.frontends.python.context import Context
from spirula.frontends.python.kinds import (
    BOOL,
    BOOL_,
    COMPLEX128,
    FLOAT32,
    FLOAT64,
    INT,
    UINT64,
    Kind,
    Promotion,
)
from spirula.frontends.python.values import Number, Value
from spirula.ir import cl, op

OPERATORS: dict[np.ufunc, tuple[str, Callable[..., Any]]] = {
    np.add: ("+", operator.add), np.subtract: ("-", operator.sub),
    np.multiply: ("*", operator.mul), np.divide: ("/", operator.truediv),
    np.floor_divide: ("//", operator.floordiv), np.remainder: ("%", operator.mod),
    np.power: ("**", operator.pow), np.left_shift: ("<<", operator.lshift),
    np.right_shift: (">>", operator.rshift), np.bitwise_and: ("&", operator.and_),
    np.bitwise_or: ("|", operator.or_), np.bitwise_xor: ("^", operator.xor),
    np.negative: ("-", operator.neg), np.positive: ("+", operator.pos),
    np.invert: ("~", operator.invert), np.absolute: ("abs()", abs), np.divmod: ("divmod()", divmod),
    np.equal: ("==", operator.eq), np.not_equal: ("!=", operator.ne), np.less: ("<", operator.lt),
    np.less_equal: ("<=", operator.le), np.greater: (">", operator.gt),
    np.greater_equal: (">=", operator.ge),
}  # fmt: skip

_LONGEST_PRODUCT = 8
_DIVISIONS = (np.floor_divide, np.remainder, np.divmod)


def _by_category(b: int = 0, i: int = 0, u: int = 0, f: int = 0) -> dict[str, int]:
    return {"b": b, "i": i, "u": u or i, "f": f}


_OPCODES: dict[np.ufunc, dict[str, int]] = {
    np.add: _by_category(op.LogicalOr, op.IAdd, f=op.FAdd),
    np.subtract: _by_category(i=op.ISub, f=op.FSub),
    np.multiply: _by_category(op.LogicalAnd, op.IMul, f=op.FMul),
    np.divide: _by_category(f=op.FDiv),
    np.negative: _by_category(i=op.SNegate, f=op.FNegate),
    np.absolute: _by_category(f=cl.fabs),
    np.bitwise_and: _by_category(op.LogicalAnd, op.BitwiseAnd),
    np.bitwise_or: _by_category(op.LogicalOr, op.BitwiseOr),
    np.bitwise_xor: _by_category(op.LogicalNotEqual, op.BitwiseXor),
    np.invert: _by_category(op.LogicalNot, op.Not),
    np.minimum: _by_category(op.LogicalAnd, cl.s_min, cl.u_min),
    np.maximum: _by_category(op.LogicalOr, cl.s_max, cl.u_max),
    np.fmin: _by_category(op.LogicalAnd, cl.s_min, cl.u_min),
    np.fmax: _by_category(op.LogicalOr, cl.s_max, cl.u_max),
    np.equal: _by_category(op.LogicalEqual, op.IEqual, f=op.FOrdEqual),
    np.not_equal: _by_category(op.LogicalNotEqual, op.INotEqual, f=op.FUnordNotEqual),
    np.less: _by_category(0, op.SLessThan, op.ULessThan, op.FOrdLessThan),
    np.less_equal: _by_category(0, op.SLessThanEqual, op.ULessThanEqual, op.FOrdLessThanEqual),
    np.greater: _by_category(0, op.SGreaterThan, op.UGreaterThan, op.FOrdGreaterThan),
    np.greater_equal: _by_category(
        0, op.SGreaterThanEqual, op.UGreaterThanEqual, op.FOrdGreaterThanEqual
    ),
}
_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)
_LOGICAL = {
    np.logical_and: op.LogicalAnd, np.logical_or: op.LogicalOr,
    np.logical_xor: op.LogicalNotEqual, np.logical_not: op.LogicalNot,
}  # fmt: skip


@cache
def _one_instruction(
    types: Promotion, ufunc: np.ufunc, left: Kind | None, right: Kind | None
) -> tuple[int, Kind, Kind] | None:
    """The opcode, the kind that it works in and its result's, if an operator needs no more."""
    if ufunc not in _OPCODES or left is None or right is None:
        return None
    resolution = types.resolve(ufunc, (left, right), True)
    if resolution is None:
        return None
    kind, result = resolution[0][0], resolution[1][0]
    if kind.type is ir.f16 or (ufunc in _COMPARISONS and kind.rank < 2 and left is not right):
        return None
    opcode = _OPCODES[ufunc].get(kind.category)
    return (opcode, kind, result) if opcode else None


def operate_directly(context: Context, ufunc: np.ufunc, left: Value, right: Value) -> Value:
    """The short way through `operate` for the commonest binary operators. None if there is none."""
    if not ((type(left) is Number and not left.host) or (type(right) is Number and not right.host)):
        return None
    types = context.types
    first = left.kind if type(left) is Number else types.of_class.get(type(left))
    second = right.kind if type(right) is Number else types.of_class.get(type(right))
    found = _one_instruction(types, ufunc, first, second)
    literal = left if type(left) is int else right if type(right) is int else 0
    if found is None or not INT.lowest <= literal <= INT.highest:
        return None
    opcode, kind, result = found
    if kind.type is ir.f64 and first and second:
        note_float64(context, kind, (first, second))
    values = (
        left.value if first is kind and type(left) is Number else lower(context, left, kind),
        right.value if second is kind and type(right) is Number else lower(context, right, kind),
    )
    return Number(result, context.builder.emit(opcode, result.type, values))


def operate(context: Context, ufunc: np.ufunc, *operands: Value, python: bool = True) -> Value:
    """An operator on scalars, or with `python=False` the ufunc itself."""
    if python and len(operands) == 2 and (direct := operate_directly(context, ufunc, *operands)):
        return direct
    kinds = tuple([context.kind_of(operand) for operand in operands])
    static = not any(type(operand) is Number for operand in operands)
    if static and python and (folded := _fold(ufunc, operands, kinds)) is not None:
        return folded
    if ufunc is np.power and python and kinds[0] is INT and _is_negative_int(operands[1]):
        kinds = (context.types.float, INT)
    resolution = context.types.resolve(ufunc, kinds, python)
    if resolution is None:
        raise _undefined(context, ufunc, kinds, python)
    inputs, outputs = resolution
    kind, result = inputs[0], outputs[0]
    if ufunc in _LOGICAL:
        truths = tuple([truth(context, operand) for operand in operands])
        return Number(BOOL_, context.builder.emit(_LOGICAL[ufunc], ir.boolean, truths))
    if ufunc in _COMPARISONS and kind.rank < 2:
        return _compare_integers(context, ufunc, operands, kinds, result)
    if ufunc in _DIVISIONS and kind is INT:
        integers.refuse_huge(context, operands)
    cast = [convert(context, *pair) for pair in zip(operands, inputs, strict=True)]
    if static and not python and (folded := _fold_ufunc(ufunc, cast, outputs)) is not None:
        return folded
    if kind.rank > 1 and not static and len(outputs) == 1:
        if hosted := host.operation(context, ufunc, cast, kind, result):
            return hosted
        note_float64(context, kind, kinds)
    value = _compute(context, ufunc, cast, kind, outputs)
    if kind.integer and not static and type(value) is Number:
        source = host.integer_text(ufunc.__name__, cast, kind)
        return Number(result, value.value, None, source) if source else value
    return value


def note_float64(context: Context, kind: Kind, operands: Sequence[Kind]) -> None:
    location = context.builder.location
    if kind.type is not ir.f64 or context.frame.library or not location:
        return
    if FLOAT64 not in operands and COMPLEX128 not in operands:
        context.float64.append(location)


def _is_negative_int(value: Value) -> bool:
    """Whether a Python int is written as a negative one, as in `2**-k`."""
    if type(value) is Number:
        return value.kind is INT and value.value.opcode == op.SNegate
    return type(value) is int and value < 0


def _undefined(context: Context, ufunc: np.ufunc, kinds: Sequence[Kind], python: bool) -> Exception:
    name = OPERATORS[ufunc][0] if python else f"np.{ufunc.__name__}"
    hint = "Convert with `int(...)` first."
    if ufunc is np.bitwise_xor:
        hint = "`^` is the exclusive or of integers. A power is written `**`."
    elif ufunc in (np.bitwise_and, np.bitwise_or):
        hint = "Join conditions with `and` or `or`, or put each in parentheses."
    if all(kind.integer for kind in kinds):
        hint = "No integer type holds both. Convert one, as in `np.uint64(...)`."
    return context.error(f"`{name}` is not defined for {' and '.join(map(repr, kinds))}", hint)


def _fold(ufunc: np.ufunc, operands: Sequence[Any], kinds: Sequence[Kind]) -> Value:
    """The operator's result for constants. Where Python would raise or take long, it is None."""
    if ufunc in _DIVISIONS and not operands[1]:
        return None
    if ufunc in (np.power, np.left_shift) and kinds[1].integer and operands[1] > 4096:
        return None
    try:
        result = OPERATORS[ufunc][1](*operands)
    except (ArithmeticError, ValueError, TypeError):
        return None
    return None if type(result) is complex and all(k.rank < 3 for k in kinds) else result


def _fold_ufunc(ufunc: np.ufunc, operands: Sequence[Any], outputs: Sequence[Kind]) -> Value:
    if ufunc in _DIVISIONS and not operands[1]:
        return None
    try:
        return ufunc(*operands)
    except ValueError:
        return None


def _compare_integers(
    context: Context,
    ufunc: np.ufunc,
    operands: Sequence[Value],
    kinds: Sequence[Kind],
    result: Kind,
) -> Value:
    """Integers compare by value, whatever their types."""
    builder, compare = context.builder, OPERATORS[ufunc][1]
    left, right = operands
    if type(left) is not Number and type(right) is not Number:
        return result.cls(compare(left, right))
    kind = kinds[0] if type(left) is Number else kinds[1]
    if kind.category == "b" and not (_OPCODES[ufunc]["b"] and kinds[0].rank == kinds[1].rank):
        kind = INT
    for position, operand in enumerate(operands):
        if type(operand) is Number:
            kind = context.types.holding(kind, operand.kind.lowest, operand.kind.highest)
        elif not kind.lowest <= int(operand) <= kind.highest:
            return result.cls(compare(0, int(operand)) if position else compare(int(operand), 0))
    signed = any(type(value) is Number and value.kind.category == "i" for value in operands)
    if not (signed and any(getattr(value, "kind", None) is UINT64 for value in operands)):
        first, second = (as_number(context, value, kind).value for value in operands)
        return Number(result, builder.compare(_OPCODES[ufunc][kind.category], first, second))
    # One is a uint64 and the other is signed.
    first, second = (integers.widened(context, value) for value in operands)
    signed_first = kinds[0].category == "i"
    negative = builder.compare(op.SLessThan, first if signed_first else second, 0)
    if_negative = ir.constant(ir.boolean, compare(-1, 0) if signed_first else compare(0, -1))
    otherwise = builder.compare(_OPCODES[ufunc]["u"], first, second)
    return Number(result, builder.select(negative, if_negative, otherwise))


def _compute(
    context: Context,
    ufunc: np.ufunc,
    operands: Sequence[Value],
    kind: Kind,
    outputs: Sequence[Kind],
) -> Value:
    result = outputs[0]
    name = ufunc.__name__
    if kind.type is ir.f16 and not context.lookup(f"numpy.{name}", kind.dtype):
        return in_float32(
            context, operands, outputs, lambda *v: operate(context, ufunc, *v, python=False)
        )
    if ufunc in _OPCODES and (opcode := _OPCODES[ufunc].get(kind.category)):
        values = tuple([as_number(context, operand).value for operand in operands])
        return Number(result, context.builder.emit(opcode, result.type, values))
    rule = _RULES.get((kind.category, name)) or _RULES.get(("any", name))
    if rule is None and kind.rank < 2:
        rule = integers.RULES.get(name)
    found = rule(context, kind, *operands) if rule else None
    if found is None:
        if ufunc in (np.fmod, np.reciprocal) and kind.integer:
            integers.check_divisor(context, operands[-1])
        return call_library(context, f"numpy.{name}", operands, outputs)
    return found if len(outputs) > 1 else convert(context, found, result)


def in_float32(
    context: Context, operands: Sequence[Value], outputs: Sequence[Kind], work: Callable[..., Value]
) -> Value:
    """A float16 operation as NumPy does it: in float32, and rounded."""
    wide = [convert(context, v, FLOAT32) if context.kind_of(v).rank == 2 else v for v in operands]
    return as_outputs(context, work(*wide), outputs)


def as_outputs(context: Context, found: Value, outputs: Sequence[Kind]) -> Value:
    if isinstance(found, tuple):
        return tuple(convert(context, *pair) for pair in zip(found, outputs, strict=True))
    return convert(context, found, outputs[0])


def call_library(
    context: Context, name: str, operands: Sequence[Value], outputs: Sequence[Kind]
) -> Value:
    """The library's "numpy.f" or "math.f", for operands that have the kinds that it works in."""
    kind = context.types.strong(context.kind_of(operands[0]))
    found = context.lookup(name, kind.dtype)
    if found is None:
        shown = name.replace("numpy.", "np.")
        raise context.error(f"`{shown}` is not available for {kind} in a kernel")
    if isinstance(found, int):
        values = tuple([as_number(context, operand).value for operand in operands])
        return Number(outputs[0], context.builder.emit(found, outputs[0].type, values))
    typed = [convert(context, v, context.types.strong(context.kind_of(v))) for v in operands]
    return as_outputs(context, context.call(found, *typed), outputs)


def select(context: Context, condition: ir.Value, yes: Value, no: Value, kind: Kind) -> Value:
    """One of two scalars, both already computed."""
    if isinstance(condition, ir.Constant):
        return convert(context, yes if condition.value else no, kind)
    first, second = as_number(context, yes, kind).parts, as_number(context, no, kind).parts
    parts = (context.builder.select(condition, *pair) for pair in zip(first, second, strict=True))
    made = Number(kind, next(parts), next(parts, None))
    note_choice(context, made, condition, yes, no)
    return made


def note_choice(context: Context, made: Number, condition: ir.Value, yes: Value, no: Value) -> None:
    """Records that a Python number is one of two."""
    if made.kind is INT:
        made.sources = [yes, no]
    elif made.kind is context.types.float and all(
        type(value) is not Number or value.recast or value.kind.rank < 2 or value.host
        for value in (yes, no)
    ):
        made.recast = lambda kind: select(context, condition, yes, no, kind)


def _power(context: Context, kind: Kind, base: Value, exponent: Value) -> Value:
    """Small whole powers are products. The library does the rest."""
    if type(exponent) is Number:
        if kind.category == "i":
            positive = context.builder.compare(op.SGreaterThanEqual, exponent.value, 0)
            text = "an integer cannot be raised to the negative power {}: make it a float"
            context.check(positive, ValueError, text, exponent)
        return None
    if kind.category == "f" and exponent == 0.5:
        root = operate(context, np.absolute, call_library(context, "numpy.sqrt", [base], [kind]))
        lowest = truth(context, operate(context, np.equal, base, -math.inf))
        return select(context, lowest, math.inf, root, kind)
    if kind.integer and exponent < 0:
        raise context.error("an integer cannot be raised to a negative power", "Make it a float.")
    if not kind.integer and exponent not in range(-2, _LONGEST_PRODUCT + 1):
        return None
    count, product = abs(int(exponent.real)), None
    for bit in f"{count:b}" if count else "":
        product = base if product is None else operate(context, np.multiply, product, product)
        if bit == "1" and product is not base:
            product = operate(context, np.multiply, product, base)
    if product is None:
        return kind.cls(1)
    return operate(context, np.divide, 1, product) if exponent.real < 0 else product


def _extreme(comparison: np.ufunc) -> Callable[..., Value]:
    """`np.minimum` or `np.maximum`, which NaN wins."""

    def rule(context: Context, kind: Kind, left: Value, right: Value) -> Value:
        wins = truth(context, operate(context, comparison, left, right))
        is_nan = truth(context, operate(context, np.not_equal, left, left))
        return select(
            context, context.builder.binary(op.LogicalOr, wins, is_nan), left, right, kind
        )

    return rule


def _on_parts(opcode: int) -> Callable[..., Value]:
    def rule(context: Context, kind: Kind, *operands: Value) -> Value:
        columns = zip(*(as_number(context, operand).parts for operand in operands), strict=True)
        real, imag = (context.builder.emit(opcode, kind.type, column) for column in columns)
        return Number(kind, real, imag)

    return rule


def _complex_product(context: Context, kind: Kind, left: Value, right: Value) -> Value:
    (a, b), (c, d) = as_number(context, left).parts, as_number(context, right).parts
    binary = context.builder.binary
    real = binary(op.FSub, binary(op.FMul, a, c), binary(op.FMul, b, d))
    return Number(kind, real, binary(op.FAdd, binary(op.FMul, a, d), binary(op.FMul, b, c)))


def _complex_equality(opcode: int, joining: int) -> Callable[..., Value]:
    def rule(context: Context, kind: Kind, left: Value, right: Value) -> Value:
        pairs = zip(as_number(context, left).parts, as_number(context, right).parts, strict=True)
        real, imag = (context.builder.compare(opcode, *pair) for pair in pairs)
        return Number(BOOL, context.builder.binary(joining, real, imag))

    return rule


def _unordered(context: Context, kind: Kind, left: Value, right: Value) -> Value:
    raise context.error("complex numbers have no order", "Compare their `abs()` or `.real`.")


def _conjugate(context: Context, kind: Kind, value: Value) -> Value:
    real, imag = as_number(context, value).parts
    return Number(kind, real, context.builder.unary(op.FNegate, imag))


_RULES: dict[tuple[str, str], Callable[..., Value]] = {
    ("any", "power"): _power,
    ("any", "positive"): lambda context, kind, value: value,
    ("any", "conjugate"): lambda context, kind, value: value,
    ("any", "square"): lambda context, kind, value: operate(context, np.multiply, value, value),
    ("f", "reciprocal"): lambda context, kind, value: operate(context, np.divide, 1, value),
    ("f", "minimum"): _extreme(np.less),
    ("f", "maximum"): _extreme(np.greater),
    ("c", "add"): _on_parts(op.FAdd),
    ("c", "subtract"): _on_parts(op.FSub),
    ("c", "negative"): _on_parts(op.FNegate),
    ("c", "multiply"): _complex_product,
    ("c", "conjugate"): _conjugate,
    ("c", "equal"): _complex_equality(op.FOrdEqual, op.LogicalAnd),
    ("c", "not_equal"): _complex_equality(op.FUnordNotEqual, op.LogicalOr),
    **{("c", ufunc.__name__): _unordered for ufunc in _COMPARISONS[2:]},
}
