"""LLVM's intrinsics for floats, vectors and memory, and its hints."""

from __future__ import annotations

import math
from functools import reduce

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, bits, memory, types
from spirula.frontends.llvm.builtins import maths
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.ir import cl, op

family = Family()

# What follows an intrinsic's name: the types that it is overloaded on.
TYPES = r"(?:\..*)?"
_SAME_NAME = (
    "acos asin atan atan2 ceil copysign cos cosh exp exp10 exp2 fabs floor fma log log10 log2 pow "
    "rint round sin sinh sqrt tan tanh trunc"
)
_MATHS = {name: maths.OPCODES[name] for name in _SAME_NAME.split()} | {
    "fmuladd": cl.mad, "nearbyint": cl.rint, "roundeven": cl.rint, "minnum": cl.fmin,
    "maxnum": cl.fmax, "minimumnum": cl.fmin, "maximumnum": cl.fmax,
}  # fmt: skip
_HINTS = (
    r"assume|lifetime\.\w+|invariant\.end|experimental\.(?:noalias|convergence)|dbg|fake\.use|"
    r"var\.annotation|codeview|instrprof|donothing|sideeffect|pseudoprobe|prefetch|debugtrap|"
    r"stackrestore"
)
_ROUNDING = {"upward": "rtp", "downward": "rtn", "towardzero": "rtz", "tonearest": "rte"}
_REDUCTIONS = {"fmin": "minnum", "fmax": "maxnum", "fminimum": "minimum", "fmaximum": "maximum"}
_ORDERS = {"smin": "slt", "smax": "sgt", "umin": "ult", "umax": "ugt"}
_MANTISSA_BITS = {16: 10, 32: 23, 64: 52}


@family(rf"llvm\.(?:{_HINTS}){TYPES}")
def _hint(call: Call) -> None:
    return None


@family(rf"llvm\.(?:invariant\.start|stacksave|is\.constant){TYPES}")
def _nothing_known(call: Call) -> ir.Value:
    return ir.zero(call.result)


@family(rf"llvm\.objectsize{TYPES}")
def _object_size(call: Call) -> ir.Value:
    return ir.constant(call.result, 0 if call.literal(1) else -1)


@family(
    rf"llvm\.(?:expect|(?:ptr\.)?annotation|(?:launder|strip)\.invariant\.group|ssa\.copy|"
    rf"arithmetic\.fence|canonicalize|threadlocal\.address){TYPES}"
)
def _first_argument(call: Call) -> ir.Value:
    return call.arguments[0]


@family(r"llvm\.(?:ubsan)?trap")
def _trap(call: Call) -> None:
    call.stop()


@family(rf"llvm\.(\w+){TYPES}", _MATHS)
def _maths(call: Call) -> ir.Value:
    return call.maths(_MATHS[call.words[0]])


@family(rf"llvm\.(ldexp|powi){TYPES}")
def _with_exponent(call: Call) -> ir.Value:
    builder, (value, exponent) = call.builder, call.numbers()
    if exponent.type.scalar is ir.i64:
        limits = (ir.splat(exponent.type, limit) for limit in (-(2**31), 2**31 - 1))
        exponent = builder.emit(cl.s_clamp, exponent.type, (exponent, *limits))
    exponent = builder.resize(exponent, exponent.type.with_scalar(ir.i32), signed=True)
    return call.maths(cl.ldexp if call.words[0] == "ldexp" else cl.pown, value, exponent)


def _extreme(builder: ir.Builder, name: str, left: ir.Value, right: ir.Value) -> ir.Value:
    """For "minimum" and "maximum" a NaN wins, and -0 is less than 0."""
    if name in _MATHS:
        return builder.binary(_MATHS[name], left, right)
    smaller, integers = name == "minimum", left.type.with_scalar(ir.Int(types.bit_width(left.type)))
    patterns = builder.bitcast(left, integers), builder.bitcast(right, integers)
    tie = builder.bitcast(
        builder.binary(op.BitwiseOr if smaller else op.BitwiseAnd, *patterns), left.type
    )
    beats = builder.compare(op.FOrdLessThan if smaller else op.FOrdGreaterThan, left, right)
    wins = builder.binary(op.LogicalOr, beats, builder.compare(op.FUnordNotEqual, left, left))
    chosen = builder.select(wins, left, right)
    return builder.select(builder.compare(op.FOrdEqual, left, right), tie, chosen)


