"""Inverse sine, cosine and tangent, in radians and in half turns."""

from __future__ import annotations

import numpy as np

from spirula.library import Real
from spirula.library.coefficients import ASIN, ATAN, HALF_PI
from spirula.library.formats import Format, polynomial


def _arcsine_parts(size: Real, fmt: Format) -> tuple[Real, Real]:
    """As a sum of two: asin(size) up to 1/2, and acos(size) / 2 above."""
    square = size * -0.5 + 0.5 if size > 0.5 else size * size
    head = np.sqrt(square) if size > 0.5 else size
    return head, head * square * polynomial(square, ASIN[fmt.width])


def _right_angles_less(count: Real, head: Real, tail: Real, fmt: Format) -> Real:
    return (count * HALF_PI[fmt.width][0] - head) + (count * HALF_PI[fmt.width][1] - tail)


def asin(x: Real, fmt: Format) -> Real:
    head, tail = _arcsine_parts(abs(x), fmt)
    far = 2.0 * _right_angles_less(0.5, head, tail, fmt)
    return np.copysign(far if abs(x) > 0.5 else head + tail, x)


def acos(x: Real, fmt: Format) -> Real:
    head, tail = _arcsine_parts(abs(x), fmt)
    # Below -1/2 the result is twice this, and between -1/2 and 1/2 it is this.
    negate = (x < 0.0) & (x >= -0.5)
    rest = _right_angles_less(1.0, -head if negate else head, -tail if negate else tail, fmt)
    return 2.0 * (head + tail) if x > 0.5 else 2.0 * rest if x < -0.5 else rest


def _arctangent(t: Real, fmt: Format) -> Real:
    square = t * t
    return t * square * polynomial(square, ATAN[fmt.width]) + t


def atan(x: Real, fmt: Format) -> Real:
    size = abs(x)
    angle = _arctangent(1.0 / size if size > 1.0 else size, fmt)
    far = HALF_PI[fmt.width][0] - (angle - HALF_PI[fmt.width][1])
    return np.copysign(far if size > 1.0 else angle, x)


def atan2(y: Real, x: Real, fmt: Format) -> Real:
    steep = abs(y) > abs(x)
    smaller, larger = (abs(x) if steep else abs(y)), (abs(y) if steep else abs(x))
    # Vulkan promises nothing for a divisor whose reciprocal is subnormal.
    factor = fmt.real(0.25) if larger > 1 / fmt.tiny else 1.0
    ratio = (smaller * factor) / (larger * factor)
    angle = _arctangent(ratio if larger != 0.0 else smaller, fmt)
    angle = np.pi / 4 if (smaller == larger) & (larger != 0.0) else angle
    behind = x.view(fmt.int) < 0
    count = fmt.real(1.0) if steep else 2.0 if behind else fmt.real(0.0)
    angle = -angle if steep != behind else angle
    return np.copysign(count * HALF_PI[fmt.width][0] + (count * HALF_PI[fmt.width][1] + angle), y)


def asinpi(x: Real) -> Real:
    return np.arcsin(x) * (1 / np.pi)


def acospi(x: Real) -> Real:
    return np.arccos(x) * (1 / np.pi)


def atanpi(x: Real) -> Real:
    return np.arctan(x) * (1 / np.pi)


def atan2pi(y: Real, x: Real) -> Real:
    return np.arctan2(y, x) * (1 / np.pi)
