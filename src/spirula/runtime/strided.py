"""Copies between device arrays of any strides, with a kernel that moves plain words."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from spirula.language import global_id
from spirula.runtime.arrays import DeviceArray
from spirula.runtime.kernel import kernel


@kernel(checked=False)
def copy_words(target: Any, source: Any, inner_axes: Any, outer_steps: Any, first: Any) -> None:
    rest = global_id(0)
    to, start = first
    for length, target_step, source_step in inner_axes:
        to += rest % length * target_step
        start += rest % length * source_step
        rest //= length
    target[to + rest * outer_steps[0]] = source[start + rest * outer_steps[1]]


def _words(array: DeviceArray, size: int) -> DeviceArray:
    count = (array.end - array.start) // size
    return DeviceArray(
        array.device, array.memory, array.start, (count,), (size,), np.dtype(f"u{size}")
    )


def copy_strided(target: DeviceArray, source: DeviceArray) -> None:
    """They have one dtype and rank, and lie apart. An axis of length 1 in `source` is repeated."""
    in_bytes = [
        (length, to, start if given > 1 else 0)
        for length, given, to, start in zip(
            target.shape, source.shape, target.strides, source.strides, strict=True
        )
        if length > 1
    ]
    steps = [step for axis in in_bytes for step in axis[1:]]
    size = math.gcd(8, target.itemsize, target.address, source.address, *steps)
    # From the axis that is densest in the target outwards, joining those that continue another.
    axes = [(target.itemsize // size, 1, 1)]
    for length, to, start in sorted(in_bytes, key=lambda axis: abs(axis[1])):
        inner_length, inner_to, inner_start = axes[-1]
        if inner_length == 1:
            axes[-1] = length, to // size, start // size
        elif (to, start) == (inner_length * inner_to * size, inner_length * inner_start * size):
            axes[-1] = inner_length * length, inner_to, inner_start
        else:
            axes.append((length, to // size, start // size))
    first = (target.address - target.start) // size, (source.address - source.start) // size
    copy_words(
        _words(target, size),
        _words(source, size),
        tuple(axes[:-1]),
        axes[-1][1:],
        first,
        grid=target.nbytes // size,
    )
