"""Powers and roots.

A power is exp(y * log(x)) with the exponent carried as a sum of two floats. A result that the
format can hold, such as 10**3, is therefore exact.
"""

from __future__ import annotations

import numpy as np

from spirula.language import intrinsic
from spirula.library import Integer, Real
from spirula.library.exponential import exp_parts, power_of_two, scale
from spirula.library.formats import Format, less_product, product_error
from spirula.library.logarithm import log_parts


def _power_parts(size: Real, y: Real, y_low: Real, fmt: Format) -> tuple[Real, Real]:
    """size ** (y + y_low) as the arguments of `scale`, where `y_low` may be None.

    1**inf, and a size of 0 or inf, give NaN.
    """
    high, low = log_parts(size, fmt)
    product = y * high
    low = y * low + product_error(y, high, product, fmt)
    if y_low is not None:
        low = y_low * high + low
    return exp_parts(product, low, fmt)


def _raise(size: Real, y: Real, y_low: Real, fmt: Format) -> Real:
    value, shifted = _power_parts(size, y, y_low, fmt)
    return _at_limits(scale(value, shifted, fmt), size, y)


def _at_limits(result: Real, size: Real, y: Real) -> Real:
    """Fills in the powers of 0 and of infinity, other than the 0th."""
    opposite = size.dtype.type(np.inf) if size == 0.0 else 0.0
    limit = size if y > 0.0 else opposite if y < 0.0 else np.nan
    return limit if (size == 0.0) | (size == np.inf) else result


def complete_power(result: Real, x: Real, y: Real, fmt: Format) -> Real:
    """x ** y, given what exp(y * log|x|) gave. Only NaN and a negative x need this."""
    whole, result = np.floor(y) == y, _at_limits(result, abs(x), y)
    odd = whole & (np.floor(y * 0.5) * 2.0 != y)
    result = -result if odd & (x.view(fmt.int) < 0) else result
    result = np.nan if ~whole & (x < 0.0) & (x > -np.inf) else result
    return 1.0 if (y == 0.0) | (x == 1.0) | (x == -1.0) & (abs(y) == np.inf) else result


def pow(x: Real, y: Real, fmt: Format) -> Real:
    value, shifted = _power_parts(abs(x), y, None, fmt)
    result = value * power_of_two(shifted, fmt)
    # With the sign of x, one unsigned comparison finds a negative x, a NaN and a k out of range.
    k, sign = shifted - (fmt.rounder + fmt.bias), 1 << fmt.width - 1
    if k.view(fmt.uint) & sign - 1 | x.view(fmt.uint) & sign >= fmt.real(fmt.bias).view(fmt.uint):
        result = complete_power(scale(value, shifted, fmt), x, y, fmt)
    return result


def powr(x: Real, y: Real, fmt: Format) -> Real:
    return np.nan if x < 0.0 else _raise(abs(x), y, None, fmt)


def pown(x: Real, n: Integer, fmt: Format) -> Real:
    # float32 cannot hold every n.
    rest = n & 255 if abs(fmt.real(n)) >= 2.0**fmt.mantissa else 0
    y = fmt.real(n - rest)
    result = _raise(abs(x), y, fmt.real(rest), fmt)
    return 1.0 if n == 0 else np.copysign(result, x) if n & 1 else result


def rootn(x: Real, n: Integer, fmt: Format) -> Real:
    degree = fmt.real(n)
    y = 1.0 / degree
    result = _raise(abs(x), y, less_product(1.0, y, degree, fmt) * y, fmt)
    return np.copysign(result, x) if n & 1 else np.nan if (n == 0) | (x < 0.0) else result


def cbrt(x: Real) -> Real:
    size = abs(x)
    root = np.exp(np.log(size) * (1 / 3))
    # One step of Newton's method removes the logarithm's magnified rounding.
    root = (size / (root * root) - root) * (1 / 3) + root
    return np.copysign(root, x) if (size > 0.0) & (size < np.inf) else x


def rsqrt(x: Real, fmt: Format) -> Real:
    if fmt.hardware and fmt.width == 32:
        return intrinsic("cl.native_rsqrt", fmt.real, x)
    return 1.0 / np.sqrt(x)


def safe_scale(largest: Real, fmt: Format) -> tuple[Real, Real]:
    """A power of two that makes squares of this size neither overflow nor vanish, and 1 over it."""
    limit, step = 2.0 ** (fmt.bias * 2 // 5), fmt.real(2.0 ** (fmt.bias * 3 // 4))
    inverse = fmt.real(2.0 ** -(fmt.bias * 3 // 4))
    large, small = largest > limit, largest < 1 / limit
    factor = inverse if large else step if small else 1.0
    return factor, step if large else inverse if small else 1.0


def hypot(x: Real, y: Real, fmt: Format) -> Real:
    x, y = abs(x), abs(y)
    larger, smaller = (x if x > y else y), (y if x > y else x)
    factor, inverse = safe_scale(larger, fmt)
    larger, smaller = larger * factor, smaller * factor
    result = np.sqrt(larger * larger + smaller * smaller) * inverse
    return np.inf if (x == np.inf) | (y == np.inf) else result
