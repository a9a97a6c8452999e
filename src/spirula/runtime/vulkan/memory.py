"""Vulkan buffers with their memory, and the pool that arrays are carved from."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from spirula.runtime.pool import Block, Pool
from spirula.runtime.vulkan.api import NULL, WHOLE_SIZE, check, create, ffi, new, vk

if TYPE_CHECKING:
    from spirula.runtime.vulkan.device import VulkanDevice

_USAGE = sum(
    getattr(vk, f"VK_BUFFER_USAGE_{name}_BIT")
    for name in (
        "TRANSFER_SRC", "TRANSFER_DST", "STORAGE_BUFFER", "UNIFORM_BUFFER", "STORAGE_TEXEL_BUFFER",
        "UNIFORM_TEXEL_BUFFER", "SHADER_DEVICE_ADDRESS",
    )
)  # fmt: skip
DEVICE_LOCAL = vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
_MAPPABLE = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
_CACHED = vk.VK_MEMORY_PROPERTY_HOST_CACHED_BIT


def memory_type(properties: Any, allowed: int, *choices: int) -> int:
    """The first allowed type with the flags of the earliest choice. Drivers list the best first.

    The specification promises every buffer one type that is device-local and one that is mappable.
    """
    return next(
        index
        for flags in choices
        for index in range(properties.memoryTypeCount)
        if allowed >> index & 1 and properties.memoryTypes[index].propertyFlags & flags == flags
    )


def _heap_bytes(properties: Any, index: int) -> int:
    return int(properties.memoryHeaps[properties.memoryTypes[index].heapIndex].size)


class Buffer(Block):
    """A `VkBuffer` over an allocation of its own. If `mapped`, `view` is its bytes on the host."""

    def __init__(self, device: VulkanDevice, nbytes: int, mapped: bool = False) -> None:
        if nbytes > device.adapter.max_buffer_bytes:
            raise MemoryError(f"the driver allows {device.adapter.max_buffer_bytes:,} in one array")
        self._device = device.handle
        self._memory = ffi.new("VkDeviceMemory *")
        self.handle = create("Buffer", self._device, size=nbytes, usage=_USAGE)
        try:
            self._bind(device.memory_properties, mapped)
        except BaseException:
            self.free()
            raise
        info = new("VkBufferDeviceAddressInfo", buffer=self.handle)
        super().__init__(vk.vkGetBufferDeviceAddress(self._device, info), nbytes)
        if mapped:
            pointer = ffi.new("void **")
            check(vk.vkMapMemory(self._device, self._memory[0], 0, WHOLE_SIZE, 0, pointer))
            self.view = memoryview(ffi.buffer(pointer[0], nbytes))

    def _bind(self, properties: Any, mapped: bool) -> None:
        needs = new("VkMemoryRequirements")
        vk.vkGetBufferMemoryRequirements(self._device, self.handle, needs)
        choices = (_MAPPABLE | _CACHED, _MAPPABLE) if mapped else (DEVICE_LOCAL,)
        index = memory_type(properties, needs.memoryTypeBits, *choices)
        if needs.size > _heap_bytes(properties, index):
            raise MemoryError(f"it has {_heap_bytes(properties, index):,} in all")
        info = new(
            "VkMemoryAllocateInfo",
            pNext=new("VkMemoryAllocateFlagsInfo", flags=vk.VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT),
            allocationSize=needs.size,
            memoryTypeIndex=index,
        )
        check(vk.vkAllocateMemory(self._device, info, NULL, self._memory))
        check(vk.vkBindBufferMemory(self._device, self.handle, self._memory[0], 0))

    def free(self) -> None:
        vk.vkDestroyBuffer(self._device, self.handle, NULL)
        vk.vkFreeMemory(self._device, self._memory[0], NULL)


def array_pool(device: VulkanDevice) -> Pool:
    properties = device.memory_properties
    capacity = _heap_bytes(properties, memory_type(properties, -1, DEVICE_LOCAL))
    if not device.is_gpu:
        # Its heap is all of the host's memory, which the rest of the program needs too.
        capacity = min(capacity, 1 << 30)
    return Pool(lambda nbytes: Buffer(device, nbytes), device.queue.drain, capacity)
