"""LLVM's arithmetic, comparisons and casts, for operands of any LLVM type. See `types`."""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import bits, wide
from spirula.frontends.llvm.types import GENERIC, bfloat, bit_width, is_wide, legal
from spirula.ir import op

INTEGER_OPERATIONS = {
    "add": op.IAdd, "sub": op.ISub, "mul": op.IMul, "udiv": op.UDiv, "sdiv": op.SDiv,
    "urem": op.UMod, "srem": op.SRem, "shl": op.ShiftLeftLogical, "lshr": op.ShiftRightLogical,
    "ashr": op.ShiftRightArithmetic, "and": op.BitwiseAnd, "or": op.BitwiseOr, "xor": op.BitwiseXor,
}  # fmt: skip
FLOAT_OPERATIONS = {
    "fadd": op.FAdd, "fsub": op.FSub, "fmul": op.FMul, "fdiv": op.FDiv, "frem": op.FRem,
    "fneg": op.FNegate,
}  # fmt: skip
INTEGER_PREDICATES = {
    "eq": op.IEqual, "ne": op.INotEqual, "ult": op.ULessThan, "ule": op.ULessThanEqual,
    "ugt": op.UGreaterThan, "uge": op.UGreaterThanEqual, "slt": op.SLessThan,
    "sle": op.SLessThanEqual, "sgt": op.SGreaterThan, "sge": op.SGreaterThanEqual,
}  # fmt: skip
FLOAT_PREDICATES = {
    "oeq": op.FOrdEqual, "one": op.FOrdNotEqual, "olt": op.FOrdLessThan,
    "ole": op.FOrdLessThanEqual, "ogt": op.FOrdGreaterThan, "oge": op.FOrdGreaterThanEqual,
    "ueq": op.FUnordEqual, "une": op.FUnordNotEqual, "ult": op.FUnordLessThan,
    "ule": op.FUnordLessThanEqual, "ugt": op.FUnordGreaterThan, "uge": op.FUnordGreaterThanEqual,
}  # fmt: skip
CASTS = {
    "trunc": op.UConvert, "zext": op.UConvert, "sext": op.SConvert, "fptrunc": op.FConvert,
    "fpext": op.FConvert, "fptoui": op.ConvertFToU, "fptosi": op.ConvertFToS,
    "uitofp": op.ConvertUToF, "sitofp": op.ConvertSToF, "ptrtoint": op.ConvertPtrToU,
    "ptrtoaddr": op.ConvertPtrToU, "inttoptr": op.ConvertUToPtr, "bitcast": op.Bitcast,
    "addrspacecast": op.PtrCastToGeneric,
}  # fmt: skip
_LOGICAL = {
    "and": op.LogicalAnd, "mul": op.LogicalAnd, "or": op.LogicalOr, "xor": op.LogicalNotEqual,
    "add": op.LogicalNotEqual, "sub": op.LogicalNotEqual,
}  # fmt: skip
_SIGNED = ("sdiv", "srem", "ashr")
_BITWISE = ("and", "or", "xor")


def is_plain(type: ir.Type) -> bool:
    """Whether the IR's arithmetic means for this type what LLVM's does."""
    return legal(type) is type and isinstance(type.scalar, ir.Number)


def integer_constant(type: ir.Int, number: int) -> ir.Value:
    number &= (1 << type.width) - 1
    if type.width <= 64:
        return ir.from_bits(legal(type), number)
    words = [ir.from_bits(ir.i64, number >> start) for start in range(0, type.width, 64)]
    return ir.composite(legal(type), words)


def as_number(
    builder: ir.Builder, value: ir.Value, type: ir.Type, signed: bool = False
) -> ir.Value:
    """The same number in a plain type: no bool, pointer or `bfloat`. Wide integers stay words."""
    scalar = value.type.scalar
    if scalar is ir.boolean:
        return bits.from_bool(builder, value, value.type.with_scalar(ir.i8), -1 if signed else 1)
    if isinstance(scalar, ir.Pointer):
        address = value.type.with_scalar(ir.Int(scalar.width))
        return builder.emit(op.ConvertPtrToU, address, (value,))
    if type.scalar is bfloat:
        word = builder.resize(value, value.type.with_scalar(ir.i32), signed=False)
        word = builder.binary(op.ShiftLeftLogical, word, 16)
        return builder.bitcast(word, word.type.with_scalar(ir.f32))
    if signed and isinstance(scalar, ir.Int) and not is_wide(type):
        return bits.sign_extend(builder, value, bit_width(type))
    return value


