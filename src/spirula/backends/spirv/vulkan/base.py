"""The state that the Vulkan writer's handlers share, and its types and variables.

An untyped pointer is a 64-bit device address, so its type here is an integer. Every other pointer
has a pointee, and is a variable or an access chain into one.
"""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.backends.spirv.declarations import Ids
from spirula.backends.spirv.writer import Writer, loop_control
from spirula.errors import CompileError, Location
from spirula.ir import op
from spirula.ir.interface import Limits
from spirula.spirv.emitter import Emitter, TypeDecoration
from spirula.spirv.tables.enums import (
    AddressingModel,
    Decoration,
    MemoryModel,
    SelectionControl,
    StorageClass,
)
from spirula.spirv.words import Version

NUMBER_FEATURES: dict[ir.Type, str] = {
    ir.i8: "int8", ir.i16: "int16", ir.i64: "int64", ir.f16: "float16", ir.f64: "float64",
}  # fmt: skip
_HINTS = {
    "float64": "A Python float is a float64: pass float_type=np.float32 to sp.kernel, "
    "and use float32 arrays.",
    "float16": "Use float32 arrays.",
}
_BUFFER_DECORATIONS = (
    Decoration.DescriptorSet, Decoration.Binding, Decoration.NonWritable, Decoration.NonReadable,
    Decoration.Coherent, Decoration.Volatile,
)  # fmt: skip


class VulkanWriter(Writer):
    def __init__(self, module: ir.Module, limits: Limits, highest: Version) -> None:
        # Vulkan lets a driver vary the subgroup size for SPIR-V 1.6, and 1.5 has all that we need.
        super().__init__(Emitter(AddressingModel.Logical, MemoryModel.GLSL450, (1, 5), highest))
        self.module = module
        self.limits = limits
        self.device_pointers = Ids(self._declare_device_pointer)
        # The variables that the writer adds, by built-in, for every entry point to list.
        self.builtins: dict[int, int] = {}
        # Whether work-items may pass data through global memory, which must then be coherent.
        self.communicates = False
        self.uses_subgroups = False
        self.divides_exactly = False
        # The workgroup's shape, where every entry point has the same.
        self.group: ir.Value | None = None

    def require(self, feature: str, what: str) -> None:
        if not self.limits.has(feature):
            raise CompileError(f"{what} needs {feature}, which this device lacks")

    def declare_type(self, type: ir.Type) -> int:
        if isinstance(type, ir.Pointer):
            if type.pointee is None:
                return self.types[ir.Int(type.width)]
            return self.pointer_type(type.space, self.types[type.pointee])
        feature = NUMBER_FEATURES.get(type)
        if feature and not self.limits.has(feature):
            message = f"this needs {feature}, which this device lacks"
            raise CompileError(message, self._first_use(type), _HINTS.get(feature, ""))
        return super().declare_type(type)

    def _declare_device_pointer(self, key: tuple[ir.Type, int | None]) -> int:
        """A pointer to a type or, given a qualifier, to a block that has it as its one member."""
        type, qualifier = key
        pointee = self.types[type]
        if qualifier is not None:
            pointee = self.block_type([pointee], [0], qualifier)
        self.out.addressing = AddressingModel.PhysicalStorageBuffer64
        return self.pointer_type(StorageClass.PhysicalStorageBuffer, pointee)

    def _first_use(self, type: ir.Type) -> Location | None:
        """Where the user's code first needs a type. Entry points come before library code."""
        for function in sorted(self.module.functions, key=lambda function: not function.entry):
            for instruction in function.instructions():
                values = (instruction, *instruction.operands)
                needs = any(value.type.scalar is type for value in values)
                if needs and instruction.location and instruction.opcode != op.Branch:
                    return instruction.location
        return None

    def declare_value(self, value: ir.Value) -> int:
        if isinstance(value, ir.Function):
            return self.out.new_id()
        if not isinstance(value, ir.Global):
            return super().declare_value(value)
        space = value.type.space
        if space in (StorageClass.StorageBuffer, StorageClass.Uniform):
            result = self._declare_buffer(value)
        else:
            initializer = [self.ids[value.initializer]] if value.initializer else []
            result = self.out.add_global(op.Variable, self.types[value.type], space, *initializer)
        self.out.add_name(result, value.name)
        return result

    def _declare_buffer(self, buffer: ir.Global) -> int:
        """A descriptor's variable. It stores a struct whose one member is an array."""
        space, stored = buffer.type.space, buffer.stored.member(0)
        element = stored.member(0)
        stride = ((None, Decoration.ArrayStride, element.size),)
        length = [self.number(stored.size // element.size)] if stored.size else []
        opcode = op.TypeArray if length else op.TypeRuntimeArray
        array = self.out.unique_type(opcode, self.types[element], *length, decorations=stride)
        pointer = self.pointer_type(space, self.block_type([array], [0]))
        result = self.out.add_global(op.Variable, pointer, space)
        for decoration in _BUFFER_DECORATIONS:
            if decoration in buffer.decorations:
                self.out.add_decoration(result, decoration, *buffer.decorations[decoration])
        return result

    def block_type(
        self, members: Sequence[int], offsets: Sequence[int], *qualifiers: int, name: str = ""
    ) -> int:
        """A struct with an explicit layout. Each qualifier decorates every member."""
        decorations: list[TypeDecoration] = [(None, Decoration.Block)]
        for index, offset in enumerate(offsets):
            decorations.append((index, Decoration.Offset, offset))
            decorations += [(index, qualifier) for qualifier in qualifiers]
        return self.out.unique_type(
            op.TypeStruct, *members, decorations=tuple(decorations), name=name
        )

    def write_merge(self, block: ir.Block) -> None:
        if block.merge is None:
            return
        merge = self.labels[block.merge]
        if block.continuing:
            control = loop_control(block.instructions[-1])
            self.out.statement(op.LoopMerge, merge, self.labels[block.continuing], *control)
        else:
            self.out.statement(op.SelectionMerge, merge, SelectionControl.None_)