@family(rf"llvm\.(minimum|maximum){TYPES}")
def _minimum_or_maximum(call: Call) -> ir.Value:
    value = _extreme(call.builder, call.words[0], *call.numbers())
    return arithmetic.from_number(call.builder, value, call.type)


@family(rf"llvm\.ll?(round|rint){TYPES}")
def _round_to_integer(call: Call) -> ir.Value:
    (value,) = call.numbers()
    rounded = call.builder.unary(maths.OPCODES[call.words[0]], value)
    return arithmetic.cast(call.builder, "fptosi", rounded, rounded.type, call.type)


@family(rf"llvm\.(frexp|modf|sincos){TYPES}")
def _two_results(call: Call) -> ir.Value:
    builder, (value,), wanted = call.builder, call.arguments, call.result.member(1)
    stored = value.type.with_scalar(ir.i32) if call.words[0] == "frexp" else value.type
    place = builder.variable(stored, 0, call.platform.pointer(types.FUNCTION))
    first = call.emit(maths.OPCODES[call.words[0]], value, place, type=value.type)
    second = builder.resize(builder.load(stored, place), wanted, signed=True)
    return builder.construct(call.result, (first, second))


@family(rf"llvm\.fpto([su])i\.sat{TYPES}")
def _saturate(call: Call) -> ir.Value:
    builder, signed, width = call.builder, call.words[0] == "s", types.bit_width(call.type)
    if width > 64:
        raise CompileError(f"{call.name} is not supported")
    type = call.result.with_scalar(types.container(width))
    opcode = op.ConvertFToS if signed else op.ConvertFToU
    value = builder.emit(opcode, type, (call.numbers()[0],), (), ir.SATURATE)
    if type is not call.result or bits.spare_bits(value, width):
        highest = (1 << width - signed) - 1
        value = builder.binary(cl.s_min if signed else cl.u_min, value, highest)
        value = builder.binary(cl.s_max, value, -highest - 1) if signed else value
    return arithmetic.from_number(builder, value, call.type)


@family(rf"llvm\.is\.fpclass{TYPES}")
def _classify(call: Call) -> ir.Value:
    """Each of the ten classes is a range of bit patterns."""
    builder, value, mask = call.builder, call.numbers()[0], call.literal(1)
    width = types.bit_width(value.type)
    sign, normal = 1 << width - 1, 1 << _MANTISSA_BITS[width]
    infinity = sign - normal
    positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)]
    negative = [(sign + low, sign + high) for low, high in reversed(positive)]
    quiet = infinity + normal // 2
    pattern = builder.bitcast(value, value.type.with_scalar(ir.Int(width)))
    magnitude = builder.binary(op.BitwiseAnd, pattern, sign - 1)
    result = ir.zero(call.result)
    for bit, (low, high) in enumerate([(infinity + 1, quiet), (quiet, sign), *negative, *positive]):
        if mask >> bit & 1:
            offset = builder.binary(op.ISub, magnitude if bit < 2 else pattern, low)
            inside = builder.compare(op.ULessThan, offset, high - low)
            result = builder.binary(op.LogicalOr, result, inside)
    return result


@family(rf"llvm\.convert\.(to|from)\.fp16{TYPES}")
def _half_bits(call: Call) -> ir.Value:
    builder, (value,) = call.builder, call.arguments
    if call.words[0] == "from":
        return call.emit(op.FConvert, builder.bitcast(value, ir.f16))
    return builder.bitcast(call.emit(op.FConvert, value, type=ir.f16), ir.i16)


@family(rf"llvm\.(?:experimental\.constrained\.(\w+)|(fptrunc)\.round){TYPES}")
def _constrained(call: Call) -> ir.Value:
    builder, name = call.builder, "".join(call.words)
    texts = [notes["text"] for notes in call.attributes if "text" in notes]
    count = len(call.arguments) - len(texts)
    call.arguments, call.types = call.arguments[:count], call.types[:count]
    rounding = _ROUNDING.get(texts[0].removeprefix("round."), "")
    if name in ("fcmp", "fcmps"):
        return arithmetic.compare_floats(builder, texts[0], call.types[0], *call.arguments)
    if name in arithmetic.CASTS:
        return maths.convert(call, arithmetic.CASTS[name], False, rounding)
    # SPIR-V's arithmetic has one rounding mode. LLVM's argument only says what it may assume.
    if name in arithmetic.FLOAT_OPERATIONS:
        opcode = arithmetic.FLOAT_OPERATIONS[name]
        return arithmetic.floating(builder, opcode, call.type, call.arguments, ir.EXACT)
    if name in _MATHS:
        return call.maths(_MATHS[name])
    raise CompileError(f"{call.name} is not supported")


