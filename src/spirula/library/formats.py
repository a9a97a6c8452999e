"""The float formats, and the pieces of arithmetic that most routines share."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from spirula.language import fma, intrinsic
from spirula.library import Real


class Format(NamedTuple):
    """A float format on one target. It is a compile-time constant."""

    real: Any
    int: Any
    uint: Any
    width: Any
    mantissa: Any  # Stored bits.
    bias: Any
    tiny: float  # The least normal number.
    # Adding this rounds a small number to an integer, which the sum's low bits then hold.
    rounder: float
    # Whether a multiply and an add can round once.
    fused: bool = False
    # Whether float32's `native_exp2`, `_log2` and `_rsqrt` are fast, and within 2 ULPs.
    hardware: bool = False


# By size in bytes.
FORMATS = {
    2: Format(np.float16, np.int16, np.uint16, 16, 10, 15, 2.0**-14, 1.5 * 2**10),
    4: Format(np.float32, np.int32, np.uint32, 32, 23, 127, 2.0**-126, 1.5 * 2**23),
    8: Format(np.float64, np.int64, np.uint64, 64, 52, 1023, 2.0**-1022, 1.5 * 2**52),
}


def polynomial(x: Real, coefficients: tuple[float, ...]) -> Real:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total


def rough_reciprocal(x: Real, fmt: Format) -> Real:
    """1 / x within 4 ULPs, for a positive x. A Vulkan driver may make any division a slow one."""
    if fmt.hardware and fmt.width == 32:
        root = intrinsic("cl.native_rsqrt", fmt.real, x)
        return root * root
    return 1.0 / x


def product_error(a: Real, b: Real, product: Real, fmt: Format) -> Real:
    """What rounding took from `product`, which is `a * b`."""
    if fmt.fused:
        return fma(a, b, -product)
    return _product_error_by_halves(a, fmt.real(b), product, fmt)


def less_product(total: Real, a: Real, b: Real, fmt: Format) -> Real:
    """`total - a * b` with one rounding, for a product that is close to `total`."""
    if fmt.fused:
        return fma(-a, b, total)
    return total - a * b - _product_error_by_halves(a, b, a * b, fmt)


def _product_error_by_halves(a: Real, b: Real, product: Real, fmt: Format) -> Real:
    # Dekker's product. Splitting by a mask cannot overflow; the price is that float64's last term
    # may round, if both factors use all 53 bits.
    mask = -1 << fmt.mantissa // 2 + 1
    a_high = (a.view(fmt.int) & mask).view(fmt.real)
    b_high = (b.view(fmt.int) & mask).view(fmt.real)
    a_low, b_low = a - a_high, b - b_high
    return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def sum_error(a: Real, b: Real, total: Real) -> Real:
    """What rounding took from `total`, which is `a + b`."""
    b_rounded = total - a
    return (a - (total - b_rounded)) + (b - b_rounded)
