"""Logarithms and inverse hyperbolic functions.

Each writes x as 2**exponent * (1 + f), with 1 + f near [sqrt(1/2), sqrt(2)].
"""

from __future__ import annotations

import numpy as np

from spirula.library import Real
from spirula.library.coefficients import (
    LN2,
    LOG,
    LOG1P,
    LOG2_E,
    LOG10_2,
    LOG10_E,
    LOG_EXTENDED,
    TWO_THIRDS,
)
from spirula.library.formats import (
    Format,
    less_product,
    polynomial,
    product_error,
    rough_reciprocal,
)

# From here on, 1 is far below half an ULP of x**2 in every format.
_LARGE = 2.0**28


def split_normal(x: Real, offset: Real, fmt: Format) -> tuple[Real, Real]:
    """The exponent and f of a positive normal number, if `offset` is `fmt.rounder + fmt.bias`."""
    # The interval starts at 181/256, whose few bits leave the low word of a float64 alone.
    start = (fmt.bias - 1 << fmt.mantissa) + (53 << fmt.mantissa - 7)
    moved = x.view(fmt.uint) + ((fmt.bias << fmt.mantissa) - start)
    field = moved >> fmt.mantissa | fmt.real(fmt.rounder).view(fmt.uint)
    fraction = (moved & (1 << fmt.mantissa) - 1) + start
    return field.view(fmt.real) - offset, fraction.view(fmt.real) - 1.0


def _split(x: Real, fmt: Format) -> tuple[Real, Real]:
    """Where the logarithm is infinite or NaN, so is the exponent."""
    offset = fmt.rounder + fmt.bias
    exponent, f = split_normal(x, offset, fmt)
    # One comparison finds all but the positive normal numbers, as an infinity's exponent overflows.
    if x.view(fmt.int) + (1 << fmt.mantissa) < 2 << fmt.mantissa:
        # Splitting again makes the branch long enough that GPU compilers jump over it.
        special = np.inf if x == 0.0 else -x if x > 0.0 else np.nan
        offset = offset + fmt.mantissa if (x > 0.0) & (x < 1.0) else special
        exponent, f = split_normal(x * 2.0**fmt.mantissa, offset, fmt)
    return exponent, f


def _tail(f: Real, addend: Real, fmt: Format) -> Real:
    """log(1 + f) - f + addend."""
    if fmt.width == 32:
        return f * f * polynomial(f, LOG1P[32]) + addend
    s = f / (f + 2.0)
    square = s * s
    return s * (square * polynomial(square, LOG[64]) - f) + addend


def log(x: Real, fmt: Format) -> Real:
    exponent, f = _split(x, fmt)
    return exponent * 0.6931471805599453 + _tail(f, f, fmt)


def _log_times(x: Real, factor: Real, step: Real, fmt: Format) -> Real:
    """log(x) * factor, where `step` is log(2) * factor. It is exact at the powers of the base."""
    exponent, f = _split(x, fmt)
    small = _tail(f, -0.0, fmt) * factor[0] + f * factor[1]
    if step[1]:
        small = exponent * step[1] + small
    return exponent * step[0] + (f * factor[0] + small)


def log2(x: Real, fmt: Format) -> Real:
    return _log_times(x, LOG2_E[fmt.width], (1.0, 0.0), fmt)


def log10(x: Real, fmt: Format) -> Real:
    return _log_times(x, LOG10_E[fmt.width], LOG10_2[fmt.width], fmt)


def log1p(x: Real, fmt: Format) -> Real:
    total = x + 1.0
    exponent, f = _split(total, fmt)
    # Near 1, x is the f that rounding spoilt. Further out, the loss is made up to first order.
    f = x if exponent == 0.0 else f
    lost = (x - (total - 1.0)) / total
    lost = lost if (exponent != 0.0) & (abs(exponent) < fmt.width) else 0.0
    small = _tail(f, exponent * LN2[fmt.width][1] + lost, fmt)
    return x if x == 0.0 else exponent * LN2[fmt.width][0] + (f + small)


def log_parts(x: Real, fmt: Format) -> tuple[Real, Real]:
    """log(x) as a sum of two, with 7 more bits than float32 has, or 11 more than float64.

    The sum is NaN wherever the logarithm is not finite.
    """
    exponent, f = _split(x, fmt)
    inverse = rough_reciprocal(f + 2.0, fmt)
    s = f * inverse
    s_low = less_product(s * -2.0 + f, s, f, fmt) * inverse
    square = s * s
    cube = square * s
    whole = exponent * LN2[fmt.width][0]
    # Written as two different products, each of which can then be fused.
    high = s * 2.0 + whole
    low = (whole - high) - s * -2.0 + (s_low * (square * 2.0 + 2.0) + exponent * LN2[fmt.width][1])
    if fmt.width == 32:
        low = cube * polynomial(square, LOG[32]) + low
    else:
        # The cubic term is up to a hundredth of the whole, so its roundings count too.
        cube_low = product_error(s, s, square, fmt) * s + product_error(square, s, cube, fmt)
        term = cube * TWO_THIRDS[64][0]
        low += cube_low * TWO_THIRDS[64][0] + product_error(cube, TWO_THIRDS[64][0], term, fmt)
        low = cube * (square * polynomial(square, LOG_EXTENDED[64]) + TWO_THIRDS[64][1]) + low
        total = high + term
        high, low = total, high - total + term + low
    total = high + low
    return total, high - total + low


def asinh(x: Real) -> Real:
    size = abs(x)
    square = x * x
    result = np.log1p(
        size - 1.0 if size > _LARGE else size + square / (np.sqrt(square + 1.0) + 1.0)
    )
    return np.copysign(result + 0.6931471805599453 if size > _LARGE else result, x)


def acosh(x: Real) -> Real:
    t = x - 1.0
    result = np.log1p(t if x > _LARGE else t + np.sqrt(t * t + (t + t)))
    return result + 0.6931471805599453 if x > _LARGE else np.nan if x < 1.0 else result


def atanh(x: Real) -> Real:
    size = abs(x)
    twice = size + size
    result = 0.5 * np.log1p(twice * (size / (1.0 - size)) + twice)
    return np.nan if size > 1.0 else np.copysign(result, x)
