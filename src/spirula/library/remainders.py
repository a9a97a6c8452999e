"""Exact remainders of floats, and Python's floor division."""

from __future__ import annotations

import numpy as np

from spirula.language import intrinsic
from spirula.library import Integer, Real
from spirula.library.formats import Format, less_product


def _step(a: Real, b: Real, fmt: Format) -> tuple[Real, Integer]:
    """a - q * b and q, for a q that is so small that even a loose division nearly finds it."""
    quotient = np.rint(a / b)
    return less_product(a, quotient, b, fmt), intrinsic("ConvertFToS", fmt.int, quotient)


def _divide(a: Real, b: Real, fmt: Format) -> tuple[Real, Integer]:
    """The remainder in [0, b) of two magnitudes, and the low bits of the quotient."""
    chunk, moderate = fmt.mantissa - 3, 2.0 ** (fmt.bias // 2)
    if (a < b * 2.0**chunk) & (b < moderate) & (b > 1 / moderate):
        rest, quotient = _step(a, b, fmt)
        rest, quotient = (rest + b, quotient - 1) if rest < 0.0 else (rest, quotient)
    else:
        # Long division, of the fractions so that nothing overflows.
        rest, high = np.frexp(a)
        divisor, low = np.frexp(b)
        quotient, bits = fmt.int(0), high - low
        while True:
            shift = fmt.int(min(max(bits, 0), chunk - 1)) & fmt.width - 1
            rest, digits = _step(rest * fmt.real(1 << shift), divisor, fmt)
            quotient = (quotient << shift) + digits
            bits -= chunk - 1
            if bits <= 0:
                break
        rest, quotient = (rest + divisor, quotient - 1) if rest < 0.0 else (rest, quotient)
        rest = np.ldexp(rest, low) if (a < np.inf) & (b > 0.0) else np.nan
    valid = (rest == rest) & (a >= b)
    return (a if a < b else rest), (quotient if valid else 0)


def fmod(x: Real, y: Real, fmt: Format) -> Real:
    return np.copysign(_divide(abs(x), abs(y), fmt)[0], x)


def remquo(x: Real, y: Real, fmt: Format) -> tuple[Real, Integer]:
    """The remainder nearest to zero, and seven bits of the quotient with its sign."""
    rest, quotient = _divide(abs(x), abs(y), fmt)
    other = abs(y) - rest
    if (rest > other) | (rest == other) & (quotient & 1 == 1):
        rest, quotient = -other, quotient + 1
    low = np.int32(quotient) & 127
    return (-rest if np.signbit(x) else rest), (-low if np.signbit(x) != np.signbit(y) else low)


def remainder(x: Real, y: Real, fmt: Format) -> Real:
    return remquo(x, y, fmt)[0]


def floor_divmod(x: Real, y: Real) -> tuple[Real, Real]:
    """Python's `divmod`, with NumPy's results where Python raises."""
    rest = np.fmod(x, y)
    quotient = np.rint((x - rest) / y)
    if (rest != 0.0) & ((rest < 0.0) != (y < 0.0)):
        rest, quotient = rest + y, quotient - 1.0
    ratio = x / y
    quotient = ratio if y == 0.0 else np.copysign(0.0, ratio) if quotient == 0.0 else quotient
    return quotient, np.copysign(rest, y)


def floor_divide(x: Real, y: Real) -> Real:
    return floor_divmod(x, y)[0]


def floor_remainder(x: Real, y: Real) -> Real:
    return floor_divmod(x, y)[1]
