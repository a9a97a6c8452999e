"""Remembers a loaded kernel's recent launches, so that an identical one skips all checking."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from spirula.runtime.arrays import DeviceArray
from spirula.runtime.device import Device, Dispatch, watchers
from spirula.runtime.layout import address_of
from spirula.runtime.resources import Local

_MOST = 32

# What stands for an argument of each type. Floats go by their text, which tells -0.0 from 0.0.
_PRINTS: dict[type, Callable[[Any], Hashable]] = {
    DeviceArray: lambda array: (array.kind, array.address, array.shape, array.strides),
    np.ndarray: lambda array: (
        (array.dtype, address_of(array), array.shape, array.strides, array.flags.writeable)
    ),
    Local: lambda local: (local.nbytes,),
    tuple: lambda items: fingerprint(items),
    **dict.fromkeys((int, bool, str, type(None)), lambda value: value),
    **dict.fromkeys((np.dtype(code).type for code in "bBhHiIlLqQ"), int),
    **dict.fromkeys((float, np.float16, np.float32, np.float64), lambda value: float(value).hex()),
}


def fingerprint(values: Sequence[Any]) -> tuple[Any, ...]:
    """Equal for values that launch alike. Raises `KeyError` for a type that it does not know."""
    return tuple([(type(value), _PRINTS[type(value)](value)) for value in values])


class Repeats:
    """It keeps no array alive: one with the same address and layout is as good as the same."""

    def __init__(self) -> None:
        self._launches: dict[Hashable, tuple[Device, Sequence[Dispatch], bool]] = {}

    @staticmethod
    def key(values: Sequence[Any], device: str | Device | None) -> Hashable:
        """What identifies a launch, or None if it cannot be repeated."""
        try:
            return fingerprint(values), device or os.environ.get("SPIRULA_DEVICE")
        except KeyError:
            return None

    def remember(
        self, key: Hashable, device: Device, dispatches: Sequence[Dispatch], waits: bool
    ) -> None:
        if len(self._launches) >= _MOST:
            self._launches.clear()
        if key is not None:
            self._launches[key] = device, dispatches, waits

    def repeat(self, key: Hashable) -> bool:
        """Launches again, if this launch is remembered."""
        found = None if watchers else self._launches.get(key)
        if found is None:
            return False
        device, dispatches, waits = found
        with device.lock:
            device.dispatch(dispatches)
            if waits:
                device.synchronize()
        return True
