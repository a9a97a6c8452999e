"""Integer arithmetic of OpenCL and SPIR-V. Each function serves every width, signed or not."""

from __future__ import annotations

from typing import Any

import numpy as np

from spirula import language
from spirula.library import Integer

UNSIGNED: dict[int, Any] = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}
_DOUBLED: dict[str, dict[int, Any]] = {
    "i": {1: np.int16, 2: np.int32, 4: np.int64},
    "u": {1: np.uint16, 2: np.uint32, 4: np.uint64},
}


def identity(x: Integer) -> Integer:
    return x


def absolute(x: Integer) -> Integer:
    return x if x.dtype.kind == "u" else max(x, -x)


def sign(x: Integer) -> Integer:
    return min(x, 1) if x.dtype.kind == "u" else clamp(x, -1, 1)


def abs_diff(x: Integer, y: Integer) -> Integer:
    return max(x, y) - min(x, y)


def clamp(x: Integer, low: Integer, high: Integer) -> Integer:
    return min(max(x, low), high)


def _limit_towards(x: Integer) -> Integer:
    """The type's least value for a negative x, and otherwise its greatest."""
    return x >> 8 * x.itemsize - 1 ^ np.iinfo(x.dtype).max


def add_sat(x: Integer, y: Integer) -> Integer:
    if x.dtype.kind == "u":
        return x + min(y, ~x)
    total = x + y
    return _limit_towards(x) if (total ^ x) & (total ^ y) < 0 else total


def sub_sat(x: Integer, y: Integer) -> Integer:
    if x.dtype.kind == "u":
        return x - min(x, y)
    difference = x - y
    return _limit_towards(x) if (x ^ y) & (x ^ difference) < 0 else difference


def hadd(x: Integer, y: Integer) -> Integer:
    return (x & y) + ((x ^ y) >> 1)


def rhadd(x: Integer, y: Integer) -> Integer:
    return (x | y) - ((x ^ y) >> 1)


def mul_hi(x: Integer, y: Integer) -> Integer:
    if x.itemsize < 8:
        wide = _DOUBLED[x.dtype.kind][x.itemsize]
        return x.dtype.type(wide(x) * wide(y) >> 8 * x.itemsize)
    x_low, y_low, x_high, y_high = x & 0xFFFFFFFF, y & 0xFFFFFFFF, x >> 32, y >> 32
    middle = x_high * y_low + (x_low * y_low >> 32 & 0xFFFFFFFF)
    return x_high * y_high + (middle >> 32) + (x_low * y_high + (middle & 0xFFFFFFFF) >> 32)


def mad_hi(x: Integer, y: Integer, z: Integer) -> Integer:
    return language.mul_hi(x, y) + z


def mad_sat(x: Integer, y: Integer, z: Integer) -> Integer:
    low = x * y + z
    unsigned = UNSIGNED[x.itemsize]
    high = language.mul_hi(x, y) + x.dtype.type(unsigned(low) < unsigned(z))
    if x.dtype.kind == "u":
        return low if high == 0 else np.iinfo(x.dtype).max
    top = 8 * x.itemsize - 1
    high += z >> top
    return low if high == low >> top else _limit_towards(high)


def mad24(x: Integer, y: Integer, z: Integer) -> Integer:
    return x * y + z


def upsample(high: Integer, low: Integer) -> Integer:
    unsigned, wide = UNSIGNED[low.itemsize], _DOUBLED["u"][low.itemsize]
    return wide(high) << 8 * low.itemsize | wide(unsigned(low))


def add_with_carry(x: Integer, y: Integer) -> tuple[Integer, Integer]:
    return x + y, x.dtype.type(x + y < x)


def subtract_with_borrow(x: Integer, y: Integer) -> tuple[Integer, Integer]:
    return x - y, x.dtype.type(x < y)


def multiply_extended(x: Integer, y: Integer) -> tuple[Integer, Integer]:
    return x * y, language.mul_hi(x, y)


def fmod(x: Integer, y: Integer) -> Integer:
    """The remainder with the dividend's sign."""
    if y == 0:
        raise ZeroDivisionError("integer modulo by zero")
    return language.intrinsic("UMod" if x.dtype.kind == "u" else "SRem", x.dtype, x, y)


def reciprocal(x: Integer) -> Integer:
    if x == 0:
        raise ZeroDivisionError("integer division by zero")
    return x if absolute(x) == 1 else 0


def bitwise_count(x: Integer) -> Integer:
    return np.uint8(language.popcount(absolute(x)))
