"""The IR's types. They are interned, so compare them with `is`.

Integers have no sign: the operation decides. Layout is part of a type's identity; where none is
given it is OpenCL C's, with a bool as one byte. A pointer in memory takes `Pointer.size` bytes.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from spirula.spirv.tables.enums import StorageClass

if TYPE_CHECKING:
    from spirula.ir.values import Value

# A key is a `Decoration` with a tuple of its operands, or a string for a note of our own.
Decorations = dict[int | str, Any]

_interned: dict[tuple[Any, ...], Any] = {}


def align_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


class Type:
    """`size` and `alignment` are in bytes. A type that has no bytes has size 0."""

    __slots__ = ("size", "alignment")
    _fields: ClassVar[tuple[str, ...]] = ()
    size: int
    alignment: int

    @classmethod
    def _intern(cls, *fields: Any) -> Self:
        key = (cls, *fields)
        if key not in _interned:
            made = object.__new__(cls)
            for name, field in zip(cls._fields, fields, strict=True):
                setattr(made, name, field)
            made.size, made.alignment = made._layout()
            _interned.setdefault(key, made)
        found: Self = _interned[key]
        return found

    def _layout(self) -> tuple[int, int]:
        return 0, 1

    @property
    def scalar(self) -> Type:
        """The element of a vector, and any other type itself."""
        return self

    @property
    def lanes(self) -> int:
        return 1

    def with_scalar(self, scalar: Type) -> Type:
        """The same number of lanes, of another scalar type."""
        return scalar

    @property
    def member_count(self) -> int:
        """The number of a composite's parts. It is 0 for any other type, or an unknown length."""
        if isinstance(self, Struct):
            return len(self.members)
        if isinstance(self, Array):
            return self.length if isinstance(self.length, int) else 0
        return self.count if isinstance(self, Vector | Matrix) else 0

    def member(self, index: int) -> Type:
        """The type of a composite's part."""
        raise TypeError(f"{self} has no members")

    def offset(self, index: int) -> int:
        """The byte offset of a composite's part."""
        return index * self.member(index).size

    def __repr__(self) -> str:
        fields = ", ".join(repr(getattr(self, name)) for name in self._fields)
        return type(self).__name__.lower() + (f"({fields})" if fields else "")


class Void(Type):
    __slots__ = ()

    def __new__(cls) -> Self:
        return cls._intern()


class Bool(Type):
    __slots__ = ()

    def __new__(cls) -> Self:
        return cls._intern()

    def _layout(self) -> tuple[int, int]:
        return 1, 1


class Number(Type):
    __slots__ = _fields = ("width",)
    width: int

    def __new__(cls, width: int) -> Self:
        return cls._intern(width)

    def _layout(self) -> tuple[int, int]:
        return self.width // 8, max(1, self.width // 8)

    def __repr__(self) -> str:
        return f"{type(self).__name__[0].lower()}{self.width}"


class Int(Number):
    """8, 16, 32 or 64 bits. Front ends widen any other width."""

    __slots__ = ()


class Float(Number):
    """IEEE 754 binary16, binary32 or binary64."""

    __slots__ = ()


class Vector(Type):
    """Two or more bools, numbers or pointers. Targets split the lengths that they lack."""

    __slots__ = _fields = ("element", "count")
    element: Type
    count: int

    def __new__(cls, element: Type, count: int) -> Self:
        return cls._intern(element, count)

    def _layout(self) -> tuple[int, int]:
        size = self.element.size << (self.count - 1).bit_length()
        return size, size

    @property
    def scalar(self) -> Type:
        return self.element

    @property
    def lanes(self) -> int:
        return self.count

    def with_scalar(self, scalar: Type) -> Type:
        return Vector(scalar, self.count)

    def member(self, index: int) -> Type:
        return self.element

    def __repr__(self) -> str:
        return f"{self.element}x{self.count}"


class Matrix(Type):
    """`count` columns. An explicit stride or row order is a decoration of the struct member."""

    __slots__ = _fields = ("column", "count")
    column: Vector
    count: int

    def __new__(cls, column: Vector, count: int) -> Self:
        return cls._intern(column, count)

    def _layout(self) -> tuple[int, int]:
        return self.column.size * self.count, self.column.alignment

    def member(self, index: int) -> Type:
        return self.column


