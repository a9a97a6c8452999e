"""Shared and local arrays, barriers and atomics.

An atomic takes an array and the index of one element (a tuple for several axes), converts its
value to the array's dtype as an assignment would, and returns what the element held before.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from spirula.language.work_item import current

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

Index = Any


def shared(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that the work-items of a group share. Its shape is constant, and it starts as zeros.

    A call in a loop gives the same array each time, and does not clear it.
    """
    array: NDArray[Any] = current().allocate(shape, dtype, shared=True)
    return array


def local(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array of this work-item's own. Its shape is constant, and it starts as zeros.

    A call in a loop gives the same array each time, and does not clear it.
    """
    array: NDArray[Any] = current().allocate(shape, dtype, shared=False)
    return array


def barrier() -> None:
    """Waits for the whole group, whose earlier writes to shared and global memory are then seen."""
    current().barrier()


def _update(array: Any, index: Index, value: Any, combine: Callable[[Any, Any], Any]) -> Any:
    old = array[index]
    array[index] = value
    array[index] = combine(old, array[index])
    return old


def atomic_add(array: NDArray[Any], index: Index, value: Any) -> Any:
    """Adds `value` to `array[index]`, and returns the old value."""
    return _update(array, index, value, operator.add)


def atomic_sub(array: NDArray[Any], index: Index, value: Any) -> Any:
    """Subtracts `value` from `array[index]`, and returns the old value."""
    return _update(array, index, value, operator.sub)


def atomic_min(array: NDArray[Any], index: Index, value: Any) -> Any:
    """Lowers `array[index]` to `value` if that is less, and returns the old value. NaN loses."""
    return _update(array, index, value, np.fmin)


def atomic_max(array: NDArray[Any], index: Index, value: Any) -> Any:
    """Raises `array[index]` to `value` if that is more, and returns the old value. NaN loses."""
    return _update(array, index, value, np.fmax)


def atomic_and(array: NDArray[Any], index: Index, value: Any) -> Any:
    """Does `array[index] &= value`, and returns the old value."""
    return _update(array, index, value, operator.and_)


def atomic_or(array: NDArray[Any], index: Index, value: Any) -> Any:
    """Does `array[index] |= value`, and returns the old value."""
    return _update(array, index, value, operator.or_)


def atomic_xor(array: NDArray[Any], index: Index, value: Any) -> Any:
    """Does `array[index] ^= value`, and returns the old value."""
    return _update(array, index, value, operator.xor)


def atomic_exchange(array: NDArray[Any], index: Index, value: Any) -> Any:
    """Stores `value` in `array[index]`, and returns the old value."""
    return _update(array, index, value, lambda old, new: new)


def atomic_cas(array: NDArray[Any], index: Index, expected: Any, new: Any) -> Any:
    """Stores `new` if `array[index]` has the bits of `expected`, and returns the old value."""
    old = array[index]
    array[index] = expected
    array[index] = new if array[index].tobytes() == old.tobytes() else old
    return old
