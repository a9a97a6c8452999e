"""Sine, cosine and tangent.

Each writes |x| as quadrant * pi/2 + r, with |r| <= pi/4. The reduction is as good for the largest
finite angle as for the smallest.
"""

from __future__ import annotations

import numpy as np

from spirula.language import mul_hi
from spirula.library import Integer, Real
from spirula.library.coefficients import COS, HALF_PI, HALF_PI_SHORT, SIN, TAN, TWO_OVER_PI
from spirula.library.formats import Format, polynomial

# How far the pieces of pi/2 serve, by width, without and with a fused multiply-add.
_LIMITS = {32: (400.0, 2.0**16), 64: (2.0**20, 2.0**30)}


def _reduce(size: Real, fmt: Format) -> tuple[Real, Integer]:
    """r, and an integer whose low two bits are the quadrant (Cody and Waite's method)."""
    shifted = size * 0.6366197723675814 + fmt.rounder
    k, r, quadrant = shifted - fmt.rounder, size, shifted.view(fmt.uint)
    for piece in (HALF_PI if fmt.fused else HALF_PI_SHORT)[fmt.width]:
        r = k * -piece + r
    if size > _LIMITS[fmt.width][fmt.fused]:
        r, quadrant = _reduce_huge(size, fmt)
    return r, quadrant


def _window(start: Integer, fmt: Format) -> tuple[Integer, ...]:
    """Three words of 2/pi from the bit `start` on. Selects cost less than a table."""
    words = tuple(fmt.uint(word) for word in TWO_OVER_PI[fmt.width])
    index, top = np.uint32(start) // fmt.width, fmt.width - 1
    for step in (16, 8, 4, 2, 1):
        if step < len(words):
            moves = index & step != 0
            # Past the table's end, an index is too large to have this bit, and so never moves.
            moved = (*words[step:], *words[-step:])
            words = tuple(b if moves else a for a, b in zip(words[: step + 3], moved, strict=False))
    left, right = start & top, ~start & top
    return tuple(words[k] << left | words[k + 1] >> 1 >> right for k in range(3))


def _reduce_huge(size: Real, fmt: Format) -> tuple[Real, Integer]:
    """Payne and Hanek's method: multiply by just the bits of 2/pi that do not give whole turns."""
    bits, top = size.view(fmt.uint), fmt.width - 1
    digits = bits & (1 << fmt.mantissa) - 1 | 1 << fmt.mantissa
    start = (bits >> fmt.mantissa) - (fmt.bias + fmt.mantissa + 1 - top)
    first, second, third = _window(start, fmt)
    # The product in fixed point: two bits of quadrant, then the fraction.
    part = digits * second
    low = part + mul_hi(digits, third)
    high = digits * first + mul_hi(digits, second) + fmt.uint(low < part)
    fraction = (high << 2).view(fmt.int) >> 2
    # With its last byte rounded away, the fraction is an exact float.
    coarse = fraction + 128 & -256
    head, tail = fmt.real(coarse), fmt.real(low) * 0.5**fmt.width + fmt.real(fraction - coarse)
    r = head * HALF_PI[fmt.width][0] + (tail * HALF_PI[fmt.width][0] + head * HALF_PI[fmt.width][1])
    return r * 0.5 ** (top - 1) + (size - size), high + (1 << top - 2) >> top - 1


def _flip(value: Real, bits: Integer, fmt: Format) -> Real:
    """`value`, negated if the top one of `bits` is set."""
    return (value.view(fmt.uint) ^ bits & 1 << fmt.width - 1).view(fmt.real)


def _sine(r: Real, quadrant: Integer, sign: Integer, fmt: Format) -> Real:
    square = r * r
    sine = square * r * polynomial(square, SIN[fmt.width]) + r
    cosine = square * polynomial(square, COS[fmt.width]) + 1.0
    return _flip(cosine if quadrant & 1 else sine, quadrant << fmt.width - 2 ^ sign, fmt)


def sin(x: Real, fmt: Format) -> Real:
    r, quadrant = _reduce(abs(x), fmt)
    return _sine(r, quadrant, x.view(fmt.uint), fmt)


def cos(x: Real, fmt: Format) -> Real:
    r, quadrant = _reduce(abs(x), fmt)
    return _sine(r, quadrant + 1, 0, fmt)


def sincos(x: Real, fmt: Format) -> tuple[Real, Real]:
    r, quadrant = _reduce(abs(x), fmt)
    return _sine(r, quadrant, x.view(fmt.uint), fmt), _sine(r, quadrant + 1, 0, fmt)


def tan(x: Real, fmt: Format) -> Real:
    r, quadrant = _reduce(abs(x), fmt)
    square = r * r
    tangent = square * r * polynomial(square, TAN[fmt.width]) + r
    return _flip(-1.0 / tangent if quadrant & 1 else tangent, x.view(fmt.uint), fmt)


def _sine_of_half_turns(size: Real, quadrants: int, fmt: Format) -> Real:
    """sin(pi * size + quadrants * pi/2), with every zero positive."""
    size = np.floor(size * 0.5) * -2.0 + size
    shifted = size * 2.0 + fmt.rounder
    r = ((shifted - fmt.rounder) * -0.5 + size) * np.pi
    result = _sine(r, shifted.view(fmt.uint) + quadrants, 0, fmt)
    return abs(result) if result == 0.0 else result


def sinpi(x: Real, fmt: Format) -> Real:
    return _flip(_sine_of_half_turns(abs(x), 0, fmt), x.view(fmt.uint), fmt)


def cospi(x: Real, fmt: Format) -> Real:
    return _sine_of_half_turns(abs(x), 1, fmt)


def tanpi(x: Real, fmt: Format) -> Real:
    return sinpi(x, fmt) / cospi(x, fmt)
