"""Arithmetic that hardware has and Python lacks."""

from __future__ import annotations

import math
from typing import Any, overload

import numpy as np


def _float_type(*values: Any) -> Any:
    """NumPy's type for the values together, or Python's `float` if no NumPy float is among them."""
    if any(isinstance(value, np.floating) for value in values):
        return np.result_type(*values).type
    return float


def _bits(value: Any) -> tuple[int, int]:
    """An integer's bit pattern and width."""
    width = 8 * value.itemsize if isinstance(value, np.integer) else 64
    return int(value) % (1 << width), width


def rsqrt(value: Any) -> Any:
    """`1 / sqrt(value)`, in the precision of `value`."""
    return _float_type(value)(1 / np.sqrt(np.float64(value)))


def fma(a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, rounded once."""
    from fractions import Fraction

    kind = _float_type(a, b, c)
    x, y, z = (float(kind(value)) for value in (a, b, c))
    if not (math.isfinite(x) and math.isfinite(y)):
        return kind(x * y + z)
    if not math.isfinite(z):
        return kind(z)
    exact = Fraction(x) * Fraction(y) + Fraction(z)
    try:
        nearest = float(exact) if exact else x * y + z
    except OverflowError:
        return kind(math.inf if exact > 0 else -math.inf)
    # Rounding to an odd double first makes the second rounding, to a narrower type, harmless.
    if kind not in (float, np.float64) and exact != nearest and not nearest / math.ulp(nearest) % 2:
        nearest = math.nextafter(nearest, math.inf if exact > nearest else -math.inf)
    return kind(nearest)


def clz(value: Any) -> Any:
    """The number of zero bits above an integer's highest one bit, in the integer's own type."""
    bits, width = _bits(value)
    return type(value)(width - bits.bit_length())


def popcount(value: Any) -> Any:
    """The number of one bits in an integer's two's complement, in the integer's own type."""
    return type(value)(_bits(value)[0].bit_count())


def mul_hi(a: Any, b: Any) -> Any:
    """The upper half of the double-width product of two integers."""
    common = type(a & b)
    return common(int(a) * int(b) >> _bits(common(0))[1])


@overload
def round_up(shape: int, group: int | tuple[int]) -> int: ...
@overload
def round_up(shape: tuple[int, ...], group: int | tuple[int, ...]) -> tuple[int, ...]: ...
def round_up(shape: Any, group: Any) -> Any:
    """The least grid that covers `shape` with whole groups."""
    lengths = tuple(shape) if np.iterable(shape) else (shape,)
    steps = tuple(group) if np.iterable(group) else (group,) * len(lengths)
    if len(steps) != len(lengths) or min(steps, default=1) < 1:
        raise ValueError(f"group must have one positive length for each axis of {shape}: {group}")
    rounded = tuple(
        -(-int(n) // int(step)) * int(step) for n, step in zip(lengths, steps, strict=True)
    )
    return rounded if np.iterable(shape) else rounded[0]


def intrinsic(name: str, dtype: Any, *operands: Any) -> Any:
    """One operation of the compiler's IR, such as "cl.fma" or "IAdd", with a result of `dtype`.

    A Python number among the operands takes the type of the first NumPy operand, else `dtype`.
    """
    raise RuntimeError(f"the operation {name} exists only in compiled kernels")
