"""LLVM's types, and the IR's that hold their values.

An LLVM type is written with the IR's classes, but may be one that the IR forbids. `legal` gives the
type of its values:

| LLVM | Held as |
|---|---|
| `i1` | a bool |
| `i3`, `i33`, … | the next wider integer, whose other bits are always 0 |
| `i65` and wider | a vector of i64, low word first, whose other bits are always 0 |
| `bfloat` | its bits, in an i16 |
| `<1 x T>` | a `T` |

An aggregate is made of legal types from the start.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Self

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.types import align_up
from spirula.spirv.tables.enums import AccessQualifier, Dim, StorageClass

FUNCTION, GLOBAL, GENERIC = StorageClass.Function, StorageClass.CrossWorkgroup, StorageClass.Generic
SHARED, CONSTANT = StorageClass.Workgroup, StorageClass.UniformConstant

_SPACES = {
    "spir": {0: FUNCTION, 1: GLOBAL, 2: CONSTANT, 3: SHARED, 4: GENERIC, 5: GLOBAL, 6: GLOBAL,
             7: GLOBAL},
    "gpu": {0: GENERIC, 1: GLOBAL, 3: SHARED, 4: GENERIC, 5: FUNCTION},
    "vulkan": {0: FUNCTION, 1: GLOBAL, 2: CONSTANT, 3: SHARED, 4: GENERIC, 7: GLOBAL, 10: FUNCTION,
               11: GLOBAL, 12: GLOBAL, 13: FUNCTION},
}  # fmt: skip

HANDLES = {
    "Sampler": op.TypeSampler, "Event": op.TypeEvent, "DeviceEvent": op.TypeDeviceEvent,
    "Queue": op.TypeQueue, "ReserveId": op.TypeReserveId, "Pipe": op.TypePipe,
    "PipeStorage": op.TypePipeStorage,
}  # fmt: skip
SAMPLER, EVENT = ir.Opaque(op.TypeSampler), ir.Opaque(op.TypeEvent)
_OPENCL_HANDLES = {
    "sampler": "Sampler", "event": "Event", "clkevent": "DeviceEvent", "queue": "Queue",
    "reserveid": "ReserveId",
}  # fmt: skip
ACCESS = {
    "ro": AccessQualifier.ReadOnly, "wo": AccessQualifier.WriteOnly,
    "rw": AccessQualifier.ReadWrite,
}  # fmt: skip
_DIMENSIONS = {"image1d": Dim.Dim1D, "image2d": Dim.Dim2D, "image3d": Dim.Dim3D}


class BFloat(ir.Number):
    __slots__ = ()


class Resource(ir.Type):
    """A Vulkan buffer's handle, which is held as the buffer's address."""

    __slots__ = _fields = ("contents",)
    contents: ir.Type

    def __new__(cls, contents: ir.Type) -> Self:
        return cls._intern(contents)


bfloat = BFloat(16)


def container(width: int) -> ir.Int:
    """The narrowest legal integer with this many bits."""
    return ir.Int(max(8, 1 << (width - 1).bit_length()))


def bit_width(type: ir.Type) -> int:
    """Of one lane."""
    scalar = type.scalar
    return scalar.width if isinstance(scalar, ir.Number | ir.Pointer) else 1


def is_wide(type: ir.Type) -> bool:
    return isinstance(type, ir.Int) and type.width > 64


@cache
def legal(type: ir.Type) -> ir.Type:
    if isinstance(type, ir.Vector):
        if is_wide(type.element):
            raise CompileError(f"vectors of {type.element} are not supported")
        return legal(type.element) if type.count == 1 else type.with_scalar(legal(type.element))
    if isinstance(type, ir.Int | BFloat):
        return ir.Vector(ir.i64, -(-type.width // 64)) if is_wide(type) else container(type.width)
    return ir.global_pointer if isinstance(type, Resource) else type


def in_memory(type: ir.Type) -> ir.Type:
    """The type whose bits memory holds. A vector of narrow lanes is packed."""
    scalar = type.scalar
    if scalar is ir.boolean or (isinstance(scalar, ir.Int) and legal(scalar) is not scalar):
        return ir.Int(bit_width(type) * type.lanes)
    return type


def opencl_handle(name: str, access: str = "ro") -> ir.Type | None:
    """The type that a name such as `image2d_t`, `ocl_image2d_array_wo` or `ocl_event` means."""
    words = name.removeprefix("ocl_").removesuffix("_t").split("_")
    if handle := _OPENCL_HANDLES.get("".join(words)):
        return ir.Opaque(HANDLES[handle])
    if words[0][:7] not in _DIMENSIONS:
        return None
    dim = Dim.Buffer if "buffer" in name else _DIMENSIONS[words[0][:7]]
    depth, arrayed, multisampled = (int(word in name) for word in ("depth", "array", "msaa"))
    qualifier = ACCESS.get(words[-1], ACCESS[access])
    return ir.Image(ir.void, dim, depth, arrayed, multisampled, access=qualifier)


class Platform:
    """What a module's triple and data layout decide: address spaces, and the sizes of types.

    `kind` is "spir", "gpu" (NVPTX and AMDGPU) or "vulkan".
    """

    def __init__(self, triple: str, data_layout: str) -> None:
        architecture = triple.split("-")[0]
        if architecture.startswith(("nvptx", "amdgcn")):
            self.kind = "gpu"
        elif architecture.startswith("spir") or not architecture:
            self.kind = "vulkan" if "vulkan" in triple else "spir"
        else:
            hint = "Compile it for spir64, spir, nvptx64, amdgcn or spirv-unknown-vulkan."
            raise CompileError(f"the module is for {triple}, which is not a GPU", hint=hint)
        narrow = architecture in ("spir", "nvptx") or architecture.startswith("spirv32")
        self.pointer_width = 32 if narrow else 64
        self.size_type = ir.Int(self.pointer_width)
        self._specifications = data_layout.split("-")
        self._layouts: dict[ir.Type, tuple[int, int]] = {}
        # Pointers that take less memory in the module's own layout than they do in the IR.
        self._short: set[ir.Type] = set()

    def pointer(self, space: int) -> ir.Pointer:
        return ir.Pointer(space, None, self.pointer_width)

    def numbered_pointer(self, number: int) -> ir.Pointer:
        if number not in _SPACES[self.kind]:
            raise CompileError(f"address space {number} is not supported")
        pointer = self.pointer(_SPACES[self.kind][number])
        short = any(item.startswith(f"p{number}:32") for item in self._specifications)
        if short and self.pointer_width == 64:
            self._short.add(pointer)
        return pointer

    def layout(self, type: ir.Type) -> tuple[int, int]:
        """The size and alignment in memory, where a handle takes the room of a pointer."""
        if type in self._layouts:
            return self._layouts[type]
        if isinstance(type, ir.Opaque | ir.Image):
            return self.size_type.size, self.size_type.size
        stored = legal(in_memory(type))
        if is_wide(in_memory(type)):
            alignment = 16 if "i128:128" in self._specifications else 8
            return align_up(stored.lanes * 8, alignment), alignment
        return stored.size, stored.alignment

    def size(self, type: ir.Type) -> int:
        return self.layout(type)[0]

    def _member_layout(self, type: ir.Type) -> tuple[int, int]:
        if type in self._short:
            raise CompileError("a struct or array of 32-bit pointers beside 64-bit ones")
        return self.layout(type)

    def array(self, element: ir.Type, length: int) -> ir.Array:
        stride, alignment = self._member_layout(element)
        held = legal(element)
        made = ir.Array(held, length, None if stride == held.size else stride)
        self._layouts[made] = stride * length, alignment
        return made

    def struct(self, members: Sequence[ir.Type], packed: bool, name: str) -> ir.Struct:
        offsets, end, largest = [], 0, 1
        for member in members:
            size, alignment = self._member_layout(member)
            alignment = 1 if packed else alignment
            offsets.append(align_up(end, alignment))
            end, largest = offsets[-1] + size, max(largest, alignment)
        made = ir.Struct([legal(member) for member in members], None, packed, name)
        if offsets != [made.offset(index) for index in range(len(members))]:
            made = ir.Struct(made.members, tuple(offsets), packed, name)
        self._layouts[made] = align_up(end, largest), largest
        return made
