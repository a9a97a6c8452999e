"""Replaces types and constants throughout a module, inside composites too."""

from __future__ import annotations

from collections.abc import Mapping

from spirula import ir
from spirula.ir import op

# Values that keep their identity, though their type may change.
_KEPT = frozenset((ir.Instruction, ir.Parameter, ir.Function, ir.Global, ir.Constant))


class TypeMapping:
    """A subclass overrides `new_type` or `new_constant`, which see parts already replaced."""

    def __init__(self) -> None:
        self._types: dict[ir.Type, ir.Type] = {}
        self._constants: dict[ir.Value, ir.Value] = {}

    def new_type(self, type: ir.Type) -> ir.Type:
        return type

    def new_constant(self, value: ir.Value) -> ir.Value:
        return value

    def type(self, type: ir.Type) -> ir.Type:
        found = self._types.get(type)
        if found is None:
            found = self._types[type] = self.new_type(self._rebuilt_type(type))
        return found

    def _rebuilt_type(self, type: ir.Type) -> ir.Type:
        if isinstance(type, ir.Pointer) and type.pointee:
            return ir.Pointer(type.space, self.type(type.pointee), type.width)
        if isinstance(type, ir.Array):
            length = self.value(type.length) if isinstance(type.length, ir.Value) else type.length
            count = length.value if isinstance(length, ir.Constant) else length
            return ir.Array(self.type(type.element), count, type.stride)
        if isinstance(type, ir.Struct):
            members = [self.type(member) for member in type.members]
            return ir.Struct(members, type.offsets, type.packed, type.name, type.decorations)
        return type

    def value(self, value: ir.Value) -> ir.Value:
        if type(value) in _KEPT:
            return value
        found = self._constants.get(value)
        if found is None:
            found = self._constants[value] = self.new_constant(self._rebuilt_constant(value))
        return found

    def _rebuilt_constant(self, value: ir.Value) -> ir.Value:
        type = self.type(value.type)
        if isinstance(value, ir.Composite):
            parts = tuple([self.value(part) for part in value.parts])
            unchanged = type is value.type and parts == value.parts
            return value if unchanged else ir.composite(type, parts)
        if isinstance(value, ir.Expression):
            operands = [self.value(operand) for operand in value.operands]
            return ir.Expression(value.operation, type, operands, value.immediates)
        if isinstance(value, ir.Null):
            return ir.zero(type)
        return ir.undefined(type) if isinstance(value, ir.Undefined) else value

    def apply(self, module: ir.Module) -> None:
        types = self._types
        for variable in module.globals:
            pointer = self.type(variable.type)
            assert isinstance(pointer, ir.Pointer)
            variable.type, variable.stored = pointer, self.type(variable.stored)
            variable.initializer = variable.initializer and self.value(variable.initializer)
        for function in module.functions:
            function.result = self.type(function.result)
            parameters = list(function.parameters)
            for block in function.blocks:
                parameters += block.parameters
                block.incoming = {b: list(map(self.value, v)) for b, v in block.incoming.items()}
            for instruction in function.instructions():
                instruction.type = types.get(instruction.type) or self.type(instruction.type)
                if not _KEPT.issuperset(map(type, instruction.operands)):
                    instruction.operands = tuple([self.value(v) for v in instruction.operands])
                if instruction.opcode == op.Variable:
                    stored, alignment = instruction.immediates
                    stored = self.type(stored)
                    instruction.immediates = (stored, max(alignment, stored.alignment))
                elif instruction.regions and isinstance(instruction, ir.Construct):
                    parameters += (*instruction.results, *instruction.regions[0].parameters)
            for parameter in parameters:
                parameter.type = self.type(parameter.type)


class _Spaces(TypeMapping):
    def __init__(self, spaces: Mapping[int, int]) -> None:
        super().__init__()
        self.spaces = spaces

    def new_type(self, type: ir.Type) -> ir.Type:
        if isinstance(type, ir.Pointer) and type.space in self.spaces:
            return ir.Pointer(self.spaces[type.space], type.pointee, type.width)
        return type


def move_spaces(module: ir.Module, spaces: Mapping[int, int]) -> None:
    """Puts every pointer of each key's address space into its value's."""
    _Spaces(spaces).apply(module)
