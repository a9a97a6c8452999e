"""Arithmetic on integers of more than 64 bits, each a list of i64 words with the low one first.

LLVM makes them from bit casts of vectors, and for the closed forms of loops.
"""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.frontends.llvm import bits
from spirula.ir import cl, op

Words = Sequence[ir.Value]

_ZERO = ir.zero(ir.i64)


def _each(builder: ir.Builder, opcode: int, left: Words, right: Words) -> Words:
    return [builder.binary(opcode, *pair) for pair in zip(left, right, strict=True)]


def _add(builder: ir.Builder, left: Words, right: Words, carry: ir.Value = _ZERO) -> Words:
    total = []
    for first, second in zip(left, right, strict=True):
        partial = builder.binary(op.IAdd, first, second)
        total.append(builder.binary(op.IAdd, partial, carry))
        wrapped = builder.binary(
            op.LogicalOr,
            builder.compare(op.ULessThan, partial, first),
            builder.compare(op.ULessThan, total[-1], partial),
        )
        carry = bits.from_bool(builder, wrapped, ir.i64)
    return total


def _subtract(builder: ir.Builder, left: Words, right: Words) -> Words:
    inverted = [builder.unary(op.Not, word) for word in right]
    return _add(builder, left, inverted, ir.constant(ir.i64, 1))


def _multiply(builder: ir.Builder, left: Words, right: Words) -> Words:
    count = len(left)
    total: Words = [_ZERO] * count
    for place, factor in enumerate(right):
        for opcode, shift in ((op.IMul, place), (cl.u_mul_hi, place + 1)):
            row = [builder.binary(opcode, word, factor) for word in left[: count - shift]]
            total = _add(builder, total, [_ZERO] * shift + row)
    return total


def _shift_by(builder: ir.Builder, words: Words, places: int) -> Words:
    """To the left, or for negative places to the right."""
    whole, rest = divmod(places, 64)

    def word(index: int) -> ir.Value:
        return words[index] if 0 <= index < len(words) else _ZERO

    shifted = []
    for index in range(len(words)):
        high = builder.binary(op.ShiftLeftLogical, word(index - whole), rest)
        below = word(index - whole - 1) if rest else _ZERO
        low = builder.binary(op.ShiftRightLogical, below, -rest % 64)
        shifted.append(builder.binary(op.BitwiseOr, high, low))
    return shifted


def _shift(builder: ir.Builder, words: Words, amount: ir.Value, direction: int) -> Words:
    if isinstance(amount, ir.Constant):
        return _shift_by(builder, words, direction * amount.bits)
    for bit in range((64 * len(words) - 1).bit_length()):
        taken = builder.compare(op.INotEqual, builder.binary(op.BitwiseAnd, amount, 1 << bit), 0)
        moved = _shift_by(builder, words, direction << bit)
        words = [builder.select(taken, *pair) for pair in zip(moved, words, strict=True)]
    return words


def sign_extend(builder: ir.Builder, words: Words, width: int, count: int) -> Words:
    top = bits.sign_extend(builder, words[-1], bits.word_widths(width)[-1])
    return [*words[:-1], top, *[_sign(builder, top)] * (count - len(words))]


def _sign(builder: ir.Builder, word: ir.Value) -> ir.Value:
    return builder.binary(op.ShiftRightArithmetic, word, 63)


def _negate_if(builder: ir.Builder, words: Words, sign: ir.Value) -> Words:
    signs = [sign] * len(words)
    return _subtract(builder, _each(builder, op.BitwiseXor, words, signs), signs)


def _divide(builder: ir.Builder, left: Words, right: Words) -> tuple[Words, Words]:
    """The quotient and remainder, a bit at a time."""
    count = len(left)

    def step(_: ir.Value, *state: ir.Value) -> Words:
        overflows = builder.compare(op.SLessThan, state[-1], 0)
        low, *moved = _shift_by(builder, state, 1)
        quotient, remainder = moved[: count - 1], moved[count - 1 :]
        short = builder.unary(op.LogicalNot, less(builder, remainder, right, signed=False))
        fits = builder.binary(op.LogicalOr, overflows, short)
        reduced = zip(_subtract(builder, remainder, right), remainder, strict=True)
        low = builder.binary(op.BitwiseOr, low, bits.from_bool(builder, fits, ir.i64))
        return [low, *quotient, *(builder.select(fits, *pair) for pair in reduced)]

    steps = ir.constant(ir.i32, 64 * count)
    state = builder.for_(ir.zero(ir.i32), steps, 1, step, [*left, *[_ZERO] * count])
    return state[:count], state[count:]


def _divide_signed(builder: ir.Builder, left: Words, right: Words) -> tuple[Words, Words]:
    first, second = _sign(builder, left[-1]), _sign(builder, right[-1])
    magnitudes = _negate_if(builder, left, first), _negate_if(builder, right, second)
    quotient, remainder = _divide(builder, *magnitudes)
    sign = builder.binary(op.BitwiseXor, first, second)
    return _negate_if(builder, quotient, sign), _negate_if(builder, remainder, first)


def less(builder: ir.Builder, left: Words, right: Words, signed: bool) -> ir.Value:
    result: ir.Value = ir.false
    for index, pair in enumerate(zip(left, right, strict=True), 1):
        opcode = op.SLessThan if signed and index == len(left) else op.ULessThan
        equal = builder.compare(op.IEqual, *pair)
        result = builder.select(equal, result, builder.compare(opcode, *pair))
    return result


def operate(builder: ir.Builder, name: str, left: Words, right: Words) -> Words:
    """An LLVM instruction on whole words. Signed ones need their operands sign-extended."""
    match name:
        case "add":
            return _add(builder, left, right)
        case "sub":
            return _subtract(builder, left, right)
        case "mul":
            return _multiply(builder, left, right)
        case "shl" | "lshr":
            return _shift(builder, left, right[0], 1 if name == "shl" else -1)
        case "ashr":
            signs = [_sign(builder, left[-1])] * len(left)
            shifted = _shift(builder, _each(builder, op.BitwiseXor, left, signs), right[0], -1)
            return _each(builder, op.BitwiseXor, shifted, signs)
    quotient, remainder = (_divide_signed if name[0] == "s" else _divide)(builder, left, right)
    return quotient if name.endswith("div") else remainder
