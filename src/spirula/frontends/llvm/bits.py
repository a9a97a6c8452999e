"""Moves bits between integers of any widths."""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.frontends.llvm.types import container
from spirula.ir import op

# An integer, and how many of its low bits count. The others are 0.
Field = tuple[ir.Value, int]


def lanes_of(builder: ir.Builder, value: ir.Value) -> list[ir.Value]:
    if not isinstance(value.type, ir.Vector):
        return [value]
    return [builder.extract(value, index) for index in range(value.type.count)]


def from_lanes(builder: ir.Builder, lanes: Sequence[ir.Value]) -> ir.Value:
    if len(lanes) == 1:
        return lanes[0]
    return builder.construct(ir.Vector(lanes[0].type, len(lanes)), lanes)


def broadcast(builder: ir.Builder, value: ir.Value, lanes: int) -> ir.Value:
    return value if value.type.lanes == lanes else from_lanes(builder, [value] * lanes)


def spare_bits(value: ir.Value, width: int) -> int:
    return value.type.scalar.size * 8 - width


def mask(builder: ir.Builder, value: ir.Value, width: int) -> ir.Value:
    if not spare_bits(value, width):
        return value
    return builder.binary(op.BitwiseAnd, value, (1 << width) - 1)


def sign_extend(builder: ir.Builder, value: ir.Value, width: int) -> ir.Value:
    spare = spare_bits(value, width)
    if not spare:
        return value
    raised = builder.binary(op.ShiftLeftLogical, value, spare)
    return builder.binary(op.ShiftRightArithmetic, raised, spare)


def from_bool(builder: ir.Builder, value: ir.Value, type: ir.Type, true: int = 1) -> ir.Value:
    return builder.select(value, ir.splat(type, true), ir.zero(type))


def round_off(builder: ir.Builder, value: ir.Value, count: int) -> ir.Value:
    """A shift to the right that rounds to the nearest, and a tie to even."""
    odd = builder.binary(op.BitwiseAnd, builder.binary(op.ShiftRightLogical, value, count), 1)
    half = builder.binary(op.IAdd, odd, (1 << count - 1) - 1)
    return builder.binary(op.ShiftRightLogical, builder.binary(op.IAdd, value, half), count)


def word_widths(width: int) -> list[int]:
    return [min(64, width - start) for start in range(0, width, 64)]


def repack(builder: ir.Builder, fields: Sequence[Field], widths: Sequence[int]) -> list[ir.Value]:
    """Lays the fields end to end, low bits first, and cuts them anew. Zeros follow the last."""
    results, start = [], 0
    for width in widths:
        type = container(width)
        result, offset = ir.zero(type), -start
        for value, size in fields:
            if offset < width and offset + size > 0:
                part = builder.binary(op.ShiftRightLogical, value, max(0, -offset))
                part = builder.resize(part, type, signed=False)
                part = builder.binary(op.ShiftLeftLogical, part, max(0, offset))
                part = mask(builder, part, width) if offset + size > width else part
                result = builder.binary(op.BitwiseOr, result, part)
            offset += size
        results.append(result)
        start += width
    return results
