"""Splits loads and stores into those that Vulkan allows.

Afterwards each is of a number or a vector of numbers, aligned to the number's size. (Memory that
has no addresses may also hold bools.) A device that cannot store 8 or 16 bits in global memory
gets accesses to the 32-bit word around them.
"""

from __future__ import annotations

import math

from spirula import ir
from spirula.ir import op
from spirula.ir.interface import Limits, Options
from spirula.ir.rewrite import rewrite
from spirula.passes import atomics, bits
from spirula.spirv.tables.enums import StorageClass

_ADDRESSED = (StorageClass.CrossWorkgroup, StorageClass.UniformConstant, StorageClass.StorageBuffer)


def split_accesses(module: ir.Module, options: Options) -> None:
    splitter = _Splitter(options.limits)

    def load(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        (pointer,), (alignment,) = old.operands, old.immediates
        if splitter.allows(old.type, pointer, alignment):
            return old
        return splitter.load(builder, old.type, pointer, alignment, old.flags)

    def store(builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        (pointer, value), (alignment,) = old.operands, old.immediates
        if splitter.allows(value.type, pointer, alignment):
            return old
        splitter.store(builder, value, pointer, alignment, old.flags)
        return None

    rewrite(module, {op.Load: load, op.Store: store})


def part_offsets(type: ir.Type) -> list[int]:
    """Where each part of a composite starts. A scalar has none."""
    return [type.offset(index) for index in range(type.member_count)]


class _Splitter:
    def __init__(self, limits: Limits) -> None:
        self.unstorable = {size for size in (1, 2) if not limits.has(f"storage{8 * size}")}

    def allows(self, type: ir.Type, pointer: ir.Value, alignment: int) -> bool:
        assert isinstance(pointer.type, ir.Pointer)
        scalar, addressed = type.scalar, pointer.type.space in _ADDRESSED
        if scalar is ir.boolean:
            return not addressed
        if not isinstance(scalar, ir.Number) or alignment < scalar.size:
            return False
        return not addressed or scalar.size not in self.unstorable

    def load(
        self, builder: ir.Builder, type: ir.Type, pointer: ir.Value, alignment: int, flags: int
    ) -> ir.Value:
        def part(type: ir.Type, start: int) -> ir.Value:
            address = builder.ptr_add(pointer, start)
            return self.load(builder, type, address, math.gcd(alignment, start), flags)

        if self.allows(type, pointer, alignment):
            return builder.load(type, pointer, alignment, flags)
        if not type.size:
            return ir.undefined(type)
        if starts := part_offsets(type):
            parts = [part(type.member(index), start) for index, start in enumerate(starts)]
            return builder.construct(type, parts)
        if not isinstance(type, ir.Int) or alignment < type.size:
            piece = ir.Int(8 * min(alignment, type.size))
            pieces = [part(piece, start) for start in range(0, type.size, piece.size)]
            return bits.join(builder, pieces, type)
        word, shift = bits.containing_word(builder, pointer)
        return bits.read_field(builder, builder.load(ir.i32, word, 4, flags), shift, type)

    def store(
        self, builder: ir.Builder, value: ir.Value, pointer: ir.Value, alignment: int, flags: int
    ) -> None:
        def part(value: ir.Value, start: int) -> None:
            address = builder.ptr_add(pointer, start)
            self.store(builder, value, address, math.gcd(alignment, start), flags)

        type = value.type
        if self.allows(type, pointer, alignment):
            builder.store(pointer, value, alignment, flags)
        elif isinstance(value, ir.Undefined) or not type.size:
            return
        elif starts := part_offsets(type):
            for index, start in enumerate(starts):
                part(builder.extract(value, index), start)
        elif not isinstance(type, ir.Int) or alignment < type.size:
            piece = ir.Int(8 * min(alignment, type.size))
            for index, bits_of_piece in enumerate(bits.split(builder, value, piece)):
                part(bits_of_piece, index * piece.size)
        else:
            atomics.store_field(builder, *bits.containing_word(builder, pointer), value)
