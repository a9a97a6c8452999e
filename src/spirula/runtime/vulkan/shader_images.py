"""Vulkan images, texel buffers and samplers for the arrays of a launch.

Each binding keeps its image from one launch to the next while the shape and format stay the same.
An image is always in the general layout. No command copies to or from a multisampled image, so a
small shader of our own does.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spirula import spirv
from spirula.errors import DeviceError
from spirula.runtime.arrays import DeviceArray
from spirula.runtime.images import Sampler
from spirula.runtime.shader_arguments import Descriptor, image_axes
from spirula.runtime.vulkan.api import NULL, check, ffi, new, vk
from spirula.runtime.vulkan.memory import DEVICE_LOCAL, memory_type
from spirula.runtime.vulkan.pipeline import Owner
from spirula.runtime.vulkan.shader_pipeline import Binding, Pipeline
from spirula.spirv.tables.enums import BuiltIn, Dim, ExecutionModel, ImageFormat, ImageOperands

if TYPE_CHECKING:
    from spirula.runtime.vulkan.device import VulkanDevice

_COLOUR = vk.VK_IMAGE_ASPECT_COLOR_BIT
_GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL
_ADDRESSING = {
    "none": "CLAMP_TO_EDGE",
    "clamp_to_edge": "CLAMP_TO_EDGE",
    "clamp": "CLAMP_TO_BORDER",
    "repeat": "REPEAT",
    "mirrored_repeat": "MIRRORED_REPEAT",
}
# By an array's kind, and whether the shader sees floats.
_ENCODINGS = {
    ("f", True): "SFLOAT",
    ("u", True): "UNORM",
    ("i", True): "SNORM",
    ("u", False): "UINT",
    ("i", False): "SINT",
}


class _Shape(NamedTuple):
    """`sizes` are x, y and z, as far as the image has them."""

    sizes: tuple[int, ...]
    layers: int | None
    samples: int
    format: int
    texel: str
    is_storage: bool

    @property
    def extent(self) -> tuple[int, ...]:
        return (*self.sizes, 1, 1)[:3]


def _shape(descriptor: Descriptor) -> _Shape:
    resource, array = descriptor.resource, descriptor.array
    axes = image_axes(resource)
    sizes, channels = list(array.shape[:axes]), math.prod(array.shape[axes:])
    layers = sizes.pop(0) if resource["arrayed"] else None
    samples = sizes.pop() if resource["multisampled"] else 1
    parts = "".join(f"{channel}{8 * array.itemsize}" for channel in "RGBA"[:channels])
    encoding = _ENCODINGS[array.dtype.kind, resource["type"].startswith("float")]
    format = getattr(vk, f"VK_FORMAT_{parts}_{encoding}")
    is_storage = resource["kind"].startswith("storage")
    return _Shape(tuple(sizes[::-1]), layers, samples, format, resource["type"], is_storage)


def _place(array: DeviceArray) -> tuple[Any, int]:
    device: Any = array.device
    return tuple(device.locate(array.memory, array.address - array.memory.address))


class _Image(Owner):
    def __init__(self, device: VulkanDevice, name: str, shape: _Shape) -> None:
        super().__init__(device)
        self.shape = shape
        usage = vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT
        usage |= vk.VK_IMAGE_USAGE_STORAGE_BIT if shape.is_storage or shape.samples > 1 else 0
        usage |= 0 if shape.is_storage else vk.VK_IMAGE_USAGE_SAMPLED_BIT
        dimensions = f"{len(shape.sizes)}D"
        type = getattr(vk, f"VK_IMAGE_TYPE_{dimensions}")
        self._check(name, type, usage)
        self.handle = self.create(
            "Image",
            imageType=type,
            format=shape.format,
            extent=shape.extent,
            mipLevels=1,
            arrayLayers=shape.layers or 1,
            samples=shape.samples,
            usage=usage,
        )
        self._allocate()
        whole = (_COLOUR, 0, 1, 0, shape.layers or 1)
        view = getattr(vk, f"VK_IMAGE_VIEW_TYPE_{dimensions}{'_ARRAY' if shape.layers else ''}")
        self.view = self.create(
            "ImageView",
            image=self.handle,
            viewType=view,
            format=shape.format,
            subresourceRange=whole,
        )
        barrier = new(
            "VkImageMemoryBarrier",
            dstAccessMask=vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT,
            newLayout=_GENERAL,
            image=self.handle,
            subresourceRange=whole,
        )
        stages = (vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,) * 2
        vk.vkCmdPipelineBarrier(device.queue.commands, *stages, 0, 0, NULL, 0, NULL, 1, barrier)
        device.queue.recorded()

    def _check(self, name: str, type: int, usage: int) -> None:
        shape, most = self.shape, new("VkImageFormatProperties")
        query = (shape.format, type, vk.VK_IMAGE_TILING_OPTIMAL, usage, 0, most)
        vk.vkGetPhysicalDeviceImageFormatProperties(self.device.adapter.handle, *query)
        limits = (
            most.maxExtent.width,
            most.maxExtent.height,
            most.maxExtent.depth,
            most.maxArrayLayers,
        )
        fits = all(n <= m for n, m in zip((*shape.extent, shape.layers or 1), limits, strict=True))
        if not fits or shape.samples.bit_count() != 1 or not shape.samples & most.sampleCounts:
            format = ffi.string(ffi.cast("VkFormat", shape.format))
            raise DeviceError(
                f"parameter {name!r}: {self.device.name} has no image of {format} with the size "
                f"{shape.sizes} and {shape.samples} samples"
            )

    def _allocate(self) -> None:
        device, needs, memory = (
            self.device,
            new("VkMemoryRequirements"),
            ffi.new("VkDeviceMemory *"),
        )
        vk.vkGetImageMemoryRequirements(device.handle, self.handle, needs)
        index = memory_type(device.memory_properties, needs.memoryTypeBits, DEVICE_LOCAL, 0)
        info = new("VkMemoryAllocateInfo", allocationSize=needs.size, memoryTypeIndex=index)
        check(vk.vkAllocateMemory(device.handle, info, NULL, memory))
        self.destructors.insert(0, partial(vk.vkFreeMemory, device.handle, memory[0], NULL))
        check(vk.vkBindImageMemory(device.handle, self.handle, memory[0], 0))

    def copy(self, array: DeviceArray, inward: bool) -> None:
        buffer, offset = _place(array)
        region = new(
            "VkBufferImageCopy",
            bufferOffset=offset,
            imageSubresource=(_COLOUR, 0, 0, self.shape.layers or 1),
            imageExtent=self.shape.extent,
        )
        transfer = self.device.queue.transfer
        if inward:
            transfer(vk.vkCmdCopyBufferToImage, buffer, self.handle, _GENERAL, 1, region)
        else:
            transfer(vk.vkCmdCopyImageToBuffer, self.handle, _GENERAL, buffer, 1, region)


class Images:
    """The images and samplers of one shader."""

    def __init__(self, device: VulkanDevice) -> None:
        self.device = device
        self._images: dict[tuple[int, int, int], _Image] = {}
        self._samplers: dict[tuple[Any, ...], Any] = {}
        self._copiers: dict[tuple[Any, ...], Pipeline] = {}
        self._owner = Owner(device)

    def bind(self, descriptor: Descriptor, afterwards: list[Callable[[], None]]) -> dict[str, Any]:
        """Readies a descriptor, and gives the fields of its write. The array must be contiguous."""
        resource, array, view = descriptor.resource, descriptor.array, NULL
        sampler = self._sampler(descriptor) if descriptor.sampler else NULL
        if descriptor.image:
            shape = _shape(descriptor)
            if resource["dim"] == "Buffer":
                return self._texels(descriptor.name, array, shape, afterwards)
            key = (resource["set"], resource["binding"], descriptor.element)
            if key not in self._images or self._images[key].shape != shape:
                self._images[key] = _Image(self.device, descriptor.name, shape)
            image, view = self._images[key], self._images[key].view
            copy = (
                partial(self._copy_samples, descriptor.name, image)
                if shape.samples > 1
                else image.copy
            )
            copy(array, True)
            if descriptor.written:
                afterwards.append(partial(copy, array, False))
        return _image_info(view, sampler)

    def _texels(
        self, name: str, array: DeviceArray, shape: _Shape, afterwards: list[Callable[[], None]]
    ) -> dict[str, Any]:
        adapter, has = self.device.adapter, new("VkFormatProperties")
        vk.vkGetPhysicalDeviceFormatProperties(adapter.handle, shape.format, has)
        kind = "STORAGE" if shape.is_storage else "UNIFORM"
        count = math.prod((*shape.sizes, shape.samples, shape.layers or 1))
        known = has.bufferFeatures & getattr(vk, f"VK_FORMAT_FEATURE_{kind}_TEXEL_BUFFER_BIT")
        if not known or count > adapter.properties.properties.limits.maxTexelBufferElements:
            raise DeviceError(f"parameter {name!r}: {self.device.name} has no such texel buffer")
        (buffer, offset), owner = _place(array), Owner(self.device)
        fields = {"buffer": buffer, "offset": offset, "range": array.nbytes, "format": shape.format}
        view = ffi.new("VkBufferView *", owner.create("BufferView", **fields))
        afterwards.append(owner.release)
        return {"pTexelBufferView": view}

    def _copy_samples(self, name: str, image: _Image, array: DeviceArray, inward: bool) -> None:
        shape, afterwards = image.shape, list[Callable[[], None]]()
        texels = self._texels(name, array, shape._replace(is_storage=True), afterwards)
        bindings = [
            Binding(0, 0, 0, "storage_image", _image_info(image.view, NULL)),
            Binding(0, 1, 0, "storage_texel_buffer", texels),
        ]
        key = (shape, inward)
        if key not in self._copiers:
            code = _sample_copier(shape, inward)
            self._copiers[key] = Pipeline(self.device, code, "main", bindings, 0, {})
        self._copiers[key].dispatch(bindings, b"", (*shape.sizes, shape.layers or 1))
        afterwards.pop()()

    def _sampler(self, descriptor: Descriptor) -> Any:
        sampler: Sampler | None = descriptor.sampler
        assert sampler
        repeats = "repeat" in sampler.addressing
        if repeats and not sampler.normalized:
            raise ValueError(f"parameter {descriptor.name!r}: repeating needs normalized=True")
        integers = not descriptor.resource.get("type", "float").startswith("float")
        key = (sampler.code, integers)
        if key not in self._samplers:
            filter = getattr(vk, f"VK_FILTER_{'NEAREST' if integers else sampler.filter.upper()}")
            mode = getattr(vk, f"VK_SAMPLER_ADDRESS_MODE_{_ADDRESSING[sampler.addressing]}")
            border = f"VK_BORDER_COLOR_{'INT' if integers else 'FLOAT'}_TRANSPARENT_BLACK"
            self._samplers[key] = self._owner.create(
                "Sampler",
                magFilter=filter,
                minFilter=filter,
                **{f"addressMode{axis}": mode for axis in "UVW"},
                borderColor=getattr(vk, border),
                unnormalizedCoordinates=not sampler.normalized,
            )
        return self._samplers[key]


def _image_info(view: Any, sampler: Any) -> dict[str, Any]:
    info = new("VkDescriptorImageInfo", sampler=sampler, imageView=view, imageLayout=_GENERAL)
    return {"pImageInfo": info}


def _sample_copier(shape: _Shape, inward: bool) -> bytes:
    """A shader with a work-item for each pixel, which copies its samples from or to a buffer."""
    b = spirv.Builder()
    texel, uint = np.dtype(shape.texel), b.type_int(32, 0)
    width = 8 * texel.itemsize
    scalar = b.type_float(width) if texel.kind == "f" else b.type_int(width, texel.kind == "i")
    b.entry_point(ExecutionModel.GLCompute, b.function(b.type_void()), group=(1,))
    image, buffer = (
        b.load(type, b.resource(type, 0, binding))
        for binding, type in enumerate((
            b.type_image(scalar, Dim.Dim2D, 0, bool(shape.layers), 1, 2, ImageFormat.Unknown),
            b.type_image(scalar, Dim.Buffer, 0, 0, 0, 2, ImageFormat.Unknown),
        ))
    )  # fmt: skip
    position = b.load(b.type_vector(uint, 3), b.builtin(BuiltIn.GlobalInvocationId))
    first = b.uint(0)
    for axis, size in ((2, 1), (1, shape.sizes[1]), (0, shape.sizes[0])):
        scaled = b.i_mul(uint, first, b.uint(size))
        first = b.i_add(uint, scaled, b.composite_extract(uint, position, axis))
    first = b.i_mul(uint, first, b.uint(shape.samples))
    for sample in map(b.uint, range(shape.samples)):
        index, vector = b.i_add(uint, first, sample), b.type_vector(scalar, 4)
        if inward:
            value = b.image_read(vector, buffer, index)
            b.image_write(image, position, value, ImageOperands.Sample, sample)
        else:
            value = b.image_read(vector, image, position, ImageOperands.Sample, sample)
            b.image_write(buffer, index, value)
    b.return_()
    return b.to_bytes()
