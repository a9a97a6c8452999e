"""Transcendental functions of complex numbers.

Errors are small beside the result's magnitude. Branch cuts follow the sign of zero, as C's do, and
the inverse functions are in Kahan's forms, which keep that sign.
"""

from __future__ import annotations

import numpy as np

from spirula.library import Complex, Real
from spirula.library.complex_algebra import absolute, divide, like, sqrt
from spirula.library.formats import FORMATS
from spirula.library.power import safe_scale

_LN2 = 0.6931471805599453
# From here on, exp(-x) is lost beside exp(x), and 1 beside z**2.
_SATURATED, _LARGE = 40.0, 2.0**28


def _times(size: Real, factor: Real) -> Real:
    """size * factor, where a zero factor wins over an infinite or NaN size."""
    bounded = np.copysign(1.0, size) if size == size else 1.0
    return (bounded if factor == 0.0 else size) * factor


def _exp_times(x: Real, first: Real, second: Real) -> tuple[Real, Real]:
    """exp(x) times each factor, which may be finite though exp(x) is not."""
    part = np.exp(0.5 * x if x > _SATURATED else x)
    rest = part if x > _SATURATED else 1.0
    return _times(rest, _times(part, first)), _times(rest, _times(part, second))


def exp(z: Complex) -> Complex:
    real, imag = _exp_times(z.real, np.cos(z.imag), np.sin(z.imag))
    if np.isinf(z.real) & ~np.isfinite(z.imag):
        return like(z, np.inf, np.nan) if z.real > 0.0 else like(z, 0.0, 0.0)
    return like(z, real, imag)


def exp2(z: Complex) -> Complex:
    return exp(like(z, z.real * _LN2, z.imag * _LN2))


def expm1(z: Complex) -> Complex:
    half = np.sin(0.5 * z.imag)
    real = np.expm1(z.real) * np.cos(z.imag) - 2.0 * half * half
    return like(z, real, np.exp(z.real) * np.sin(z.imag))


def _log_absolute(z: Complex) -> Real:
    larger, smaller = np.fmax(abs(z.real), abs(z.imag)), np.fmin(abs(z.real), abs(z.imag))
    factor, _ = safe_scale(larger, FORMATS[larger.itemsize])
    size = np.hypot(z.real * factor, z.imag * factor)
    if (size > 0.71) & (size < 1.73) & (factor == 1.0):
        return 0.5 * np.log1p((larger - 1.0) * (larger + 1.0) + smaller * smaller)
    return np.log(size) - np.log(factor)


def log(z: Complex) -> Complex:
    return like(z, _log_absolute(z), np.arctan2(z.imag, z.real))


def log2(z: Complex) -> Complex:
    w = log(z)
    return like(z, w.real * 1.4426950408889634, w.imag * 1.4426950408889634)


def log10(z: Complex) -> Complex:
    w = log(z)
    return like(z, w.real * 0.4342944819032518, w.imag * 0.4342944819032518)


def log1p(z: Complex) -> Complex:
    w = log(like(z, z.real + 1.0, z.imag))
    if absolute(z) < 0.5:
        return like(z, 0.5 * np.log1p(z.real * (z.real + 2.0) + z.imag * z.imag), w.imag)
    return w


def power(z: Complex, w: Complex) -> Complex:
    if (w.real == 0.0) & (w.imag == 0.0):
        return like(z, 1.0, 0.0)
    if (z.real == 0.0) & (z.imag == 0.0):
        return like(z, 0.0, 0.0) if w.real > 0.0 else like(z, np.nan, np.nan)
    if (w.imag != 0.0) | (np.floor(w.real) != w.real) | (abs(w.real) >= 100.0):
        return exp(w * log(z))
    # As in NumPy, a small whole power is a product.
    count, result = np.int32(abs(w.real)) - 1, z
    while count > 0:
        result = result * z if count & 1 else result
        z, count = z * z, count >> 1
    return divide(like(z, 1.0, 0.0), result) if w.real < 0.0 else result


def _hyperbolic(x: Real, with_sinh: Real, with_cosh: Real) -> tuple[Real, Real]:
    """sinh(x) and cosh(x), each times its factor."""
    if abs(x) > _SATURATED:
        return _exp_times(abs(x), np.copysign(0.5, x) * with_sinh, 0.5 * with_cosh)
    odd = x if (x == 0.0) & (with_sinh != with_sinh) else _times(np.sinh(x), with_sinh)
    return odd, _times(np.cosh(x), with_cosh)


