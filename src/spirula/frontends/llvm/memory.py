"""Addresses, loads, stores and atomics, for operands of any LLVM type. See `types`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, bits
from spirula.frontends.llvm.types import GLOBAL, SHARED, Platform, bit_width, in_memory, legal
from spirula.ir import op
from spirula.spirv.tables.enums import MemorySemantics, Scope

ORDERINGS = {
    "unordered": MemorySemantics.Relaxed, "monotonic": MemorySemantics.Relaxed,
    "acquire": MemorySemantics.Acquire, "release": MemorySemantics.Release,
    "acq_rel": MemorySemantics.AcquireRelease, "seq_cst": MemorySemantics.SequentiallyConsistent,
}  # fmt: skip
SCOPES = {
    "singlethread": Scope.Invocation, "work_item": Scope.Invocation, "subgroup": Scope.Subgroup,
    "sub_group": Scope.Subgroup, "wavefront": Scope.Subgroup, "workgroup": Scope.Workgroup,
    "block": Scope.Workgroup, "device": Scope.Device, "agent": Scope.Device,
}  # fmt: skip
ALL_MEMORY = MemorySemantics.WorkgroupMemory | MemorySemantics.CrossWorkgroupMemory
_STORAGE = {SHARED: MemorySemantics.WorkgroupMemory, GLOBAL: MemorySemantics.CrossWorkgroupMemory}
UPDATES = {
    "xchg": op.AtomicExchange, "add": op.AtomicIAdd, "sub": op.AtomicISub, "and": op.AtomicAnd,
    "or": op.AtomicOr, "xor": op.AtomicXor, "max": op.AtomicSMax, "min": op.AtomicSMin,
    "umax": op.AtomicUMax, "umin": op.AtomicUMin, "fadd": op.AtomicFAddEXT,
    "fmax": op.AtomicFMaxEXT, "fmin": op.AtomicFMinEXT,
}  # fmt: skip


class Steps(NamedTuple):
    """A `getelementptr`: each varying index's position, type and scale, then a constant offset."""

    varying: list[tuple[int, ir.Type, int]]
    offset: ir.Value


def plan_steps(
    platform: Platform, element: ir.Type, indices: Sequence[tuple[ir.Type, ir.Value | None]]
) -> Steps:
    """An index is None unless it is a constant."""
    varying, offset = [], 0
    for position, (type, index) in enumerate(indices, 1):
        if position > 1 and isinstance(element, ir.Struct):
            member = index.parts[0] if isinstance(index, ir.Composite) else index
            assert isinstance(member, ir.Constant)
            element, offset = element.member(member.bits), offset + element.offset(member.bits)
            continue
        if position == 1:
            scale = platform.size(element)
        else:
            element, scale = element.member(0), element.offset(1)
        if isinstance(index, ir.Constant) and arithmetic.is_plain(type):
            offset += index.value * scale
        elif scale:
            varying.append((position, type, scale))
    return Steps(varying, ir.constant(platform.size_type, offset))


def element_address(
    builder: ir.Builder, steps: Steps, operands: Sequence[ir.Value], flags: int = 0
) -> ir.Value:
    def move(pointer: ir.Value, index: ir.Value, scale: int = 1) -> ir.Value:
        return builder.emit(op.PtrAdd, pointer.type, (pointer, index), (scale,), flags)

    count = max(value.type.lanes for value in operands)
    pointers = bits.lanes_of(builder, bits.broadcast(builder, operands[0], count))
    for position, type, scale in steps.varying:
        index = operands[position]
        if type.scalar not in (ir.i32, steps.offset.type):
            index = arithmetic.cast(
                builder, "sext", index, type, type.with_scalar(steps.offset.type)
            )
        lanes = zip(
            pointers, bits.lanes_of(builder, bits.broadcast(builder, index, count)), strict=True
        )
        pointers = [move(pointer, lane, scale) for pointer, lane in lanes]
    return bits.from_lanes(builder, [move(pointer, steps.offset) for pointer in pointers])


