"""The `vulkan` device: a logical device with its queue, memory pool and staging buffers."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from spirula.ir.interface import REPORT_BYTES, Interface, Program
from spirula.runtime.copying import StagedCopies
from spirula.runtime.device import Device, Dispatch, Executable, Memory
from spirula.runtime.vulkan import api
from spirula.runtime.vulkan.api import NULL, create, ffi, new, vk
from spirula.runtime.vulkan.discovery import Adapter
from spirula.runtime.vulkan.memory import Buffer, array_pool
from spirula.runtime.vulkan.pipeline import (
    COMPUTE_STAGE,
    BufferPipeline,
    PushPipeline,
    VulkanExecutable,
)
from spirula.runtime.vulkan.queue import Queue

if TYPE_CHECKING:
    from spirula.runtime.device import Bytes
    from spirula.runtime.vulkan.timing import Timestamps

# A device that has this extension, as MoltenVK's do, must be created with it.
_PORTABILITY = "VK_KHR_portability_subset"
# Uploads up to this size travel in the command buffer.
_INLINE_BYTES = 16 << 10


def _logical_device(adapter: Adapter) -> Any:
    extensions = [*adapter.features.extensions, *adapter.extensions & {_PORTABILITY}]
    info = new(
        "VkDeviceCreateInfo",
        pNext=adapter.features.head,
        queueCreateInfoCount=1,
        pQueueCreateInfos=new(
            "VkDeviceQueueCreateInfo",
            queueFamilyIndex=adapter.queue_family,
            queueCount=1,
            pQueuePriorities=ffi.new("float *", 1.0),
        ),
        enabledExtensionCount=len(extensions),
        ppEnabledExtensionNames=api.strings(extensions),
    )
    handle = ffi.new("VkDevice *")
    api.check(vk.vkCreateDevice(adapter.handle, info, NULL, handle))
    return handle[0]


class _Copies(StagedCopies):
    def __init__(self, device: VulkanDevice) -> None:
        super().__init__()
        self._device = device

    def pin(self, nbytes: int) -> tuple[Any, memoryview]:
        buffer = Buffer(self._device, nbytes, mapped=True)
        return buffer, buffer.view

    def start(
        self, pinned: Any, place: int, memory: Memory, offset: int, nbytes: int, upward: bool
    ) -> Any:
        ends = (pinned.handle, place), self._device.locate(memory, offset)
        self._device.copy_buffer(*(ends if upward else ends[::-1]), nbytes)
        return self._device.queue.flush()

    def finish(self, ticket: Any) -> None:
        self._device.queue.wait_for(ticket)


class VulkanDevice(Device):
    """`enabled` has Vulkan's names for the features that the logical device was created with."""

    name = "vulkan"

    def __init__(self, adapter: Adapter) -> None:
        super().__init__()
        self.adapter = adapter
        self.description = adapter.description
        self.driver = adapter.driver
        self.target = adapter.target
        self.limits = adapter.limits
        self.max_groups = adapter.max_groups
        self.is_gpu = adapter.is_gpu
        self.enabled = adapter.features.enable(adapter.limits.features or frozenset())
        self.handle = _logical_device(adapter)
        self.memory_properties = new("VkPhysicalDeviceMemoryProperties")
        vk.vkGetPhysicalDeviceMemoryProperties(adapter.handle, self.memory_properties)
        self.queue = Queue(self.handle, adapter.queue_family, self.lock, polls=self.is_gpu)
        self.pool = array_pool(self)
        self._copies = _Copies(self)
        self._timestamps: Timestamps | None = None
        report = Buffer(self, REPORT_BYTES, mapped=True)
        report.view[:] = bytes(REPORT_BYTES)
        self.report, self.report_address = report.view, report.address

    @cached_property
    def push_layout(self) -> Any:
        """The one pipeline layout of all kernels whose arguments are push constants."""
        whole = new(
            "VkPushConstantRange", stageFlags=COMPUTE_STAGE, size=self.limits.push_constant_bytes
        )
        return create(
            "PipelineLayout", self.handle, pushConstantRangeCount=1, pPushConstantRanges=whole
        )

    def locate(self, memory: Memory, offset: int = 0) -> tuple[Any, int]:
        """The `VkBuffer` that holds this byte of an allocation, and its offset there."""
        return memory.owner.handle, memory.address - memory.owner.address + offset

    def copy_buffer(self, source: tuple[Any, int], target: tuple[Any, int], nbytes: int) -> None:
        region = ffi.new("VkBufferCopy *", (source[1], target[1], nbytes))
        self.queue.transfer(vk.vkCmdCopyBuffer, source[0], target[0], 1, region)

    def allocate(self, nbytes: int) -> Memory:
        return self.pool.allocate(nbytes)

    def clear(self, memory: Memory) -> None:
        # The pool rounds every allocation up, so whole words stay inside it.
        self.queue.transfer(vk.vkCmdFillBuffer, *self.locate(memory), memory.nbytes + 3 & ~3, 0)

    def upload(self, memory: Memory, offset: int, source: Bytes) -> None:
        if source.size <= _INLINE_BYTES and not (offset | source.size) & 3:
            place = self.locate(memory, offset)
            self.queue.transfer(vk.vkCmdUpdateBuffer, *place, source.size, source.tobytes())
        else:
            self._copies.upload(memory, offset, source)

    def download(self, memory: Memory, offset: int, target: Bytes) -> None:
        self._copies.download(memory, offset, target)

    def copy(self, target: Memory, to: int, source: Memory, start: int, nbytes: int) -> None:
        self.copy_buffer(self.locate(source, start), self.locate(target, to), nbytes)

    def load(self, program: Program, interface: Interface) -> Executable:
        kind = PushPipeline if interface.home == "push" else BufferPipeline
        return kind(self, program.code, interface)

    def wait(self) -> None:
        self.queue.wait()
        self.pool.collect()

    def replayer(self, dispatches: Sequence[Dispatch]) -> Callable[[], None]:
        def record(commands: Any) -> None:
            for executable, arguments, groups in dispatches:
                cast(VulkanExecutable, executable).record(commands, arguments, *groups)

        queue = self.queue
        commands, free = queue.prerecord(record)

        def replay() -> None:
            queue.flush()
            queue.submit(commands)

        weakref.finalize(replay, queue.retire, free)
        return replay

    def timed(self, work: Callable[[], None]) -> Callable[[], float]:
        from spirula.runtime.vulkan.timing import Timestamps

        if not self.adapter.timestamp_bits:
            return super().timed(work)
        if self._timestamps is None or self._timestamps.full:
            self._timestamps = Timestamps(self)
        return self._timestamps.around(work)
