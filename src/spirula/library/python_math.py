"""The functions of Python's `math` that are more than one operation. Sequences are tuples."""

from __future__ import annotations

import numpy as np

from spirula.language import fma
from spirula.library import Real
from spirula.library.formats import sum_error


def log(x: Real, base: Real = None) -> Real:
    return np.log(x) if base is None else np.log(x) / np.log(base)


def hypot(first: Real, *others: Real) -> Real:
    length = abs(first)
    for other in others:
        length = np.hypot(length, other)
    return length


def dist(p: Real, q: Real) -> Real:
    length = abs(p[0] - q[0])
    for a, b in zip(p[1:], q[1:], strict=True):
        length = np.hypot(length, a - b)
    return length


def prod(values: Real, *, start: Real = 1) -> Real:
    for value in values:
        start = start * value
    return start


def fsum(values: Real) -> Real:
    """Summed in twice the precision."""
    total, lost = values[0], 0.0
    for value in values[1:]:
        total, lost = total + value, lost + sum_error(total, value, total + value)
    return total + lost if np.isfinite(total) else total


def sumprod(p: Real, q: Real) -> Real:
    """Summed in twice the precision."""
    total, lost = 0.0, 0.0
    for a, b in zip(p, q, strict=True):
        product = a * b
        lost = lost + (fma(a, b, -product) + sum_error(total, product, total + product))
        total = total + product
    return total + lost if np.isfinite(total) else total


def isclose(a: Real, b: Real, *, rel_tol: Real = 1e-9, abs_tol: Real = 0.0) -> Real:
    gap = abs(a - b)
    near = (gap <= rel_tol * abs(a)) | (gap <= rel_tol * abs(b)) | (gap <= abs_tol)
    return (a == b) | near & np.isfinite(a) & np.isfinite(b)


def ulp(x: Real) -> Real:
    size = abs(x)
    above = np.nextafter(size, np.inf)
    return above - size if above < np.inf else size - np.nextafter(size, 0.0)
