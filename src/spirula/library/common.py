"""The small float functions of OpenCL and GLSL."""

from __future__ import annotations

import numpy as np

from spirula.library import Real
from spirula.library.formats import Format


def fmin(x: Real, y: Real) -> Real:
    return y if (y < x) | (x != x) else x


def fmax(x: Real, y: Real) -> Real:
    return y if (y > x) | (x != x) else x


def fclamp(x: Real, low: Real, high: Real) -> Real:
    return np.fmin(np.fmax(x, low), high)


def fdim(x: Real, y: Real) -> Real:
    return 0.0 if x <= y else x - y


def maxmag(x: Real, y: Real) -> Real:
    return x if abs(x) > abs(y) else y if abs(y) > abs(x) else np.fmax(x, y)


def minmag(x: Real, y: Real) -> Real:
    return x if abs(x) < abs(y) else y if abs(y) < abs(x) else np.fmin(x, y)


def mix(x: Real, y: Real, weight: Real) -> Real:
    return (y - x) * weight + x


def step(edge: Real, x: Real, fmt: Format) -> Real:
    return 0.0 if x < edge else fmt.real(1.0)


def smoothstep(low: Real, high: Real, x: Real) -> Real:
    t = fclamp((x - low) / (high - low), 0.0, 1.0)
    return t * t * (t * -2.0 + 3.0)


def sign(x: Real) -> Real:
    return 1.0 if x > 0.0 else -1.0 if x < 0.0 else x if x == x else 0.0


def degrees(x: Real) -> Real:
    return x * (180 / np.pi)


def radians(x: Real) -> Real:
    return x * (np.pi / 180)


def native_recip(x: Real) -> Real:
    return 1.0 / x


def round_away(x: Real) -> Real:
    whole = np.trunc(x)
    return whole + np.copysign(1.0, x) if abs(x - whole) >= 0.5 else whole


def shader_fract(x: Real) -> Real:
    return x - np.floor(x)


def shader_mod(x: Real, y: Real) -> Real:
    return x - y * np.floor(x / y)


def shader_mix(x: Real, y: Real, weight: Real) -> Real:
    """Unlike OpenCL's, it is exact at both ends."""
    return x * (1.0 - weight) + y * weight


def direction(x: Real, largest: Real) -> Real:
    """A vector's component, unless the vector is infinite: then only its infinite ones count."""
    return x if largest != np.inf else np.copysign(1.0, x) if abs(x) == np.inf else x * 0.0
