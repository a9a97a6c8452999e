"""The bytes of a constant, as it lies in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.effects import opcode_name
from spirula.ir.fold import RULES

# Gives the address of a global, or raises `CompileError` if it has none yet.
Addresses = Callable[[ir.Global], int]


def globals_in(value: ir.Value) -> list[ir.Global]:
    """The globals whose addresses a constant holds."""
    if isinstance(value, ir.Composite):
        parts = value.parts
    elif isinstance(value, ir.Expression):
        parts = value.operands
    else:
        return [value] if isinstance(value, ir.Global) else []
    return [found for p in parts if not isinstance(p, ir.Constant) for found in globals_in(p)]


def scalars_in(value: ir.Value, start: int) -> Iterator[tuple[int, ir.Value]]:
    """The scalars of a constant that lies at `start`, but for null ones, each with its offset."""
    if isinstance(value, ir.Composite):
        for index, part in enumerate(value.parts):
            yield from scalars_in(part, start + value.type.offset(index))
    elif not isinstance(value, ir.Null | ir.Undefined):
        yield start, value


def write_constant(data: bytearray, start: int, value: ir.Value, address_of: Addresses) -> None:
    """Writes a constant over the zeros at `start`."""
    for offset, scalar in scalars_in(value, start):
        size = scalar.type.size
        data[offset : offset + size] = _evaluate(scalar, address_of).bits.to_bytes(size, "little")


def _evaluate(value: ir.Value, address_of: Addresses) -> ir.Constant:
    """A scalar's value. That of a pointer is an integer."""
    type = ir.Int(value.type.width) if isinstance(value.type, ir.Pointer) else value.type
    match value:
        case ir.Constant():
            return value
        case ir.Global():
            return ir.from_bits(type, address_of(value))
        case ir.Null() | ir.Undefined():
            return ir.from_bits(type, 0)
        case ir.Expression(operation=operation):
            operands = tuple(_evaluate(operand, address_of) for operand in value.operands)
            if operation == op.PtrAdd:
                distance = operands[1].value * value.immediates[0]
                return ir.from_bits(type, operands[0].bits + distance)
            if operation in (op.ConvertPtrToU, op.ConvertUToPtr, op.Bitcast, op.PtrCastToGeneric):
                return ir.from_bits(type, operands[0].bits)
            folded = operation in RULES and RULES[operation](type, operands, value.immediates)
            if isinstance(folded, ir.Constant):
                return folded
            raise CompileError(f"this target cannot put {opcode_name(operation)} in an initialiser")
    raise CompileError(f"this target cannot put {getattr(value, 'name', value)} in an initialiser")
