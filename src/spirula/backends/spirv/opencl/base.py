"""The state that the OpenCL writer's handlers share, and its types and constants.

Kernel SPIR-V has typed pointers. A pointer keeps the pointee that it was made with, which is bytes
unless `pointees` says otherwise, and is cast where a use needs another. In a phi, in a composite
and in memory it always points to bytes. So no type is recursive, and none is declared forward.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from spirula import ir
from spirula.backends.spirv.writer import Writer
from spirula.errors import CompileError, Location
from spirula.ir import op
from spirula.spirv.emitter import Emitter
from spirula.spirv.tables.enums import (
    AccessQualifier,
    AddressingModel,
    Capability,
    Decoration,
    MemoryModel,
    StorageClass,
)
from spirula.spirv.words import string_words

_LANES = (2, 3, 4, 8, 16)
_RAY_TRACING = (op.TypeRayQueryKHR, op.TypeAccelerationStructureKHR)


@cache
def is_representable(type: ir.Type) -> bool:
    """Whether Kernel SPIR-V has a type with the same parts in the same places."""
    if isinstance(type, ir.Vector):
        return type.count in _LANES and not isinstance(type.element, ir.Pointer)
    if isinstance(type, ir.Array):
        return type.stride in (None, type.element.size) and is_representable(type.element)
    if isinstance(type, ir.Struct):
        natural = ir.Struct(type.members, None, type.packed)
        offsets = tuple(map(natural.offset, range(len(type.members))))
        return type.offsets in (None, offsets) and all(map(is_representable, type.members))
    return not isinstance(type, ir.Matrix)


def as_pointee(type: ir.Type | None) -> ir.Type:
    """A type to point to, for memory that holds a `type`."""
    if type is None or type is ir.void:
        return ir.i8
    return type if is_representable(type) else ir.Array(ir.i8, type.size)


class OpenCLWriter(Writer):
    def __init__(self, module: ir.Module) -> None:
        wide = module.pointer_width == 64
        addressing = AddressingModel.Physical64 if wide else AddressingModel.Physical32
        # OpenCL's runtimes read up to SPIR-V 1.4, so what is core only later takes its extension.
        super().__init__(Emitter(addressing, MemoryModel.OpenCL, (1, 0), (1, 4)))
        self.out.capabilities |= {Capability.Kernel, Capability.Addresses}
        self.module = module
        self.size_type = ir.Int(module.pointer_width)
        self.function = ir.Function("")
        self.pointees: dict[ir.Value, ir.Type] = {}
        self.builtins: dict[int, int] = {}
        self.location: Location | None = None
        self._casts: dict[tuple[int, ir.Type], int] = {}

    def start_block(self, block: ir.Block) -> None:
        super().start_block(block)
        self._casts.clear()
        self.location = None

    def pointer_to(self, pointer: ir.Type, pointee: ir.Type) -> int:
        """The id of a pointer type in the same address space."""
        assert isinstance(pointer, ir.Pointer)
        if pointer.space == StorageClass.CodeSectionINTEL:
            raise CompileError("OpenCL has no function pointers")
        return self.pointer_type(pointer.space, self.types[pointee])

    def pointee(self, pointer: ir.Value) -> ir.Type:
        return self.pointees.get(pointer, ir.i8)

    def cast(self, pointer: ir.Value, pointee: ir.Type) -> int:
        """The id of a pointer, as one to `pointee`."""
        source = self.ids[pointer]
        if self.pointees.get(pointer, ir.i8) is pointee:
            return source
        found = self._casts.get((source, pointee))
        if found is None:
            type = self.pointer_to(pointer.type, pointee)
            found = self._casts[source, pointee] = self.out.emit(op.Bitcast, type, source)
        return found

    def operand(self, value: ir.Value) -> int:
        if isinstance(value, ir.Function):
            raise CompileError(f"{value.name}'s address is taken: OpenCL has no function pointers")
        return self.cast(value, ir.i8) if isinstance(value.type, ir.Pointer) else self.ids[value]

    def declare_type(self, type: ir.Type) -> int:
        unique = self.out.unique_type
        match type:
            case ir.Pointer():
                return self.pointer_to(type, ir.i8)
            case ir.Array(length=0 | None):
                # SPIR-V has no empty array, and any other would move the members after it.
                return unique(op.TypeStruct)
            case ir.Image():
                if type.access == AccessQualifier.ReadWrite:
                    self.out.capabilities.add(Capability.ImageReadWrite)
                fields = (type.dim, type.depth, type.arrayed, type.multisampled, type.sampled)
                access = type.access or AccessQualifier.ReadOnly
                return unique(op.TypeImage, self.types[type.texel], *fields, type.format, access)
            case ir.Opaque(opcode=op.TypeCooperativeMatrixKHR, parameters=(element, *shape)):
                return unique(type.opcode, self.types[element], *map(self.number, shape))
            case ir.Opaque() if type.opcode not in _RAY_TRACING:
                return unique(type.opcode, *self.words(type.parameters))
        return super().declare_type(type)

    def words(self, items: tuple[Any, ...]) -> list[int]:
        """Numbers, text, types and constants, as operands."""
        words: list[int] = []
        for item in items:
            if isinstance(item, str):
                words += string_words(item)
            elif isinstance(item, ir.Type):
                words.append(self.types[item])
            else:
                words.append(self.constant_part(item) if isinstance(item, ir.Value) else item)
        return words

    def struct_decorations(self, type: ir.Struct) -> tuple[tuple[Any, ...], ...]:
        return ((None, Decoration.CPacked),) if type.packed else ()

    def declare_value(self, value: ir.Value) -> int:
        if not isinstance(value, ir.Expression):
            return super().declare_value(value)
        unique, operation = self.out.unique_constant, value.operation
        if operation == op.ConstantSampler:
            return unique(operation, self.types[value.type], *value.immediates)
        if operation == op.PtrAdd:
            (pointer, index), (scale,) = value.operands, value.immediates
            if isinstance(index, ir.Constant):
                distance: ir.Value = ir.constant(self.size_type, index.value * scale)
            else:
                distance = ir.Expression(op.IMul, index.type, (index, ir.splat(index.type, scale)))
            operands = self.constant_part(pointer), self.ids[distance]
            return unique(op.SpecConstantOp, self.types[value.type], op.PtrAccessChain, *operands)
        if operation == op.GenericCastToPtrExplicit:
            return self.ids[ir.Expression(op.GenericCastToPtr, value.type, value.operands)]
        return super().declare_value(value)

    def constant_part(self, value: ir.Value) -> int:
        if isinstance(value, ir.Function):
            return self.operand(value)
        if not isinstance(value, ir.Global):
            return self.ids[value]
        variable, type = self.ids[value], self.types[value.type]
        return self.out.unique_constant(op.SpecConstantOp, type, op.Bitcast, variable)