def _pieces(type: ir.Type) -> list[tuple[int, int]]:
    """The offset and width of each legal integer that makes up an odd one in memory."""
    size, offset, pieces = -(-bit_width(in_memory(type)) // 8), 0, []
    while offset < size:
        step = min(8, 1 << (size - offset).bit_length() - 1)
        pieces.append((offset, 8 * step))
        offset += step
    return pieces


def is_stored_whole(type: ir.Type) -> bool:
    stored = in_memory(type)
    return stored is type and not (isinstance(type, ir.Int) and legal(type) is not type)


def load(
    builder: ir.Builder, type: ir.Type, pointer: ir.Value, alignment: int, flags: int
) -> ir.Value:
    if is_stored_whole(type):
        return builder.load(legal(type), pointer, alignment, flags)
    fields: list[bits.Field] = []
    for offset, width in _pieces(type):
        address = builder.ptr_add(pointer, offset)
        piece = builder.load(ir.Int(width), address, math.gcd(alignment, offset), flags)
        fields.append((piece, width))
    return arithmetic.from_fields(builder, fields, type)


def store(
    builder: ir.Builder,
    type: ir.Type,
    pointer: ir.Value,
    value: ir.Value,
    alignment: int,
    flags: int,
) -> None:
    if is_stored_whole(type):
        builder.store(pointer, value, alignment, flags)
        return
    pieces = _pieces(type)
    fields = arithmetic.to_fields(builder, value, type)
    parts = bits.repack(builder, fields, [width for _, width in pieces])
    for (offset, _), part in zip(pieces, parts, strict=True):
        builder.store(builder.ptr_add(pointer, offset), part, math.gcd(alignment, offset), flags)


def word(number: int) -> ir.Constant:
    return ir.constant(ir.i32, number)


def semantics(pointer: ir.Value, ordering: int) -> ir.Constant:
    """An ordering, applied to the memory that the pointer may address."""
    assert isinstance(pointer.type, ir.Pointer)
    return word(ordering and ordering | _STORAGE.get(pointer.type.space, ALL_MEMORY))


def exchange_semantics(pointer: ir.Value, success: int, failure: int) -> tuple[ir.Value, ir.Value]:
    """SPIR-V, unlike LLVM, needs the ordering of a success to be at least that of a failure."""
    if failure == MemorySemantics.Acquire and success == MemorySemantics.Release:
        success = MemorySemantics.AcquireRelease
    return semantics(pointer, max(success, failure)), semantics(pointer, failure)


def atomic(
    builder: ir.Builder, opcode: int, type: ir.Type, control: Sequence[ir.Value], *values: ir.Value
) -> ir.Value:
    """`control` is the pointer, the scope and the semantics. A pointer travels as its address,
    and a float that is compared as its bits."""
    subject = values[0].type if values else type
    if isinstance(subject, ir.Vector) or legal(subject) is not subject:
        raise CompileError(f"atomic operations on {subject} are not supported")
    is_pointer = isinstance(subject, ir.Pointer)
    if not is_pointer and opcode != op.AtomicCompareExchange:
        return builder.append(opcode, type, (*control, *values))
    integer = ir.Int(bit_width(subject))
    there, back = (op.ConvertPtrToU, op.ConvertUToPtr) if is_pointer else (op.Bitcast, op.Bitcast)
    operands = (*control, *(builder.emit(there, integer, (value,)) for value in values))
    result = builder.append(opcode, type if type is ir.void else integer, operands)
    return result if type is ir.void else builder.emit(back, type, (result,))


def same_bits(builder: ir.Builder, left: ir.Value, right: ir.Value) -> ir.Value:
    numbers = (arithmetic.as_number(builder, value, value.type) for value in (left, right))
    integer = ir.Int(bit_width(left.type))
    return builder.compare(op.IEqual, *(builder.bitcast(number, integer) for number in numbers))


def update(
    builder: ir.Builder, name: str, control: Sequence[ir.Value], value: ir.Value
) -> ir.Value:
    """An `atomicrmw`. Those that SPIR-V lacks retry a compare-and-swap."""
    if name == "fsub":
        name, value = "fadd", builder.unary(op.FNegate, value)
    if name in UPDATES:
        return atomic(builder, UPDATES[name], value.type, control, value)
    pointer, scope, _ = control
    first = atomic(builder, op.AtomicLoad, value.type, (pointer, scope, word(0)))
    loop = builder.begin(op.Loop, (first,))
    (old,) = builder.enter_region(loop).parameters
    new = _updated(builder, name, old, value)
    seen = atomic(builder, op.AtomicCompareExchange, value.type, (*control, word(0)), new, old)
    builder.exit_if(same_bits(builder, seen, old), loop, (seen,))
    builder.continue_(loop, (seen,))
    builder.leave()
    return loop.results[0]


def _updated(builder: ir.Builder, name: str, old: ir.Value, value: ir.Value) -> ir.Value:
    zero = ir.zero(value.type)
    match name:
        case "nand":
            return builder.unary(op.Not, builder.binary(op.BitwiseAnd, old, value))
        case "uinc_wrap":
            below = builder.compare(op.ULessThan, old, value)
            return builder.select(below, builder.binary(op.IAdd, old, 1), zero)
        case "udec_wrap":
            previous = builder.binary(op.ISub, old, 1)
            return builder.select(builder.compare(op.ULessThan, previous, value), previous, value)
        case "usub_cond" | "usub_sat":
            below = builder.compare(op.ULessThan, old, value)
            floor = old if name == "usub_cond" else zero
            return builder.select(below, floor, builder.binary(op.ISub, old, value))
    raise CompileError(f"atomicrmw {name} is not supported")
