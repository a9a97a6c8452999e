"""Arithmetic, comparisons and conversions, on scalars or vectors of any length.

The IR promises some value where LLVM has poison or undefined behaviour, so unless the target is
`literal`, divisors are guarded, and wide shifts and conversions out of range are frozen.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from spirula import ir
from spirula.backends.llvm.abi import Rule
from spirula.ir import cl, op
from spirula.spirv.tables.enums import Decoration, FPFastMathMode

if TYPE_CHECKING:
    from spirula.backends.llvm.writer import Writer

# By the `EXACT` and `FAST` bits.
_FLOAT_FLAGS = ("contract ", "", "reassoc nsz arcp contract afn ", "afn ")
_FAST_MATH = {
    FPFastMathMode.NotNaN | FPFastMathMode.Fast: "nnan ",
    FPFastMathMode.NotInf | FPFastMathMode.Fast: "ninf ",
    FPFastMathMode.NSZ: "nsz ",
    FPFastMathMode.AllowRecip: "arcp ",
}
# By the `NO_SIGNED_WRAP` and `NO_UNSIGNED_WRAP` bits.
_WRAP_FLAGS = {0: "", ir.NO_SIGNED_WRAP: "nsw ", ir.NO_UNSIGNED_WRAP: "nuw "}
_NO_WRAP = ir.NO_SIGNED_WRAP | ir.NO_UNSIGNED_WRAP
_WRAP_FLAGS[_NO_WRAP] = "nuw nsw "


def float_flags(instruction: ir.Instruction) -> str:
    """LLVM's fast-math flags for the instruction, with a space after each."""
    flags = _FLOAT_FLAGS[instruction.flags & (ir.EXACT | ir.FAST)]
    if instruction.decorations:
        (mask,) = instruction.decorations.get(Decoration.FPFastMathMode, (0,))
        flags += "".join(
            word for bit, word in _FAST_MATH.items() if mask & bit and word not in flags
        )
    return flags


def _width(type: ir.Type) -> int:
    scalar = type.scalar
    assert isinstance(scalar, ir.Number)
    return scalar.width


def _lanes(value: ir.Value) -> list[int] | None:
    """The signed value of each lane, if all are constant."""
    parts = value.parts if isinstance(value, ir.Composite) else (value,)
    known = [part.value for part in parts if isinstance(part, ir.Constant)]
    return known if len(known) == len(parts) else None


def _plain(word: str) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str:
        left, right = it.operands
        return writer.emit(f"{word} {writer.typed(left)}, {writer.name(right)}")

    return rule


def _wrapping(word: str) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str:
        left, right = it.operands
        flags = _WRAP_FLAGS[it.flags & _NO_WRAP]
        return writer.emit(f"{word} {flags}{writer.typed(left)}, {writer.name(right)}")

    return rule


def _floating(word: str) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str:
        left, right = it.operands
        return writer.emit(f"{word} {float_flags(it)}{writer.typed(left)}, {writer.name(right)}")

    return rule


def _frozen(writer: Writer, type: ir.Type, name: str) -> str:
    return name if writer.abi.literal else writer.emit(f"freeze {writer.type(type)} {name}")


def _shift(plain: Rule) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str:
        name = plain(writer, it) or ""
        counts, width = _lanes(it.operands[1]), _width(it.type)
        if counts and all(0 <= count < width for count in counts):
            return name
        return _frozen(writer, it.type, name)

    return rule


def _division(word: str, signed: bool) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str:
        left, right = it.operands
        known, type = _lanes(right), it.type
        if not writer.abi.literal and (known is None or 0 in known or (signed and -1 in known)):
            flag = type.with_scalar(ir.boolean)
            bad = writer.apply(op.IEqual, flag, right, ir.zero(type))
            if signed:
                # The lowest number over -1 wraps to itself, which is what dividing by 1 gives.
                lowest = writer.apply(op.IEqual, flag, left, ir.splat(type, 1 << _width(type) - 1))
                negates = writer.apply(op.IEqual, flag, right, ir.splat(type, -1))
                overflows = writer.apply(op.LogicalAnd, flag, lowest, negates)
                bad = writer.apply(op.LogicalOr, flag, bad, overflows)
            right = writer.apply(op.Select, type, bad, ir.splat(type, 1), right)
        return writer.emit(f"{word} {writer.typed(left)}, {writer.name(right)}")

    return rule


