"""Writes SPIR-V operations as calls, with the names that Khronos's translator gives them.

A call's arguments are the instruction's operands in SPIR-V's order, with each literal as an i32.
Its name has a postfix for whatever they do not tell, such as `_Rfloat4` for the result's type.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from functools import cache
from typing import Any

from spirula import ir
from spirula.backends.llvm.abi import Rule
from spirula.backends.llvm.arithmetic import cast
from spirula.backends.llvm.spelling import identifier
from spirula.backends.llvm.spir.mangling import Argument, mangle, type_name
from spirula.backends.llvm.writer import Writer
from spirula.errors import CompileError
from spirula.ir import cl, op
from spirula.ir.effects import ATOMICS, CONVERGENT, EFFECTS, PURE, TERMINATORS, UNKNOWN, opcode_name
from spirula.spirv import grammar
from spirula.spirv.tables.enums import BuiltIn, Decoration, ImageOperands, StorageClass

_SET_PREFIXES = {"cl": "ocl_", "glsl": "glsl_"}
_CONVERSIONS = frozenset(
    (*range(op.ConvertFToU, op.FConvert + 1), op.SatConvertSToU, op.SatConvertUToS)
)
_NAMED_BY_RESULT = _CONVERSIONS | {
    cl.vloadn, cl.vload_half, cl.vload_halfn, cl.vloada_halfn,
    *range(op.ImageSampleImplicitLod, op.ImageRead + 1), op.ImageQuerySizeLod, op.ImageQuerySize,
    *range(op.ImageSparseSampleImplicitLod, op.ImageSparseDrefGather + 1), op.ImageSparseRead,
    op.SubgroupBlockReadINTEL, op.SubgroupImageBlockReadINTEL, op.SubgroupImageMediaBlockReadINTEL,
    *range(op.SDot, op.SUDotAccSat + 1),
}  # fmt: skip
_UNSIGNED_RESULTS = frozenset(
    (op.ConvertFToU, op.UConvert, op.SatConvertSToU, op.UDot, op.UDotAccSat)
)
_ENDING_IN_LANES = range(op.GroupNonUniformInverseBallot, op.GroupNonUniformShuffleDown + 1)
_ALL, _LAST = slice(None), slice(-1, None)
# The arguments that the name shows as unsigned. All of a `cl.u_*` function's are too.
_UNSIGNED_ARGUMENTS: dict[int, slice] = {
    **dict.fromkeys((op.ConvertUToF, op.UConvert, op.SatConvertUToS, op.UDot, op.UDotAccSat), _ALL),
    **dict.fromkeys((op.SubgroupBlockReadINTEL, op.SubgroupBlockWriteINTEL), _ALL),
    **dict.fromkeys((op.AtomicUMin, op.AtomicUMax), slice(0, None, 3)),
    **dict.fromkeys((op.GroupUMin, op.GroupUMax, cl.s_upsample), _LAST),
    op.SubgroupImageBlockWriteINTEL: _LAST,
    **dict.fromkeys((op.GroupNonUniformUMin, op.GroupNonUniformUMax), slice(2, None)),
    **dict.fromkeys(range(op.SubgroupShuffleINTEL, op.SubgroupShuffleXorINTEL + 1), _LAST),
    **dict.fromkeys(_ENDING_IN_LANES, _LAST),
    op.GroupNonUniformBroadcast: _LAST,
    op.GroupNonUniformBallotBitExtract: slice(1, None),
}  # fmt: skip
_CAST_POSTFIXES = {
    StorageClass.CrossWorkgroup: "_ToGlobal",
    StorageClass.Workgroup: "_ToLocal",
    StorageClass.Function: "_ToPrivate",
}
# These give a vector of bools as a vector of bytes.
_CLASSIFYING = range(op.IsNan, op.SignBitSet + 1)
_BUILT_INS_WITH_AXES = frozenset((
    *range(BuiltIn.NumWorkgroups, BuiltIn.GlobalInvocationId + 1),
    BuiltIn.GlobalSize, BuiltIn.EnqueuedWorkgroupSize, BuiltIn.GlobalOffset,
))  # fmt: skip
_SUBGROUP_MASKS = range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1)


class _Interleaver:
    """Takes ids and literals from their own lists, in the order that the grammar gives."""

    def __init__(self, ids: Sequence[ir.Value], literals: Sequence[Any]) -> None:
        self.queues: dict[bool, deque[Any]] = {True: deque(ids), False: deque(literals)}
        self.taken: list[Any] = []

    def has(self, kind: grammar.Kind) -> bool:
        return bool(self.queues[kind.is_id])

    def take(self, kind: grammar.Kind) -> Any:
        if not self.has(kind):
            return 0
        self.taken.append(self.queues[kind.is_id].popleft())
        return self.taken[-1]

    def imported(self) -> str:
        raise AssertionError("extended instructions are not interleaved")


def _arguments(it: ir.Instruction) -> list[ir.Value]:
    literals = it.immediates[2:] if it.opcode == op.ExtInst else it.immediates
    source = _Interleaver(it.operands, literals)
    if literals and it.opcode != op.ExtInst and (form := grammar.core().forms.get(it.opcode)):
        grammar.read_operands(form, source)
    mixed = (*source.taken, *source.queues[True], *source.queues[False])
    if not all(isinstance(item, ir.Value | int) for item in mixed):
        raise CompileError(f"{opcode_name(it.opcode)} has text for an operand", it.location)
    return [item if isinstance(item, ir.Value) else ir.constant(ir.i32, item) for item in mixed]


@cache
def _base_name(opcode: int) -> str:
    family, _, name = opcode_name(opcode).rpartition(".")
    return _SET_PREFIXES[family] + name if family else name.replace(" ", "")


def _is_unsigned_texel(it: ir.Instruction) -> bool:
    is_image = op.ImageSampleImplicitLod <= it.opcode <= op.ImageWrite
    return is_image and bool(it.immediates) and bool(it.immediates[0] & ImageOperands.ZeroExtend)


def _name(writer: Writer, it: ir.Instruction) -> str:
    opcode = it.opcode
    if opcode == op.ExtInst:
        family, number = it.immediates[:2]
        known = grammar.instruction_set(family)
        name = known.forms[number].name if known and number in known.forms else str(number)
        return f"{family.replace('.', '_').replace('-', '_')}_{name}"
    name = _base_name(opcode)
    if opcode in _NAMED_BY_RESULT:
        name += "_R" + type_name(
            writer, it.type, opcode in _UNSIGNED_RESULTS or _is_unsigned_texel(it)
        )
    if opcode in _CONVERSIONS:
        name += "_sat" * bool(it.flags & ir.SATURATE)
        for mode in (it.decorations or {}).get(Decoration.FPRoundingMode, ()):
            name += "_" + grammar.enumerant_name("FPRoundingMode", mode).lower()
    return (
        name + _CAST_POSTFIXES[it.immediates[0]] if opcode == op.GenericCastToPtrExplicit else name
    )


def _pointee(it: ir.Instruction) -> ir.Type:
    """What an operation's pointers point to, which its mangled name must tell."""
    opcode = it.opcode
    value = it.operands[-1].type if it.type is ir.void and it.operands else it.type
    if it.decorations and "pointee" in it.decorations:
        pointee: ir.Type = it.decorations["pointee"]
        return pointee
    if opcode in ATOMICS or opcode in (cl.fract, cl.modf, cl.sincos):
        return value
    if opcode in (cl.frexp, cl.lgamma_r, cl.remquo, op.AtomicFlagTestAndSet, op.AtomicFlagClear):
        return value.with_scalar(ir.i32)
    if opcode in (cl.vloadn, op.SubgroupBlockReadINTEL, op.SubgroupBlockWriteINTEL):
        return value.scalar
    if opcode == cl.vstoren:
        return it.operands[0].type.scalar
    if cl.vload_half <= opcode <= cl.vstorea_halfn_r:
        return ir.f16
    return ir.Opaque(op.TypeEvent) if opcode == op.GroupWaitEvents else ir.i8


