"""What a kernel is compiled for: hashable descriptions of its arguments, and its options.

Every scalar, array and constant is one host name (`a0`, `a1`, …), in order, with tuples flattened.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

SMALL_AXIS = 4
WIDEST_ALIGNMENT = 16


class KernelOptions(NamedTuple):
    """The decorator's options and the launch's rank. `group` is in the order of `grid`."""

    rank: int = 1
    group: tuple[int, ...] | None = None
    checked: bool = True
    fast_math: bool = False
    float_type: Any = np.float64


class Scalar(NamedTuple):
    """A number. `type` is its class: `bool`, `int`, `float`, `complex`, `np.float32`, …"""

    type: type


class Array(NamedTuple):
    """An array. `shape` and `strides` (bytes) hold None where the launch decides.

    `alignment` divides the address, and `stride_unit` every unknown stride. Arrays with equal
    `overlap` may share memory. None means that it shares with no other, nor its elements with one
    another.
    """

    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]
    strides: tuple[int | None, ...]
    alignment: int
    stride_unit: int
    writable: bool = True
    overlap: int | None = None


class Tuple(NamedTuple):
    """`type` is `tuple` or the class of a named tuple."""

    type: type
    items: tuple[Description, ...]


class Constant:
    """A value that is compiled in: an `sp.Const`, None, a string, a dtype, a function, `self`."""

    __slots__ = ("value", "_key")

    def __init__(self, value: Any) -> None:
        self.value = value
        self._key = constant_key(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"Constant({self.value!r})"


Description: TypeAlias = Scalar | Array | Tuple | Constant
Signature: TypeAlias = tuple[Description, ...]


def constant_key(value: Any) -> Any:
    """Equal for constants that compile alike. It tells 1 from 1.0 and True, and 0.0 from -0.0."""
    if isinstance(value, int | str | np.dtype):
        return type(value), value
    if isinstance(value, float | complex | np.number | np.bool_):
        return type(value), repr(value)
    if isinstance(value, tuple):
        return type(value), *map(constant_key, value)
    return id(value)


def describe_array(
    dtype: np.dtype[Any],
    shape: Sequence[int],
    strides: Sequence[int],
    address: int,
    writable: bool = True,
    overlap: int | None = None,
) -> Array:
    """Keeps the lengths of small trailing axes, and the strides that follow from them if dense."""
    size = dtype.itemsize
    known_shape: list[int | None] = [None] * len(shape)
    known_strides = known_shape.copy()
    dense: int | None = size
    small, unit = True, size or 1
    for axis in reversed(range(len(shape))):
        length, stride = shape[axis], strides[axis]
        small = small and 0 < length <= SMALL_AXIS
        if small:
            known_shape[axis] = length
        if small and length == 1:
            known_strides[axis] = dense or 0
        elif stride in (dense, size):
            known_strides[axis] = stride
        elif stride % unit:
            unit = min(stride & -stride, unit & -unit)
        dense = dense * length if dense and small and known_strides[axis] == dense else None
    alignment = (address | WIDEST_ALIGNMENT) & -(address | WIDEST_ALIGNMENT)
    return Array(
        dtype, tuple(known_shape), tuple(known_strides), alignment, unit, writable, overlap
    )
