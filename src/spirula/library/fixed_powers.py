"""Powers with a common constant exponent or base, at a tenth of the general function's cost."""

from __future__ import annotations

import numpy as np

from spirula.language import intrinsic, rsqrt
from spirula.library import Real


def _radicand(x: Real) -> Real:
    """Unlike a root, a fractional power takes -0 and -inf as positive."""
    return np.inf if x == -np.inf else x + 0.0


def square(x: Real) -> Real:
    return x * x


def cube(x: Real) -> Real:
    return x * x * x


def half(x: Real) -> Real:
    return np.sqrt(_radicand(x))


def three_halves(x: Real) -> Real:
    return abs(x) * half(x)


def minus_half(x: Real) -> Real:
    return rsqrt(_radicand(x))


def minus_three_halves(x: Real) -> Real:
    if x.itemsize == 8:
        return 1.0 / abs(x) / half(x)
    return cube(minus_half(x))


def of_two(y: Real) -> Real:
    return np.exp2(y)


def of_ten(y: Real) -> Real:
    return intrinsic("cl.exp10", y.dtype, y)
