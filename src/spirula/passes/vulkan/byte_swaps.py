"""Hides 16-bit byte swaps from NVIDIA's Vulkan driver, which compiles them to 0.

The driver recognises a high byte joined to a low one by an or, or by an exclusive or. The two share
no bits, so a sum gives the same number, and that it leaves alone.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op

_BYTE = 0xFF
_JOINS = (op.BitwiseOr, op.BitwiseXor)


def hide_byte_swaps(module: ir.Module) -> None:
    for function in module.functions:
        for instruction in function.instructions():
            if instruction.opcode in _JOINS:
                low, high = sorted(map(_possible_bits, instruction.operands))
                if low <= _BYTE and not high & _BYTE:
                    instruction.opcode = op.IAdd


def _possible_bits(value: ir.Value, depth: int = 4) -> int:
    """A mask of the bits that may be 1, in any lane."""
    every = (1 << 8 * value.type.scalar.size) - 1
    if not isinstance(value, ir.Instruction) or not depth:
        return every
    if value.opcode == op.UConvert and not value.flags & ir.SATURATE:
        return _possible_bits(value.operands[0], depth - 1) & every
    if value.opcode not in (op.BitwiseAnd, op.ShiftLeftLogical, op.ShiftRightLogical):
        return every
    operand, other = value.operands
    lanes = set(other.parts) if isinstance(other, ir.Composite) else {other}
    number = lanes.pop()
    if lanes or not isinstance(number, ir.Constant):
        return every
    bits = _possible_bits(operand, depth - 1)
    if value.opcode == op.BitwiseAnd:
        return bits & number.bits
    if number.bits >= every.bit_length():
        return every
    return (
        bits << number.bits & every if value.opcode == op.ShiftLeftLogical else bits >> number.bits
    )
