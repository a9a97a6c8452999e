"""What a module's ids have become: types, values and decorations."""

from __future__ import annotations

from typing import Any

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.types import Decorations
from spirula.spirv.definitions import ARRAYS, POINTERS, Type
from spirula.spirv.module import Instruction
from spirula.spirv.outline import Outline
from spirula.spirv.tables.enums import AddressingModel, Decoration, StorageClass

_BY_ID = {
    Decoration.AlignmentId: Decoration.Alignment,
    Decoration.MaxByteOffsetId: Decoration.MaxByteOffset,
    Decoration.UniformId: Decoration.UniformId,
}
_LAYOUT = (Decoration.Offset, Decoration.CPacked)
# The IR has all global memory in one space, and all of a work-item's own in another.
_KERNEL_SPACES = {
    StorageClass.DeviceOnlyINTEL: StorageClass.CrossWorkgroup,
    StorageClass.HostOnlyINTEL: StorageClass.CrossWorkgroup,
    StorageClass.Private: StorageClass.Function,
}


class Values(dict[int, ir.Value]):
    def __init__(self, context: Context) -> None:
        self.context = context

    def __missing__(self, id: int) -> ir.Value:
        context = self.context
        if id in context.outline.types:
            return ir.undefined(context.types[id])
        instruction = context.outline.instructions[id]
        if id in context.positions:
            raise context.refusal(instruction, "using a built-in's address other than to load it")
        raise context.outline.module.error(instruction, "its result cannot be an operand there")