@family(rf"llvm\.vector\.reduce\.(\w+){TYPES}")
def _reduce(call: Call) -> ir.Value:
    builder, name, type = call.builder, call.words[0], call.type

    def step(left: ir.Value, right: ir.Value) -> ir.Value:
        if name in _REDUCTIONS:
            return _extreme(builder, _REDUCTIONS[name], left, right)
        if name in _ORDERS:
            wins = arithmetic.compare_integers(builder, _ORDERS[name], type, left, right)
            return builder.select(wins, left, right)
        if name in arithmetic.FLOAT_OPERATIONS:
            return builder.binary(arithmetic.FLOAT_OPERATIONS[name], left, right, call.flags)
        return arithmetic.integer(builder, name, type, left, right)

    result = reduce(step, [lane for v in call.numbers() for lane in bits.lanes_of(builder, v)])
    return arithmetic.from_number(builder, result, type) if type is types.bfloat else result


@family(rf"llvm\.vector\.reverse{TYPES}")
def _reverse(call: Call) -> ir.Value:
    return bits.from_lanes(call.builder, bits.lanes_of(call.builder, call.arguments[0])[::-1])


@family(rf"llvm\.experimental\.cttz\.elts{TYPES}")
def _first_active_lane(call: Call) -> ir.Value:
    lanes = bits.lanes_of(call.builder, call.condition(0))
    first: ir.Value = ir.constant(call.result, len(lanes))
    for index, active in reversed(list(enumerate(lanes))):
        first = call.builder.select(active, ir.constant(call.result, index), first)
    return first


@family(rf"llvm\.get\.active\.lane\.mask{TYPES}")
def _active_lanes(call: Call) -> ir.Value:
    builder, (start, stop) = call.builder, call.arguments
    left = builder.binary(cl.u_sub_sat, stop, start)
    lanes = [builder.compare(op.UGreaterThan, left, lane) for lane in range(call.result.lanes)]
    return bits.from_lanes(builder, lanes)


def _alignment(call: Call, index: int) -> int:
    return int(call.attributes[index].get("align", 1))


@family(rf"llvm\.mem(cpy|move|set){TYPES}")
def _block_operation(call: Call) -> None:
    builder, kind, (target, source, size, volatile) = call.builder, call.words[0], call.arguments
    if size is ir.zero(size.type):
        return
    size = builder.resize(size, call.platform.size_type, signed=False)
    opcode = op.FillMemory if kind == "set" else op.CopyMemorySized
    alignments = tuple(_alignment(call, index) for index in range(1 + (kind != "set")))
    flags = ir.VOLATILE * (volatile is ir.true)
    made = builder.append(opcode, ir.void, (target, source, size), alignments, flags)
    if kind == "cpy":
        made.decorations = {"disjoint": True}


@family(rf"llvm\.masked\.(load|store|gather|scatter){TYPES}")
def _masked(call: Call) -> ir.Value | None:
    builder, stores = call.builder, call.result is ir.void
    pointers, mask, data = call.arguments[1:] + call.arguments[:1] if stores else call.arguments
    type, alignment = data.type.scalar, _alignment(call, stores)
    places = bits.lanes_of(builder, pointers)
    if call.words[0] in ("load", "store"):
        places = [builder.ptr_add(pointers, lane, type.size) for lane in range(data.type.lanes)]
    alignment = math.gcd(alignment, type.size)

    def access(place: ir.Value, active: ir.Value, value: ir.Value) -> ir.Value:
        def perform() -> list[ir.Value]:
            if stores:
                memory.store(builder, type, place, value, alignment, 0)
            return [value if stores else memory.load(builder, type, place, alignment, 0)]

        return builder.if_(active, perform, lambda: [value])[0]

    lanes = list(map(access, places, bits.lanes_of(builder, mask), bits.lanes_of(builder, data)))
    return None if stores else bits.from_lanes(builder, lanes)


@family(rf"llvm\.ptrmask{TYPES}")
def _mask_pointer(call: Call) -> ir.Value:
    builder, (pointer, mask) = call.builder, call.arguments
    address = arithmetic.as_number(builder, pointer, pointer.type)
    masked = builder.binary(op.BitwiseAnd, address, builder.resize(mask, address.type, signed=True))
    return builder.ptr_add(pointer, builder.binary(op.ISub, masked, address))