def from_number(builder: ir.Builder, value: ir.Value, type: ir.Type) -> ir.Value:
    """The inverse of `as_number`, which cuts an integer and rounds to `bfloat`."""
    if type.scalar is ir.boolean:
        return builder.compare(op.INotEqual, builder.binary(op.BitwiseAnd, value, 1), 0)
    if type.scalar is bfloat:
        return _round_to_bfloat(builder, value)
    if isinstance(type.scalar, ir.Int):
        return bits.mask(builder, builder.resize(value, legal(type), False), bit_width(type))
    return value


def _round_to_bfloat(builder: ir.Builder, value: ir.Value) -> ir.Value:
    word = builder.bitcast(value, value.type.with_scalar(ir.i32))
    high = builder.binary(op.ShiftRightLogical, word, 16)
    rounded = bits.round_off(builder, word, 16)
    is_nan = builder.compare(op.FUnordNotEqual, value, value)
    chosen = builder.select(is_nan, builder.binary(op.BitwiseOr, high, 0x40), rounded)
    return builder.resize(chosen, value.type.with_scalar(ir.i16), signed=False)


def _words(builder: ir.Builder, value: ir.Value, type: ir.Type, signed: bool) -> wide.Words:
    if not is_wide(type):
        return [builder.resize(as_number(builder, value, type, signed), ir.i64, signed)]
    words = bits.lanes_of(builder, value)
    return wide.sign_extend(builder, words, bit_width(type), len(words)) if signed else words


def _from_words(builder: ir.Builder, words: wide.Words, type: ir.Type) -> ir.Value:
    if not is_wide(type):
        return from_number(builder, words[0], type)
    widths = bits.word_widths(bit_width(type))
    kept = [bits.mask(builder, word, width) for word, width in zip(words, widths, strict=False)]
    return bits.from_lanes(builder, kept)


def integer(
    builder: ir.Builder, name: str, type: ir.Type, left: ir.Value, right: ir.Value
) -> ir.Value:
    if type.scalar is ir.boolean and name in _LOGICAL:
        return builder.binary(_LOGICAL[name], left, right)
    if name in _BITWISE:
        return builder.binary(INTEGER_OPERATIONS[name], left, right)
    signed = name in _SIGNED
    if is_wide(type):
        operands = _words(builder, left, type, signed), _words(builder, right, type, signed)
        return _from_words(builder, wide.operate(builder, name, *operands), type)
    left = as_number(builder, left, type, signed)
    right = as_number(builder, right, type, signed and name != "ashr")
    return from_number(builder, builder.binary(INTEGER_OPERATIONS[name], left, right), type)


def floating(
    builder: ir.Builder, opcode: int, type: ir.Type, operands: Sequence[ir.Value], flags: int = 0
) -> ir.Value:
    numbers = tuple(as_number(builder, value, type) for value in operands)
    return from_number(builder, builder.emit(opcode, numbers[0].type, numbers, (), flags), type)


def compare_integers(
    builder: ir.Builder, predicate: str, type: ir.Type, left: ir.Value, right: ir.Value
) -> ir.Value:
    signed, opcode = predicate[0] == "s", INTEGER_PREDICATES[predicate]
    if not is_wide(type):
        numbers = (as_number(builder, value, type, signed) for value in (left, right))
        return builder.compare(opcode, *numbers)
    if predicate in ("eq", "ne"):
        fold = op.All if predicate == "eq" else op.Any
        return builder.emit(fold, ir.boolean, (builder.compare(opcode, left, right),))
    first, second = (right, left) if predicate[1:] in ("gt", "le") else (left, right)
    operands = _words(builder, first, type, signed), _words(builder, second, type, signed)
    less = wide.less(builder, *operands, signed)
    return less if predicate[2] == "t" else builder.unary(op.LogicalNot, less)


def compare_floats(
    builder: ir.Builder, predicate: str, type: ir.Type, left: ir.Value, right: ir.Value
) -> ir.Value:
    if predicate in ("true", "false"):
        return ir.splat(left.type.with_scalar(ir.boolean), predicate == "true")
    left, right = as_number(builder, left, type), as_number(builder, right, type)
    if predicate in FLOAT_PREDICATES:
        return builder.compare(FLOAT_PREDICATES[predicate], left, right)
    test = op.FOrdEqual if predicate == "ord" else op.FUnordNotEqual
    join = op.LogicalAnd if predicate == "ord" else op.LogicalOr
    return builder.binary(
        join, builder.compare(test, left, left), builder.compare(test, right, right)
    )


