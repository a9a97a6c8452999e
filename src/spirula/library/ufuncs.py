"""NumPy's float functions that OpenCL lacks or defines otherwise."""

from __future__ import annotations

import numpy as np

from spirula.language import intrinsic
from spirula.library import Real


def sign(x: Real) -> Real:
    return 1.0 if x > 0.0 else -1.0 if x < 0.0 else abs(x)


def heaviside(x: Real, at_zero: Real) -> Real:
    return 1.0 if x > 0.0 else 0.0 if x < 0.0 else at_zero if x == 0.0 else x


def logaddexp(x: Real, y: Real) -> Real:
    # Equal infinities have no difference.
    gap = 0.0 if x == y else abs(x - y)
    return (x if x > y else y) + np.log1p(np.exp(-gap))


def logaddexp2(x: Real, y: Real) -> Real:
    gap = 0.0 if x == y else abs(x - y)
    rest = np.log1p(np.exp2(-gap)) * 1.4426950408889634
    return (x if x > y else y) + (1.0 if x == y else rest)


def spacing(x: Real) -> Real:
    # NumPy steps away from zero, but in float16 always upwards.
    away = x.dtype.type(np.inf)
    gap = np.nextafter(x, -away if x.itemsize > 2 and x < 0.0 else away) - x
    return gap if abs(x) < np.inf else np.nan


def sinc(x: Real) -> Real:
    return 1.0 if abs(x) < 1e-20 else intrinsic("cl.sinpi", x.dtype, x) / (np.pi * x)