class Context:
    """`types[0]` is void, for instructions that have no result."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        ((addressing, self.memory_model),) = (i.operands for i in outline.find(op.MemoryModel))
        self.is_kernel = outline.is_kernel
        width = 32 if addressing == AddressingModel.Physical32 else 64
        self.module = ir.Module("kernel" if self.is_kernel else "shader", width)
        self.types: dict[int, ir.Type] = {0: ir.void}
        self.values = Values(self)
        # For a kernel's pointers into built-in variables: the variable, and the offsets in bytes.
        self.positions: dict[int, tuple[int, tuple[tuple[ir.Value, int], ...]]] = {}
        self.imports = {i.result: i.operands[0] for i in outline.find(op.ExtInstImport)}
        self.float_flags = 0

    def refusal(self, at: Instruction, feature: str) -> CompileError:
        place = "line" if self.outline.module.text else "word"
        return CompileError(f"{place} {at.position}: {at.name}: {feature} is not supported")

    def integer(self, id: int) -> int | None:
        """A constant's value, or a specialisation constant's default."""
        instruction = self.outline.instructions[id]
        if instruction.opcode == op.SpecConstant:
            return int(instruction.operands[0])
        return self.outline.integer(id)

    def decorations(self, id: int) -> Decorations:
        found: Decorations = {}
        for key, operands in self.outline.decorations.get(id, {}).items():
            if key not in _BY_ID:
                found[key] = operands
            elif (value := self.integer(operands[0])) is not None:
                found[_BY_ID[key]] = (value,)
        if Decoration.Alignment in found:
            self.alignment(found[Decoration.Alignment][0], self.outline.instructions[id])
        return found

    def alignment(self, stated: int, at: Instruction) -> int:
        if stated <= 0 or stated & stated - 1:
            raise self.outline.module.error(at, f"the alignment {stated} is not a power of two")
        return stated

    def pointee(self, pointer: Type) -> ir.Type | None:
        """What a pointer type points to, if it says and that has values."""
        found = self.types.get(pointer.parts[0].id) if pointer.parts else None
        return None if found is ir.void else found

    def pointer(self, storage: int, pointee: ir.Type | None) -> ir.Pointer:
        if self.is_kernel:
            return ir.Pointer(_KERNEL_SPACES.get(storage, storage), None, self.module.pointer_width)
        if storage == StorageClass.PhysicalStorageBuffer:
            return ir.global_pointer
        return ir.Pointer(storage, pointee)

    def declare_type(self, instruction: Instruction) -> None:
        if instruction.opcode == op.TypeForwardPointer:
            id, storage = instruction.operands
            if not self.is_kernel and storage != StorageClass.PhysicalStorageBuffer:
                raise self.outline.module.error(instruction, "it needs PhysicalStorageBuffer")
            self.types[id] = self.pointer(storage, None)
        else:
            type = self.outline.types[instruction.result]
            self.types[type.id] = self._type(type, instruction)

    def _type(self, type: Type, at: Instruction) -> ir.Type:
        opcode, parts = type.opcode, [self.types[part.id] for part in type.parts]
        if opcode in (op.TypeVoid, op.TypeFunction):
            return ir.void
        if opcode == op.TypeBool:
            return ir.boolean
        if opcode == op.TypeInt:
            if type.width not in (8, 16, 32, 64):
                raise self.refusal(at, f"an arbitrary-precision integer ({type.width} bits)")
            return ir.Int(type.width)
        if opcode == op.TypeFloat:
            if type.operands[1:]:
                encoding = at.shape.kinds[1].names[type.operands[1]]
                raise self.refusal(at, f"the float encoding {encoding}")
            return ir.Float(type.width)
        if opcode in POINTERS:
            return self.pointer(type.operands[0], self.pointee(type))
        if opcode == op.TypeVector:
            return ir.Vector(parts[0], type.lanes)
        if opcode == op.TypeMatrix:
            assert isinstance(parts[0], ir.Vector)
            return ir.Matrix(parts[0], type.operands[1])
        if any(self.outline.decoration(p.id, Decoration.ArrayStrideIdEXT) for p in type.parts):
            raise self.refusal(at, "a nested array in a descriptor heap (ArrayStrideIdEXT)")
        if opcode in ARRAYS:
            return self._array(type, parts[0], at)
        if opcode == op.TypeStruct:
            return self._struct(type, parts, at)
        if opcode == op.TypeImage:
            dim, depth, arrayed, multisampled, sampled, format, *access = type.operands[1:]
            fields = (dim, depth, arrayed, multisampled, sampled, format)
            return ir.Image(parts[0], *fields, next(iter(access), None), type.parts[0].is_signed)
        if opcode == op.TypeVectorIdEXT:
            raise self.refusal(at, "a cooperative or long vector")
        pairs = zip(at.shape.kinds, at.operands, strict=True)
        return ir.Opaque(opcode, *(self._parameter(v, at) if k.is_id else v for k, v in pairs))

    def _parameter(self, id: int, at: Instruction) -> ir.Type | int:
        return self.types[id] if id in self.types else self._frozen(id, at)

    def _frozen(self, id: int, at: Instruction) -> int:
        """An integer that a type needs now. A specialisation constant keeps its default."""
        value = self.values[id]
        if isinstance(value, ir.SpecConstant):
            self.module.notes.setdefault("frozen_constants", {})[value.id] = value.default
            value = value.default
        if not isinstance(value, ir.Constant) or not isinstance(value.type, ir.Int):
            raise self.refusal(at, "a size computed from specialisation constants")
        return value.bits

    def _array(self, type: Type, element: ir.Type, at: Instruction) -> ir.Type:
        length: int | ir.Value | None = None
        if type.opcode == op.TypeArray:
            length = self.values[type.operands[1]]
            if self.is_kernel or not isinstance(length, ir.SpecConstant | ir.Expression):
                length = self._frozen(type.operands[1], at)
        stride = self.outline.decoration(type.id, Decoration.ArrayStride)
        array = ir.Array(element, length, stride)
        if array.size >> self.module.pointer_width - 1:
            raise self.outline.module.error(at, "the array is larger than its address space")
        return array

    def _struct(self, type: Type, members: list[ir.Type], at: Instruction) -> ir.Type:
        outline = self.outline
        own = self.decorations(type.id)
        notes: list[tuple[int | None, int | str, Any]] = [(None, *pair) for pair in own.items()]
        offsets: list[int] = []
        for index, part in enumerate(type.parts):
            decorations = outline.member_decorations.get((type.id, index), {})
            if Decoration.OffsetIdEXT in decorations:
                raise self.refusal(at, "a struct in a descriptor heap (OffsetIdEXT)")
            offsets += decorations.get(Decoration.Offset, ())
            notes += [(index, *pair) for pair in decorations.items()]
            if not self.is_kernel and (name := outline.member_names.get((type.id, index))):
                notes.append((index, "name", name))
            if is_signed(part):
                notes.append((index, "signed", True))
        # A stage output may give offsets, for transform feedback, to only some of its members.
        explicit = bool(members) and len(offsets) == len(members)
        dropped = _LAYOUT if explicit else _LAYOUT[1:]
        return ir.Struct(
            members,
            tuple(offsets) if explicit else None,
            Decoration.CPacked in own,
            outline.names.get(type.id, ""),
            tuple(note for note in notes if note[1] not in dropped),
        )


def is_signed(type: Type) -> bool:
    """Whether it is a signed integer, or vectors and arrays of them."""
    while type.opcode in ARRAYS:
        type = type.parts[0]
    return type.scalar.is_signed
