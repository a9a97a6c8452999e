"""Checks a launch's arguments, and chooses its device. Every error names the parameter."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from spirula.runtime import devices
from spirula.runtime.arrays import DeviceArray, as_array, is_supported, unsupported
from spirula.runtime.device import Device

_is_supported = lru_cache(maxsize=256)(is_supported)


def check_dtype(name: str, dtype: np.dtype[Any]) -> None:
    if not _is_supported(dtype):
        raise TypeError(f"parameter {name!r}: {unsupported(dtype)}")


def array_argument(name: str, value: Any) -> Any:
    """`value` as a plain NumPy array or a device array, or None if it is no array."""
    if type(value) is DeviceArray:
        return value
    if type(value) is not np.ndarray:
        if isinstance(value, type | np.generic) or not hasattr(value, "__dlpack__"):
            return None
        try:
            value = as_array(value)
        except (BufferError, RuntimeError) as error:
            raise TypeError(f"parameter {name!r}: {error}") from error
    check_dtype(name, value.dtype)
    return value


def lengths(name: str, shape: Any, least: int = 0) -> tuple[int, ...]:
    """A grid or a group as one to three Python integers."""
    try:
        found = tuple(map(operator.index, shape if isinstance(shape, tuple | list) else (shape,)))
    except TypeError:
        raise TypeError(f"{name} must be an int or a tuple of ints, not {shape!r}") from None
    if not 1 <= len(found) <= 3:
        raise ValueError(f"{name} must have one to three axes, and {shape!r} has {len(found)}")
    if min(found) < least or max(found) >= 1 << 63:
        raise ValueError(f"each axis of {name} must be from {least} to 2**63 - 1, unlike {shape!r}")
    return found


def triple(axes: Sequence[int]) -> tuple[int, int, int]:
    """Pads x, or x and y, with ones."""
    x, y, z = (*axes, 1, 1)[:3]
    return x, y, z


def check_multiple(grid: tuple[int, ...], group: tuple[int, ...]) -> None:
    if any(length % size for length, size in zip(grid, group, strict=True)):
        raise ValueError(
            f"grid {grid} must be a multiple of group {group}: "
            "pad it with sp.round_up(shape, group), and guard the kernel's accesses"
        )


def check_group(group: tuple[int, int, int], device: Device) -> None:
    x, y, z = group
    limits = device.limits
    if x * y * z > limits.group_size or any(map(operator.gt, group, limits.group_shape)):
        raise ValueError(
            f"a group of {x} by {y} by {z} (x, y, z) is too large for {device.name}, which allows "
            f"{limits.group_size} work-items, and at most {limits.group_shape} along each axis"
        )


def choose_device(
    asked: str | Device | None, names: Sequence[str], values: Sequence[Any]
) -> Device:
    """The device that was asked for, else that of the device arrays, else the default."""
    chosen = None if asked is None else devices.device(asked)
    reason = "the launch is"
    for name, value in zip(names, values, strict=True):
        if type(value) is not DeviceArray or value.device is chosen:
            continue
        if chosen is not None:
            raise ValueError(
                f"parameter {name!r} is on {value.device.name}, but {reason} on {chosen.name}: "
                f"copy it with sp.device({chosen.name!r}).array(...)"
            )
        chosen, reason = value.device, f"{name!r} is"
    return chosen or devices.device()
