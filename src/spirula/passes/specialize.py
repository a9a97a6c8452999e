"""Gives specialisation constants their values, and works out all that depends on them.

Afterwards array lengths are numbers and `Entry.group` is set wherever the module gives a size. An
operation that cannot be folded here becomes instructions at the start of each function that uses
it.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.fold import RULES
from spirula.ir.interface import Options
from spirula.ir.rewrite import substitute
from spirula.passes.type_mapping import TypeMapping
from spirula.spirv.tables.enums import ExecutionMode

# By zero, they give an unspecified value.
_DIVISIONS = (op.UDiv, op.SDiv, op.UMod, op.SRem, op.SMod)
_ADDRESSES = (op.PtrAdd, op.PtrCastToGeneric, op.GenericCastToPtr, op.ConstantSampler)


def specialize(module: ir.Module, options: Options) -> None:
    """`options.constants` has values by id. The others keep their defaults."""
    for id, default in module.notes.pop("frozen_constants", {}).items():
        if (
            id in options.constants
            and ir.constant(default.type, options.constants[id]) is not default
        ):
            raise CompileError(f"constant {id} sizes a type in a kernel, and must keep its default")
    mapping = _Specializer(options.constants)
    mapping.apply(module)
    for function, entry in module.entries():
        entry.modes = {
            mode: tuple(mapping.value(v) if isinstance(v, ir.Value) else v for v in operands)
            for mode, operands in entry.modes.items()
        }
        if sizes := entry.modes.pop(ExecutionMode.LocalSizeId, None):
            x, y, z = (_positive(size, f"the workgroup size of {function.name}") for size in sizes)
            entry.group = x, y, z
    if mapping.unfolded:
        for function in module.definitions():
            _materialize(function)


def _positive(value: Any, what: str) -> int:
    if isinstance(value, ir.Constant):
        value = value.value
    if not isinstance(value, int):
        raise CompileError(f"{what} cannot be worked out from the specialisation constants")
    if value <= 0:
        raise CompileError(f"{what} is {value} with these specialisation constants")
    return value


def _parts(value: ir.Value) -> list[ir.Value] | None:
    if isinstance(value, ir.Composite):
        return list(value.parts)
    return [ir.zero(value.type.scalar)] * value.type.lanes if value.type.lanes > 1 else None


class _Specializer(TypeMapping):
    def __init__(self, constants: Mapping[int, Any]) -> None:
        super().__init__()
        self.constants = constants
        self.unfolded = False

    def new_type(self, type: ir.Type) -> ir.Type:
        if isinstance(type, ir.Array) and type.length is not None:
            _positive(type.length, "an array's length")
        return type

    def new_constant(self, value: ir.Value) -> ir.Value:
        if isinstance(value, ir.SpecConstant):
            given = value.id in self.constants
            return ir.constant(value.type, self.constants[value.id]) if given else value.default
        if not isinstance(value, ir.Expression):
            return value
        if not any(isinstance(operand, ir.Expression) for operand in value.operands):
            folded = _fold(value.operation, value.type, value.operands, value.immediates)
            if folded:
                return folded
        self.unfolded |= value.operation not in _ADDRESSES
        return value


def _fold(
    opcode: int, type: ir.Type, operands: tuple[ir.Value, ...], immediates: tuple[Any, ...]
) -> ir.Value | None:
    if opcode in RULES and (folded := RULES[opcode](type, operands, immediates)):
        return folded
    if opcode in _DIVISIONS and operands[1] is ir.zero(type):
        return ir.zero(type)
    if opcode == op.CompositeInsert:
        return _insert(operands[0], operands[1], immediates)
    if opcode == op.VectorShuffle:
        lanes = [lane for vector in operands for lane in _parts(vector) or ()]
        return ir.composite(type, [lanes[index % len(lanes)] for index in immediates])
    if type.lanes == 1 or opcode not in RULES or opcode in (op.Bitcast, op.CompositeExtract):
        return None
    columns = [_parts(operand) or [operand] * type.lanes for operand in operands]
    results = [_fold(opcode, type.scalar, lane, immediates) for lane in zip(*columns, strict=True)]
    return ir.composite(type, [lane for lane in results if lane]) if all(results) else None


def _insert(part: ir.Value, whole: ir.Value, path: tuple[int, ...]) -> ir.Value | None:
    if not path:
        return part
    parts = None if isinstance(whole, ir.Expression) else _parts(whole)
    if not parts or path[0] >= len(parts) or not (new := _insert(part, parts[path[0]], path[1:])):
        return None
    parts[path[0]] = new
    return ir.composite(whole.type, parts)


def _materialize(function: ir.Function) -> None:
    builder = ir.Builder(ir.Block())
    built: dict[ir.Value, ir.Value] = {}

    def build(value: ir.Value) -> ir.Value:
        if value not in built:
            built[value] = value
            if isinstance(value, ir.Expression) and value.operation != op.ConstantSampler:
                operands = tuple(map(build, value.operands))
                built[value] = builder.emit(value.operation, value.type, operands, value.immediates)
            elif isinstance(value, ir.Composite):
                parts = tuple(map(build, value.parts))
                if parts != value.parts:
                    built[value] = builder.construct(value.type, parts)
        return built[value]

    for instruction in function.instructions():
        for operand in instruction.operands:
            build(operand)
    for block in function.blocks:
        for values in block.incoming.values():
            for value in values:
                build(value)
    substitute(function.blocks, built)
    function.body.instructions[:0] = builder.block.instructions