def _modulo(remainder: int, add: int, unequal: int, less: int) -> Rule:
    """A remainder with the divisor's sign."""

    def rule(writer: Writer, it: ir.Instruction) -> str:
        (left, right), type = it.operands, it.type
        flag, zero = type.with_scalar(ir.boolean), ir.zero(type)
        rest = writer.apply(remainder, type, left, right)
        signs = writer.apply(less, flag, rest, zero), writer.apply(less, flag, right, zero)
        opposed = writer.apply(op.LogicalNotEqual, flag, *signs)
        wrong = writer.apply(op.LogicalAnd, flag, opposed, writer.apply(unequal, flag, rest, zero))
        moved = writer.apply(add, type, rest, right)
        return writer.name(writer.apply(op.Select, type, wrong, moved, rest))

    return rule


def _negate(writer: Writer, it: ir.Instruction) -> str:
    flags = _WRAP_FLAGS[it.flags & ir.NO_SIGNED_WRAP]
    return writer.emit(
        f"sub {flags}{writer.typed(ir.zero(it.type))}, {writer.name(it.operands[0])}"
    )


def _invert(writer: Writer, it: ir.Instruction) -> str:
    return writer.emit(f"xor {writer.typed(it.operands[0])}, {writer.name(ir.splat(it.type, -1))}")


def _select(writer: Writer, it: ir.Instruction) -> str:
    condition, yes, no = it.operands
    return writer.emit(f"select {writer.typed(condition)}, {writer.typed(yes)}, {writer.typed(no)}")


def cast(writer: Writer, word: str, value: ir.Value, type: ir.Type) -> str:
    return writer.emit(f"{word} {writer.typed(value)} to {writer.type(type)}")


def _resize(widen: str, narrow: str) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str:
        (value,) = it.operands
        if (it.flags & ir.SATURATE and narrow == "trunc") or _is_rounded(it):
            return writer.abi.unknown(writer, it) or ""
        if value.type is it.type:
            return writer.name(value)
        return cast(
            writer, widen if _width(it.type) > _width(value.type) else narrow, value, it.type
        )

    return rule


def _is_rounded(it: ir.Instruction) -> bool:
    return bool(it.decorations and Decoration.FPRoundingMode in it.decorations)


def _to_integer(word: str) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str | None:
        (value,) = it.operands
        if _is_rounded(it) or (it.flags & ir.SATURATE and writer.abi.literal):
            return writer.abi.unknown(writer, it)
        if it.flags & ir.SATURATE:
            callee = f"llvm.{word}.sat.{writer.suffix(it.type)}.{writer.suffix(value.type)}"
            return writer.call(callee, writer.type(it.type), writer.pair(value))
        return _frozen(writer, it.type, cast(writer, word, value, it.type))

    return rule


def _conversion(word: str) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str | None:
        if _is_rounded(it):
            return writer.abi.unknown(writer, it)
        return cast(writer, word, it.operands[0], it.type)

    return rule


def _bitcast(writer: Writer, it: ir.Instruction) -> str:
    (value,), target = it.operands, it.type
    source = value.type
    if writer.type(source) == writer.type(target):
        return writer.name(value)
    from_pointer, to_pointer = (isinstance(t.scalar, ir.Pointer) for t in (source, target))
    if from_pointer and to_pointer:
        return cast(writer, "addrspacecast", value, target)
    if from_pointer:
        address = source.with_scalar(ir.Int(8 * source.scalar.size))
        value = writer.apply(op.ConvertPtrToU, address, value)
        return writer.name(writer.apply(op.Bitcast, target, value))
    if to_pointer:
        value = writer.apply(op.Bitcast, target.with_scalar(ir.Int(8 * target.scalar.size)), value)
        return cast(writer, "inttoptr", value, target)
    if source.scalar is ir.boolean or target.scalar is ir.boolean:
        return _mask_cast(writer, value, target)
    return cast(writer, "bitcast", value, target)