class Builtins:
    """Declares each function once, for one module."""

    def __init__(self) -> None:
        self.symbols: dict[tuple[str, ir.Type, tuple[Argument, ...]], str] = {}

    def rules(self) -> dict[int, Rule]:
        return {op.BuiltIn: self.position, cl.printf: self.printf}

    def declare(
        self,
        writer: Writer,
        name: str,
        result: ir.Type,
        arguments: Sequence[Argument],
        effects: int,
    ) -> str:
        key = name, result, tuple(arguments)
        if key not in self.symbols:
            symbol = mangle(writer, f"__spirv_{name}", arguments)
            if symbol in writer.declarations:  # It differs only in its result.
                symbol = mangle(writer, f"__spirv_{name}_R{type_name(writer, result)}", arguments)
            while symbol in writer.declarations:
                symbol += ".1"
            types = ", ".join([writer.type(argument.type) for argument in arguments])
            traits = " convergent" if effects & CONVERGENT else " readnone" * (effects == PURE)
            head = f"{writer.type(result)} @{identifier(symbol)}({types})"
            writer.declarations[symbol] = f"declare spir_func {head} nounwind{traits}"
            self.symbols[key] = symbol
        return self.symbols[key]

    def call(
        self, writer: Writer, name: str, result: ir.Type, values: Sequence[ir.Value],
        arguments: Sequence[Argument] = (), effects: int = PURE,
    ) -> str:  # fmt: skip
        arguments = arguments or [Argument(value.type) for value in values]
        symbol = self.declare(writer, name, result, arguments, effects)
        return writer.call(
            symbol, writer.type(result), *map(writer.pair, values), flags="spir_func "
        )

    def operation(self, writer: Writer, it: ir.Instruction) -> str | None:
        opcode, result, values = it.opcode, it.type, _arguments(it)
        if opcode in _CLASSIFYING and result.lanes > 1:
            result = result.with_scalar(ir.i8)
        name = _name(writer, it)
        unsigned = _ALL if name.startswith("ocl_u_") else _UNSIGNED_ARGUMENTS.get(opcode, slice(0))
        if opcode == op.ImageWrite and _is_unsigned_texel(it):
            unsigned = slice(2, 3)
        positions = range(len(values))[unsigned]
        pointee = _pointee(it) if any(isinstance(v.type, ir.Pointer) for v in values) else ir.i8
        arguments = [Argument(v.type, n in positions, pointee) for n, v in enumerate(values)]
        made = self.call(writer, name, result, values, arguments, EFFECTS.get(opcode, UNKNOWN))
        if opcode in TERMINATORS:
            writer.do("unreachable")
        return (
            made
            if result is it.type
            else cast(writer, "trunc", writer.value(result, made), it.type)
        )

    def position(self, writer: Writer, it: ir.Instruction) -> str:
        kind, axis = it.immediates
        name = "BuiltIn" + grammar.enumerant_name("BuiltIn", kind)
        if kind in _SUBGROUP_MASKS:
            words = ir.Vector(ir.i32, 4)
            value = writer.value(words, self.call(writer, name, words, ()))
            return writer.name(writer.apply(op.CompositeExtract, ir.i32, value, immediates=(axis,)))
        axes = [ir.constant(ir.i32, axis)] if kind in _BUILT_INS_WITH_AXES else []
        is_size = axes or kind in (BuiltIn.GlobalLinearId, BuiltIn.LocalInvocationIndex)
        type = ir.Int(writer.module.pointer_width) if is_size else ir.i32
        value = writer.value(type, self.call(writer, name, type, axes))
        return writer.name(writer.apply(op.UConvert, it.type, value))

    def printf(self, writer: Writer, it: ir.Instruction) -> str:
        symbol = mangle(writer, "__spirv_ocl_printf", [Argument(it.operands[0].type)]) + "z"
        types = f"({writer.type(it.operands[0].type)}, ...)"
        writer.declarations[symbol] = f"declare spir_func i32 @{symbol}{types} nounwind"
        listed = ", ".join(map(writer.typed, it.operands))
        return writer.emit(f"call spir_func i32 {types} @{symbol}({listed})")
