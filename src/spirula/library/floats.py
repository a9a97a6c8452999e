"""Taking floats apart, putting them together and classifying them. Every result is exact."""

from __future__ import annotations

import numpy as np

from spirula.library import Integer, Real
from spirula.library.formats import FORMATS, Format

_INT_MAX, _INT_MIN = 2**31 - 1, -(2**31)


def copysign(x: Real, y: Real, fmt: Format) -> Real:
    sign = 1 << fmt.width - 1
    return (x.view(fmt.uint) & sign - 1 | y.view(fmt.uint) & sign).view(fmt.real)


def is_nan(x: Real) -> Real:
    return x != x


def is_infinite(x: Real) -> Real:
    return abs(x) == np.inf


def is_finite(x: Real) -> Real:
    return abs(x) < np.inf


def is_normal(x: Real, fmt: Format) -> Real:
    return (abs(x) >= fmt.tiny) & (abs(x) < np.inf)


def sign_bit(x: Real, fmt: Format) -> Real:
    return x.view(fmt.int) < 0


def ordered(x: Real, y: Real) -> Real:
    return (x == x) & (y == y)


def unordered(x: Real, y: Real) -> Real:
    return (x != x) | (y != y)


def frexp(x: Real) -> tuple[Real, Integer]:
    fmt = FORMATS[x.itemsize]
    subnormal = abs(x) < fmt.tiny
    bits = (x * 2.0**fmt.mantissa if subnormal else x).view(fmt.int)
    field = np.int32(bits >> fmt.mantissa) & 2 * fmt.bias + 1
    exponent = (field - fmt.mantissa if subnormal else field) - (fmt.bias - 1)
    fraction = bits & ~(2 * fmt.bias + 1 << fmt.mantissa) | fmt.bias - 1 << fmt.mantissa
    ordinary = (x != 0.0) & (abs(x) < np.inf)
    return (fraction.view(fmt.real) if ordinary else x), (exponent if ordinary else 0)


def _power_of_two(exponent: Integer, fmt: Format) -> Real:
    return (fmt.int(exponent + fmt.bias) << fmt.mantissa).view(fmt.real)


def ldexp(x: Real, n: Integer, fmt: Format) -> Real:
    # Only the second multiplication can round.
    fraction, exponent = frexp(x)
    exponent += np.int32(min(max(n + np.int32(0), -4096), 4096))
    exponent = min(max(exponent, -3 * fmt.bias // 2), 3 * fmt.bias // 2)
    half = exponent >> 1
    return fraction * _power_of_two(half, fmt) * _power_of_two(exponent - half, fmt)


def ilogb(x: Real) -> Integer:
    return _INT_MIN if x == 0.0 else frexp(x)[1] - 1 if abs(x) < np.inf else _INT_MAX


def logb(x: Real, fmt: Format) -> Real:
    return -np.inf if x == 0.0 else fmt.real(frexp(x)[1] - 1) if abs(x) < np.inf else abs(x)


def modf(x: Real) -> tuple[Real, Real]:
    whole = np.trunc(x)
    return np.copysign(0.0 if abs(x) == np.inf else x - whole, x), whole


def fract(x: Real, fmt: Format) -> tuple[Real, Real]:
    """OpenCL's, which stays below 1."""
    floor = np.floor(x)
    part = x - floor
    part = 1.0 - 0.5 ** (fmt.mantissa + 1) if part == 1.0 else part
    return (np.copysign(0.0, x) if (x == 0.0) | (abs(x) == np.inf) else part), floor


def nextafter(x: Real, y: Real, fmt: Format) -> Real:
    # As integers in the floats' order, which a device that flushes subnormals still tells apart.
    largest = (1 << fmt.width - 1) - 1
    bits, target = x.view(fmt.int), y.view(fmt.int)
    here = -(bits & largest) if bits < 0 else bits
    there = -(target & largest) if target < 0 else target
    stepped = bits + 1 if (here < there) == (here > 0) else bits - 1
    stepped = target if here == there else target & ~largest | 1 if here == 0 else stepped
    return x + y if (x != x) | (y != y) else stepped.view(fmt.real)
