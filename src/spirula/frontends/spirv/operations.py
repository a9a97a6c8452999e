"""Translates the instructions inside a block, and the operations of constants.

An instruction with no rule here keeps its opcode, its ids and its literals.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from spirula import ir
from spirula.errors import Location
from spirula.frontends.spirv import memory
from spirula.frontends.spirv.context import Context
from spirula.ir import cl, op
from spirula.ir.fold import RULES as FOLDS
from spirula.spirv.definitions import ARRAYS, Type
from spirula.spirv.extended import BASES
from spirula.spirv.grammar import instruction_set
from spirula.spirv.module import Instruction
from spirula.spirv.signatures import REPLICATES
from spirula.spirv.tables.enums import Decoration, FPFastMathMode
from spirula.spirv.validation import is_debug_set

MAX_COPIED_PARTS = 1 << 16

_FLAGS = {
    Decoration.NoContraction: ir.EXACT,
    Decoration.NoSignedWrap: ir.NO_SIGNED_WRAP,
    Decoration.NoUnsignedWrap: ir.NO_UNSIGNED_WRAP,
    Decoration.SaturatedConversion: ir.SATURATE,
}
_APPROXIMATE = FPFastMathMode.Fast | FPFastMathMode.AllowTransform
_CONTRACTIBLE = (op.FAdd, op.FSub, op.FMul, op.VectorTimesScalar, op.Dot)
_ELEMENT_OPERAND = {op.GroupAsyncCopy: 1, cl.prefetch: 0}
_DEBUG_LINES = "NonSemantic.Shader.DebugInfo"


class Operations:
    """Appends to `builder`. `value` gives what an id is at that point."""

    def __init__(self, context: Context, builder: ir.Builder) -> None:
        self.context = context
        self.builder = builder
        self.value: Callable[[int], ir.Value] = context.values.__getitem__

    def emit(
        self,
        opcode: int,
        type: ir.Type,
        operands: tuple[ir.Value, ...],
        immediates: tuple[Any, ...] = (),
        flags: int = 0,
    ) -> ir.Value:
        return self.builder.emit(opcode, type, operands, immediates, flags)

    def cast(self, value: ir.Value, type: ir.Type) -> ir.Value:
        return value if value.type is type else self.emit(op.Bitcast, type, (value,))

    def resize(self, value: ir.Value, type: ir.Type, opcode: int = op.SConvert) -> ir.Value:
        return value if value.type is type else self.emit(opcode, type, (value,))

    def type_of(self, id: int) -> Type:
        return self.context.outline.value_types[id]

    def translate(self, instructions: Sequence[Instruction]) -> None:
        values, plain = self.context.values, self.plain
        for instruction in instructions:
            rule = RULES.get(instruction.opcode)
            result = rule(self, instruction) if rule else plain(instruction)
            if result is not None:
                values[instruction.result] = result

    def plain(self, instruction: Instruction) -> ir.Value:
        operands = tuple(map(self.value, instruction.ids))
        return self.like(instruction, instruction.opcode, operands, instruction.literals)

    def like(
        self,
        source: Instruction,
        opcode: int,
        operands: tuple[ir.Value, ...],
        immediates: tuple[Any, ...] = (),
    ) -> ir.Value:
        """A new instruction with the type and decorations of `source`."""
        context, builder = self.context, self.builder
        made = ir.Instruction(
            opcode, context.types[source.type], operands, immediates, 0, builder.location
        )
        builder.block.instructions.append(made)
        if context.float_flags and opcode in _CONTRACTIBLE:
            made.flags = context.float_flags
        if source.result in context.outline.decorations:
            decorations = context.decorations(source.result)
            for key, flag in _FLAGS.items():
                if decorations.pop(key, None) is not None:
                    made.flags |= flag
            if decorations.get(Decoration.FPFastMathMode, (0,))[0] & _APPROXIMATE:
                made.flags |= ir.FAST
            made.decorations = decorations or None
        return made


class ConstantOperations(Operations):
    """Gives each operation as a constant or an `Expression`."""

    def emit(
        self,
        opcode: int,
        type: ir.Type,
        operands: tuple[ir.Value, ...],
        immediates: tuple[Any, ...] = (),
        flags: int = 0,
    ) -> ir.Value:
        folded = FOLDS[opcode](type, operands, immediates) if opcode in FOLDS else None
        return folded or ir.Expression(opcode, type, operands, immediates)

    def like(
        self,
        source: Instruction,
        opcode: int,
        operands: tuple[ir.Value, ...],
        immediates: tuple[Any, ...] = (),
    ) -> ir.Value:
        return self.emit(opcode, self.context.types[source.type], operands, immediates)


def _ignore(self: Operations, instruction: Instruction) -> None:
    return None


def _first_operand(self: Operations, instruction: Instruction) -> ir.Value | None:
    if instruction.operands[0] in self.context.positions:
        memory.follow(self, instruction)
        return None
    value = self.value(instruction.operands[0])
    if self.context.outline.decoration(instruction.result, Decoration.NonUniform):
        return self.like(instruction, op.CopyObject, (value,))
    return value


def _line(self: Operations, instruction: Instruction) -> None:
    self.builder.location = location(self.context, instruction)


def location(context: Context, line: Instruction | None) -> Location | None:
    if line is None or line.opcode != op.Line:
        return None
    file = context.outline.instructions.get(line.operands[0])
    if file is None or file.opcode != op.String:
        raise context.outline.module.error(line, "it needs an OpString")
    return Location(file.operands[0], *line.operands[1:])


def _conversion(self: Operations, instruction: Instruction) -> ir.Value | None:
    """Integers have no sign here and pointers no pointee, so some conversions do nothing."""
    if instruction.operands[0] in self.context.positions:
        memory.follow(self, instruction)
        return None
    value = self.value(instruction.operands[0])
    type = self.context.types[instruction.type]
    if value.type is type:
        return value
    if instruction.opcode == op.Bitcast and any(
        isinstance(t, ir.Pointer) for t in (type, value.type)
    ):
        return _pointer_bits(self, instruction, value, type)
    return self.plain(instruction)


def _pointer_bits(self: Operations, at: Instruction, value: ir.Value, type: ir.Type) -> ir.Value:
    """A `Bitcast` from or to a pointer."""
    if isinstance(value.type, ir.Pointer) and isinstance(type, ir.Pointer):
        if value.type.space != type.space:
            raise self.context.outline.module.error(at, "it cannot change the storage class")
        return self.cast(value, type)
    address = ir.Int(self.context.module.pointer_width)
    other = value.type if isinstance(type, ir.Pointer) else type
    if not isinstance(other.scalar, ir.Int) or other.scalar.size * other.lanes != address.size:
        raise self.context.outline.module.error(at, "it needs integers of the pointer's size")
    if isinstance(type, ir.Pointer):
        return self.emit(op.ConvertUToPtr, type, (self.cast(value, address),))
    return self.cast(self.emit(op.ConvertPtrToU, address, (value,)), type)


def _shift(self: Operations, instruction: Instruction) -> ir.Value:
    value, count = map(self.value, instruction.operands)
    operands = (value, self.resize(count, value.type, op.UConvert))
    return self.like(instruction, instruction.opcode, operands)


def _replicate(self: Operations, instruction: Instruction) -> ir.Value:
    type = self.context.outline.types[instruction.type]
    count = type.count or 1
    if type.opcode == op.TypeArray and not 0 < (type.count or 0) <= MAX_COPIED_PARTS:
        raise self.context.refusal(instruction, "replicating into a huge or specialised array")
    parts = (self.value(instruction.operands[0]),) * count
    if instruction.opcode == op.CompositeConstructReplicateEXT:
        return self.like(instruction, op.CompositeConstruct, parts)
    return ir.composite(self.context.types[type.id], parts)


def _copy_logical(self: Operations, instruction: Instruction) -> ir.Value | None:
    budget = iter(range(MAX_COPIED_PARTS))

    def copy(value: ir.Value, type: Type) -> ir.Value:
        wanted = self.context.types[type.id]
        if value.type is wanted:
            return value
        if next(budget, None) is None or (type.opcode in ARRAYS and type.count is None):
            raise self.context.refusal(instruction, "copying a huge array")
        parts = (
            copy(self.builder.extract(value, index), type.member(index))
            for index in range(type.count or 0)
        )
        return self.emit(op.CompositeConstruct, wanted, tuple(parts))

    if not self.context.is_kernel:
        return _conversion(self, instruction)
    return copy(self.value(instruction.operands[0]), self.context.outline.types[instruction.type])


def _extended(self: Operations, instruction: Instruction) -> ir.Value | None:
    imported, number = instruction.operands[:2]
    name = self.context.imports[imported]
    if name not in BASES and is_debug_set(name):
        if name.startswith(_DEBUG_LINES):
            _debug_line(self, instruction)
        return None
    operands, literals = tuple(map(self.value, instruction.ids[1:])), instruction.literals[1:]
    if name in BASES:
        made = self.like(instruction, BASES[name] + number, operands, literals)
        return _note_element(self, made, instruction.ids[1:])
    if instruction_set(name) is None:
        raise self.context.refusal(instruction, f"the instruction set {name}")
    return self.like(instruction, op.ExtInst, operands, (name, number, *literals))


def _debug_line(self: Operations, instruction: Instruction) -> None:
    outline, known = self.context.outline, instruction_set(_DEBUG_LINES)
    assert known
    number, *operands = instruction.operands[1:]
    if number == known.named["DebugLine"].opcode and len(operands) >= 4:
        source = outline.instructions[operands[0]].ids[1:2]
        file = outline.instructions.get(source[0]) if source else None
        line, column = outline.integer(operands[1]), outline.integer(operands[3])
        if file and file.opcode == op.String and line:
            self.builder.location = Location(file.operands[0], line, column or 0)


def _note_element(self: Operations, made: ir.Value, ids: Sequence[int]) -> ir.Value:
    if made.opcode in _ELEMENT_OPERAND and isinstance(made, ir.Instruction):
        pointer = self.context.outline.value_types.get(ids[_ELEMENT_OPERAND[made.opcode]])
        element = self.context.pointee(pointer) if pointer else None
        made.decorations = {**(made.decorations or {}), "pointee": element or ir.i8}
    return made


RULES: dict[int, Callable[[Operations, Instruction], ir.Value | None]] = {
    **memory.RULES,
    **dict.fromkeys((op.Nop, op.LifetimeStart, op.LifetimeStop, op.AssumeTrueKHR), _ignore),
    **dict.fromkeys((op.CopyObject, op.ExpectKHR), _first_operand),
    **dict.fromkeys((op.Line, op.NoLine), _line),
    **dict.fromkeys((op.SConvert, op.UConvert, op.FConvert, op.Bitcast), _conversion),
    **dict.fromkeys((op.PtrCastToGeneric, op.GenericCastToPtr), _conversion),
    **dict.fromkeys(range(op.ShiftRightLogical, op.ShiftLeftLogical + 1), _shift),
    **dict.fromkeys((op.ExtInst, op.ExtInstWithForwardRefsKHR), _extended),
    **dict.fromkeys(REPLICATES, _replicate),
    op.Undef: lambda self, instruction: ir.undefined(self.context.types[instruction.type]),
    op.CopyLogical: _copy_logical,
    op.FmaKHR: lambda self, i: self.like(i, cl.fma, tuple(map(self.value, i.operands))),
    op.GroupAsyncCopy: lambda self, i: _note_element(self, self.plain(i), i.operands),
}
