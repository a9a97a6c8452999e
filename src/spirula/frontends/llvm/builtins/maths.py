"""OpenCL C's maths, integer, common, geometric and relational functions, and its conversions."""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, bits
from spirula.frontends.llvm.builtins.call import ROUNDING, Call, Family
from spirula.ir import cl, op
from spirula.spirv.tables.enums import Decoration, PackedVectorFormat

family = Family()

OPCODES = {name: opcode for name, opcode in vars(cl).items() if name.islower() and name[0] != "_"}
_COMMON = {"min": cl.fmin_common, "max": cl.fmax_common, "clamp": cl.fclamp}
_LANEWISE = {name for name, opcode in OPCODES.items() if opcode <= cl.u_mul24} | {"bitselect"}
_SIGNED = {name[2:] for name in OPCODES if name.startswith("s_")}
_COMPARISONS = {
    "equal": "oeq", "notequal": "une", "greater": "ogt", "greaterequal": "oge", "less": "olt",
    "lessequal": "ole", "lessgreater": "one", "ordered": "ord", "unordered": "uno",
}  # fmt: skip
CLASSES = {
    "isnan": op.IsNan, "isinf": op.IsInf, "isfinite": op.IsFinite, "isnormal": op.IsNormal,
    "signbit": op.SignBitSet,
}  # fmt: skip
_DOTS = {
    "ss": (op.SDot, op.SDotAccSat), "uu": (op.UDot, op.UDotAccSat),
    "su": (op.SUDot, op.SUDotAccSat), "us": (op.SUDot, op.SUDotAccSat),
}  # fmt: skip


@family(r"((?:fast_)?(?:length|distance)|select|shuffle2?)")
def _as_given(call: Call) -> ir.Value:
    return call.emit(OPCODES[call.name], *call.arguments)


@family(r"(\w+)", _LANEWISE)
def _lanewise(call: Call) -> ir.Value:
    return call.maths(OPCODES[call.name])


@family(r"(\w+)", _SIGNED)
def _by_sign(call: Call) -> ir.Value:
    if call.is_float():
        return call.maths(_COMMON.get(call.name, cl.fabs))
    return call.maths(OPCODES[("s_" if call.is_signed() else "u_") + call.name])


@family(r"is(\w+)", _COMPARISONS)
def _compare(call: Call) -> ir.Value:
    left, right = call.arguments
    predicate = _COMPARISONS[call.words[0]]
    return call.truth(
        arithmetic.compare_floats(call.builder, predicate, call.types[0], left, right)
    )


@family(r"(\w+)", CLASSES)
def _classify(call: Call) -> ir.Value:
    (value,) = call.numbers()
    return call.truth(call.emit(CLASSES[call.name], value, type=value.type.with_scalar(ir.boolean)))


@family(r"any|all")
def _any_or_all(call: Call) -> ir.Value:
    signs = call.builder.compare(op.SLessThan, call.arguments[0], 0)
    if signs.type is not ir.boolean:
        signs = call.emit(op.Any if call.name == "any" else op.All, signs, type=ir.boolean)
    return call.truth(signs)


@family(r"dot(_acc_sat)?(?:_4x8packed_(ss|uu|su|us)_u?int)?")
def _dot(call: Call) -> ir.Value:
    builder, (left, right, *total) = call.builder, call.numbers()
    if call.is_float():
        opcode = op.Dot if left.type.lanes > 1 else op.FMul
        product = call.emit(opcode, left, right, type=left.type.scalar)
        return arithmetic.from_number(builder, product, call.type)
    signs = call.words[1] or "".join("us"[call.is_signed(index)] for index in (0, 1))
    if signs == "us":
        left, right = right, left
    opcode = _DOTS[signs][bool(total)]
    if left.type is ir.i32 and not call.words[1]:
        left, right = (builder.bitcast(value, ir.Vector(ir.i16, 2)) for value in (left, right))
    packing = () if left.type.lanes > 1 else (PackedVectorFormat.PackedVectorFormat4x8Bit,)
    return call.emit(opcode, left, right, *total[:1], immediates=packing)


@family(r"bit_reverse")
def _bit_reverse(call: Call) -> ir.Value:
    return call.maths(op.BitReverse)


@family(r"bitfield_(insert|extract_signed|extract_unsigned)")
def _bit_field(call: Call) -> ir.Value:
    opcodes = {"insert": op.BitFieldInsert, "extract_signed": op.BitFieldSExtract}
    return call.emit(opcodes.get(call.words[0], op.BitFieldUExtract), *call.arguments)


@family(r"convert_(u?)(?:char|short|int|long|half|float|double)\d*(_sat)?(?:_(rt[enpz]))?")
def _convert(call: Call) -> ir.Value:
    to_unsigned, saturated, rounding = call.words
    signed, to_float = call.is_signed(), isinstance(call.result.scalar, ir.Float)
    if call.is_float():
        opcode = op.FConvert if to_float else op.ConvertFToU if to_unsigned else op.ConvertFToS
    elif to_float:
        opcode = op.ConvertSToF if signed else op.ConvertUToF
    elif saturated and signed == bool(to_unsigned):
        opcode = op.SatConvertSToU if signed else op.SatConvertUToS
    else:
        opcode = op.SConvert if signed else op.UConvert
    return convert(call, opcode, bool(saturated), rounding)


def convert(call: Call, opcode: int, saturated: bool, rounding: str) -> ir.Value:
    (value,) = call.numbers()
    if isinstance(value.type, ir.Opaque):
        raise CompileError(f"{call.name} of a cooperative matrix is not supported")
    if opcode in (op.SatConvertSToU, op.SatConvertUToS):
        return call.emit(opcode, value)
    if value.type is call.result:
        return value
    if value.type.scalar is ir.boolean:
        return bits.from_bool(call.builder, value, call.result)
    made = call.emit(opcode, value)
    to_integer = opcode not in (op.FConvert, op.ConvertSToF, op.ConvertUToF)
    made.flags |= ir.SATURATE * (saturated and to_integer)
    if rounding and opcode not in (op.SConvert, op.UConvert):
        made.decorations = {Decoration.FPRoundingMode: (ROUNDING[rounding],)}
    return made
