"""Itanium C++ names for built-in functions, and LLVM's names for SPIR-V's opaque types."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import opcode_name
from spirula.spirv.tables.enums import AccessQualifier

if TYPE_CHECKING:
    from spirula.backends.llvm.writer import Writer

# OpenCL C's name for each scalar, and its signed and unsigned codes.
_SCALARS: dict[ir.Type, tuple[str, str, str]] = {
    ir.void: ("void", "v", "v"), ir.boolean: ("bool", "b", "b"),
    ir.i8: ("char", "c", "h"), ir.i16: ("short", "s", "t"),
    ir.i32: ("int", "i", "j"), ir.i64: ("long", "l", "m"),
    ir.f16: ("half", "Dh", "Dh"), ir.f32: ("float", "f", "f"), ir.f64: ("double", "d", "d"),
}  # fmt: skip
# OpenCL C's handles are pointers: into global memory, unless listed here.
_HANDLE_SPACES = {"Sampler": 2, "Event": 0, "DeviceEvent": 0, "Queue": 0, "ReserveId": 0}
_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class Argument(NamedTuple):
    """What a name says about an argument beyond its IR type."""

    type: ir.Type
    unsigned: bool = False
    pointee: ir.Type = ir.i8


class Handle(NamedTuple):
    """An opaque type as LLVM has it: `target("spirv.<name>", <types>, <numbers>)`."""

    name: str
    types: tuple[ir.Type, ...]
    numbers: tuple[int, ...]
    unsigned: bool = False


def handle(type: ir.Type) -> Handle:
    if isinstance(type, ir.Image):
        fields = type.dim, type.depth, type.arrayed, type.multisampled, type.sampled, type.format
        access = AccessQualifier.ReadOnly if type.access is None else type.access
        name = "SignedImage" if type.signed else "Image"
        return Handle(name, (type.texel,), (*fields, access), not type.signed)
    assert isinstance(type, ir.Opaque)
    name = opcode_name(type.opcode).removeprefix("Type").replace(" ", "")
    if type.opcode in (op.TypeSampledImage, op.TypeVmeImageINTEL):
        return handle(type.parameters[0])._replace(name=name)
    types = tuple(part for part in type.parameters if isinstance(part, ir.Type))
    return Handle(name, types, tuple(part for part in type.parameters if isinstance(part, int)))


def type_name(writer: Writer, type: ir.Type, unsigned: bool = False) -> str:
    """`float`, `uint4`, or some identifier for any other type."""
    if type in _SCALARS:
        return "u" * (unsigned and isinstance(type, ir.Int)) + _SCALARS[type][0]
    if isinstance(type, ir.Vector):
        return f"{type_name(writer, type.element, unsigned)}{type.count}"
    return re.sub(r"\W+", "_", writer.type(type), flags=re.ASCII).strip("_")


def _source_name(name: str) -> str:
    return f"{len(name)}{name}"


def _layers(writer: Writer, argument: Argument) -> list[str]:
    """The codes of a type from the outside in: `P`, `U3AS1`, `Dv4_`, `f`."""
    type = argument.type
    if type in _SCALARS:
        return [_SCALARS[type][1 + argument.unsigned]]
    if isinstance(type, ir.Vector | ir.Array):
        prefix = f"{'Dv' if isinstance(type, ir.Vector) else 'A'}{type.member_count}_"
        return [prefix, *_layers(writer, argument._replace(type=type.element))]
    if isinstance(type, ir.Pointer):
        space = writer.abi.spaces.get(type.space, 0)
        inner = _layers(writer, Argument(type.pointee or argument.pointee, argument.unsigned))
    elif isinstance(type, ir.Image | ir.Opaque) and not is_bodiless(type):
        name, types, numbers, unsigned = handle(type)
        fields = [*(type_name(writer, part, unsigned) for part in types), *map(str, numbers)]
        name = name.removeprefix("Signed")
        space = _HANDLE_SPACES.get(name, 1)
        inner = [_source_name("__".join(filter(None, (f"__spirv_{name}", "_".join(fields)))))]
    else:
        return [_source_name(f"struct_{type_name(writer, type).removeprefix('struct_')}")]
    return ["P", *(["U" + _source_name(f"AS{space}")] if space else []), *inner]


def is_bodiless(type: ir.Type) -> bool:
    return isinstance(type, ir.Opaque) and type.opcode == op.TypeOpaque


def _substitution(index: int) -> str:
    """`S_`, then `S0_` and on in base 36."""
    digits, number = "", index - 1
    while number >= 0:
        digits, number = _DIGITS[number % 36] + digits, number // 36 or -1
    return f"S{digits}_"


def mangle(writer: Writer, name: str, arguments: Sequence[Argument]) -> str:
    """A type that is not a scalar is spelt out once, and after that is referred to by number."""
    text, seen = f"_Z{_source_name(name)}", dict[str, int]()
    for argument in arguments:
        layers = _layers(writer, argument)
        wholes = ["".join(layers[depth:]) for depth in range(len(layers))]
        known = next((depth for depth, whole in enumerate(wholes) if whole in seen), len(layers))
        text += "".join(layers[:known]) + "".join(
            _substitution(seen[w]) for w in wholes[known:][:1]
        )
        for whole in reversed(wholes[:known]):
            if not whole.isalpha() or whole[0] == "P":
                seen[whole] = len(seen)
    return text if arguments else text + "v"
