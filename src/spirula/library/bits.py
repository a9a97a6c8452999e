"""Counting, finding and moving bits. Integers are unsigned unless a function says otherwise."""

from __future__ import annotations

import numpy as np

from spirula import language
from spirula.library import Integer


def popcount(x: Integer) -> Integer:
    ones = np.iinfo(x.dtype).max
    x -= x >> 1 & ones // 3
    x = (x & ones // 5) + (x >> 2 & ones // 5)
    return (x + (x >> 4) & ones // 17) * (ones // 255) >> 8 * x.itemsize - 8


def count(x: Integer) -> Integer:
    """`popcount`, for a result that may have another width."""
    return language.popcount(x)


def clz(x: Integer) -> Integer:
    for distance in (1, 2, 4, 8, 16, 32):
        if distance < 8 * x.itemsize:
            x |= x >> distance
    return language.popcount(~x)


def ctz(x: Integer) -> Integer:
    return language.popcount(~x & x - 1)


def lowest(x: Integer) -> Integer:
    """The place of the lowest one bit, or -1."""
    return ~x if x == 0 else language.intrinsic("cl.ctz", x.dtype, x)


def highest(x: Integer) -> Integer:
    """The place of the highest bit that differs from the sign, or -1."""
    top = 8 * x.itemsize - 1
    return top - language.clz(x if x.dtype.kind == "u" else x ^ x >> top)


def rotate(x: Integer, distance: Integer) -> Integer:
    top = 8 * x.itemsize - 1
    return x << (distance & top) | x >> (-distance & top)


def reverse(x: Integer) -> Integer:
    for distance in (1, 2, 4, 8, 16, 32):
        if distance < 8 * x.itemsize:
            mask = np.iinfo(x.dtype).max // ((1 << distance) + 1)
            x = (x & mask) << distance | x >> distance & mask
    return x


def insert_field(base: Integer, field: Integer, offset: Integer, length: Integer) -> Integer:
    kind = base.dtype.type
    mask = ~(~kind(0) << kind(length)) << kind(offset)
    return base & ~mask | field << kind(offset) & mask


def extract_field(base: Integer, offset: Integer, length: Integer) -> Integer:
    """A signed `base` gives a sign-extended field."""
    kind, top = base.dtype.type, 8 * base.itemsize - 1
    field = base << (-kind(offset) - kind(length) & top) >> (-kind(length) & top)
    return field if length != 0 else 0
