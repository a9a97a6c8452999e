"""Division, roots, tests and order of complex numbers, with NumPy's special values."""

from __future__ import annotations

import numpy as np

from spirula.library import Complex, Real
from spirula.library.formats import FORMATS
from spirula.library.power import safe_scale


def like(z: Complex, real: Real, imag: Real) -> Complex:
    """A complex number of z's type."""
    return z.dtype.type(complex(z.real.dtype.type(real), z.real.dtype.type(imag)))


def divide(z: Complex, w: Complex) -> Complex:
    # Smith's method: dividing through by the larger part keeps the squares from overflowing.
    flat = abs(w.real) >= abs(w.imag)
    larger, smaller = (w.real if flat else w.imag), (w.imag if flat else w.real)
    a, b = (z.real if flat else z.imag), (z.imag if flat else z.real)
    ratio = smaller / larger
    scale = 1.0 / (larger + smaller * ratio)
    imag = (b - a * ratio if flat else a * ratio - b) * scale
    if (w.real == 0.0) & (w.imag == 0.0):
        return like(z, z.real / abs(w.real), z.imag / abs(w.real))
    return like(z, (a + b * ratio) * scale, imag)


def reciprocal(z: Complex) -> Complex:
    flat = abs(z.real) >= abs(z.imag)
    larger, smaller = (z.real if flat else z.imag), (z.imag if flat else z.real)
    ratio = smaller / larger
    divisor = larger + smaller * ratio
    return like(z, (1.0 if flat else ratio) / divisor, -(ratio if flat else 1.0) / divisor)


def absolute(z: Complex) -> Real:
    return np.hypot(z.real, z.imag)


def sign(z: Complex) -> Complex:
    size = absolute(z)
    if size == np.inf:
        x_infinite, y_infinite = np.isinf(z.real), np.isinf(z.imag)
        if x_infinite & y_infinite:
            return like(z, np.nan, np.nan)
        if x_infinite | y_infinite:
            x, y = np.copysign(1.0, z.real), np.copysign(1.0, z.imag)
            return like(z, x if x_infinite else 0.0, y if y_infinite else 0.0)
    return like(z, 0.0, 0.0) if size == 0.0 else like(z, z.real / size, z.imag / size)


def sqrt(z: Complex) -> Complex:
    x, y = z.real, z.imag
    factor, inverse = safe_scale(np.fmax(abs(x), abs(y)), FORMATS[x.itemsize])
    mean = 0.5 * (abs(x) * factor + np.hypot(x * factor, y * factor))
    larger = np.sqrt(mean * (2.0 if factor != 1.0 else x.dtype.type(1.0)))
    larger *= np.sqrt(0.5 * inverse) if factor != 1.0 else 1.0
    smaller = 0.0 if larger == 0.0 else abs(y) / (larger + larger)
    if np.isinf(y):
        return like(z, np.inf, y)
    real, imag = (smaller if x < 0.0 else larger), (larger if x < 0.0 else smaller)
    return like(z, real, np.copysign(imag, y))


def rint(z: Complex) -> Complex:
    return like(z, np.rint(z.real), np.rint(z.imag))


def isnan(z: Complex) -> Real:
    return np.isnan(z.real) | np.isnan(z.imag)


def isinf(z: Complex) -> Real:
    return np.isinf(z.real) | np.isinf(z.imag)


def isfinite(z: Complex) -> Real:
    return np.isfinite(z.real) & np.isfinite(z.imag)


def _at_most(z: Complex, w: Complex) -> Real:
    """NumPy orders by the real part, then the imaginary. Nothing compares with a NaN."""
    in_order = (z.real < w.real) | (z.real == w.real) & (z.imag <= w.imag)
    return in_order & ~isnan(z) & ~isnan(w)


def minimum(z: Complex, w: Complex) -> Complex:
    return z if isnan(z) | _at_most(z, w) else w


def maximum(z: Complex, w: Complex) -> Complex:
    return z if isnan(z) | _at_most(w, z) else w


def fmin(z: Complex, w: Complex) -> Complex:
    return z if isnan(w) | _at_most(z, w) else w


def fmax(z: Complex, w: Complex) -> Complex:
    return z if isnan(w) | _at_most(w, z) else w