class Array(Type):
    """`length` is a number, a specialisation constant, or None for a runtime array.

    `stride` is None unless the layout is explicit.
    """

    __slots__ = _fields = ("element", "length", "stride")
    element: Type
    length: int | Value | None
    stride: int | None

    def __new__(cls, element: Type, length: int | Value | None, stride: int | None = None) -> Self:
        return cls._intern(element, length, stride)

    def _layout(self) -> tuple[int, int]:
        length = self.length if isinstance(self.length, int) else 0
        return self.offset(length), self.element.alignment

    def member(self, index: int) -> Type:
        return self.element

    def offset(self, index: int) -> int:
        return index * (self.stride or self.element.size)


class Struct(Type):
    """`offsets` is None unless the layout is explicit.

    `decorations` holds `(member index or None for the struct, key, value)` triples.
    """

    _fields = ("members", "offsets", "packed", "name", "decorations")
    __slots__ = (*_fields, "_offsets")
    members: tuple[Type, ...]
    offsets: tuple[int, ...] | None
    packed: bool
    name: str
    decorations: tuple[tuple[int | None, int | str, Any], ...]

    def __new__(
        cls,
        members: Sequence[Type],
        offsets: tuple[int, ...] | None = None,
        packed: bool = False,
        name: str = "",
        decorations: tuple[tuple[int | None, int | str, Any], ...] = (),
    ) -> Self:
        return cls._intern(tuple(members), offsets, packed, name, decorations)

    def _layout(self) -> tuple[int, int]:
        self._offsets: list[int] = []
        end, alignment = 0, 1
        for index, member in enumerate(self.members):
            step = 1 if self.packed else member.alignment
            start = self.offsets[index] if self.offsets else align_up(end, step)
            self._offsets.append(start)
            end, alignment = max(end, start + member.size), max(alignment, step)
        return align_up(end, alignment), alignment

    def member(self, index: int) -> Type:
        return self.members[index]

    def offset(self, index: int) -> int:
        return self._offsets[index]

    def __repr__(self) -> str:
        return f"{self.name}{{{', '.join(map(repr, self.members))}}}"


class Pointer(Type):
    """A pointer into an address space, which is a `StorageClass`.

    A pointer to bytes has no `pointee` and moves by `PtrAdd`. Only storage that has no bytes yet
    (stage inputs and outputs, descriptors, lowered Vulkan variables) has one, and `AccessChain`.
    Global memory is always `CrossWorkgroup`. `width` is 32 in a module with 32-bit addresses.
    """

    __slots__ = _fields = ("space", "pointee", "width")
    space: int
    pointee: Type | None
    width: int

    def __new__(cls, space: int, pointee: Type | None = None, width: int = 64) -> Self:
        return cls._intern(space, pointee, width)

    def _layout(self) -> tuple[int, int]:
        return self.width // 8, self.width // 8

    def __repr__(self) -> str:
        space = next((k for k, v in vars(StorageClass).items() if v == self.space), self.space)
        return f"ptr<{space}, {self.pointee}>" if self.pointee else f"ptr<{space}>"


class Image(Type):
    """The operands of `OpTypeImage`. `signed` tells integer texels apart."""

    __slots__ = _fields = (
        "texel", "dim", "depth", "arrayed", "multisampled", "sampled", "format", "access", "signed"
    )  # fmt: skip
    texel: Type
    dim: int
    depth: int
    arrayed: int
    multisampled: int
    sampled: int
    format: int
    access: int | None
    signed: bool

    def __new__(
        cls,
        texel: Type,
        dim: int,
        depth: int = 0,
        arrayed: int = 0,
        multisampled: int = 0,
        sampled: int = 0,
        format: int = 0,
        access: int | None = None,
        signed: bool = False,
    ) -> Self:
        return cls._intern(
            texel, dim, depth, arrayed, multisampled, sampled, format, access, signed
        )


class Opaque(Type):
    """Any other `OpType*`, such as a sampler, sampled image, event or pipe, with its operands."""

    __slots__ = _fields = ("opcode", "parameters")
    opcode: int
    parameters: tuple[Any, ...]

    def __new__(cls, opcode: int, *parameters: Any) -> Self:
        return cls._intern(opcode, parameters)


void, boolean = Void(), Bool()
i8, i16, i32, i64 = Int(8), Int(16), Int(32), Int(64)
f16, f32, f64 = Float(16), Float(32), Float(64)
global_pointer = Pointer(StorageClass.CrossWorkgroup)
shared_pointer = Pointer(StorageClass.Workgroup)
local_pointer = Pointer(StorageClass.Function)
