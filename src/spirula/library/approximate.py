"""float32 functions for `fast_math` and shaders: a GPU's approximations, where the target has them.

Elsewhere they are the accurate functions, less the extra precision of powers.
"""

from __future__ import annotations

import numpy as np

from spirula.language import intrinsic
from spirula.library import Real
from spirula.library.formats import Format
from spirula.library.power import complete_power


def exp(x: Real, fmt: Format) -> Real:
    return np.exp2(x * 1.4426950408889634) if fmt.hardware else np.exp(x)


def exp10(x: Real) -> Real:
    return np.exp2(x * 3.321928094887362)


def log2(x: Real, fmt: Format) -> Real:
    return intrinsic("cl.native_log2", fmt.real, x) if fmt.hardware else np.log2(x)


def log(x: Real, fmt: Format) -> Real:
    return log2(x, fmt) * 0.6931471805599453 if fmt.hardware else np.log(x)


def log10(x: Real, fmt: Format) -> Real:
    return log2(x, fmt) * 0.3010299956639812 if fmt.hardware else np.log10(x)


def powr(x: Real, y: Real, fmt: Format) -> Real:
    return np.exp2(y * log2(x, fmt))


def pow(x: Real, y: Real, fmt: Format) -> Real:
    result = powr(abs(x), y, fmt)
    if not (x > 0.0) & (result == result):
        result = complete_power(result, x, y, fmt)
    return result


def sin(x: Real, fmt: Format) -> Real:
    return intrinsic("cl.native_sin", fmt.real, x) if fmt.hardware else np.sin(x)


def cos(x: Real, fmt: Format) -> Real:
    return intrinsic("cl.native_cos", fmt.real, x) if fmt.hardware else np.cos(x)


def tan(x: Real, fmt: Format) -> Real:
    return sin(x, fmt) / cos(x, fmt) if fmt.hardware else np.tan(x)
