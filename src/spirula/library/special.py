"""The error and gamma functions."""

from __future__ import annotations

import numpy as np

from spirula.library import Integer, Real
from spirula.library.coefficients import ERF, ERFC, GAMMA, STIRLING
from spirula.library.exponential import exp_parts, scale
from spirula.library.formats import Format, polynomial, product_error, sum_error
from spirula.library.logarithm import log_parts
from spirula.library.trigonometric import sinpi

# erfc underflows in every format before this.
_ERFC_END = 28.0
# Below this, by width, gamma comes from its recurrence, so the factorials that fit are exact.
_STIRLING_START = {32: 15.0, 64: 24.0}
_HALF_LOG_TWO_PI = 0.9189385332046728


def _erf_near_zero(x: Real, fmt: Format) -> Real:
    return x * polynomial(x * x, ERF[fmt.width]) + x


def _erfc_tail(size: Real, fmt: Format) -> Real:
    """erfc from 1/2 on."""
    size = fmt.real(_ERFC_END) if size > _ERFC_END else size
    factor = polynomial((size - 3.0) / (size + 3.0), ERFC[fmt.width]) / (size * 2.0 + 1.0)
    square = size * size
    value, shifted = exp_parts(-square, -product_error(size, size, square, fmt), fmt)
    return scale(value * factor, shifted, fmt)


def erf(x: Real, fmt: Format) -> Real:
    if abs(x) < 1.0:
        return _erf_near_zero(x, fmt)
    return np.copysign(1.0 - _erfc_tail(abs(x), fmt), x)


def erfc(x: Real, fmt: Format) -> Real:
    tail = _erfc_tail(abs(x), fmt)
    return 1.0 - _erf_near_zero(x, fmt) if abs(x) < 0.5 else 2.0 - tail if x < 0.0 else tail


def _gamma_moderate(x: Real, fmt: Format) -> Real:
    """Steps to within 1/2 of 1. Each factor on the way is exact."""
    nearest = np.rint(x)
    t = x - nearest
    reciprocal = t * polynomial(t, GAMMA[fmt.width]) + 1.0
    factor = x - 1.0 if nearest > 0.0 else x
    product = fmt.real(1.0)
    count = nearest - 1.0 if nearest > 0.0 else 1.0 - nearest
    while count > 0.0:
        product *= factor
        factor += -1.0 if nearest > 0.0 else fmt.real(1.0)
        count -= 1.0
    return product / reciprocal if nearest > 0.0 else 1.0 / (product * reciprocal)


def _stirling_rest(size: Real, fmt: Format) -> Real:
    inverse = 1.0 / size
    return inverse * polynomial(inverse * inverse, STIRLING[fmt.width])


def _gamma_large(x: Real, fmt: Format) -> Real:
    """Stirling's series, reflected for a negative x."""
    size = fmt.real(256.0) if abs(x) > 256.0 else abs(x)
    log_high, log_low = log_parts(size, fmt)
    weight = size - 0.5
    product = weight * log_high
    high = product - size
    low = product_error(weight, log_high, product, fmt) + sum_error(product, -size, high)
    low = weight * log_low + low + _stirling_rest(size, fmt)
    value, shifted = exp_parts(high if x > 0.0 else -high, low if x > 0.0 else -low, fmt)
    if x > 0.0:
        return scale(value * 2.5066282746310007, shifted, fmt)
    sine = sinpi(x, fmt)
    return np.copysign(scale(value * 1.2533141373155003 / (size * sine), shifted, fmt), sine)


def tgamma(x: Real, fmt: Format) -> Real:
    if (x < 0.0) & (np.floor(x) == x):
        return fmt.real(np.nan)
    if abs(x) < _STIRLING_START[fmt.width]:
        return _gamma_moderate(x, fmt)
    return _gamma_large(x, fmt)


def lgamma(x: Real, fmt: Format) -> Real:
    size = abs(x)
    if (size == np.inf) | (x <= 0.0) & (np.floor(x) == x):
        return fmt.real(np.inf)
    if (x >= -0.5) & (x <= 2.5):
        # Working from the small t keeps the zeros at 1 and 2 accurate.
        nearest = np.rint(x)
        t = x - nearest
        slope = polynomial(t, GAMMA[fmt.width])
        excess = t * slope
        result = np.log1p(t * ((1.0 if nearest == 2.0 else fmt.real(0.0)) - slope) / (excess + 1.0))
        return result - np.log(size) if nearest == 0.0 else abs(result) if t == 0.0 else result
    if size < _STIRLING_START[fmt.width]:
        return np.log(abs(_gamma_moderate(x, fmt)))
    result = (size - 0.5) * (np.log(size) - 1.0) + (
        _stirling_rest(size, fmt) + (_HALF_LOG_TWO_PI - 0.5)
    )
    return -np.log(abs(x * sinpi(x, fmt)) * (1 / np.pi)) - result if x < 0.0 else result


def lgamma_r(x: Real, fmt: Format) -> tuple[Real, Integer]:
    """With the sign of gamma(x), which is 0 at the negative poles."""
    floor = np.floor(x)
    negative = np.signbit(x) & ((x == 0.0) | (np.floor(floor * 0.5) * 2.0 != floor))
    sign = 0 if (x < 0.0) & (floor == x) else np.int32(-1) if negative else np.int32(1)
    return lgamma(x, fmt), sign
