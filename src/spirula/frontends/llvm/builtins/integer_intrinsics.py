"""LLVM's integer intrinsics, at any width.

An operation on an odd width is done at the top of its container, where it overflows and saturates
just as it should, and the result is shifted down.
"""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, bits, types
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.frontends.llvm.builtins.intrinsics import TYPES
from spirula.frontends.llvm.builtins.maths import OPCODES
from spirula.ir import cl, op

family = Family()


def _numbers(call: Call, count: int) -> tuple[list[ir.Value], int]:
    """The first arguments, and the number of spare bits above each."""
    type = call.types[0]
    if types.is_wide(type):
        raise CompileError(f"{call.name} is not supported")
    numbers = [arithmetic.as_number(call.builder, value, type) for value in call.arguments[:count]]
    return numbers, bits.spare_bits(numbers[0], types.bit_width(type))


def _raise(call: Call, value: ir.Value, spare: int) -> ir.Value:
    return call.builder.binary(op.ShiftLeftLogical, value, spare) if spare else value


def _lower(call: Call, value: ir.Value, spare: int) -> ir.Value:
    value = call.builder.binary(op.ShiftRightLogical, value, spare) if spare else value
    return arithmetic.from_number(call.builder, value, call.types[0])


def _constant(call: Call, number: int) -> ir.Value:
    type = call.types[0]
    if isinstance(type, ir.Int):
        return arithmetic.integer_constant(type, number)
    return ir.splat(types.legal(type), number)


@family(rf"llvm\.([su])(min|max){TYPES}")
def _extreme(call: Call) -> ir.Value:
    sign, name = call.words
    if arithmetic.is_plain(call.type):
        return call.emit(OPCODES[f"{sign}_{name}"], *call.arguments)
    predicate = sign + ("lt" if name == "min" else "gt")
    wins = arithmetic.compare_integers(call.builder, predicate, call.type, *call.arguments)
    return call.builder.select(
        bits.broadcast(call.builder, wins, call.result.lanes), *call.arguments
    )


@family(rf"llvm\.([su])cmp{TYPES}")
def _three_way(call: Call) -> ir.Value:
    builder, type = call.builder, call.result
    less, greater = (
        arithmetic.compare_integers(builder, call.words[0] + order, call.types[0], *call.arguments)
        for order in ("lt", "gt")
    )
    value = builder.select(less, ir.splat(type, -1), bits.from_bool(builder, greater, type))
    return arithmetic.from_number(builder, value, call.type)


@family(rf"llvm\.abs{TYPES}")
def _absolute(call: Call) -> ir.Value:
    (value,), spare = _numbers(call, 1)
    return _lower(call, call.builder.unary(cl.s_abs, _raise(call, value, spare)), spare)


@family(rf"llvm\.(ctpop|ctlz|cttz){TYPES}")
def _count(call: Call) -> ir.Value:
    builder, name = call.builder, call.words[0]
    (value,), spare = _numbers(call, 1)
    if name == "cttz" and spare:
        value = builder.binary(op.BitwiseOr, value, 1 << types.bit_width(call.type))
    count = builder.unary({"ctpop": op.BitCount, "ctlz": cl.clz, "cttz": cl.ctz}[name], value)
    if name == "ctlz" and spare:
        count = builder.binary(op.ISub, count, spare)
    return _lower(call, count, 0)


@family(rf"llvm\.(bswap|bitreverse){TYPES}")
def _reverse(call: Call) -> ir.Value:
    """Swaps halves, then the halves of each, down to bytes or to bits."""
    builder, ((value,), spare) = call.builder, _numbers(call, 1)
    width = types.bit_width(value.type)
    step = width // 2
    while step >= (8 if call.words[0] == "bswap" else 1):
        mask = sum(((1 << step) - 1) << start for start in range(0, width, 2 * step))
        low = builder.binary(op.ShiftLeftLogical, builder.binary(op.BitwiseAnd, value, mask), step)
        high = builder.binary(
            op.BitwiseAnd, builder.binary(op.ShiftRightLogical, value, step), mask
        )
        value, step = builder.binary(op.BitwiseOr, low, high), step // 2
    return _lower(call, value, spare)


