"""Where a sampler reads along one axis, and how floats are stored as normalised integers.

A sampler is its addressing mode (SPIR-V's number), and whether coordinates are normalised.
"""

from __future__ import annotations

import numpy as np

from spirula.library import Integer, Real
from spirula.spirv.tables.enums import SamplerAddressingMode as Addressing


def address(index: Integer, size: Integer, mode: Integer) -> Integer:
    """Brings back an index that is at most `size` out of range. Only a border leaves it outside."""
    wrapped = index + size if index < 0 else index - size if index >= size else index
    clamped = min(max(index, 0), size - 1)
    return index if mode == Addressing.Clamp else wrapped if mode == Addressing.Repeat else clamped


def _position(coordinate: Real, size: Integer, mode: Integer, normalized: Integer) -> Real:
    """The coordinate in texels, folded into the image if the mode repeats."""
    length = np.float32(size)
    period = np.float32(1.0) if normalized else length
    turns = coordinate if normalized else coordinate / length
    repeated = coordinate - np.floor(turns) * period
    mirrored = abs(coordinate - np.rint(turns * 0.5) * (period + period))
    folded = mirrored if mode == Addressing.RepeatMirrored else coordinate
    folded = repeated if mode == Addressing.Repeat else folded
    return np.fmin(np.fmax(folded * length if normalized else folded, -1.0), length + 1.0)


def nearest(coordinate: Real, size: Integer, mode: Integer, normalized: Integer) -> Integer:
    return address(np.int32(np.floor(_position(coordinate, size, mode, normalized))), size, mode)


def neighbours(
    coordinate: Real, size: Integer, mode: Integer, normalized: Integer
) -> tuple[Integer, Integer, Real]:
    """The two texels that a linear filter mixes, and the weight of the second."""
    position = _position(coordinate, size, mode, normalized) - 0.5
    floor = np.floor(position)
    first = np.int32(floor)
    return address(first, size, mode), address(first + 1, size, mode), position - floor


def layer(coordinate: Real, count: Integer) -> Integer:
    return min(max(np.int32(np.rint(coordinate)), 0), count - 1)


def from_normalized(value: Real, largest: Real) -> Real:
    """The quotient rounded correctly, so that the largest value is exactly 1 on every device."""
    inverse = 1.0 / largest
    quotient = value * inverse
    # Written so, `largest` is a power of two less one, and the residual is exact without fusing.
    quotient = (quotient * -(largest + 1.0) + value + quotient) * inverse + quotient
    return -1.0 if quotient < -1.0 else quotient


def to_normalized(value: Real, least: Real, largest: Real) -> Integer:
    return np.int32(
        np.rint(np.fmin(np.fmax(value if value == value else 0.0, least), 1.0) * largest)
    )