def cast(
    builder: ir.Builder, name: str, value: ir.Value, source: ir.Type, target: ir.Type
) -> ir.Value:
    if name == "bitcast":
        return reinterpret(builder, value, source, target)
    held = legal(target)
    if name == "addrspacecast":
        return cast_pointer(builder, value, held)
    if name == "inttoptr":
        address = source.with_scalar(ir.Int(bit_width(target)))
        number = cast(builder, "zext", value, source, address)
        return builder.emit(op.ConvertUToPtr, held, (number,))
    signed, to_float = name in ("sext", "sitofp"), target.scalar is bfloat or "tofp" in name
    if is_wide(source) or is_wide(target):
        if "fp" in name:
            raise CompileError(f"{name} from {source} to {target} is not supported")
        words = _words(builder, value, source, signed)
        if signed:
            words = wide.sign_extend(builder, words, 64 * len(words), held.lanes)
        return _from_words(builder, [*words, *[ir.zero(ir.i64)] * held.lanes], target)
    if source.scalar is ir.boolean and is_plain(held) and target.scalar is not bfloat:
        return from_number(
            builder, bits.from_bool(builder, value, held, -1 if signed else 1), target
        )
    number = as_number(builder, value, source, signed)
    if "fp" not in name:
        widened = builder.resize(number, held, signed) if is_plain(held) else number
        return from_number(builder, widened, target)
    if not is_plain(target):
        held = held.with_scalar(ir.f32) if to_float else held
        held = held.with_scalar(ir.i8) if held.scalar is ir.boolean else held
    converted = number if number.type is held else builder.emit(CASTS[name], held, (number,))
    return from_number(builder, converted, target)


def cast_pointer(builder: ir.Builder, value: ir.Value, type: ir.Type) -> ir.Value:
    """To another address space, which SPIR-V allows only by way of the generic one."""
    source, target = value.type.scalar, type.scalar
    assert isinstance(source, ir.Pointer) and isinstance(target, ir.Pointer)
    if source is target:
        return value
    if isinstance(value, ir.Null | ir.Undefined):
        return ir.zero(type)
    if source.space != GENERIC:
        generic = type.with_scalar(ir.Pointer(GENERIC, None, source.width))
        value = builder.emit(op.PtrCastToGeneric, generic, (value,))
    return value if value.type is type else builder.emit(op.GenericCastToPtr, type, (value,))


def _field_widths(type: ir.Type) -> list[int]:
    return bits.word_widths(bit_width(type)) * type.lanes


def _fills_its_holder(type: ir.Type) -> bool:
    held = legal(type)
    return held.scalar is not ir.boolean and set(_field_widths(type)) == {bit_width(held)}


def to_fields(builder: ir.Builder, value: ir.Value, type: ir.Type) -> list[bits.Field]:
    fields = []
    for lane, width in zip(bits.lanes_of(builder, value), _field_widths(type), strict=True):
        number = as_number(builder, lane, lane.type)
        fields.append((builder.bitcast(number, ir.Int(bit_width(number.type))), width))
    return fields


def from_fields(builder: ir.Builder, fields: Sequence[bits.Field], type: ir.Type) -> ir.Value:
    lanes, scalar = bits.repack(builder, fields, _field_widths(type)), legal(type).scalar
    if scalar is ir.boolean:
        return bits.from_lanes(builder, [builder.compare(op.INotEqual, v, 0) for v in lanes])
    words = (builder.resize(lane, ir.Int(bit_width(scalar)), signed=False) for lane in lanes)
    return bits.from_lanes(builder, [builder.bitcast(word, scalar) for word in words])


def reinterpret(builder: ir.Builder, value: ir.Value, source: ir.Type, target: ir.Type) -> ir.Value:
    if source is target or isinstance(source.scalar, ir.Pointer):
        return value
    few, many = sorted((value.type.lanes, legal(target).lanes))
    if _fills_its_holder(source) and _fills_its_holder(target) and many % few == 0:
        return builder.bitcast(value, legal(target))
    return from_fields(builder, to_fields(builder, value, source), target)
