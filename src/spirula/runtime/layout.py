"""Where the elements of a strided array lie in memory."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from spirula.frontends.python.signature import Array, describe_array

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# NumPy's ABI puts an array's data pointer straight after the object's header. Reading it there is
# thirty times faster than `array.ctypes.data`. `POINTERS[id(array) >> 3]` is that field.
POINTERS = (
    memoryview((ctypes.c_char * (sys.maxsize & ~7)).from_address(object.__basicsize__))
    .cast("B")
    .cast("Q")
    .toreadonly()
)


def address_of(array: NDArray[Any]) -> int:
    """The address of a NumPy array's first element."""
    return POINTERS[id(array) >> 3]


def c_strides(shape: Sequence[int], itemsize: int) -> tuple[int, ...]:
    """The strides of an array with no gaps whose last axis varies fastest."""
    strides = []
    for length in reversed(shape):
        strides.append(itemsize)
        itemsize *= length or 1
    return tuple(reversed(strides))


def extent(shape: Sequence[int], strides: Sequence[int], itemsize: int) -> tuple[int, int]:
    """The first byte of an array and the one after its last, counted from its first element."""
    low, high = 0, itemsize
    for length, stride in zip(shape, strides, strict=True):
        if not length:
            return 0, 0
        if stride < 0:
            low += stride * (length - 1)
        else:
            high += stride * (length - 1)
    return low, high


def may_repeat(shape: Sequence[int], strides: Sequence[int], itemsize: int) -> bool:
    """Whether two indices may name the same bytes, as in a broadcast or a sliding window."""
    covered = itemsize
    for stride, length in sorted(zip(map(abs, strides), shape, strict=True)):
        if length > 1:
            if stride < covered:
                return True
            covered += stride * (length - 1)
    return False


class Kind(NamedTuple):
    """All that compiled code depends on in one array. Equal kinds are the same object."""

    device: object
    description: Array
    repeats: bool


_kinds: dict[Kind, Kind] = {}


@lru_cache(maxsize=4096)
def classify(
    device: object,
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    misalignment: int,
    writable: bool,
) -> tuple[Kind, int, int]:
    """An array's kind and extent. `misalignment` is its address modulo 16."""
    description = describe_array(dtype, shape, strides, misalignment, writable)
    low, high = extent(shape, strides, dtype.itemsize)
    kind = Kind(device, description, low < high and may_repeat(shape, strides, dtype.itemsize))
    return _kinds.setdefault(kind, kind), low, high
