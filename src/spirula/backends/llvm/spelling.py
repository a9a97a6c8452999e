"""How LLVM spells names, numbers and the types in the names of its intrinsics."""

from __future__ import annotations

import re
import struct
from functools import cache

from spirula import ir
from spirula.spirv.tables.enums import LinkageType

_PLAIN_NAME = re.compile(r"[A-Za-z$._][A-Za-z$._0-9]*\Z")
_ESCAPES = [chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in range(256)]


def quoted(text: str | bytes) -> str:
    data = text.encode(errors="surrogateescape") if isinstance(text, str) else text
    return '"' + "".join([_ESCAPES[byte] for byte in data]) + '"'


def identifier(name: str) -> str:
    """A name as it stands after `@` or `%`."""
    return name if _PLAIN_NAME.match(name) else quoted(name)


def number(constant: ir.Constant) -> str:
    type, bits = constant.type, constant.bits
    if type is ir.boolean:
        return "true" if bits else "false"
    if type is ir.f32:
        # LLVM writes a float as the double of the same value, with a NaN's payload moved up.
        if bits >> 23 & 0xFF == 0xFF:
            bits = (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
        else:
            (bits,) = struct.unpack("<Q", struct.pack("<d", constant.value))
        return f"0x{bits:016X}"
    if type is ir.f64:
        return f"0x{bits:016X}"
    return f"0xH{bits:04X}" if type is ir.f16 else str(constant.value)


@cache
def natural(type: ir.Type) -> bool:
    """Whether LLVM lays out the type in memory as the IR does, on every target."""
    if isinstance(type, ir.Struct):
        return type.offsets is None and all(map(_natural_member, type.members))
    if isinstance(type, ir.Array):
        return type.stride in (None, type.element.size) and _natural_member(type.element)
    return type.scalar is not ir.boolean


@cache
def has_layout(type: ir.Type) -> bool:
    """Whether any part of the type has explicit offsets or strides."""
    if isinstance(type, ir.Struct):
        return type.offsets is not None or any(map(has_layout, type.members))
    if isinstance(type, ir.Array):
        return type.stride not in (None, type.element.size) or has_layout(type.element)
    return False


def _natural_member(type: ir.Type) -> bool:
    # Targets differ in the size of pointers, and in the alignment of long vectors.
    return not isinstance(type.scalar, ir.Pointer) and type.alignment <= 16 and natural(type)


def is_internal(symbol: ir.Symbol) -> bool:
    if isinstance(symbol, ir.Function) and (symbol.entry or not symbol.blocks):
        return False
    return symbol.linkage is None


def linkage(symbol: ir.Symbol) -> str:
    """The word for a definition's linkage."""
    if is_internal(symbol):
        return "internal"
    return "linkonce_odr" if symbol.linkage == LinkageType.LinkOnceODR else ""
