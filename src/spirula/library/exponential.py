"""Exponentials and hyperbolic functions.

Each writes exp(x) as 2**k * exp(r), with |r| <= log(2) / 2. The integer k travels as `shifted`,
which is k + `fmt.rounder` + `fmt.bias`: its low bits are then the exponent field of 2**k.
"""

from __future__ import annotations

import numpy as np

from spirula.language import fma, intrinsic
from spirula.library import Real
from spirula.library.coefficients import EXP, EXPM1, LN2, LN10, LOG2_E, TANH
from spirula.library.formats import Format, polynomial, product_error, rough_reciprocal

# From here on, exp(-x) is far below half an ULP of 1 in every format.
_SATURATED = 40.0
# expm1(2 h) / 2 = h + h**2 P(h)
_HALF_EXPM1 = {
    width: tuple(c * 2 ** (len(row) - k) for k, c in enumerate(row)) for width, row in EXPM1.items()
}


def power_of_two(shifted: Real, fmt: Format) -> Real:
    return (shifted.view(fmt.uint) << fmt.mantissa).view(fmt.real)


def scale(value: Real, shifted: Real, fmt: Format) -> Real:
    """`value * 2**k`. Where k is far out of range, `value` does not matter."""
    shift = fmt.rounder + fmt.bias
    k = shifted - shift
    result = value * power_of_two(shifted, fmt)
    if abs(k) >= fmt.bias:
        half = k * 0.5 + shift
        result = value * power_of_two(half, fmt) * power_of_two(shifted - half + shift, fmt)
        result = np.inf if k > 1.5 * fmt.bias else 0.0 if k < -1.5 * fmt.bias else result
    return result


def _reduce(x: Real, fmt: Format) -> tuple[Real, Real]:
    """r and `shifted`."""
    shifted = x * LOG2_E[fmt.width][0] + (fmt.rounder + fmt.bias)
    k = shifted - (fmt.rounder + fmt.bias)
    return k * -LN2[fmt.width][0] + x + k * -LN2[fmt.width][1], shifted


def _exp_reduced(r: Real, fmt: Format) -> Real:
    return (polynomial(r, EXP[fmt.width]) * r + 1.0) * r + 1.0


def exp_parts(high: Real, low: Real, fmt: Format) -> tuple[Real, Real]:
    """exp(high + low) for a tiny `low`, as the arguments of `scale`, to better than 1 ULP."""
    shifted = high * LOG2_E[fmt.width][0] + (fmt.rounder + fmt.bias)
    k = shifted - (fmt.rounder + fmt.bias)
    high = k * -LN2[fmt.width][0] + high
    low = k * -LN2[fmt.width][1] + low
    r = high + low
    if fmt.fused:
        return _exp_reduced(r, fmt), shifted
    return 1.0 + (high + (r * r * polynomial(r, EXP[fmt.width]) + low)), shifted


def exp(x: Real, fmt: Format) -> Real:
    if fmt.hardware and fmt.width == 32:
        return _exp_by_hardware(x, fmt)
    r, shifted = _reduce(x, fmt)
    return scale(_exp_reduced(r, fmt), shifted, fmt)


def _exp_by_hardware(x: Real, fmt: Format) -> Real:
    # k stays within [-126, 127], and r takes whatever is left. A clamp to [0, 1] is free on GPUs.
    place = intrinsic("cl.fclamp", fmt.real, x * (LOG2_E[32][0] / 253) + 126 / 253, 0.0, 1.0)
    shifted = place * 253.0 + (fmt.rounder + 1)
    r = fma(x, LOG2_E[32][1], fma(x, LOG2_E[32][0], (fmt.rounder + fmt.bias) - shifted))
    return intrinsic("cl.native_exp2", fmt.real, r) * power_of_two(shifted, fmt)


def exp2(x: Real, fmt: Format) -> Real:
    if fmt.hardware and fmt.width == 32:
        return intrinsic("cl.native_exp2", fmt.real, x)
    shifted = x + (fmt.rounder + fmt.bias)
    r = (x - (shifted - (fmt.rounder + fmt.bias))) * 0.6931471805599453
    return scale(_exp_reduced(r, fmt), shifted, fmt)


def exp10(x: Real, fmt: Format) -> Real:
    high = x * LN10[fmt.width][0]
    low = x * LN10[fmt.width][1] + product_error(x, LN10[fmt.width][0], high, fmt)
    value, shifted = exp_parts(high, low, fmt)
    return scale(value, shifted, fmt)


def _expm1_moderate(x: Real, fmt: Format) -> Real:
    r, shifted = _reduce(x, fmt)
    power = power_of_two(shifted, fmt)
    return power * (r * r * polynomial(r, EXPM1[fmt.width]) + r) + (power - 1.0)


def expm1(x: Real, fmt: Format) -> Real:
    result = np.copysign(_expm1_moderate(x, fmt), x)
    if abs(x) > _SATURATED:
        result = np.exp(x) - 1.0
    return result


def _half_exp(x: Real, fmt: Format) -> Real:
    """exp(x) / 2, which is finite a little longer than exp(x)."""
    r, shifted = _reduce(x, fmt)
    return scale(_exp_reduced(r, fmt), shifted - 1.0, fmt)


def sinh(x: Real, fmt: Format) -> Real:
    size = abs(x)
    t = _expm1_moderate(size, fmt)
    result = 0.5 * (t + t / (t + 1.0))
    if size > _SATURATED:
        result = _half_exp(size, fmt)
    return np.copysign(result, x)


def cosh(x: Real, fmt: Format) -> Real:
    half = _half_exp(abs(x), fmt)
    return half + 0.25 / half


def tanh(x: Real, fmt: Format) -> Real:
    size = abs(x)
    if fmt.hardware and fmt.width == 32:
        square = x * x
        near = size * (square * polynomial(square, TANH[32])) + size
        power = intrinsic("cl.native_exp2", fmt.real, size * 2.8853900817779268)
        far = rough_reciprocal(power + 1.0, fmt) * -2.0 + 1.0
        return np.copysign(near if size < 0.625 else far, x)
    # expm1(2 size) / 2, worked in halves throughout. One piece of log(2) is enough, because the
    # result depends less on r as k grows.
    size = fmt.real(_SATURATED / 2) if size > _SATURATED / 2 else size
    shifted = size * 2.8853900817779268 + (fmt.rounder + fmt.bias)
    h = (shifted - (fmt.rounder + fmt.bias)) * -0.34657359027997264 + size
    power = power_of_two(shifted, fmt)
    t = power * (h * h * polynomial(h, _HALF_EXPM1[fmt.width]) + h) + (power * 0.5 - 0.5)
    return np.copysign(t / (t + 1.0), x)
