"""Counter-based random numbers, with the same bits on every device and in plain Python.

A number is a pure function of a 64-bit `seed`, a 64-bit `index` (usually the work-item's) and a
64-bit `draw`, which tells apart the numbers that one work-item takes. The generator is
Philox4x32-10 (Salmon and others, 2011), whose key is the seed and whose counter is the other two.

Devices round divisions and square roots differently, so only sums and products are used here.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from spirula.language import mul_hi
from spirula.library import Integer, Real
from spirula.library.coefficients import COS, LOG, LOG1P, SIN
from spirula.library.formats import FORMATS, Format, polynomial
from spirula.library.logarithm import split_normal

__all__ = ["bits", "integers", "normal", "philox", "uniform"]

Words = tuple[Integer, Integer, Integer, Integer]

_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
_ROUNDS = tuple(range(10))
# By width: a first guess at 1 / sqrt(x) is this less half of x's bits, and these steps refine it.
_ROOT_GUESS = {32: 0x5F3759DF, 64: 0x5FE6EB50C7B537A9}
_NEWTON_STEPS = {32: (0, 1, 2), 64: (0, 1, 2, 3)}


def _halves(value: Integer) -> tuple[Integer, Integer]:
    """The low and the high 32 bits."""
    whole = np.uint64(np.int64(value))
    return np.uint32(whole), np.uint32(whole >> 32)


def _joined(low: Integer, high: Integer) -> Integer:
    return np.uint64(high) << 32 | np.uint64(low)


def philox(counter: Words, key: tuple[Integer, Integer]) -> Words:
    """Philox4x32-10: four uint32 from a counter of four and a key of two."""
    a, b, c, d = (
        np.uint32(counter[0]), np.uint32(counter[1]), np.uint32(counter[2]), np.uint32(counter[3])
    )  # fmt: skip
    for number in _ROUNDS:
        # 64-bit arithmetic, because NumPy warns of each 32-bit overflow on the `python` device.
        first, second = np.uint64(a) * _MULTIPLIERS[0], np.uint64(c) * _MULTIPLIERS[1]
        a = np.uint32(second >> 32) ^ b ^ np.uint32(np.uint64(key[0]) + number * _KEY_STEPS[0])
        c = np.uint32(first >> 32) ^ d ^ np.uint32(np.uint64(key[1]) + number * _KEY_STEPS[1])
        b, d = np.uint32(second), np.uint32(first)
    return a, b, c, d


def bits(seed: Integer, index: Integer, draw: Integer = 0) -> Words:
    """Four independent uint32."""
    index_low, index_high = _halves(index)
    draw_low, draw_high = _halves(draw)
    return philox((index_low, index_high, draw_low, draw_high), _halves(seed))


def integers(seed: Integer, index: Integer, bound: Integer, draw: Integer = 0) -> Integer:
    """An int64 in [0, bound). No value's chance is off by more than 2**-64."""
    words = bits(seed, index, draw)
    return np.int64(mul_hi(_joined(words[0], words[1]), np.uint64(bound)))


def _fraction(low: Integer, high: Integer, fmt: Format) -> Real:
    """One of the equally spaced floats in [0, 1)."""
    if fmt.width == 32:
        return np.float32(np.int32(low >> 8)) * 2.0**-24
    return np.float64(np.int64(_joined(low, high) >> 11)) * 2.0**-53


def uniform(seed: Integer, index: Integer, draw: Integer = 0, dtype: Any = np.float32) -> Real:
    """A float32 or float64 in [0, 1)."""
    words = bits(seed, index, draw)
    return _fraction(words[0], words[1], _format(dtype))


def _format(dtype: Any) -> Format:
    if np.dtype(dtype) != np.float32 and np.dtype(dtype) != np.float64:
        raise TypeError("dtype must be np.float32 or np.float64")
    return FORMATS[np.dtype(dtype).itemsize]


def _inverse_root(x: Real, fmt: Format) -> Real:
    root = (_ROOT_GUESS[fmt.width] - (x.view(fmt.uint) >> 1)).view(fmt.real)
    for _ in _NEWTON_STEPS[fmt.width]:
        root = root * (1.5 - 0.5 * x * root * root)
    return root


def _log(x: Real, fmt: Format) -> Real:
    exponent, f = split_normal(x, fmt.rounder + fmt.bias, fmt)
    if fmt.width == 32:
        return exponent * 0.6931471805599453 + (f * f * polynomial(f, LOG1P[32]) + f)
    s = f * _inverse_root((f + 2.0) * (f + 2.0), fmt)
    return exponent * 0.6931471805599453 + (s * (s * s * polynomial(s * s, LOG[64]) - f) + f)


def normal(seed: Integer, index: Integer, draw: Integer = 0, dtype: Any = np.float32) -> Real:
    """A float32 or float64 with mean 0 and variance 1, by Box and Muller's transform."""
    fmt, words = _format(dtype), bits(seed, index, draw)
    square = -2.0 * _log(1.0 - _fraction(words[0], words[1], fmt), fmt)
    # An angle in the first eighth of a turn. Two bits that it leaves unused stand for the rest.
    angle = _fraction(words[2], words[3], fmt) * (np.pi / 4)
    sine = angle * (angle * angle) * polynomial(angle * angle, SIN[fmt.width]) + angle
    cosine = angle * angle * polynomial(angle * angle, COS[fmt.width]) + 1.0
    size = square * _inverse_root(abs(square), fmt) * (sine if words[2] & 1 else cosine)
    return -size if words[2] & 2 else size