@family(rf"llvm\.fsh([lr]){TYPES}")
def _funnel_shift(call: Call) -> ir.Value:
    builder, type, (high, low, amount) = call.builder, call.type, call.arguments
    width, left = types.bit_width(type), call.words[0] == "l"
    if high is low and arithmetic.is_plain(type):
        return call.emit(cl.rotate, high, amount if left else builder.unary(op.SNegate, amount))
    if width == 1:
        return high if left else low

    def apply(name: str, first: ir.Value, second: ir.Value | int) -> ir.Value:
        other = _constant(call, second) if isinstance(second, int) else second
        return arithmetic.integer(builder, name, type, first, other)

    is_power = width & width - 1 == 0
    amount = apply("and", amount, width - 1) if is_power else apply("urem", amount, width)
    # Two shifts, since one by the whole width would be undefined.
    rest = apply("sub", _constant(call, width - 1), amount)
    if left:
        return apply("or", apply("shl", high, amount), apply("lshr", apply("lshr", low, 1), rest))
    return apply("or", apply("shl", apply("shl", high, 1), rest), apply("lshr", low, amount))


@family(rf"llvm\.([su])(add|sub)\.sat{TYPES}")
def _saturating(call: Call) -> ir.Value:
    (left, right), spare = _numbers(call, 2)
    opcode = OPCODES["{}_{}_sat".format(*call.words)]
    result = call.builder.binary(opcode, _raise(call, left, spare), _raise(call, right, spare))
    return _lower(call, result, spare)


@family(rf"llvm\.([su])shl\.sat{TYPES}")
def _saturating_shift(call: Call) -> ir.Value:
    builder, signed = call.builder, call.words[0] == "s"
    (value, amount), spare = _numbers(call, 2)
    value, width = _raise(call, value, spare), types.bit_width(value.type)
    shifted = builder.binary(op.ShiftLeftLogical, value, amount)
    back = builder.binary(
        op.ShiftRightArithmetic if signed else op.ShiftRightLogical, shifted, amount
    )
    limit = ir.splat(value.type, -1)
    if signed:
        sign = builder.binary(op.ShiftRightArithmetic, value, width - 1)
        limit = builder.binary(op.BitwiseXor, sign, (1 << width - 1) - 1)
    return _lower(
        call, builder.select(builder.compare(op.IEqual, back, value), shifted, limit), spare
    )


@family(rf"llvm\.([su])(add|sub|mul)\.with\.overflow{TYPES}")
def _with_overflow(call: Call) -> ir.Value:
    builder, (sign, name) = call.builder, call.words
    (left, right), spare = _numbers(call, 2)
    left = _raise(call, left, spare)
    if name == "mul":
        right = arithmetic.as_number(builder, call.arguments[1], call.types[1], sign == "s")
    else:
        right = _raise(call, right, spare)
    value = builder.binary(arithmetic.INTEGER_OPERATIONS[name], left, right)
    if name == "mul":
        top = types.bit_width(value.type) - 1
        expected = builder.binary(op.ShiftRightArithmetic, value, top) if sign == "s" else 0
        high = builder.binary(OPCODES[f"{sign}_mul_hi"], left, right)
        overflows = builder.compare(op.INotEqual, high, expected)
    elif sign == "u":
        overflows = builder.compare(
            op.ULessThan, *((value, left) if name == "add" else (left, right))
        )
    else:
        pairs = (left, value), (right, value if name == "add" else left)
        first, second = (builder.binary(op.BitwiseXor, *pair) for pair in pairs)
        both = builder.binary(op.BitwiseAnd, first, second)
        overflows = builder.compare(op.SLessThan, both, 0)
    return builder.construct(call.result, (_lower(call, value, spare), overflows))
