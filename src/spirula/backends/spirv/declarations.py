"""Gives types, constants and other values from outside functions their ids, on first use."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.spirv.emitter import Emitter
from spirula.spirv.tables.enums import Decoration
from spirula.spirv.words import number_words

Key = TypeVar("Key", bound=Hashable)


class Ids(dict[Key, int]):
    """Ids that `declare` makes when they are first looked up."""

    __slots__ = ("declare",)

    def __init__(self, declare: Callable[[Key], int]) -> None:
        self.declare = declare

    def __missing__(self, key: Key) -> int:
        found = self[key] = self.declare(key)
        return found


def is_specialized(value: ir.Value) -> bool:
    """Whether a constant is known only once the module is loaded."""
    if isinstance(value, ir.Composite):
        return any(map(is_specialized, value.parts))
    return isinstance(value, ir.SpecConstant | ir.Expression | ir.Symbol)


class Declarations:
    """`types[type]` and `ids[value]` are ids in `out`. Every integer type is unsigned."""

    def __init__(self, out: Emitter) -> None:
        self.out = out
        self.types: Ids[ir.Type] = Ids(self.declare_type)
        self.ids: Ids[ir.Value] = Ids(self.declare_value)

    def number(self, value: int) -> int:
        """The id of a 32-bit integer."""
        return self.ids[ir.from_bits(ir.i32, value)]

    def pointer_type(self, space: int, pointee: int) -> int:
        return self.out.unique_type(op.TypePointer, space, pointee)

    def declare_type(self, type: ir.Type) -> int:
        unique, types = self.out.unique_type, self.types
        match type:
            case ir.Int():
                return unique(op.TypeInt, type.width, 0)
            case ir.Float():
                return unique(op.TypeFloat, type.width)
            case ir.Bool():
                return unique(op.TypeBool)
            case ir.Void():
                return unique(op.TypeVoid)
            case ir.Vector():
                return unique(op.TypeVector, types[type.element], type.count)
            case ir.Matrix():
                return unique(op.TypeMatrix, types[type.column], type.count)
            case ir.Array(length=ir.Value() as length):
                return unique(op.TypeArray, types[type.element], self.ids[length])
            case ir.Array():
                # SPIR-V has no empty array.
                assert not isinstance(type.length, ir.Value)
                return unique(op.TypeArray, types[type.element], self.number(type.length or 1))
            case ir.Struct():
                members = [types[member] for member in type.members]
                decorations = self.struct_decorations(type)
                return unique(op.TypeStruct, *members, decorations=decorations, name=type.name)
        raise CompileError(f"this target has no type like {type}")

    def struct_decorations(self, type: ir.Struct) -> tuple[tuple[Any, ...], ...]:
        return ()

    def declare_value(self, value: ir.Value) -> int:
        out, type = self.out, self.types[value.type]
        match value:
            case ir.Constant(type=ir.Number() as number):
                return out.add_global(op.Constant, type, *number_words(value.bits, number.width))
            case ir.Constant():
                return out.add_global(op.ConstantTrue if value.bits else op.ConstantFalse, type)
            case ir.Undefined():
                return out.unique_constant(op.Undef, type)
            case ir.Null() | ir.Composite(parts=()):
                return out.unique_constant(op.ConstantNull, type)
            case ir.Composite():
                opcode = op.SpecConstantComposite if is_specialized(value) else op.ConstantComposite
                return out.unique_constant(opcode, type, *map(self.constant_part, value.parts))
            case ir.SpecConstant():
                return self.declare_spec_constant(value)
            case ir.Expression():
                operands = [self.constant_part(operand) for operand in value.operands]
                return out.unique_constant(
                    op.SpecConstantOp, type, value.operation, *operands, *value.immediates
                )
        raise AssertionError(f"{value!r} is used before it is defined")

    def constant_part(self, value: ir.Value) -> int:
        """The id of a constant as a part of another."""
        return self.ids[value]

    def declare_spec_constant(self, value: ir.SpecConstant) -> int:
        out, type, bits = self.out, self.types[value.type], value.default.bits
        if isinstance(value.type, ir.Number):
            result = out.add_global(op.SpecConstant, type, *number_words(bits, value.type.width))
        else:
            result = out.add_global(op.SpecConstantTrue if bits else op.SpecConstantFalse, type)
        out.add_decoration(result, Decoration.SpecId, value.id)
        out.add_name(result, value.name)
        return result
