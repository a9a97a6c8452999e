"""Amber's data types and buffers, and how it compares values."""

import re
from typing import NamedTuple

import numpy as np

_SCALARS = {"float": "float32", "double": "float64", "int": "int32", "uint": "uint32"}
_PREFIXES = {"": "float", "d": "double", "i": "int", "u": "uint"}
_KINDS = {"SFLOAT": "float", "SINT": "int", "SNORM": "int", "UINT": "uint", "UNORM": "uint"}
# Amber's own default, in percent.
EPSILON = "0.000001%"


class Mismatch(Exception):
    """A buffer does not hold what the script expects."""


class Type(NamedTuple):
    """Columns of `rows` scalars, each column taking the room of `padded`."""

    dtype: np.dtype
    rows: int = 1
    columns: int = 1
    padded: int = 1

    def positions(self, count):
        """Where the first `count` scalars lie, in scalars."""
        index = np.arange(count)
        return index // self.rows * self.padded + index % self.rows

    def nbytes(self, count):
        return -(-count // self.rows) * self.padded * self.dtype.itemsize


def parse_type(text, std140=False):
    """`vec3<float>`, `mat3x2<double>`, `R8G8B8A8_UNORM`, or VkScript's `ivec2` and `mat3`."""
    if match := re.fullmatch(r"((?:[RGBA](\d+))+)_(\w+)", text):
        channels = len(re.findall("[RGBA]", match[1]))
        return Type(np.dtype(_KINDS[match[3]] + match[2]), channels, 1, channels)
    match = re.fullmatch(r"([diu]?)(vec|mat)(\d)(?:x(\d))?(?:<(\w+)>)?", text)
    scalar = (match[5] or _PREFIXES[match[1]]) if match else text.removesuffix("_t")
    dtype = np.dtype(_SCALARS.get(scalar, scalar))
    if not match:
        return Type(dtype)
    rows, columns = int(match[4] or match[3]), int(match[3]) if match[2] == "mat" else 1
    padded = 4 if rows == 3 else rows
    if std140 and columns > 1:
        padded = max(padded, 16 // dtype.itemsize)
    return Type(dtype, rows, columns, padded)


def number(text):
    return int(text, 0) if re.fullmatch(r"-?(0x[0-9a-fA-F]+|0|[1-9]\d*)", text) else float(text)


def convert(numbers, dtype):
    """Integers wrap, as in C."""
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return np.array(numbers, np.float64).astype(dtype)
    return np.array([int(value) % (1 << 64) for value in numbers], np.uint64).astype(dtype)


class Buffer:
    """Bytes with a type. An image has a `shape` too, without its channels."""

    def __init__(self, type, shape=()):
        self.type = type
        self.shape = shape
        self.data = np.zeros(0, np.uint8)

    def grow(self, nbytes):
        self.data = np.pad(self.data, (0, max(0, nbytes - self.data.size)))

    def scalars(self, type, offset):
        size = type.dtype.itemsize
        return self.data[offset : offset + (self.data.size - offset) // size * size].view(
            type.dtype
        )

    def write(self, numbers, type=None, offset=0):
        type = type or self.type
        self.grow(offset + type.nbytes(len(numbers)))
        self.scalars(type, offset)[type.positions(len(numbers))] = convert(numbers, type.dtype)

    def texels(self):
        return self.scalars(self.type, 0).reshape(*self.shape or (-1,), self.type.padded)

    def expect(self, numbers, type=None, offset=0, tolerances=(EPSILON,), compare=None):
        type = type or self.type
        found = self.scalars(type, offset)[type.positions(len(numbers))]
        wanted = convert(numbers, type.dtype)
        good = compare(found, wanted) if compare else _close(found, wanted, tolerances)
        if not good.all():
            at = int(np.argmin(good))
            raise Mismatch(f"value {at} from byte {offset} is {found[at]}, not {wanted[at]}")


def _close(found, wanted, tolerances):
    good = (found == wanted) | ((found != found) & (wanted != wanted))
    if found.dtype.kind != "f" and tolerances == (EPSILON,):
        return good
    found, wanted = found.astype(np.float64), wanted.astype(np.float64)
    for lane, text in enumerate(tolerances):
        part = slice(lane, None, len(tolerances))
        limit = float(text.removesuffix("%"))
        with np.errstate(invalid="ignore"):
            limit = limit / 100 * abs(wanted[part]) if text.endswith("%") else limit
            good[part] |= abs(found[part] - wanted[part]) <= limit
    return good
