"""Variables, loads, stores and address arithmetic.

A kernel's access chains become `PtrAdd`, and its loads of built-in variables become `BuiltIn`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from spirula import ir
from spirula.ir import op
from spirula.spirv.definitions import Type
from spirula.spirv.module import Instruction
from spirula.spirv.tables.enums import Decoration, MemoryAccess

if TYPE_CHECKING:
    from spirula.frontends.spirv.operations import Operations

_STEPPING = (
    op.PtrAccessChain,
    op.InBoundsPtrAccessChain,
    op.UntypedPtrAccessChainKHR,
    op.UntypedInBoundsPtrAccessChainKHR,
)
_UNTYPED = (op.UntypedAccessChainKHR, op.UntypedInBoundsAccessChainKHR, *_STEPPING[2:])
CHAINS = (op.AccessChain, op.InBoundsAccessChain, *_STEPPING[:2], *_UNTYPED)
_IN_BOUNDS = (
    op.InBoundsAccessChain,
    op.InBoundsPtrAccessChain,
    op.UntypedInBoundsAccessChainKHR,
    op.UntypedInBoundsPtrAccessChainKHR,
)
_MEMORY_MODEL = (
    MemoryAccess.MakePointerAvailable
    | MemoryAccess.MakePointerVisible
    | MemoryAccess.NonPrivatePointer
)


def stored_type(self: Operations, variable: Instruction) -> tuple[ir.Type, ir.Value | None]:
    """What a variable holds, and its initialiser."""
    context, ids = self.context, variable.ids
    stored = context.pointee(context.outline.types[variable.type])
    if variable.opcode == op.UntypedVariableKHR and ids:
        stored, ids = context.types[ids[0]], ids[1:]
    return stored or ir.Struct(()), self.value(ids[0]) if ids else None


def stated_alignment(self: Operations, variable: Instruction) -> int:
    if variable.result not in self.context.outline.decorations:
        return 0
    return int(self.context.decorations(variable.result).get(Decoration.Alignment, (0,))[0])


def _variable(self: Operations, instruction: Instruction) -> ir.Value:
    stored, initializer = stored_type(self, instruction)
    type = self.context.types[instruction.type]
    variable = self.builder.variable(stored, stated_alignment(self, instruction), type)
    if initializer:
        self.builder.store(variable, initializer, variable.immediates[1])
    return variable


def _typed(self: Operations, id: int, pointee: ir.Type) -> ir.Value:
    """A pointer as an access needs it: in a shader, typed."""
    pointer = self.value(id)
    if self.context.is_kernel:
        return pointer
    storage = self.type_of(id).storage
    assert storage is not None
    return self.cast(pointer, ir.Pointer(storage, pointee))


def _access(
    self: Operations,
    at: Instruction,
    opcode: int,
    operands: tuple[ir.Value, ...],
    type: ir.Type,
    literals: Sequence[int],
) -> ir.Instruction:
    """A load or store of `type`. `literals` are the mask and, if it says so, the alignment."""
    mask = literals[0] if literals else 0
    alignment = type.alignment if self.context.is_kernel else 1
    if mask & MemoryAccess.Aligned:
        alignment = self.context.alignment(literals[1], at)
    result = type if opcode == op.Load else ir.void
    made = self.builder.append(opcode, result, operands, (alignment,))
    if mask & ~MemoryAccess.Aligned:
        made.flags = _flags(mask)
        if mask & _MEMORY_MODEL:
            made.decorations = {"memory_access": mask & _MEMORY_MODEL}
    return made


def _flags(mask: int) -> int:
    volatile = ir.VOLATILE if mask & MemoryAccess.Volatile else 0
    return volatile | (ir.NONTEMPORAL if mask & MemoryAccess.Nontemporal else 0)


def _load(self: Operations, instruction: Instruction) -> ir.Value:
    context, pointer = self.context, instruction.operands[0]
    type = context.types[instruction.type]
    if pointer in context.positions:
        return _load_position(self, instruction, type)
    operands = (self.value(pointer) if context.is_kernel else _typed(self, pointer, type),)
    made = _access(self, instruction, op.Load, operands, type, instruction.literals)
    if instruction.result in context.outline.decorations:
        made.decorations = (made.decorations or {}) | context.decorations(instruction.result)
    return made


def _store(self: Operations, instruction: Instruction) -> None:
    value = self.value(instruction.operands[1])
    operands = (_typed(self, instruction.operands[0], value.type), value)
    _access(self, instruction, op.Store, operands, value.type, instruction.literals)


def _copy(self: Operations, instruction: Instruction) -> None:
    context, (target, source) = self.context, instruction.operands[:2]
    literals = instruction.literals
    # A second mask is the source's. With only one, it applies to both.
    first = 1 + bool(literals and literals[0] & MemoryAccess.Aligned)
    masks = (literals[:first], literals[first:] or literals[:first])
    sized = instruction.opcode == op.CopyMemorySized
    type = context.pointee(self.type_of(target)) or context.pointee(self.type_of(source))
    if sized or type is None:
        type = ir.i8
    if not sized and not context.is_kernel:
        value = _access(self, instruction, op.Load, (_typed(self, source, type),), type, masks[1])
        _access(self, instruction, op.Store, (_typed(self, target, type), value), type, masks[0])
        return
    address = ir.Int(context.module.pointer_width)
    size = self.value(instruction.operands[2]) if sized else ir.constant(address, type.size)
    alignments = tuple(
        context.alignment(mask[1], instruction)
        if mask and mask[0] & MemoryAccess.Aligned
        else type.alignment
        for mask in masks
    )
    flags = _flags(masks[0][0] | masks[1][0]) if literals else 0
    operands = (self.value(target), self.value(source), self.resize(size, address, op.UConvert))
    made = self.builder.append(op.CopyMemorySized, ir.void, operands, alignments, flags)
    made.decorations = {"disjoint": True}


def _stride(self: Operations, pointer: Type) -> int | None:
    stride: int | None = self.context.outline.decoration(pointer.id, Decoration.ArrayStride)
    return stride


def _chain(self: Operations, instruction: Instruction) -> ir.Value | None:
    context, untyped = self.context, instruction.opcode in _UNTYPED
    base, *indices = instruction.operands[untyped:]
    pointer = self.type_of(base)
    type = context.outline.types[instruction.operands[0]] if untyped else pointer.parts[0]
    stepping = instruction.opcode in _STEPPING
    if context.is_kernel:
        steps = list(_steps(self, type, indices, stepping))
        if base in context.positions:
            variable, earlier = context.positions[base]
            context.positions[instruction.result] = (variable, (*earlier, *steps))
            return None
        address = self.value(base)
        flags = ir.NO_SIGNED_WRAP if instruction.opcode in _IN_BOUNDS else 0
        for index, scale in steps:
            address = self.emit(op.PtrAdd, address.type, (address, index), (scale,), flags)
        return address
    address = self.value(base)
    stride = context.outline.decoration(type.id, Decoration.ArrayStrideIdEXT)
    if stride and indices and not stepping:
        # Only the driver knows the size of a descriptor in a heap, so the stride is a value.
        factors = (self.value(indices.pop(0)), self.value(stride))
        if not isinstance(factors[1].type, ir.Int):
            raise context.outline.module.error(instruction, "its array's stride is no integer")
        offset = self.emit(op.IMul, ir.i32, tuple(self.resize(f, ir.i32) for f in factors))
        address, type = self.builder.ptr_add(address, offset), type.member(None)
    assert pointer.storage is not None
    address = self.cast(address, ir.Pointer(pointer.storage, context.types[type.id]))
    operands = (address, *map(self.value, indices))
    for id in indices[stepping:]:
        type = type.member(context.outline.integer(id))
    result = ir.Pointer(pointer.storage, context.types[type.id])
    opcode, immediates = (
        (op.PtrAccessChain, (_stride(self, pointer),)) if stepping else (op.AccessChain, ())
    )
    made = self.builder.append(opcode, result, operands, immediates)
    made.decorations = context.decorations(instruction.result) or None
    return self.cast(made, context.types[instruction.type])


def _steps(
    self: Operations, type: Type, indices: Sequence[int], stepping: bool
) -> Iterator[tuple[ir.Value, int]]:
    """A kernel's access chain, as indices with their scales in bytes."""
    context, offset = self.context, 0
    for position, id in enumerate(indices):
        whole, index = context.types[type.id], self.value(id)
        if stepping and position == 0:
            scale = whole.size
        elif isinstance(whole, ir.Struct):
            member = context.outline.integer(id) or 0
            type, offset = type.member(member), offset + whole.offset(member)
            continue
        else:
            type = type.member(None)
            scale = context.types[type.id].size if isinstance(whole, ir.Opaque) else whole.offset(1)
        if isinstance(index, ir.Constant):
            offset += index.value * scale
        elif scale:
            yield index if index.type.size >= 4 else self.resize(index, ir.i32), scale
    if offset:
        yield ir.constant(ir.Int(context.module.pointer_width), offset), 1


