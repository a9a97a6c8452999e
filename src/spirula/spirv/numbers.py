"""Literal numbers: their types, and their text as `spirv-as` reads it."""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from spirula.spirv.grammar import Kind
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import FPEncoding

MAX_WIDTH = 4096


class _Format(NamedTuple):
    exponent: int
    fraction: int

    @property
    def bias(self) -> int:
        return (1 << self.exponent - 1) - 1


_FORMATS = {
    "float16": _Format(5, 10),
    "float32": _Format(8, 23),
    "float64": _Format(11, 52),
    "bfloat16": _Format(8, 7),
    "float8e4m3": _Format(4, 3),
    "float8e5m2": _Format(5, 2),
}
_ENCODINGS = {
    (16, FPEncoding.BFloat16KHR): "bfloat16",
    (8, FPEncoding.Float8E4M3EXT): "float8e4m3",
    (8, FPEncoding.Float8E5M2EXT): "float8e5m2",
}
_INTEGER = re.compile(r"([-+]?)(?:0[xX]([0-9a-fA-F]{1,1024})|0([0-7]{1,1400})|([1-9]\d{0,1300}|0))")
_DECIMAL = re.compile(r"[-+]?(?:\d{1,1100}\.?\d{0,1100}|\.\d{1,1100})(?:[eE][-+]?\d{1,4})?")
_HEX_FLOAT = re.compile(
    r"[-+]?0[xX]([0-9a-fA-F]{0,300})(?:\.([0-9a-fA-F]{0,300}))?[pP]([-+]?\d{1,5})"
)


@cache
def _kind(style: str, width: int) -> Kind:
    return Kind(f"{style}{width}" if style in ("i", "u") else style, style, width)


def number_kind(opcode: int, operands: Sequence[int]) -> Kind | None:
    """How constants of an `OpTypeInt` or `OpTypeFloat` are written, if the width is a sane one."""
    width = operands[0]
    if not 0 < width <= MAX_WIDTH:
        return None
    if opcode == op.TypeInt:
        return _kind("i" if operands[1] else "u", width)
    style = _ENCODINGS.get((width, operands[1])) if len(operands) > 1 else f"float{width}"
    return _kind(style if style in _FORMATS else "u", width)


def signed(bits: int, width: int) -> int:
    bits &= (1 << width) - 1
    return bits - (bits >> width - 1 << width)


def parse_number(text: str, kind: Kind) -> int:
    """The bits of a literal, or a negative integer. Raises `ValueError` with the reason."""
    if kind.style in _FORMATS:
        return _parse_float(text, kind)
    match = _INTEGER.fullmatch(text)
    if not match:
        raise ValueError(f"expected an integer, found {text!r}")
    sign, hexadecimal, octal, decimal = match.groups()
    value = int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal)
    if sign == "-":
        value = -value
    elif hexadecimal and kind.style == "i" and not value >> kind.width:
        value = signed(value, kind.width)
    if value != (signed(value, kind.width) if kind.style == "i" else value % (1 << kind.width)):
        adjective = "a signed" if kind.style == "i" else "an unsigned"
        raise ValueError(f"{text} does not fit in {adjective} {kind.width}-bit integer")
    return value


def _pack(value: Fraction, format: _Format, nearest: bool) -> tuple[int, Fraction]:
    """The bits of a magnitude, as if exponents had no upper end, and the value that they hold."""
    if not value:
        return 0, value
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    exponent = max(exponent - (value < Fraction(2) ** exponent), 1 - format.bias)
    unit = Fraction(2) ** (exponent - format.fraction)
    steps = round(value / unit) if nearest else value // unit
    return (exponent + format.bias - 1 << format.fraction) + steps, steps * unit


def _parse_float(text: str, kind: Kind) -> int:
    format = _FORMATS[kind.style]
    sign = text.startswith("-") << kind.width - 1
    infinity = (1 << format.exponent) - 1 << format.fraction
    if match := _HEX_FLOAT.fullmatch(text):
        whole, fraction, exponent = match.groups("")
        value = int("0" + whole + fraction, 16) * Fraction(2) ** (int(exponent) - 4 * len(fraction))
        # The exponent just past the largest spells infinities and NaNs.
        bits = _pack(value, format, nearest=False)[0]
        return sign | (infinity if bits >> kind.width - 1 else bits)
    if not _DECIMAL.fullmatch(text):
        raise ValueError(f"expected a number, found {text!r}")
    value = abs(Fraction(text))
    if kind.width < 32:
        # spirv-as reads a float32, then cuts it short.
        value = _pack(value, _FORMATS["float32"], nearest=True)[1]
    bits = _pack(value, format, nearest=kind.width >= 32)[0]
    # E4M3 spends only its last bit pattern on NaN, and has no infinity.
    if bits >= (infinity | 7 if kind.style == "float8e4m3" else infinity):
        raise ValueError(f"{text} does not fit in a {kind.style}")
    return sign | bits


def float_value(bits: int, width: int) -> float:
    data = (bits % (1 << width)).to_bytes(width // 8, "little")
    value: float = struct.unpack({16: "<e", 32: "<f", 64: "<d"}[width], data)[0]
    return value


def format_number(bits: int, kind: Kind) -> str:
    """Text that `parse_number` reads back as the same bits."""
    if kind.style not in _FORMATS:
        return str(signed(bits, kind.width) if kind.style == "i" else bits % (1 << kind.width))
    format = _FORMATS[kind.style]
    sign = "-" * (bits >> kind.width - 1 & 1)
    exponent, fraction = divmod(bits % (1 << kind.width - 1), 1 << format.fraction)
    if kind.width >= 32 and (0 < exponent <= 2 * format.bias or exponent == fraction == 0):
        return f"{float_value(bits, kind.width):.{9 if kind.width == 32 else 17}g}"
    if exponent == fraction == 0:
        return f"{sign}0x0p+0"
    if exponent == 0:
        shift = format.fraction + 1 - fraction.bit_length()
        exponent, fraction = 1 - shift, (fraction << shift) % (1 << format.fraction)
    digits = -(-format.fraction // 4)
    tail = f".{fraction << 4 * digits - format.fraction:0{digits}x}".rstrip("0").rstrip(".")
    return f"{sign}0x1{tail}p{exponent - format.bias:+}"
