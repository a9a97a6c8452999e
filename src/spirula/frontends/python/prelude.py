"""Functions of Python and NumPy that are simplest to write in the kernel language itself.

They are translated, never run, and take the parameters of the functions that they stand for.
"""

from __future__ import annotations

import cmath
import math
from typing import Any

import numpy as np


def modular_product(a: Any, b: Any, modulus: Any) -> Any:
    """`a * b % modulus` for uint64 values below 2**63, where the product itself may overflow."""
    if modulus <= 1 << 32:
        return a * b % modulus
    total = np.uint64(0)
    while b:
        if b & 1:
            total = (total + a) % modulus
        a, b = (a + a) % modulus, b >> 1
    return total


def modular_power(base: Any, exponent: Any, modulus: Any) -> Any:
    if modulus == 0 or exponent < 0:
        raise ValueError("pow() needs a modulus other than 0, and an exponent that is not negative")
    size = np.uint64(abs(modulus))
    factor, result = np.uint64(base % abs(modulus)), 1 % size
    while exponent > 0:
        if exponent & 1:
            result = modular_product(result, factor, size)
        factor, exponent = modular_product(factor, factor, size), exponent >> 1
    return int(result) % modulus


def around(a: Any, decimals: Any = 0) -> Any:
    if a.dtype.kind in "biu":
        if decimals >= 0:
            return a
        step = 10.0**-decimals
        return (np.rint(a / step) * step).astype(a.dtype)
    if decimals >= 0:
        return np.rint(a * 10.0**decimals) / 10.0**decimals
    return np.rint(a / 10.0**-decimals) * 10.0**-decimals


def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    close = (abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b) | (a == b)
    return close | (np.isnan(a) & np.isnan(b)) if equal_nan else close


def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    return bool(np.all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: Any, a2: Any) -> Any:
    return bool(np.all(np.equal(a1, a2)))


def nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    largest = np.finfo(x.dtype).max
    x = np.where(x == math.inf, largest if posinf is None else posinf, x)
    x = np.where(x == -math.inf, -largest if neginf is None else neginf, x)
    return np.where(np.isnan(x), nan, x)


def nan_last(value: Any) -> Any:
    return value != value, value


def angle(z: Any, deg: Any = False) -> Any:
    radians = np.arctan2(z.imag, z.real)
    return np.degrees(radians) if deg else radians


def phase(z: Any) -> Any:
    return math.atan2(z.imag, z.real)


def polar(z: Any) -> Any:
    return abs(z), phase(z)


def rect(r: Any, phi: Any) -> Any:
    return complex(r * math.cos(phi), r * math.sin(phi))


def mean(a: Any, axis: Any = None, dtype: Any = None) -> Any:
    values = np.asarray(a)
    wanted = dtype or (float if values.dtype.kind in "biu" else values.dtype)
    total = values.sum(axis, np.float32 if wanted == np.float16 else wanted)
    return (total / (values.size if axis is None else values.shape[axis])).astype(wanted)


def var(a: Any, *, ddof: Any = 0) -> Any:
    values = np.asarray(a)
    return (abs(values - mean(values)) ** 2).sum() / (values.size - ddof)


def std(a: Any, *, ddof: Any = 0) -> Any:
    return np.sqrt(var(a, ddof=ddof))


def count_nonzero(a: Any) -> Any:
    return np.sum(np.not_equal(a, 0))


def norm(x: Any, ord: Any = None, axis: Any = None) -> Any:
    values = np.asarray(x)
    if values.dtype.kind in "biu":
        return norm(values.astype(float), ord, axis)
    if ord is not None and axis is None and values.ndim > 1:
        raise NotImplementedError("a kernel has only the Frobenius norm of a matrix")
    if ord is None or ord == 2:
        if values.dtype.kind == "c":
            return np.sqrt((values.real**2 + values.imag**2).sum(axis))
        return np.sqrt((values * values).sum(axis))
    if abs(ord) == math.inf:
        return abs(values).max(axis) if ord > 0 else abs(values).min(axis)
    if ord == 0:
        return (values != 0).astype(values.real.dtype).sum(axis)
    return (abs(values) ** ord).sum(axis) ** (1 / ord)


def cross(a: Any, b: Any) -> Any:
    ax, ay, az = a
    bx, by, bz = b
    return np.array((ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))


def outer(a: Any, b: Any) -> Any:
    return np.asarray(a)[:, None] * np.asarray(b)[None, :]