def sinh(z: Complex) -> Complex:
    real, imag = _hyperbolic(z.real, np.cos(z.imag), np.sin(z.imag))
    return like(z, z.real if np.isinf(z.real) & ~np.isfinite(z.imag) else real, imag)


def cosh(z: Complex) -> Complex:
    imag, real = _hyperbolic(z.real, np.sin(z.imag), np.cos(z.imag))
    return like(z, np.inf if np.isinf(z.real) & ~np.isfinite(z.imag) else real, imag)


def tanh(z: Complex) -> Complex:
    x, y = z.real, z.imag
    sine, cosine = np.sin(y), np.cos(y)
    if abs(x) > 0.5 * _SATURATED:
        imag = 0.0 if np.isinf(x) & ~np.isfinite(y) else 4.0 * sine * cosine * np.exp(-2.0 * abs(x))
        return like(z, np.copysign(1.0, x) if imag == imag else imag, imag)
    rise = np.sinh(x)
    divisor = rise * rise + cosine * cosine
    real = x if x == 0.0 else rise * np.cosh(x) / divisor
    return like(z, real, y if y == 0.0 else sine * cosine / divisor)


def _times_i(z: Complex) -> Complex:
    return like(z, -z.imag, z.real)


def _over_i(z: Complex) -> Complex:
    return like(z, z.imag, -z.real)


def sin(z: Complex) -> Complex:
    return _over_i(sinh(_times_i(z)))


def cos(z: Complex) -> Complex:
    return cosh(_times_i(z))


def tan(z: Complex) -> Complex:
    return _over_i(tanh(_times_i(z)))


def _arcsine_parts(z: Complex) -> tuple[Real, Real, Real]:
    """The real parts of arcsin(z) and arccos(z), and the imaginary part of arcsin(z)."""
    x, y = z.real, z.imag
    if (abs(x) > _LARGE) | (abs(y) > _LARGE):
        imag = np.copysign(_log_absolute(z) + _LN2, y)
        return np.arctan2(x, abs(y)), np.arctan2(abs(y), x), imag
    below, above = sqrt(like(z, 1.0 - x, -y)), sqrt(like(z, 1.0 + x, y))
    sine = x if x == 0.0 else np.arctan2(x, below.real * above.real - below.imag * above.imag)
    cosine = np.pi / 2 if x == 0.0 else 2.0 * np.arctan2(below.real, above.real)
    imag = np.arcsinh(below.real * above.imag - below.imag * above.real)
    return sine, cosine, np.copysign(imag, y)


def arcsin(z: Complex) -> Complex:
    real, _, imag = _arcsine_parts(z)
    return like(z, real, imag)


def arccos(z: Complex) -> Complex:
    _, real, imag = _arcsine_parts(z)
    return like(z, real, -imag)


def arcsinh(z: Complex) -> Complex:
    return _over_i(arcsin(_times_i(z)))


def arccosh(z: Complex) -> Complex:
    _, angle, imag = _arcsine_parts(z)
    return like(z, abs(imag), np.copysign(angle, z.imag))


def arctanh(z: Complex) -> Complex:
    x, y = abs(z.real), z.imag
    if (x > _LARGE) | (abs(y) > _LARGE):
        size = absolute(z)
        real = 0.0 if size == np.inf else x / size / size
        imag = np.pi / 2 - (0.0 if (size == np.inf) & (y == y) else abs(y) / size / size)
        return like(z, np.copysign(real, z.real), np.copysign(imag, y))
    distance = np.hypot(1.0 - x, y)
    if distance < 0.5:
        real = 0.5 * (np.log(np.hypot(1.0 + x, y)) - np.log(distance))
    else:
        real = x if x == 0.0 else 0.25 * np.log1p(4.0 * x / (distance * distance))
    imag = 0.5 * np.arctan2(y + y, (1.0 - x) * (1.0 + x) - y * y)
    return like(z, np.copysign(real, z.real), imag)


def arctan(z: Complex) -> Complex:
    return _over_i(arctanh(_times_i(z)))
