"""Builds code that treats a scalar as its bits, or as a field of a little-endian word."""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.ir import op


def integer_of(type: ir.Type) -> ir.Int:
    """The integer that takes as many bytes."""
    return ir.Int(8 * type.size)


def to_integer(builder: ir.Builder, value: ir.Value, word: ir.Type | None = None) -> ir.Value:
    """The bits of a scalar, zero-extended to `word` if that is given."""
    own = integer_of(value.type)
    if value.type is ir.boolean:
        return builder.select(value, ir.constant(word or own, 1), ir.zero(word or own))
    opcode = op.ConvertPtrToU if isinstance(value.type, ir.Pointer) else op.Bitcast
    return builder.resize(builder.emit(opcode, own, (value,)), word or own, signed=False)


def from_integer(builder: ir.Builder, bits: ir.Value, type: ir.Type) -> ir.Value:
    """The scalar that the low bits of an integer stand for."""
    if type is ir.boolean:
        return builder.compare(op.INotEqual, builder.binary(op.BitwiseAnd, bits, 0xFF), 0)
    opcode = op.ConvertUToPtr if isinstance(type, ir.Pointer) else op.Bitcast
    return builder.emit(opcode, type, (builder.resize(bits, integer_of(type), signed=False),))


def join(builder: ir.Builder, pieces: Sequence[ir.Value], type: ir.Type) -> ir.Value:
    """The scalar made of equal integer pieces, lowest first."""
    whole = integer_of(type)
    bits = ir.zero(whole)
    for index, piece in enumerate(pieces):
        wide = builder.resize(piece, whole, signed=False)
        placed = builder.binary(op.ShiftLeftLogical, wide, 8 * index * piece.type.size)
        bits = builder.binary(op.BitwiseOr, bits, placed)
    return from_integer(builder, bits, type)


def split(builder: ir.Builder, value: ir.Value, piece: ir.Type) -> list[ir.Value]:
    """A scalar's bits as integers of the type `piece`, lowest first."""
    bits = to_integer(builder, value)
    return [
        builder.resize(builder.binary(op.ShiftRightLogical, bits, 8 * start), piece, signed=False)
        for start in range(0, value.type.size, piece.size)
    ]


def containing_word(builder: ir.Builder, pointer: ir.Value) -> tuple[ir.Value, ir.Value]:
    """The address of the aligned 32-bit word that holds a byte, and the byte's first bit in it."""
    address = builder.resize(to_integer(builder, pointer), ir.i32, signed=False)
    byte = builder.binary(op.BitwiseAnd, address, 3)
    word = builder.ptr_add(pointer, builder.unary(op.SNegate, byte))
    return word, builder.binary(op.ShiftLeftLogical, byte, 3)


def read_field(builder: ir.Builder, word: ir.Value, shift: ir.Value, type: ir.Type) -> ir.Value:
    return from_integer(builder, builder.binary(op.ShiftRightLogical, word, shift), type)


def replace_field(
    builder: ir.Builder, word: ir.Value, shift: ir.Value, value: ir.Value
) -> ir.Value:
    if value.type.size == word.type.size:
        return to_integer(builder, value)
    ones = ir.constant(word.type, (1 << 8 * value.type.size) - 1)
    others = builder.unary(op.Not, builder.binary(op.ShiftLeftLogical, ones, shift))
    placed = builder.binary(op.ShiftLeftLogical, to_integer(builder, value, word.type), shift)
    return builder.binary(op.BitwiseOr, builder.binary(op.BitwiseAnd, word, others), placed)