def _mask_cast(writer: Writer, value: ir.Value, target: ir.Type) -> str:
    """A vector of bools to or from the low bits of an integer, which may be wider."""
    mask, integer = (target, value.type) if target.scalar is ir.boolean else (value.type, target)
    if mask.lanes == _width(integer):
        return cast(writer, "bitcast", value, target)
    first, second = ("trunc", "bitcast") if mask is target else ("bitcast", "zext")
    bits = writer.emit(f"{first} {writer.typed(value)} to i{mask.lanes}")
    return writer.emit(f"{second} i{mask.lanes} {bits} to {writer.type(target)}")


def _quantize(writer: Writer, it: ir.Instruction) -> str:
    (value,), type = it.operands, it.type
    rounded = writer.apply(
        op.FConvert, type, writer.apply(op.FConvert, type.with_scalar(ir.f16), value)
    )
    size = writer.apply(cl.fabs, type, rounded)
    tiny = writer.apply(op.FOrdLessThan, type.with_scalar(ir.boolean), size, ir.splat(type, 2**-14))
    zero = writer.apply(cl.copysign, type, ir.zero(type), value)
    return writer.name(writer.apply(op.Select, type, tiny, zero, rounded))


def _magnitude(comparison: int) -> Rule:
    """Compares the absolute value with infinity."""

    def rule(writer: Writer, it: ir.Instruction) -> str:
        (value,) = it.operands
        size = writer.apply(cl.fabs, value.type, value)
        return writer.name(writer.apply(comparison, it.type, size, ir.splat(value.type, math.inf)))

    return rule


def _is_nan(writer: Writer, it: ir.Instruction) -> str:
    return writer.name(writer.apply(op.Unordered, it.type, *it.operands * 2))


def _is_normal(writer: Writer, it: ir.Instruction) -> str:
    (value,) = it.operands
    callee = f"llvm.is.fpclass.{writer.suffix(value.type)}"
    return writer.call(callee, writer.type(it.type), writer.pair(value), ("i32", _NORMAL_CLASSES))


_NORMAL_CLASSES = str(1 << 3 | 1 << 8)


def _sign_bit(writer: Writer, it: ir.Instruction) -> str:
    (value,) = it.operands
    bits = writer.apply(op.Bitcast, value.type.with_scalar(ir.Int(_width(value.type))), value)
    return writer.name(writer.apply(op.SLessThan, it.type, bits, ir.zero(bits.type)))


def intrinsic(name: str, *extra: ir.Value) -> Rule:
    """The rule that calls `llvm.<name>` on the operands and then `extra`."""

    def rule(writer: Writer, it: ir.Instruction) -> str:
        flags = (
            float_flags(it) if it.flags & ir.FAST and isinstance(it.type.scalar, ir.Float) else ""
        )
        return writer.intrinsic(name, it.type, *it.operands, *extra, flags=flags)

    return rule


def _bit_count(writer: Writer, it: ir.Instruction) -> str:
    (value,) = it.operands
    count = writer.apply(cl.popcount, value.type, value)
    return writer.name(writer.apply(op.UConvert, it.type, count))


def _rotate(writer: Writer, it: ir.Instruction) -> str:
    value, count = it.operands
    return writer.intrinsic("fshl", it.type, value, value, count)


def _multiply_high(extend: str) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str:
        width = _width(it.type)
        wide = it.type.with_scalar(ir.Int(2 * width))
        writer.types.setdefault(wide.scalar, f"i{2 * width}")
        left, right = (writer.value(wide, cast(writer, extend, v, wide)) for v in it.operands)
        product = writer.apply(op.IMul, wide, left, right)
        high = writer.apply(op.ShiftRightLogical, wide, product, ir.splat(wide, width))
        return cast(writer, "trunc", high, it.type)

    return rule


def _extended(low: int, high: int) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str:
        half = it.type.member(0)
        parts = (writer.apply(opcode, half, *it.operands) for opcode in (low, high))
        return writer.name(writer.apply(op.CompositeConstruct, it.type, *parts))

    return rule


