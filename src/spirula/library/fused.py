"""A multiply and an add with one rounding, for targets that have no such instruction.

The method is Boldo and Melquiond's: the exact product and sum as three floats, of which the small
two are added with rounding to odd, so that the last addition rounds as the exact sum would.
"""

from __future__ import annotations

import numpy as np

from spirula.library import Real
from spirula.library.formats import FORMATS, Format, sum_error


def _add_to_odd(a: Real, b: Real, fmt: Format) -> Real:
    total = a + b
    error, bits = sum_error(a, b, total), total.view(fmt.int)
    truncated = bits - 1 if (error < 0.0) != (total < 0.0) else bits
    return (truncated | 1).view(fmt.real) if abs(error) > 0.0 else total


def _halves(x: Real, fmt: Format) -> tuple[Real, Real]:
    """Rounding, unlike masking, leaves two halves whose products are all exact."""
    step = 1 << fmt.mantissa // 2 + 1
    high = (x.view(fmt.int) + step // 2 & -step).view(fmt.real)
    return high, x - high


def _fma_moderate(a: Real, b: Real, c: Real, fmt: Format) -> tuple[Real, Real]:
    """The result, and a number with the sign of what rounding took from it."""
    (a_high, a_low), (b_high, b_low) = _halves(a, fmt), _halves(b, fmt)
    product = a * b
    error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    total = product + c
    small = _add_to_odd(sum_error(product, c, total), error, fmt)
    result = total if small == 0.0 else total + small
    return result, total - result + small


def _fma_extreme(a: Real, b: Real, c: Real, fmt: Format) -> Real:
    a_fraction, a_exponent = np.frexp(a)
    b_fraction, b_exponent = np.frexp(b)
    c_fraction, c_exponent = np.frexp(c)
    exponent = a_exponent + b_exponent
    # An addend far below the product only breaks ties, which any such addend does equally well.
    lead = max(c_exponent - exponent, -2 * fmt.mantissa - 8)
    scaled, lost = _fma_moderate(a_fraction, b_fraction, np.ldexp(c_fraction, lead), fmt)
    result = np.ldexp(scaled, exponent)
    # A subnormal result is rounded a second time, which goes wrong only from a false tie.
    least = fmt.tiny * 0.5**fmt.mantissa
    excess = np.ldexp(scaled - np.ldexp(result, -exponent), exponent + fmt.bias + fmt.mantissa)
    if (abs(excess) == 1.0) & (excess * lost > 0.0):
        result = np.copysign(result + excess * least, scaled)
    if not ((abs(a) < np.inf) & (abs(b) < np.inf) & (a != 0.0) & (b != 0.0)):
        return a * b + c
    return c if ~(abs(c) < np.inf) | (c != 0.0) & (lead > fmt.mantissa + 3) else result


def fma(a: Real, b: Real, c: Real, fmt: Format) -> Real:
    if fmt.width == 16:
        return np.float16(_add_to_odd(np.float32(a) * np.float32(b), np.float32(c), FORMATS[4]))
    limit = 2.0 ** (fmt.bias // 4)
    moderate = (abs(a) < limit) & (abs(b) < limit) & (abs(c) < limit * limit)
    if moderate & ((abs(a * b) > 1 / limit) | (a == 0.0) | (b == 0.0)):
        return _fma_moderate(a, b, c, fmt)[0]
    return _fma_extreme(a, b, c, fmt)