def vdot(a: Any, b: Any) -> Any:
    return np.sum(np.conjugate(a) * b)


def inner(a: Any, b: Any) -> Any:
    return np.dot(a, np.transpose(b))


def trace(a: Any) -> Any:
    return np.sum([a[k, k] for k in range(min(a.shape))])


def polyval(p: Any, x: Any) -> Any:
    total = np.zeros_like(x)
    for coefficient in np.asarray(p):
        total = total * x + coefficient
    return total


def searchsorted(a: Any, v: Any, side: Any = "left") -> Any:
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) // 2
        if not (a[middle] >= v if side == "left" else a[middle] > v) and a[middle] == a[middle]:
            low = middle + 1
        else:
            high = middle
    return np.intp(low)


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    if x != x:
        return float(x)
    if x < xp[0]:
        return float(fp[0] if left is None else left)
    if x >= xp[-1]:
        return float(fp[-1] if right is None or x == xp[-1] else right)
    k = searchsorted(xp, x, "right") - 1
    slope = (float(fp[k + 1]) - float(fp[k])) / (float(xp[k + 1]) - float(xp[k]))
    return slope * (float(x) - float(xp[k])) + float(fp[k])


def median(a: Any) -> Any:
    values = np.sort(np.array(a).ravel())
    middle = mean(values[(len(values) - 1) // 2 : len(values) // 2 + 1])
    return middle if values[-1] == values[-1] else middle * math.nan


def ptp(a: Any, axis: Any = None) -> Any:
    return np.max(a, axis) - np.min(a, axis)


def average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return mean(a, axis)
    return np.sum(np.multiply(a, weights), axis) / np.sum(weights, axis)


def unravel_index(indices: Any, shape: Any) -> Any:
    if not 0 <= indices < math.prod(shape):
        raise ValueError(f"index {indices} is out of bounds for this shape")
    found = []
    for length in shape[::-1]:
        found.append(np.intp(indices % length))
        indices = indices // length
    return tuple(found[::-1])


def round_up(shape: Any, group: Any) -> Any:
    if isinstance(shape, tuple):
        steps = group if isinstance(group, tuple) else (group,) * len(shape)
        return tuple(map(round_up, shape, steps))
    return -(-shape // group) * group


def _eliminate(rows: Any) -> Any:
    """Gauss-Jordan elimination with row exchanges. Gives the reduced rows and the determinant."""
    determinant, size = rows.dtype.type(1), len(rows)
    for k in tuple(range(size)):
        for other in tuple(range(k + 1, size)):
            exchange = abs(rows[other, k]) > abs(rows[k, k])
            upper = np.where(exchange, rows[other], rows[k])
            rows[other] = np.where(exchange, rows[k], rows[other])
            rows[k] = upper
            determinant = -determinant if exchange else determinant
        pivot = rows[k, k]
        determinant = determinant * pivot if determinant != 0 else determinant
        rows[k] = rows[k] / pivot
        for other in tuple(range(size)):
            if other != k:
                rows[other] = rows[other] - rows[other, k] * rows[k]
    return rows, determinant


def det(a: Any) -> Any:
    return _eliminate(np.asarray(a) * 1.0)[1]


def solve(a: Any, b: Any) -> Any:
    right = np.asarray(b)
    columns = right[:, None] if right.ndim == 1 else right
    found = _eliminate(np.concatenate((np.asarray(a), columns), axis=1) * 1.0)[0][:, len(a) :]
    return found[:, 0].copy() if right.ndim == 1 else found.copy()


def inv(a: Any) -> Any:
    return solve(a, np.eye(len(a), dtype=np.asarray(a).dtype))


STANDS_FOR: dict[Any, Any] = {
    np.round: around, np.around: around, np.isclose: isclose, np.allclose: allclose,
    np.array_equal: array_equal, np.nan_to_num: nan_to_num, np.angle: angle, cmath.phase: phase,
    cmath.polar: polar, cmath.rect: rect, np.mean: mean, np.var: var, np.std: std,
    np.count_nonzero: count_nonzero, np.linalg.norm: norm, np.cross: cross, np.outer: outer,
    np.vdot: vdot, np.inner: inner, np.trace: trace, np.linalg.det: det, np.linalg.solve: solve,
    np.linalg.inv: inv, np.polyval: polyval, np.searchsorted: searchsorted, np.interp: interp,
    np.median: median, np.ptp: ptp, np.average: average, np.unravel_index: unravel_index,
}  # fmt: skip