def _carry(writer: Writer, it: ir.Instruction) -> str:
    (left, right), type = it.operands, it.type.member(0)
    adding = it.opcode == op.IAddCarry
    result = writer.apply(op.IAdd if adding else op.ISub, type, left, right)
    flag = writer.apply(
        op.ULessThan, type.with_scalar(ir.boolean), result if adding else left, right
    )
    carry = writer.value(type, cast(writer, "zext", flag, type))
    return writer.name(writer.apply(op.CompositeConstruct, it.type, result, carry))


def _like(writer: Writer, count: ir.Value, type: ir.Type) -> ir.Value:
    """A bit count of any integer type, as a value of `type`."""
    count = writer.apply(op.UConvert, count.type.with_scalar(type.scalar), count)
    if count.type is type:
        return count
    return writer.value(type, writer.splat(type, writer.name(count)))


def _bit_field(writer: Writer, it: ir.Instruction) -> str:
    type, apply = it.type, writer.apply
    base, (offset, count) = it.operands[0], (_like(writer, v, type) for v in it.operands[-2:])
    unused = apply(op.ISub, type, ir.splat(type, _width(type)), count)
    if it.opcode == op.BitFieldInsert:
        ones = apply(op.ShiftRightLogical, type, ir.splat(type, -1), unused)
        mask = apply(op.ShiftLeftLogical, type, ones, offset)
        changes = apply(
            op.BitwiseXor, type, base, apply(op.ShiftLeftLogical, type, it.operands[1], offset)
        )
        field, empty = (
            apply(op.BitwiseXor, type, base, apply(op.BitwiseAnd, type, changes, mask)),
            base,
        )
    else:
        top = apply(op.ShiftLeftLogical, type, base, apply(op.ISub, type, unused, offset))
        down = op.ShiftRightArithmetic if it.opcode == op.BitFieldSExtract else op.ShiftRightLogical
        field, empty = apply(down, type, top, unused), ir.zero(type)
    none = apply(op.IEqual, type.with_scalar(ir.boolean), count, ir.zero(type))
    return writer.name(apply(op.Select, type, none, empty, field))


_PLAIN = {
    op.BitwiseAnd: "and", op.BitwiseOr: "or", op.BitwiseXor: "xor",
    op.LogicalAnd: "and", op.LogicalOr: "or", op.LogicalNotEqual: "xor", op.LogicalEqual: "icmp eq",
    op.IEqual: "icmp eq", op.INotEqual: "icmp ne",
    op.PtrEqual: "icmp eq", op.PtrNotEqual: "icmp ne",
    op.ULessThan: "icmp ult", op.ULessThanEqual: "icmp ule",
    op.UGreaterThan: "icmp ugt", op.UGreaterThanEqual: "icmp uge",
    op.SLessThan: "icmp slt", op.SLessThanEqual: "icmp sle",
    op.SGreaterThan: "icmp sgt", op.SGreaterThanEqual: "icmp sge",
    op.FOrdEqual: "fcmp oeq", op.FUnordEqual: "fcmp ueq",
    op.FOrdNotEqual: "fcmp one", op.FUnordNotEqual: "fcmp une", op.LessOrGreater: "fcmp one",
    op.FOrdLessThan: "fcmp olt", op.FUnordLessThan: "fcmp ult",
    op.FOrdLessThanEqual: "fcmp ole", op.FUnordLessThanEqual: "fcmp ule",
    op.FOrdGreaterThan: "fcmp ogt", op.FUnordGreaterThan: "fcmp ugt",
    op.FOrdGreaterThanEqual: "fcmp oge", op.FUnordGreaterThanEqual: "fcmp uge",
    op.Ordered: "fcmp ord", op.Unordered: "fcmp uno",
}  # fmt: skip
_FLOATING = {op.FAdd: "fadd", op.FSub: "fsub", op.FMul: "fmul", op.FDiv: "fdiv", op.FRem: "frem"}
_CONVERSIONS = {
    op.ConvertSToF: "sitofp", op.ConvertUToF: "uitofp",
    op.ConvertPtrToU: "ptrtoint", op.ConvertUToPtr: "inttoptr",
}  # fmt: skip
_INTRINSICS = {
    cl.sqrt: "sqrt", cl.fma: "fma", cl.mad: "fmuladd", cl.fabs: "fabs", cl.copysign: "copysign",
    cl.floor: "floor", cl.ceil: "ceil", cl.trunc: "trunc", cl.rint: "roundeven",
    cl.fmin: "minnum", cl.fmax: "maxnum",
    cl.s_min: "smin", cl.s_max: "smax", cl.u_min: "umin", cl.u_max: "umax",
    cl.s_add_sat: "sadd.sat", cl.u_add_sat: "uadd.sat",
    cl.s_sub_sat: "ssub.sat", cl.u_sub_sat: "usub.sat",
    cl.popcount: "ctpop", op.BitReverse: "bitreverse",
}  # fmt: skip