def follow(self: Operations, cast: Instruction) -> None:
    """A cast of a built-in's address is still that address."""
    positions = self.context.positions
    if self.context.outline.types[cast.type].storage is None:
        self.value(cast.operands[0])
    positions[cast.result] = positions[cast.operands[0]]


def _load_position(self: Operations, load: Instruction, type: ir.Type) -> ir.Value:
    context, builder = self.context, self.builder
    id, steps = context.positions[load.operands[0]]
    stored, _ = stored_type(self, context.outline.instructions[id])
    scalar = stored.scalar
    if type.scalar is not scalar or not isinstance(scalar, ir.Int) or type.lanes > stored.lanes:
        raise context.refusal(load, "reading a built-in as another type than its own integers")
    builtin = context.outline.decoration(id, Decoration.BuiltIn)
    offset: ir.Value = ir.zero(ir.i32)
    for index, scale in steps:
        term = builder.binary(op.IMul, self.resize(index, ir.i32), scale)
        offset = builder.binary(op.IAdd, offset, term)
    if isinstance(offset, ir.Constant) and 0 <= offset.value <= stored.size - type.size:
        axes = range(offset.value // scalar.size, stored.lanes)[: type.lanes]
        if len(axes) == type.lanes:
            parts = [builder.builtin(builtin, axis, scalar) for axis in axes]
            return builder.construct(type, parts) if type.lanes > 1 else parts[0]
    if type.lanes > 1:
        raise context.refusal(load, "reading a vector from the middle of a built-in")
    value = builder.builtin(builtin, 0, scalar)
    for axis in range(1, stored.lanes):
        here = builder.compare(op.IEqual, offset, axis * scalar.size)
        value = builder.select(here, builder.builtin(builtin, axis, scalar), value)
    return value


def _difference(self: Operations, instruction: Instruction) -> ir.Value:
    context, pointer = self.context, self.type_of(instruction.operands[0])
    operands = tuple(map(self.value, instruction.operands))
    if not context.is_kernel:
        return self.like(instruction, op.PtrDiff, operands, (_stride(self, pointer),))
    address = ir.Int(context.module.pointer_width)
    addresses = tuple(self.emit(op.ConvertPtrToU, address, (value,)) for value in operands)
    size = ir.constant(address, (context.pointee(pointer) or ir.i8).size)
    count = self.emit(op.SDiv, address, (self.emit(op.ISub, address, addresses), size))
    return self.resize(count, context.types[instruction.type])


def _untyped_length(self: Operations, instruction: Instruction) -> ir.Value:
    block, pointer, member = instruction.operands
    operands = (_typed(self, pointer, self.context.types[block]),)
    return self.like(instruction, op.ArrayLength, operands, (member,))


def _size(self: Operations, instruction: Instruction) -> ir.Value:
    pointer = self.context.outline.value_types.get(instruction.operands[0])
    pointee = self.context.pointee(pointer) if pointer and pointer.storage is not None else None
    if pointee is None or self.context.types[instruction.type] is not ir.i32:
        raise self.context.outline.module.error(instruction, "it needs a typed pointer")
    return ir.constant(ir.i32, pointee.size)


RULES: dict[int, Callable[[Any, Instruction], ir.Value | None]] = {
    **dict.fromkeys((op.Variable, op.UntypedVariableKHR), _variable),
    **dict.fromkeys((op.CopyMemory, op.CopyMemorySized), _copy),
    **dict.fromkeys(CHAINS, _chain),
    op.Load: _load,
    op.Store: _store,
    op.PtrDiff: _difference,
    op.UntypedArrayLengthKHR: _untyped_length,
    op.SizeOf: _size,
}
