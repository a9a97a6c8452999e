"""Assignment to a device array, in order with the device's other work."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from spirula.runtime.arrays import DeviceArray, as_array, copy_of, write
from spirula.runtime.device import Step
from spirula.runtime.dlpack import give_back


def assign(target: DeviceArray, value: Any) -> None:
    """`target[...] = value`, as NumPy does it: as if all were read before any is written."""
    if not target.writable:
        raise ValueError("the array is read-only")
    device, source = target.device, as_array(value, target.dtype)
    if isinstance(source, DeviceArray) and (
        source.device is not device or source.dtype != target.dtype
    ):
        source = source.numpy()
    shape = _broadcastable(source.shape, target.shape)
    if not target.nbytes:
        return
    if not isinstance(source, DeviceArray):
        if target.contiguous and source.size == target.size and not device.recording():
            _upload(target, np.asarray(source, target.dtype).reshape(target.shape))
            return
        source = copy_of(device, source, target.dtype)
    _copy(target, source.reshape(shape))
    give_back(device, [source])


def _broadcastable(given: tuple[int, ...], wanted: tuple[int, ...]) -> tuple[int, ...]:
    """The source's shape with as many axes as the target's."""
    extra = len(given) - len(wanted)
    shape = (1,) * -extra + given[max(extra, 0) :]
    fits = all(length in (1, full) for length, full in zip(shape, wanted, strict=True))
    if not fits or math.prod(shape) != math.prod(given):
        raise ValueError(f"cannot broadcast a value of shape {given} to the shape {wanted}")
    return shape


def _upload(target: DeviceArray, source: np.ndarray[Any, Any]) -> None:
    if target.device.is_host:
        with target.device.lock:
            target.in_place()[...] = source
    else:
        write(target, np.asarray(source, order="C"))


def _copy(target: DeviceArray, source: DeviceArray) -> None:
    device = target.device
    if device.is_host:
        device.perform(Step(partial(np.copyto, target.in_place(), source.in_place())))
        return
    if source.start < target.end and target.start < source.end:
        source = source.copy()
    if target.contiguous and source.contiguous and source.size == target.size:
        to, start = target.start - target.memory.address, source.start - source.memory.address
        copy = partial(device.copy, target.memory, to, source.memory, start, target.nbytes)
        device.perform(Step(copy))
    else:
        from spirula.runtime.strided import copy_strided

        copy_strided(target, source)
