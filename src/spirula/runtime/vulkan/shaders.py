"""Runs a compute shader as it is, with descriptor sets.

A buffer is bound where it lies. One that is not aligned as the device asks, and every image, is
copied in before the dispatch and, if the shader may write it, back afterwards.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from spirula.runtime.arrays import DeviceArray, empty
from spirula.runtime.device import Device, Step
from spirula.runtime.placement import Placement
from spirula.runtime.shader_arguments import BUFFERS, Descriptor
from spirula.runtime.vulkan.api import new
from spirula.runtime.vulkan.device import VulkanDevice
from spirula.runtime.vulkan.shader_images import Images
from spirula.runtime.vulkan.shader_pipeline import Binding, Pipeline
from spirula.runtime.vulkan.shader_support import check_support
from spirula.spirv.layout import Description

Triple = tuple[int, int, int]


class Shader:
    """One entry point with its constants set, for one number of descriptors at each binding."""

    def __init__(
        self,
        device: Device,
        code: bytes,
        module: Description,
        entry: Description,
        group: Triple,
        constants: Mapping[int, Any],
    ) -> None:
        assert isinstance(device, VulkanDevice)
        check_support(device, module, entry)
        self.device = device
        self.group = group
        self.limits = device.adapter.properties.properties.limits
        self.images = Images(device)
        self._create = partial(Pipeline, device, code, entry["name"], constants=constants)
        self._pipeline: Pipeline | None = None

    def launch(
        self, descriptors: Sequence[Descriptor], pushed: bytes, grid: Triple, pointed: object
    ) -> None:
        device = self.device
        x, y, z = groups = [length // size for length, size in zip(grid, self.group, strict=True)]
        if any(count > most for count, most in zip(groups, device.max_groups, strict=True)):
            raise ValueError(
                f"grid {grid} needs {x} by {y} by {z} groups, and {device.name} allows "
                f"{device.max_groups} for a shader"
            )
        placement = Placement(device, [descriptor.array for descriptor in descriptors])
        written = {k for k, descriptor in enumerate(descriptors) if descriptor.written}
        placed = [d._replace(array=a) for d, a in zip(descriptors, placement.values, strict=True)]
        for descriptor in placed:
            self.check(descriptor)

        def run() -> None:
            placement.copy_in(placement.hosts)
            self.dispatch(placed, pushed, (x, y, z))
            if placement.hosts:
                placement.copy_back(written & placement.hosts.keys())
                device.synchronize()

        device.perform(Step(run, (), pointed))

    def check(self, descriptor: Descriptor) -> None:
        most = self.limits.maxStorageBufferRange
        if descriptor.resource["kind"] == "storage_buffer" and descriptor.array.nbytes > most:
            raise ValueError(
                f"parameter {descriptor.name!r} has {descriptor.array.nbytes:,} bytes, and "
                f"{self.device.name} binds at most {most:,}"
            )

    def dispatch(self, descriptors: Sequence[Descriptor], pushed: bytes, groups: Triple) -> None:
        afterwards: list[Callable[[], None]] = []
        bindings = []
        descriptors = [d if d.array is None else self.aligned(d, afterwards) for d in descriptors]
        for descriptor in descriptors:
            resource = descriptor.resource
            if resource["kind"] in BUFFERS:
                fields = self.buffer(descriptor)
            else:
                fields = self.images.bind(descriptor, afterwards)
            place = (resource["set"], resource["binding"], descriptor.element)
            bindings.append(Binding(*place, resource["kind"], fields))
        if self._pipeline is None:
            self._pipeline = self._create(bindings, len(pushed))
        self._pipeline.dispatch(bindings, pushed, groups)
        for action in reversed(afterwards):
            action()

    def aligned(self, descriptor: Descriptor, afterwards: list[Callable[[], None]]) -> Descriptor:
        """The descriptor, with a copy of its array if a descriptor cannot start where that does."""
        device, array, limits = self.device, descriptor.array, self.limits
        alignment = {
            "storage_buffer": limits.minStorageBufferOffsetAlignment,
            "uniform_buffer": limits.minUniformBufferOffsetAlignment,
        }.get(descriptor.resource["kind"], max(limits.minTexelBufferOffsetAlignment, 32))
        offset = array.address - array.memory.address
        if not array.nbytes or device.locate(array.memory, offset)[1] % alignment == 0:
            return descriptor
        copy = empty(device, array.shape, array.dtype)
        device.copy(copy.memory, 0, array.memory, offset, array.nbytes)
        if descriptor.written:
            afterwards.append(
                partial(device.copy, array.memory, offset, copy.memory, 0, copy.nbytes)
            )
        return descriptor._replace(array=copy)

    def buffer(self, descriptor: Descriptor) -> dict[str, Any]:
        array = descriptor.array
        # A range cannot be empty, and the byte that stands in is smaller than most accesses.
        if not array.nbytes:
            array = self._nothing
        handle, offset = self.device.locate(array.memory, array.address - array.memory.address)
        nbytes = array.nbytes
        if descriptor.resource["kind"] == "uniform_buffer":
            nbytes = min(nbytes, self.limits.maxUniformBufferRange)
        info = new("VkDescriptorBufferInfo", buffer=handle, offset=offset, range=nbytes)
        return {"pBufferInfo": info}

    @cached_property
    def _nothing(self) -> DeviceArray:
        return self.device.zeros(1, np.uint8)
