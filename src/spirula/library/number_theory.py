"""Python's integer functions. A result too large for its type wraps, as other arithmetic does."""

from __future__ import annotations

import numpy as np

from spirula.language import clz
from spirula.library import Integer
from spirula.library.integer import UNSIGNED, absolute


def _magnitude(x: Integer) -> Integer:
    return UNSIGNED[x.itemsize](absolute(x))


def _euclid(a: Integer, b: Integer) -> Integer:
    while b != 0:
        a, b = b, a % b
    return a


def gcd(first: Integer, *others: Integer) -> Integer:
    divisor = _magnitude(first)
    for other in others:
        divisor = _euclid(divisor, _magnitude(other))
    return first.dtype.type(divisor)


def lcm(first: Integer, *others: Integer) -> Integer:
    multiple = _magnitude(first)
    for other in others:
        multiple = multiple // max(_euclid(multiple, _magnitude(other)), 1) * _magnitude(other)
    return first.dtype.type(multiple)


def power(base: Integer, exponent: Integer) -> Integer:
    if exponent < 0:
        raise ValueError("integers to negative integer powers are not allowed")
    result = base.dtype.type(1)
    while exponent > 0:
        result = result * base if exponent & 1 else result
        base, exponent = base * base, exponent >> 1
    return result


def isqrt(x: Integer) -> Integer:
    if x < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    rest, root = np.uint64(x), np.uint64(0)
    bit = np.uint64(1) << (63 - clz(rest | 1) & 62)
    while bit != 0:
        fits = rest >= root + bit
        rest = rest - root - bit if fits else rest
        root = (root >> 1) + bit if fits else root >> 1
        bit >>= 2
    return int(root)


def perm(n: Integer, k: Integer = None) -> Integer:
    total, chosen = int(n), int(n if k is None else k)
    if (total < 0) | (chosen < 0):
        raise ValueError("factorials, comb() and perm() need integers that are not negative")
    result, factor = int(chosen <= total), total
    # The product of 66 consecutive integers has wrapped to 0.
    while (factor > total - chosen) & (result != 0):
        result, factor = result * factor, factor - 1
    return result


def factorial(n: Integer) -> Integer:
    return perm(n)


def comb(n: Integer, k: Integer) -> Integer:
    if (n < 0) | (k < 0):
        raise ValueError("comb() needs integers that are not negative")
    chosen = min(int(k), int(n) - int(k))
    # Modulo 2**64 an odd number has an inverse, so the factors of two are counted apart.
    above, below, twos = np.uint64(1), np.uint64(1), np.uint64(0)
    for step in range(chosen):
        top, top_twos = _odd_part(np.uint64(int(n) - step))
        bottom, bottom_twos = _odd_part(np.uint64(step + 1))
        above, below, twos = above * top, below * bottom, twos + top_twos - bottom_twos
    inverse = below
    for _ in range(5):
        inverse *= 2 - below * inverse
    return int(np.int64(above * inverse << twos)) if chosen >= 0 else 0


def _odd_part(x: Integer) -> tuple[Integer, Integer]:
    twos = 63 - clz(x & -x)
    return x >> twos, twos