RULES: dict[int, Rule] = {
    **{opcode: _plain(word) for opcode, word in _PLAIN.items()},
    **{opcode: _floating(word) for opcode, word in _FLOATING.items()},
    **{opcode: _conversion(word) for opcode, word in _CONVERSIONS.items()},
    **{opcode: intrinsic(name) for opcode, name in _INTRINSICS.items()},
    op.IAdd: _wrapping("add"),
    op.ISub: _wrapping("sub"),
    op.IMul: _wrapping("mul"),
    op.ShiftLeftLogical: _shift(_wrapping("shl")),
    op.ShiftRightLogical: _shift(_plain("lshr")),
    op.ShiftRightArithmetic: _shift(_plain("ashr")),
    op.UDiv: _division("udiv", signed=False),
    op.UMod: _division("urem", signed=False),
    op.SDiv: _division("sdiv", signed=True),
    op.SRem: _division("srem", signed=True),
    op.SMod: _modulo(op.SRem, op.IAdd, op.INotEqual, op.SLessThan),
    op.FMod: _modulo(op.FRem, op.FAdd, op.FOrdNotEqual, op.FOrdLessThan),
    op.SNegate: _negate,
    op.FNegate: lambda writer, it: writer.emit(f"fneg {writer.typed(it.operands[0])}"),
    op.Not: _invert,
    op.LogicalNot: _invert,
    op.Select: _select,
    op.SConvert: _resize("sext", "trunc"),
    op.UConvert: _resize("zext", "trunc"),
    op.FConvert: _resize("fpext", "fptrunc"),
    op.ConvertFToS: _to_integer("fptosi"),
    op.ConvertFToU: _to_integer("fptoui"),
    **dict.fromkeys((op.Bitcast, op.PtrCastToGeneric, op.GenericCastToPtr), _bitcast),
    op.QuantizeToF16: _quantize,
    op.IsNan: _is_nan,
    op.IsInf: _magnitude(op.FOrdEqual),
    op.IsFinite: _magnitude(op.FOrdLessThan),
    op.IsNormal: _is_normal,
    op.SignBitSet: _sign_bit,
    op.BitCount: _bit_count,
    **dict.fromkeys((op.BitFieldInsert, op.BitFieldSExtract, op.BitFieldUExtract), _bit_field),
    op.IAddCarry: _carry,
    op.ISubBorrow: _carry,
    op.UMulExtended: _extended(op.IMul, cl.u_mul_hi),
    op.SMulExtended: _extended(op.IMul, cl.s_mul_hi),
    cl.u_mul_hi: _multiply_high("zext"),
    cl.s_mul_hi: _multiply_high("sext"),
    cl.s_abs: intrinsic("abs", ir.false),
    cl.clz: intrinsic("ctlz", ir.false),
    cl.ctz: intrinsic("cttz", ir.false),
    cl.rotate: _rotate,
}

# Remainders become calls of the C library. Conversions are asked about only when they saturate
# or round in a way that LLVM's do not.
_NOT_NATIVE = frozenset((op.FRem, op.FMod, op.SConvert, op.UConvert, op.FConvert))
_NOT_NATIVE |= {op.ConvertSToF, op.ConvertUToF, op.QuantizeToF16}


def native(instruction: ir.Instruction) -> bool:
    """For `library.link`: whether a rule here writes the operation with no call to a library.

    A target narrows this to what it has good instructions for, and adds its own.
    """
    opcode = instruction.opcode
    if opcode in (op.ConvertFToS, op.ConvertFToU):
        return not _is_rounded(instruction)
    return opcode in RULES and opcode not in _NOT_NATIVE
