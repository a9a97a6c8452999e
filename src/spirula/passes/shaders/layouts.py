"""Turns a shader's typed pointers into addresses of bytes.

Buffers and push constants have the offsets and strides that the module states. All other memory,
and every value, gets the natural layout, with a matrix as an array of columns. Afterwards:

- Access chains are `PtrAdd`, and a load or store of a buffer moves a scalar or a vector.
- `AccessChain` remains only to choose one descriptor of an array: a buffer, image or sampler.
- `ArrayLength` takes a buffer's pointer, with the array's offset and stride as its immediates.
- A buffer's `Global.stored` is the bytes that come before its runtime array, or an array of them.

Specialisation constants must be gone.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.rewrite import Rule, rewrite, substitute
from spirula.passes.type_mapping import TypeMapping
from spirula.spirv.tables.enums import Decoration, StorageClass

BUFFERS = (StorageClass.Uniform, StorageClass.StorageBuffer)
MAX_MOVED_SCALARS = 1 << 16

_EXPLICIT = (*BUFFERS, StorageClass.PushConstant, StorageClass.PhysicalStorageBuffer)
_BLOCKS = (Decoration.Block, Decoration.BufferBlock)


class _Place(NamedTuple):
    """A type in memory. `stride` and `row_major` describe the matrices in it, or if it is the
    column of a row-major matrix, the distance between its elements."""

    type: ir.Type
    stride: int = 0
    row_major: bool = False

    @property
    def length(self) -> int:
        type = self.type
        if isinstance(type, ir.Struct):
            return len(type.members)
        if isinstance(type, ir.Array):
            return type.length if isinstance(type.length, int) else 0
        return type.count if isinstance(type, ir.Vector | ir.Matrix) else 0

    def part(self, index: int) -> tuple[int, _Place]:
        """The offset and place of a part."""
        if isinstance(self.type, ir.Opaque):
            raise CompileError("an element of a cooperative matrix is not supported")
        type, member = self.type, self.type.member(index)
        if isinstance(type, ir.Struct):
            notes = {key: value for owner, key, value in type.decorations if owner == index}
            stride = notes.get(Decoration.MatrixStride, (0,))[0]
            return type.offset(index), _Place(member, stride, Decoration.RowMajor in notes)
        if isinstance(type, ir.Array) or not self.stride:
            return type.offset(index), self._replace(type=member)
        adjacent = isinstance(type, ir.Matrix) == self.row_major
        step = member.scalar.size if adjacent else self.stride
        return index * step, self._replace(type=member)

    @property
    def is_contiguous(self) -> bool:
        if isinstance(self.type, ir.Vector):
            return not (self.stride and self.row_major)
        return not isinstance(self.type, ir.Struct | ir.Array | ir.Matrix)

    def extent(self) -> int:
        """The bytes up to the end of its last scalar, leaving out a runtime array."""
        if self.is_contiguous:
            return self.type.scalar.size * self.type.lanes
        indices = (
            range(self.length) if isinstance(self.type, ir.Struct) else range(self.length)[-1:]
        )
        return max((at + part.extent() for at, part in map(self.part, indices)), default=0)


def is_block(type: ir.Type) -> bool:
    return isinstance(type, ir.Struct) and any(key in _BLOCKS for _, key, _ in type.decorations)


def _holds_descriptors(space: int, type: ir.Type) -> bool:
    if not isinstance(type, ir.Array):
        return False
    if isinstance(type.element, ir.Array):
        return _holds_descriptors(space, type.element)
    is_handle = isinstance(type.element, ir.Image | ir.Opaque)
    return is_handle or (space in BUFFERS and type.stride is None and is_block(type.element))


class _Natural(TypeMapping):
    def __init__(self, kept: Collection[int]) -> None:
        super().__init__()
        self.kept = kept

    def new_type(self, type: ir.Type) -> ir.Type:
        if isinstance(type, ir.Pointer) and type.space not in self.kept:
            physical = type.space == StorageClass.PhysicalStorageBuffer
            return ir.global_pointer if physical else ir.Pointer(type.space)
        if isinstance(type, ir.Matrix):
            return ir.Array(type.column, type.count)
        if isinstance(type, ir.Array):
            return ir.Array(type.element, type.length)
        return ir.Struct(type.members) if isinstance(type, ir.Struct) else type


def lower_layouts(module: ir.Module, kept: Collection[int] = ()) -> None:
    """Pointers of the storage classes `kept` stay typed, with their access chains."""
    natural = _Natural(kept)
    explicit = {*_EXPLICIT, *_overlay_shared_blocks(module)}
    for function in module.definitions():
        _Lowering(natural, explicit).run(function)
    for variable in module.globals:
        if variable.type.space in explicit and variable.type.space not in kept:
            variable.stored = _as_bytes(variable.type.space, variable.stored)
            variable.alignment = max(variable.alignment, 4)
            variable.initializer = variable.initializer and ir.zero(variable.stored)
    natural.apply(module)


def _as_bytes(space: int, type: ir.Type) -> ir.Type:
    if isinstance(type, ir.Array) and _holds_descriptors(space, type):
        return ir.Array(_as_bytes(space, type.element), type.length)
    return ir.Array(ir.i8, _Place(type).extent())


def _overlay_shared_blocks(module: ir.Module) -> list[int]:
    """Workgroup variables that are blocks have explicit layouts, and are all the same memory."""
    shared = StorageClass.Workgroup
    blocks = [v for v in module.globals if v.type.space == shared and is_block(v.stored)]
    if not blocks:
        return []
    largest = max(blocks, key=lambda variable: _Place(variable.stored).extent())
    largest.alignment = max(variable.alignment for variable in blocks)
    if any(variable.initializer for variable in blocks):
        largest.initializer = ir.zero(largest.stored)
    module.globals = [v for v in module.globals if v is largest or v not in blocks]
    for function in module.definitions():
        views: dict[ir.Value, Any] = {v: ir.Instruction(op.Bitcast, v.type) for v in blocks}
        substitute(function.blocks, views)
        for view in views.values():
            view.operands = (largest,)
        function.body.instructions[:0] = views.values()
    return [shared]


class _Lowering:
    def __init__(self, natural: _Natural, explicit: set[int]) -> None:
        self.natural = natural
        self.explicit = explicit
        # The space and place that each instruction's pointer operand had before any rewriting.
        self.bases: dict[ir.Instruction, tuple[int, _Place]] = {}
        self.budget = 0

    def run(self, function: ir.Function) -> None:
        rules: dict[int, Rule] = {
            op.AccessChain: self.chain,
            op.PtrAccessChain: self.chain,
            op.PtrDiff: self.difference,
            op.ArrayLength: self.length,
            op.Load: self.access,
            op.Store: self.access,
        }
        places: dict[ir.Value, _Place] = {}
        for instruction in function.instructions():
            type = instruction.operands[0].type if instruction.opcode in rules else None
            if isinstance(type, ir.Pointer) and type.space not in self.natural.kept:
                pointee = type.pointee or ir.i8
                if type.space not in self.explicit:
                    pointee = self.natural.type(pointee)
                place = places.get(instruction.operands[0]) or _Place(pointee)
                self.bases[instruction] = type.space, place
                if instruction.opcode in (op.AccessChain, op.PtrAccessChain):
                    for index in instruction.operands[1 + len(instruction.immediates) :]:
                        place = place.part(_member(place, index))[1]
                    places[instruction] = place
        rewrite(
            function,
            {
                **{code: self.where_planned(rule) for code, rule in rules.items()},
                op.Bitcast: self.cast,
                op.CopyLogical: self.copy,
            },
        )

    def where_planned(self, rule: Rule) -> Rule:
        return lambda builder, found: rule(builder, found) if found in self.bases else found

    def cast(self, builder: ir.Builder, cast: ir.Instruction) -> ir.Value:
        same = self.natural.type(cast.type) is self.natural.type(cast.operands[0].type)
        return cast.operands[0] if same and isinstance(cast.type, ir.Pointer) else cast

    def copy(self, builder: ir.Builder, copy: ir.Instruction) -> ir.Value:
        return copy.operands[0]

    def chain(self, builder: ir.Builder, chain: ir.Instruction) -> ir.Value:
        (space, place), (address, *indices) = self.bases[chain], chain.operands
        if chain.opcode == op.PtrAccessChain:
            address = _move(builder, address, indices.pop(0), self.stride(chain))
        chosen: list[ir.Value] = []
        while indices and _holds_descriptors(space, place.type):
            chosen.append(indices.pop(0))
            place = place.part(0)[1]
        if chosen:
            address = descriptor = builder.append(op.AccessChain, address.type, (address, *chosen))
            descriptor.decorations = chain.decorations
        offset = 0
        for index in indices:
            step, part = place.part(_member(place, index))
            if isinstance(place.type, ir.Struct):
                offset += step
            elif isinstance(index, ir.Constant):
                offset += index.value * step
            else:
                address = _move(builder, address, index, step)
            place = part
        return _shift(builder, address, offset)

    def stride(self, instruction: ir.Instruction) -> int:
        space, place = self.bases[instruction]
        stated = instruction.immediates[0] if space in self.explicit else None
        return stated or place.type.size

    def difference(self, builder: ir.Builder, difference: ir.Instruction) -> ir.Value:
        left, right = (builder.emit(op.ConvertPtrToU, ir.i64, (p,)) for p in difference.operands)
        count = builder.binary(
            op.SDiv, builder.binary(op.ISub, left, right), self.stride(difference)
        )
        return builder.resize(count, difference.type, signed=True)

    def length(self, builder: ir.Builder, length: ir.Instruction) -> ir.Value:
        offset, array = self.bases[length][1].part(length.immediates[0])
        length.immediates = (offset, array.part(1)[0] or 1)
        return length

    def access(self, builder: ir.Builder, access: ir.Instruction) -> ir.Value | None:
        space, place = self.bases[access]
        if space not in self.explicit:
            access.immediates = (max(place.type.scalar.alignment, 1),)
            return access
        self.budget = MAX_MOVED_SCALARS
        return self.move(builder, access, place, 0, access.operands[1:])

    def move(
        self,
        builder: ir.Builder,
        access: ir.Instruction,
        place: _Place,
        offset: int,
        stored: tuple[ir.Value, ...],
    ) -> ir.Value | None:
        """Loads what is at `offset` from the access's pointer, or stores the one value given."""
        self.budget -= 1
        if self.budget < 0:
            message = f"a load or store moves more than {MAX_MOVED_SCALARS:,} values at once"
            raise CompileError(message, access.location, "Copy the array in a loop.")
        if place.is_contiguous:
            known = access.immediates[0] | offset
            alignment = max(known & -known, place.type.scalar.size)
            operands = (_shift(builder, access.operands[0], offset), *stored)
            type = ir.void if stored else place.type
            made = builder.append(access.opcode, type, operands, (alignment,), access.flags)
            made.decorations = access.decorations
            return None if stored else made
        parts = []
        for index in range(place.length):
            start, part = place.part(index)
            value = (builder.extract(stored[0], index),) if stored else ()
            parts.append(self.move(builder, access, part, offset + start, value))
        return None if stored else builder.construct(place.type, [part for part in parts if part])


def _member(place: _Place, index: ir.Value) -> int:
    """A struct's member; for the rest 1, whose offset is the stride."""
    return index.bits if isinstance(place.type, ir.Struct) and isinstance(index, ir.Constant) else 1


def _move(builder: ir.Builder, address: ir.Value, index: ir.Value, scale: int) -> ir.Value:
    index = index if index.type.size >= 4 else builder.resize(index, ir.i32, signed=True)
    return builder.ptr_add(address, index, scale) if scale else address


def _shift(builder: ir.Builder, address: ir.Value, offset: int) -> ir.Value:
    return builder.ptr_add(
        address, ir.constant(ir.i32 if abs(offset) < 1 << 31 else ir.i64, offset)
    )
