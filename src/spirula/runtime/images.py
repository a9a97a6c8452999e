"""Images and samplers, as arguments of loaded kernels and shaders.

Compiled code sees an image as `array`'s address, shape and strides, and its `format`. It sees a
sampler as its `code`. `passes.builtin.images` defines the two codes.
"""

from __future__ import annotations

import copy
from typing import Any, Self

import numpy as np

from spirula.passes.builtin.images import image_format, sampler_code
from spirula.passes.builtin.texels import INT64
from spirula.spirv.tables.enums import ImageChannelDataType as Channel
from spirula.spirv.tables.enums import SamplerAddressingMode as Addressing

_CHANNEL_TYPES = {
    "int8": Channel.SignedInt8, "int16": Channel.SignedInt16, "int32": Channel.SignedInt32,
    "uint8": Channel.UnsignedInt8, "uint16": Channel.UnsignedInt16, "uint32": Channel.UnsignedInt32,
    "float16": Channel.HalfFloat, "float32": Channel.Float, "int64": INT64, "uint64": INT64,
}  # fmt: skip
_NORMALIZED_TYPES = {
    "int8": Channel.SnormInt8, "int16": Channel.SnormInt16,
    "uint8": Channel.UnormInt8, "uint16": Channel.UnormInt16,
}  # fmt: skip
_ADDRESSING = {
    "none": Addressing.None_, "clamp_to_edge": Addressing.ClampToEdge, "clamp": Addressing.Clamp,
    "repeat": Addressing.Repeat, "mirrored_repeat": Addressing.RepeatMirrored,
}  # fmt: skip


class Image:
    """An array as an image: `[y, x]` or `[y, x, channel]` with up to four channels.

    A 1-D image has no `y`. A 3-D image or an array of images has one more axis in front.
    Reading or writing 8 or 16-bit integers as floats scales them to [0, 1], or [-1, 1] if signed.
    `normalized` says only what a kernel is told when it asks for such an image's channel type.
    """

    __slots__ = ("array", "channel_type")

    def __init__(self, array: Any, normalized: bool = False) -> None:
        self.array: Any = array if hasattr(array, "strides") else np.from_dlpack(array)
        types, dtype = _NORMALIZED_TYPES if normalized else _CHANNEL_TYPES, self.array.dtype
        if dtype.name not in types or not dtype.isnative:
            raise TypeError(f"this image's dtype must be one of {', '.join(types)}, not {dtype}")
        if not self.array.shape or not 0 < min(self.array.shape) <= max(self.array.shape) < 1 << 30:
            raise ValueError(f"an image cannot have the shape {self.array.shape}")
        self.channel_type = types[dtype.name]

    def over(self, array: Any) -> Self:
        """The same image, held by a device's copy or view of the array."""
        image = copy.copy(self)
        image.array = array
        return image

    def format(self, axes: int) -> int:
        """The format's code, for a kernel that takes an image with this many coordinates."""
        shape, strides = self.array.shape, self.array.strides
        channels = shape[-1] if len(shape) == axes + 1 else 1
        if len(shape) not in (axes, axes + 1) or channels > 4:
            raise ValueError(
                f"the image needs {axes} axes, or one more for up to 4 channels, "
                f"but its shape is {shape}"
            )
        size = self.array.dtype.itemsize
        if any(offset % size for offset in (self.array.address, *strides)):
            raise ValueError("an image's elements must be aligned")
        aligned = not any(offset % (4 * size) for offset in (self.array.address, *strides[:-1]))
        packed = channels == 4 and aligned and strides[-1] == size
        return image_format(self.channel_type, channels, packed)


class Sampler:
    """How a kernel reads an image between and beyond its texels.

    `addressing` is "clamp_to_edge", "clamp" (to a border of zeros), "repeat", "mirrored_repeat" or
    "none". `filter` is "nearest" or "linear". `normalized` coordinates run from 0 to 1, and
    others count texels. By default a shader's are normalised, and a kernel's are not.
    """

    __slots__ = ("addressing", "filter", "normalized", "code")

    def __init__(
        self,
        normalized: bool | None = None,
        addressing: str = "clamp_to_edge",
        filter: str = "nearest",
    ) -> None:
        if addressing not in _ADDRESSING:
            raise ValueError(f"addressing must be one of {', '.join(_ADDRESSING)}: {addressing!r}")
        if filter not in ("nearest", "linear"):
            raise ValueError(f"filter must be nearest or linear: {filter!r}")
        self.normalized, self.addressing, self.filter = normalized, addressing, filter
        self.code = sampler_code(_ADDRESSING[addressing], bool(normalized), filter == "linear")
